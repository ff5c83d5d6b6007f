package review

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/evals/evals/internal/result"
	"github.com/evals/evals/judge"
)

const coverage = `The document named "checks" lists every check that is made on the agent's work. ` +
	"Taken together, those checks would fail any work that left out something important which the user asked for. " +
	"Grade the checks, not the work. If they fall short, use the reason to name what is left unchecked."

// A Reviewer asks a judge what each case's checks leave uncovered.
type Reviewer struct {
	Judge judge.Judge
	Model string
	// Concurrency is how many calls are in flight, and Timeout the time for each.
	Concurrency int
	Timeout     time.Duration
}

// Review returns findings with the judge's added, at one call for each case that
// has an answer and checks. After an error it asks no more, and returns what it has.
func (r Reviewer) Review(ctx context.Context, run *result.Run, findings []result.Finding) ([]result.Finding, error) {
	cases := slices.DeleteFunc(slices.Clone(run.Cases), func(c *result.Case) bool {
		return c.Stage == result.Triggers || c.Stage == result.Audit || c.Transcript() == nil || len(c.TrialToShow().Checks) == 0
	})
	verdicts := make([]*judge.Verdict, len(cases))
	calls, ctx := errgroup.WithContext(ctx)
	calls.SetLimit(max(1, r.Concurrency))
	for i := range cases {
		calls.Go(func() (err error) {
			if err = ctx.Err(); err == nil {
				verdicts[i], err = r.ask(ctx, cases[i])
			}
			return err
		})
	}
	err := calls.Wait()

	findings = slices.Clone(findings)
	for i, verdict := range verdicts {
		if verdict == nil {
			continue
		}
		findings = slices.DeleteFunc(findings, func(f result.Finding) bool { return f.Kind == uncovered && f.Case == cases[i].ID })
		if !verdict.Pass {
			message := "in the judge's view: " + cmp.Or(verdict.Reason, "the checks leave part of the task uncovered")
			findings = append(findings, at(cases[i], uncovered, message, "add a check or a criterion for it"))
		}
	}
	return sorted(findings), err
}

func (r Reviewer) ask(ctx context.Context, asked *result.Case) (*judge.Verdict, error) {
	ctx, cancel := context.WithTimeout(ctx, r.Timeout)
	defer cancel()
	var checks strings.Builder
	for _, check := range asked.TrialToShow().Checks {
		fmt.Fprintf(&checks, "- %s\n", check.Want)
	}
	resp, err := r.Judge.Grade(ctx, judge.Request{
		Criteria: []string{coverage}, Output: asked.Transcript().Output(), Model: r.Model,
		Documents: []judge.Document{{Name: "checks", Text: checks.String()}},
	})
	if err != nil {
		return nil, fmt.Errorf("could not review %s: %w", asked.ID, err)
	}
	return &resp.Verdicts[0], nil
}
