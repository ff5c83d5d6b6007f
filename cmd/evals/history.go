package main

import (
	"cmp"
	"errors"

	"github.com/spf13/cobra"

	"github.com/evals/evals/cmd/evals/internal/runstore"
	"github.com/evals/evals/cmd/evals/internal/trend"
)

func (a *app) historyCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "history [path...]",
		Short: "Show pass rate, trigger accuracy, tokens and cost over the runs",
		Long: `History shows each suite and skill over the saved runs, with the change since the
commit before. It exits 1 if a skill's latest trigger accuracy is under the
triggerAccuracy in the settings.` + pathsHelp,
	}
	format := formatFlag(cmd, "text", "json")
	last := cmd.Flags().Int("last", 10, "show this `many` runs of each; 0 shows all")
	return a.onRuns(cmd, func(store *runstore.Store, _ []string) error {
		if *last < 0 {
			return errors.New("--last must be 0 or more")
		}
		all, err := allSeries(store)
		if err != nil {
			return err
		}
		under := false
		for _, s := range all {
			under = under || s.Accuracy != nil && s.Accuracy.Under
			if *last > 0 {
				s.Points = s.Points[max(0, len(s.Points)-*last):]
			}
		}
		return cmp.Or(printEach(a, format, "series", all), exitIf(under, exitFailure))
	})
}

func allSeries(store *runstore.Store) ([]*trend.Series, error) {
	var all []*trend.Series
	for _, id := range store.Identities() {
		settings, err := settingsOf(store, id.Dir)
		if err != nil {
			return nil, err
		}
		threshold := func(skill string) float64 { return settings.Limits(skill).TriggerAccuracy }
		if store.Retired(id) { // its last accuracy would fail the command for ever
			threshold = func(string) float64 { return 0 }
		}
		all = append(all, trend.Of(store.History(id), threshold)...)
	}
	if len(all) == 0 {
		return nil, store.ErrNoRuns()
	}
	return all, nil
}
