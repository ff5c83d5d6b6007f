package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/evals/evals/discover"
	"github.com/evals/evals/internal/engine"
	"github.com/evals/evals/internal/project"
	"github.com/evals/evals/internal/project/check"
	"github.com/evals/evals/internal/project/manifest"
	"github.com/evals/evals/internal/result/baseline"
	"github.com/evals/evals/internal/text/overview"
	"github.com/evals/evals/internal/text/plain"
)

func (a *app) hookCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "hook staged|run|triggers|coverage|drift",
		Short: "Run one gate for a commit, on the whole repository and with no model",
		Long: `Hook is a gate for a git hook. It passes where the repository has nothing for it to guard.

  staged    the files that the evals use are on disk as they are staged
  run       evals run, with --baseline if there is one
  triggers  the same for the trigger cases
  coverage  evals coverage, if requireCoverage is in the settings
  drift     evals update --check, if there is a manifest`,
		ValidArgs: []string{"staged", "run", "triggers", "coverage", "drift"},
		Args:      cobra.MatchAll(cobra.ExactArgs(1), cobra.OnlyValidArgs),
		RunE: func(cmd *cobra.Command, args []string) error {
			p, err := openProject(".", project.Options{})
			if err != nil {
				return err
			}
			lacks, err := a.hook(cmd.Context(), p, args[0])
			if lacks != "" {
				fmt.Fprintln(a.stderr, "nothing to guard:", lacks)
			}
			return err
		},
	}
	a.verboseFlag(cmd)
	return cmd
}

// hook runs a gate, or says what p lacks for it.
func (a *app) hook(ctx context.Context, p *project.Project, gate string) (lacks string, err error) {
	run := &runFlags{format: &format{name: "text"}, hook: true, verbose: a.verbose, baseline: !missing(baseline.Path(p.Config.Base))}
	broken := slices.ContainsFunc(p.Catalog.AllProblems(), func(p discover.Problem) bool { return p.Severity == discover.Error })
	switch gate {
	case "staged":
		if missing(filepath.Join(p.Catalog.Root, ".git")) {
			return "this is no git repository", nil
		}
		return "", a.checkStaged(ctx, p)
	case "run":
		if len(p.Catalog.Suites) == 0 && !broken && !run.baseline {
			return "there are no evals", nil
		}
		return "", a.run(ctx, run, nil)
	case "triggers":
		if !broken && !slices.ContainsFunc(p.Catalog.Suites, engine.HasTriggers) {
			variants, err := run.vary(p)
			if err != nil {
				return "", err
			}
			for _, varied := range variants {
				if lost, err := run.lost(ctx, varied, []string{gate}); err != nil || len(lost) > 0 {
					return "", cmp.Or(err, errLost(lost))
				}
			}
			return "there are no trigger cases", nil
		}
		return "", a.run(ctx, run, []string{gate})
	case "coverage":
		if !p.Config.RequireCoverage || len(check.Coverage(p.Catalog)) == 0 {
			return "the settings do not have requireCoverage, or there is no skill", nil
		}
		return "", a.coverage(p, run.format, true)
	}
	if _, err := manifest.Load(p.Config.Base); errors.Is(err, manifest.ErrMissing) {
		return "there is no manifest; evals init writes one", nil
	}
	return "", a.checkDrift(".", &planFlags{format: run.format})
}

// checkStaged fails if the other gates, which read the working tree, would not
// see what is being committed.
func (a *app) checkStaged(ctx context.Context, p *project.Project) error {
	// "git commit -a" and "git commit FILE" stage into an index of their own.
	files, err := p.Unstaged(ctx, os.Getenv("GIT_INDEX_FILE"))
	if err != nil || len(files) == 0 {
		return err
	}
	page := a.newPage()
	page.Linef("the evals use files that are not staged as they are on disk, so the commit cannot be checked; stage them, or set them aside")
	for _, file := range files {
		page.List("file").Add(overview.Entry{Text: "not staged: " + plain.Line(file)})
	}
	return errors.New(strings.TrimSuffix(page.String(), "\n"))
}
