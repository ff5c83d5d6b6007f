package main

import (
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/evals/evals/cmd/evals/internal/report"
	"github.com/evals/evals/cmd/evals/internal/runstore"
	"github.com/evals/evals/internal/result"
)

func (a *app) reportCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "report [path...]",
		Short: "Print the newest run as text, markdown, JUnit, HTML or JSON",
		Long: `Report prints the newest saved run. It exits 0 whether or not that run passed.
With -v, text has every failure in full, and markdown has each case's diff and the
judge's reasons. Markdown always fits a GitHub comment.` + pathsHelp,
		Example: `  evals report --format html evals >report.html
  evals report --format markdown downloaded-shards >>"$GITHUB_STEP_SUMMARY"`,
	}
	format := formatFlag(cmd, report.Formats...)
	return a.onRuns(cmd, func(store *runstore.Store, _ []string) error {
		latest, err := store.Latest()
		if err != nil {
			return err
		}
		var all []*result.Run
		for _, saved := range store.Standing(latest) {
			all = append(all, saved.Run)
		}
		r := report.New(all, store.History)
		r.Verbose, r.Repository = a.verbose, filepath.Base(store.EvalDir("."))
		if r.Partial != "" && format.name != "text" {
			a.warn("the run is partial: " + r.Partial)
		}
		return r.Write(a.stdout, format.name)
	})
}
