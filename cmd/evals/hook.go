package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/evals/evals/discover"
	"github.com/evals/evals/internal/engine"
	"github.com/evals/evals/internal/project"
	"github.com/evals/evals/internal/project/check"
	"github.com/evals/evals/internal/project/manifest"
	"github.com/evals/evals/internal/result/baseline"
)

func (a *app) hookCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "hook run|triggers|coverage|drift",
		Short: "Run one gate for a commit, on the whole repository and with no model",
		Long: `Hook is a gate for a git hook. It passes where the repository has nothing for it to guard.

  run       evals run, with --baseline if there is one
  triggers  the same for the trigger cases
  coverage  evals coverage, if requireCoverage is in the settings
  drift     evals update --check, if there is a manifest`,
		ValidArgs: []string{"run", "triggers", "coverage", "drift"},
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
}

// hook runs a gate, or says what p lacks for it.
func (a *app) hook(ctx context.Context, p *project.Project, gate string) (lacks string, err error) {
	run := &runFlags{format: &format{name: "text"}, hook: true, baseline: !missing(baseline.Path(p.Config.Base))}
	broken := slices.ContainsFunc(p.Catalog.AllProblems(), func(p discover.Problem) bool { return p.Severity == discover.Error })
	switch gate {
	case "run":
		if len(p.Catalog.Suites) == 0 && !broken && !run.baseline {
			return "there are no evals", nil
		}
		return "", a.run(ctx, run, nil)
	case "triggers":
		if !broken && !slices.ContainsFunc(p.Catalog.Suites, engine.HasTriggers) {
			lost, err := run.lost(ctx, p, []string{gate})
			if err != nil || len(lost) > 0 {
				return "", cmp.Or(err, errLost(lost))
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
