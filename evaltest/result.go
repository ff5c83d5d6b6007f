package evaltest

import (
	"context"
	"path"
	"runtime"
	"slices"

	"github.com/evals/evals/assert"
	"github.com/evals/evals/internal/result"
	"github.com/evals/evals/internal/sys/parallel"
)

// An Outcome is how a case ended.
type Outcome string

// The four outcomes. Fail and Error fail the test.
const (
	Pass  Outcome = "pass"
	Fail  Outcome = "fail"
	Error Outcome = "error" // it could not be evaluated
	Skip  Outcome = "skip"
)

// A Result is how one case went.
type Result struct {
	// Name is the subtest's name below the test, such as "pdf/triggers/1".
	Name string
	// Variant is the first part of Name, where the run has variants.
	Variant string
	// File and Line are the case's, or its row's. File is from the test's folder.
	File string
	Line int

	Outcome Outcome
	// Tolerated is set on a Skip that failed, under a minimum pass rate.
	Tolerated bool
	// Message is what the subtest logged. It is for people, and may change.
	Message string

	// Outputs holds what the agent did in each trial. Their folders are gone.
	Outputs []assert.Output
	// Checks holds the outcome of each check and criterion, trial by trial.
	Checks []CheckResult
	// Replayed is set if a model's answer came from a recording.
	Replayed bool
	// Spent is what this run paid for the case, the judge included.
	Spent assert.Usage
}

// A CheckResult is how one check went in one trial.
type CheckResult struct {
	Trial int // from 1
	// Want says what was wanted, and Found what was there or why the check did not run.
	Want, Found string
	Line        int
	Outcome     Outcome
	// Score is the matcher's, or the share of the judge's votes for a criterion.
	Score float64
}

// A Reporter takes a run's results elsewhere, such as to a dashboard.
type Reporter interface {
	// Report is called once, with the name of the test. An error fails the test.
	Report(ctx context.Context, test string, results []Result) error
}

// publicResults empties cases as it goes, so that a large run never holds both forms.
func publicResults(cases []*result.Case, variant string, place func(string) string) []Result {
	const large = 20_000
	if len(cases) > large {
		runtime.GC() // so that the results go where the run's garbage was
	}
	results := make([]Result, len(cases))
	parallel.Each(len(cases), func(i int) { results[i], cases[i] = publicResult(cases[i], variant, place), nil })
	return results
}

func publicResult(c *result.Case, variant string, place func(string) string) Result {
	at := c.Place()
	r := Result{
		Name: c.ID, Variant: path.Join(variant, c.Variant), File: place(at.File), Line: at.Line,
		Outcome: Outcome(c.Outcome), Tolerated: c.Cause == result.Tolerated, Message: c.Describe(place), Spent: c.Spent.Plus(c.JudgeSpent),
	}
	if variant != "" {
		r.Name = variant + "/" + c.ID
	}
	for i, trial := range c.Trials {
		r.Checks = slices.Grow(r.Checks, len(trial.Checks))
		for _, check := range trial.Checks {
			if check.Verdict != nil {
				check.Score = check.Verdict.Score
			}
			r.Checks = append(r.Checks, CheckResult{i + 1, check.Want, check.Found, check.Line, Outcome(check.Outcome), check.Score})
		}
		if trial.Transcript != nil {
			r.Outputs = append(r.Outputs, trial.Transcript.Output())
		}
		r.Replayed = r.Replayed || trial.Replayed != nil
	}
	return r
}
