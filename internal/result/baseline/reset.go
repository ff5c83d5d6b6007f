package baseline

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/evals/evals/internal/result"
	"github.com/evals/evals/internal/result/stored"
	"github.com/evals/evals/internal/text/overview"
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
	// Unguarded counts the earlier passes that their files or the settings now skip.
	Unguarded int `json:"unguarded"`
	// Retired names the variants that are gone, whose entries were dropped.
	Retired []string `json:"retired,omitempty"`
	// Suites are the run's figures for those that are measured.
	Suites []*result.Suite `json:"suites,omitempty"`
}

// Reset makes run the baseline of its identity. It keeps the others, the
// cases that a partial run left out, the passes that it could not evaluate, as in
// an outage, or was not asked to, and a model's outcomes where a stand-in ran.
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
	saved.adopt(run)
	before, _ := saved.entryFor(run)
	cases, stages := observe(run)
	after := before.untouchedBy(cases, run.Partial != "")
	counts := map[result.Outcome]int{}
	unguarded, uncounted := 0, 0
	for _, now := range cases {
		passes := slices.DeleteFunc([]string{now.key, counterpart(now.key)}, func(key string) bool { return before.Cases[key] != result.Pass })
		if (now.unreached || now.heldBack) && len(passes) > 0 {
			for _, key := range passes {
				after.Cases[key] = result.Pass
			}
			continue
		}
		if !now.outcome.Decided() && len(passes) > 0 {
			unguarded++
		}
		if after.Cases[now.key] = now.outcome; len(now.failed) > 0 {
			after.Failing[now.key] = now.failed
		}
		if now.uncounted {
			uncounted++
		} else {
			counts[now.outcome]++
		}
	}
	kept := len(after.Cases) - uncounted - counts[result.Pass] - counts[result.Fail] - counts[result.Error] - counts[result.Skip]
	if after.Models, after.Chosen = result.ModelsOf(run.Cases...), run.Chosen; kept > 0 {
		after.Models = after.With(before.Models)
	}
	for _, now := range stages {
		after.Stages[now.key] = now.outcome
	}
	after.Bars = before.barsAfter(run, kept > 0)

	saved.set(run.Identity(), after)
	retired := saved.owner(run.Identity()).dropRetired(run)
	if err := stored.Write(Path(configBase), saved); err != nil {
		return nil, err
	}
	return &Summary{run.Identity(), run.ID, run.Partial, counts[result.Pass], counts[result.Fail], counts[result.Error], counts[result.Skip], kept, unguarded, retired, run.Suites()}, nil
}

// untouchedBy returns the outcomes that outlast a reset to cases.
func (e entry) untouchedBy(cases []observation, partial bool) entry {
	now := outcomes{}
	for _, o := range cases {
		now[o.key] = o.outcome
	}
	rest := entry{Cases: outcomes{}, Stages: outcomes{}, Failing: map[string][]string{}}
	for key, outcome := range e.Cases {
		_, replaced := now[key]
		other, hasOther := now[counterpart(key)]
		// A skip or an error may be anyone's, so it replaces the outcomes of both kinds.
		if !replaced && (other.Decided() || partial && !hasOther) {
			if rest.Cases[key] = outcome; e.Failing[key] != nil {
				rest.Failing[key] = e.Failing[key]
			}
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

// String returns the summary as one line, and then the figures of its suites.
func (r *Summary) String() string {
	text := fmt.Sprintf("saved the baseline of %s: %d passed, %s, %s, %d skipped",
		r.Identity, r.Passed, plain.Count(r.Failed, "known failure"), plain.Count(r.Errors, "error"), r.Skipped)
	if r.Kept > 0 {
		text += "; kept " + plain.Count(r.Kept, "earlier outcome")
	}
	if r.Unguarded > 0 {
		text += fmt.Sprintf("; it no longer guards %s that passed before and did not run this time", plain.Count(r.Unguarded, "case"))
	}
	if len(r.Retired) > 0 {
		text += "; it no longer guards the variants that are gone: " + strings.Join(r.Retired, ", ")
	}
	if r.Partial != "" {
		text += fmt.Sprintf("; the run is partial (%s)", r.Partial)
	}
	return strings.Join(append([]string{plain.Line(text)}, describeSuites(r.Suites)...), "\n")
}

// ShowSummaries adds what was saved to page. One that gives up a guard is the last to be left out.
func ShowSummaries(page *overview.Page, all []*Summary) {
	for _, s := range all {
		page.List("baseline").Add(overview.Entry{Text: s.String(), Bad: s.Unguarded+len(s.Retired) > 0})
	}
}
