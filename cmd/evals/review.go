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
	"github.com/evals/evals/internal/project"
	"github.com/evals/evals/internal/result"
	"github.com/evals/evals/internal/result/runs"
	"github.com/evals/evals/internal/sys/interrupt"
	"github.com/evals/evals/internal/tape"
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
	model := cmd.Flags().String("judge-model", "", "the judge's model `id`, in place of EVALS_JUDGE_MODEL")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		ctx, release := interrupt.Guard(tape.WithLive(cmd.Context(), *live))
		defer release()
		return a.withRuns(args, func(store *runs.Store) error {
			newest, err := store.Newest()
			if err != nil {
				return err
			}
			var all []reviewed
			for _, saved := range newest {
				r, err := reviewRun(ctx, store, saved, *model)
				if errors.Is(err, tape.ErrBudget) {
					return exitError{exitDrift, err}
				} else if err != nil {
					return err
				}
				all = append(all, r)
			}
			return printEach(a, format, "folders", all)
		})
	}
	return cmd
}

// reviewed is what a review found in the run of one folder.
type reviewed struct {
	Dir      string           `json:"dir"`
	Run      string           `json:"run"`
	Partial  string           `json:"partial,omitempty"`
	Findings []result.Finding `json:"findings"`
	Spent    assert.Usage     `json:"spent,omitzero"`
	place    func(string) string
}

func (r reviewed) String() string {
	total := fmt.Sprintf("review of %s: %s", plain.Line(r.Dir), plain.Count(len(r.Findings), "finding"))
	if r.Spent.Calls > 0 {
		total += "; " + result.DescribeUsage(r.Spent)
	}
	if r.Partial != "" {
		total += fmt.Sprintf("; the run is partial (%s)", plain.Line(r.Partial))
	}
	return report.Findings(r.Findings, r.place) + total
}

func reviewRun(ctx context.Context, store *runs.Store, saved *runs.Saved, judgeModel string) (reviewed, error) {
	p, err := openProject(store.EvalDir(saved.Dir), project.Options{})
	if err != nil {
		return reviewed{}, fmt.Errorf("cannot read the evals of %s, which a review needs: %w", saved.Dir, err)
	}
	if gone := review.Gone(saved.Run, p.Catalog); len(gone) > 0 {
		store.Warnings = append(store.Warnings, fmt.Sprintf("did not try the checks of %s that the run had and %s lacks now, such as %s",
			plain.Count(len(gone), "eval file"), saved.Dir, gone[0]))
	}
	findings := review.Free(ctx, saved.Run, p.Catalog, store.History(saved.Dir))
	var meter tape.Meter
	if tape.Check(ctx) == nil {
		tape.BudgetOf(ctx).Set(p.Config.Budget, p.Config.Prices)
		critic := review.Critic{
			Judge: judge.OpenAI(), Model: cmp.Or(judgeModel, p.Config.JudgeModelFor("")),
			Concurrency: p.Config.Concurrency, Timeout: p.Config.Timeout,
		}
		findings, err = critic.Review(tape.WithMeter(ctx, &meter), saved.Run, findings)
	}
	if err := saved.SetFindings(findings); err != nil {
		return reviewed{}, err
	}
	if err != nil {
		return reviewed{}, fmt.Errorf("%w\nwhat was found until then is saved, and `evals review` prints it", err)
	}
	return reviewed{saved.Dir, saved.ID, saved.Partial, orEmpty(findings), meter.Read().Usage, p.Place}, nil
}
