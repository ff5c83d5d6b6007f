package baseline

import (
	"errors"
	"fmt"

	"github.com/evals/evals/internal/result"
	"github.com/evals/evals/internal/result/stored"
	"github.com/evals/evals/internal/text/plain"
)

// A Summary says what [Reset] saved.
type Summary struct {
	result.Identity
	Run     string `json:"run"`
	Partial string `json:"partial,omitempty"`

	Passed  int `json:"passed"`
	Failed  int `json:"failed"`
	Errors  int `json:"errors"`
	Skipped int `json:"skipped"`
	// Kept counts the earlier outcomes that the run had nothing to say about.
	Kept int `json:"kept"`
	// Unguarded counts the earlier passes that became errors or skips, as in an outage.
	Unguarded int `json:"unguarded"`
}

// Reset makes run the baseline of its folder and test. It keeps the others, the
// cases that a partial run left out, and a model's outcomes where a stand-in ran.
func Reset(configBase string, run *result.Run) (*Summary, error) {
	if run.AdHoc {
		return nil, errAdHoc
	}
	saved, err := read(Path(configBase))
	switch {
	case errors.Is(err, errMissing):
		saved = &file{Version: version}
	case errors.Is(err, stored.ErrNewer):
		return nil, err
	case err != nil:
		return nil, fmt.Errorf("%w; restore or delete the file first", err)
	}
	before, _ := saved.entryFor(run)
	cases, stages := observe(run)
	after := before.untouchedBy(cases, run.Partial != "")
	counts := map[result.Outcome]int{}
	kept, unguarded := len(after.Cases), 0
	for _, now := range cases {
		if !now.outcome.Decided() && (before.Cases[now.key] == result.Pass || before.Cases[counterpart(now.key)] == result.Pass) {
			unguarded++
		}
		after.Cases[now.key] = now.outcome
		counts[now.outcome]++
	}
	for _, now := range stages {
		after.Stages[now.key] = now.outcome
	}

	saved.set(run.Identity(), after)
	if err := stored.Write(Path(configBase), saved); err != nil {
		return nil, err
	}
	return &Summary{run.Identity(), run.ID, run.Partial, counts[result.Pass], counts[result.Fail], counts[result.Error], counts[result.Skip], kept, unguarded}, nil
}

// untouchedBy returns the outcomes that outlast a reset to cases.
func (e entry) untouchedBy(cases []observation, partial bool) entry {
	now := outcomes{}
	for _, o := range cases {
		now[o.key] = o.outcome
	}
	rest := entry{outcomes{}, outcomes{}}
	for key, outcome := range e.Cases {
		_, replaced := now[key]
		other, hasOther := now[counterpart(key)]
		// A skip or an error may be anyone's, so it replaces the outcomes of both kinds.
		if !replaced && (other.Decided() || partial && !hasOther) {
			rest.Cases[key] = outcome
		}
	}
	for stage, outcome := range e.Stages {
		for key := range rest.Cases {
			if inStage(key, stage) {
				rest.Stages[stage] = outcome
			}
		}
	}
	return rest
}

// String returns the summary as one line.
func (r *Summary) String() string {
	text := fmt.Sprintf("saved the baseline of %s: %d passed, %s, %s, %d skipped",
		r.Identity, r.Passed, plain.Count(r.Failed, "known failure"), plain.Count(r.Errors, "error"), r.Skipped)
	if r.Kept > 0 {
		text += "; kept " + plain.Count(r.Kept, "earlier outcome")
	}
	if r.Unguarded > 0 {
		text += fmt.Sprintf("; it no longer guards %s that passed before and did not run this time", plain.Count(r.Unguarded, "case"))
	}
	if r.Partial != "" {
		text += fmt.Sprintf("; the run is partial (%s)", r.Partial)
	}
	return plain.Line(text)
}
