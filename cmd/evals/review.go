package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/evals/evals/assert"
	"github.com/evals/evals/cmd/evals/internal/report"
	"github.com/evals/evals/cmd/evals/internal/review"
	"github.com/evals/evals/cmd/evals/internal/runstore"
	"github.com/evals/evals/discover"
	"github.com/evals/evals/internal/judging"
	"github.com/evals/evals/internal/project"
	"github.com/evals/evals/internal/result"
	"github.com/evals/evals/internal/sys/interrupt"
	"github.com/evals/evals/internal/tape"
	"github.com/evals/evals/internal/text/overview"
	"github.com/evals/evals/internal/text/plain"
	"github.com/evals/evals/judge"
)

func (a *app) reviewCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "review [path...]",
		Short: "Look for weak checks, unsteady verdicts and figures that moved",
		Long: `Review looks for reasons not to believe the newest run, and adds what it finds to
that run's report. It calls no model unless --live is given, and runs no command.
Findings do not change the exit status.` + pathsHelp,
	}
	format := formatFlag(cmd, "text", "json")
	live := cmd.Flags().Bool("live", false, "also ask the judge what the checks leave uncovered, at one call a case")
	var chosen judgeFlags
	chosen.addJudgeFlags(cmd)
	return a.onRuns(cmd, func(store *runstore.Store, _ []string) error {
		ctx, release := interrupt.Guard(tape.WithLive(cmd.Context(), *live))
		defer release()
		newest, err := store.Newest()
		if err != nil {
			return err
		}
		var all []reviewed
		for _, saved := range store.Standing(newest) {
			r, err := reviewRun(ctx, store, saved, chosen)
			if errors.Is(err, tape.ErrBudget) {
				return exitError{exitDrift, err}
			} else if err != nil {
				return err
			}
			all = append(all, r)
		}
		return printEach(a, format, "folders", all, showReviews)
	})
}

// reviewed is what a review found in the run of one folder and test.
type reviewed struct {
	result.Identity
	Run      string           `json:"run"`
	Partial  string           `json:"partial,omitempty"`
	Findings []result.Finding `json:"findings"`
	Spent    assert.Usage     `json:"spent,omitzero"`
	place    func(string) string
}

func showReviews(page *overview.Page, all []reviewed) {
	for _, r := range all {
		report.ShowFindings(page, r.Findings, r.place)
		page.List("review").Add(overview.Entry{Text: r.total(), Bad: len(r.Findings) > 0})
	}
}

func (r reviewed) total() string {
	total := fmt.Sprintf("review of %s: %s", plain.Line(r.String()), plain.Count(len(r.Findings), "finding"))
	if r.Spent.Calls > 0 {
		total += "; " + result.DescribeUsage(r.Spent)
	}
	if r.Partial != "" {
		total += fmt.Sprintf("; the run is partial (%s)", plain.Line(r.Partial))
	}
	return total
}

func reviewRun(ctx context.Context, store *runstore.Store, saved *runstore.Saved, chosen judgeFlags) (reviewed, error) {
	settings, err := settingsOf(store, saved.Dir)
	if err != nil {
		return reviewed{}, err
	}
	catalog, err := evalFilesOf(store, saved.Run)
	if err != nil {
		return reviewed{}, err
	}
	findings := review.Offline(ctx, saved.Run, catalog, store.History(saved.Identity()))
	var meter tape.Meter
	if tape.Check(ctx) == nil {
		tape.BudgetOf(ctx).Set(settings.Budget, settings.Prices)
		if saved.Variant != "" {
			settings.Vary(saved.Variant)
			settings.Variants[saved.Variant].Apply(&settings)
		}
		chosen.configure(&settings)
		settings.Agent = cmp.Or(settings.Agent, saved.Chosen.Agent)
		ctx = judging.With(ctx, judging.Run{Settings: &settings})
		reviewer := review.Reviewer{
			Judge: judge.Default(), Model: cmp.Or(chosen.judgeModel, settings.JudgeModelFor("")),
			Concurrency: settings.Concurrency, Timeout: settings.Timeout,
		}
		findings, err = reviewer.Review(tape.WithMeter(ctx, &meter), saved.Run, findings)
	}
	if err := saved.SetFindings(findings); err != nil {
		return reviewed{}, err
	}
	if err != nil {
		return reviewed{}, fmt.Errorf("%w\nwhat was found until then is saved, and `evals review` prints it", err)
	}
	return reviewed{saved.Identity(), saved.ID, saved.Partial, orEmpty(findings), meter.Spent(), store.Place(saved.Dir)}, nil
}

// evalFilesOf reads the eval files of run as they are now, and warns of the
// checks that they do not hold.
func evalFilesOf(store *runstore.Store, run *result.Run) (*discover.Catalog, error) {
	if run.InGo {
		store.Warnf("did not try the checks of %s, which are written in Go", run.Identity())
		return &discover.Catalog{}, nil
	}
	p, err := openProject(store.EvalDir(run.Dir), project.Options{})
	if err != nil {
		return nil, fmt.Errorf("cannot read the evals of %s, which a review needs: %w", run.Dir, err)
	}
	if gone := review.Gone(run, p.Catalog); len(gone) > 0 {
		store.Warnf("did not try the checks of %s that the run had and %s lacks now, such as %s", plain.Count(len(gone), "eval file"), run.Dir, gone[0])
	}
	return p.Catalog, nil
}
