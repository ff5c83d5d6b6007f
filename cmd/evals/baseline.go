package main

import (
	"cmp"
	"slices"

	"github.com/spf13/cobra"

	"github.com/evals/evals/internal/baseline"
	"github.com/evals/evals/internal/result"
	"github.com/evals/evals/internal/runs"
)

func (a *app) baselineCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "baseline [path...]",
		Short: "Compare the newest run with the accepted outcomes, or accept it",
		Long: `Baseline compares the newest run with .evals/baseline.json, case by case. It exits 1
if a pass has become a failure, an error or a skip, or is missing from a full run.` + pathsHelp,
	}
	format := formatFlag(cmd, "text", "json")
	reset := cmd.Flags().Bool("reset", false, "save the run as the baseline")
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		return a.withRuns(args, func(store *runs.Store) error {
			if *reset {
				receipts, err := withBaseline(store, baseline.Reset)
				if err != nil {
					return err
				}
				return printEach(a, format, "folders", receipts)
			}
			comparisons, err := withBaseline(store, baseline.Compare)
			if err != nil {
				return err
			}
			regressed := slices.ContainsFunc(comparisons, func(c *baseline.Comparison) bool { return len(c.Regressions) > 0 })
			return cmp.Or(printEach(a, format, "folders", comparisons), exitIf(regressed, exitFailure))
		})
	}
	return cmd
}

// withBaseline applies act to the newest run of each folder.
func withBaseline[T any](store *runs.Store, act func(configBase string, run *result.Run) (T, error)) ([]T, error) {
	newest, err := store.Newest()
	if err != nil {
		return nil, err
	}
	outcomes := make([]T, len(newest))
	for i, saved := range newest {
		settings, err := settingsOf(store, saved.Dir)
		if err != nil {
			return nil, err
		}
		if outcomes[i], err = act(settings.Base, saved.Run); err != nil {
			return nil, err
		}
	}
	return outcomes, nil
}
