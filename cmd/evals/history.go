package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/evals/evals/cmd/evals/internal/runstore"
	"github.com/evals/evals/cmd/evals/internal/trend"
	"github.com/evals/evals/internal/result"
	"github.com/evals/evals/internal/text/overview"
)

func (a *app) historyCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "history [path...]",
		Short: "Show pass rate, scores, trigger accuracy, tokens and cost over the runs",
		Long: `History shows each suite and skill over the saved runs, with the change since the
commit before. Where that would not fit a screen, it shows their total, and those
that fell or are under their threshold. It exits 1 if a skill's latest trigger
accuracy is under the triggerAccuracy in the settings, or if the newest run cannot
show that it is not.` + pathsHelp,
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
		doubts, under := doubtsAbout(cmd.Context(), store, all), false
		for _, s := range all {
			under = under || s.Accuracy != nil && s.Accuracy.Under
			s.KeepLast(*last)
		}
		show := func(page *overview.Page, all []*trend.Series) {
			trend.Show(page, all, totals(store, *last, cmd.Flags().Changed("last")))
		}
		return cmp.Or(printVerdict(a, format, "series", all, show, doubts), exitIf(under, exitFailure))
	})
}

// totals returns each folder's history as a whole. It leaves room for the skills, unless asked for more runs.
func totals(store *runstore.Store, last int, asked bool) (all []*trend.Series) {
	if !asked {
		last = 5
	}
	for _, id := range store.Identities() {
		for _, s := range trend.Totals(store.History(id)) {
			s.KeepLast(last)
			all = append(all, s)
		}
	}
	return all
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

// doubtsAbout says why the last figures of the series are no evidence of the present.
func doubtsAbout(ctx context.Context, store *runstore.Store, all []*trend.Series) (doubts []error) {
	for _, s := range all {
		if s.Gap != "" && !store.Retired(s.Identity) {
			doubts = append(doubts, fmt.Errorf("%s in %s: %s", s.Name, s.Identity, s.Gap))
		}
	}
	for _, id := range store.Identities() {
		history := store.History(id)
		last := history[len(history)-1]
		switch total := last.Total(); {
		case store.Retired(id):
		case total.Passed+total.Failed == 0 && total.Skipped > 0:
			doubts = append(doubts, fmt.Errorf("the newest run of %s evaluated no case", id))
		case last.Partial != "" && last.Partial != result.Filtered:
			doubts = append(doubts, fmt.Errorf("the newest run of %s is not whole: %s", id, last.Partial))
		}
	}
	if len(doubts) > 0 {
		return doubts
	}
	newest, _ := store.Newest() // a history outlives its reports
	for _, run := range store.Standing(newest) {
		if run.Mixed || slices.ContainsFunc(all, func(s *trend.Series) bool { return s.Identity == run.Identity() && s.Accuracy != nil }) {
			doubts = append(doubts, store.Doubt(ctx, run))
		}
	}
	return doubts
}
