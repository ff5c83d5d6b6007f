package evaltest

import (
	"github.com/evals/evals/assert"
	"github.com/evals/evals/internal/result"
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
	File string // from the test's folder
	Line int

	Outcome Outcome
	// Message is what the subtest logged. It is for people, and may change.
	Message string

	// Outputs holds what the agent did in each trial. Their folders are gone.
	Outputs []assert.Output
	// Replayed is set if a model's answer came from a recording.
	Replayed bool
	// Spent is what this run paid for the case, the judge included.
	Spent assert.Usage
}

func publicResult(c *result.Case, file, message string) Result {
	r := Result{
		Name: c.ID, File: file, Line: c.Line,
		Outcome: Outcome(c.Outcome), Message: message, Spent: c.Spent.Plus(c.JudgeSpent),
	}
	for _, trial := range c.Trials {
		if trial.Transcript != nil {
			r.Outputs = append(r.Outputs, trial.Transcript.Output())
		}
		r.Replayed = r.Replayed || trial.Replayed != nil
	}
	return r
}
