package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/evals/evals/assert"
	"github.com/evals/evals/discover"
	"github.com/evals/evals/internal/result"
	"github.com/evals/evals/internal/tape/httptape"
	"github.com/evals/evals/internal/text/plain"
	"github.com/evals/evals/internal/text/secret"
	"github.com/evals/evals/judge"
)

// A tally is how a trial's checks have gone so far.
type tally struct {
	failed   int
	unlisted int           // passed, and left out of a terse result
	trouble  result.Ending // the gravest error or skip, if there was one
	// shortfall describes criteria that failed against a threshold.
	shortfall string
}

func (s *tally) note(end result.Ending) {
	if s.trouble.Outcome == "" || s.trouble.Outcome == result.Skip && end.Outcome == result.Error {
		s.trouble = end
	}
}

// holdsBack says why paid checks would now be money wasted, if they would.
func (s *tally) holdsBack() string {
	switch {
	case s.failed > 0:
		return "a free check failed"
	case s.trouble.Outcome == result.Error:
		return "another check could not be evaluated"
	}
	return ""
}

// grade runs the free checks, then the paid ones, then the judge.
func (t *trial) grade(ctx context.Context, w *work) result.Ending {
	var s tally
	if t.follows() && t.company != without && hasTier(t.target, "read-only") {
		t.checkReadOnly(w, &s)
	}
	for _, c := range t.spec.Checks {
		if !assert.IsPaid(c.Matcher) {
			t.match(ctx, w, c, &s)
		}
	}
	if s.failed > 0 && t.masksEvidence(w) {
		w.failure = "a check failed on work that held a key, which the recording masks; once that is mended, record again with EVALS_RECORD=all"
	}
	held := s.holdsBack()
	for _, c := range t.spec.Checks {
		switch {
		case !assert.IsPaid(c.Matcher):
		case held != "":
			t.addCheck(result.Check{File: t.file, Line: c.Line, Want: wantOf(c), Outcome: result.Skip, Found: held})
		default:
			t.match(ctx, w, c, &s)
		}
	}
	if held = cmp.Or(held, s.holdsBack()); held != "" {
		t.addCriteria(result.Skip, held)
	} else if len(t.criteria) > 0 {
		t.judgeCriteria(ctx, w, &s)
	}
	return s.ending(s.unlisted + len(t.res.Checks))
}

// masksEvidence reports whether a replay will see less of w than the checks
// just did, and so might pass what they failed.
func (t *trial) masksEvidence(w *work) bool {
	return (w.fresh || slices.ContainsFunc(t.session.Seen().Made, func(e httptape.Exchange) bool { return e.HeldKey })) && holdsKey(w)
}

func (s *tally) ending(checks int) result.Ending {
	switch {
	case s.trouble.Outcome == result.Error:
		return s.trouble
	case s.failed > 0:
		return result.Ending{Outcome: result.Fail, Summary: fmt.Sprintf("%d of %s failed%s", s.failed, plain.Count(checks, "check"), s.shortfall)}
	case s.trouble.Outcome == result.Skip:
		return s.trouble
	case s.shortfall != "":
		return result.Ending{Outcome: result.Pass, Summary: "passed" + s.shortfall}
	}
	return result.Ending{Outcome: result.Pass}
}

func (t *trial) addCheck(c result.Check) {
	c.Want, c.Found, c.Diff = secret.Mask(c.Want), secret.Mask(c.Found), secret.Mask(c.Diff)
	t.res.Checks = append(t.res.Checks, c)
}

func outcomeOf(pass bool) result.Outcome {
	if pass {
		return result.Pass
	}
	return result.Fail
}

func (t *trial) checkReadOnly(w *work, s *tally) {
	var changed []string
	for _, c := range w.Changes {
		changed = append(changed, fmt.Sprintf("%s %s", c.Kind, c.Path))
	}
	if len(changed) > 0 {
		s.failed++
	}
	t.addCheck(result.Check{
		File: t.target.Path, Line: 1, Want: "a read-only skill changes no file",
		Outcome: outcomeOf(len(changed) == 0), Found: plain.Cut(strings.Join(changed, ", "), 1000),
	})
}

// wantOf goes through fmt, which survives a String method that panics.
func wantOf(c discover.Check) string {
	if c.Turn > 0 {
		return fmt.Sprintf("%v, in reply %d", c.Matcher, c.Turn)
	}
	return fmt.Sprint(c.Matcher)
}

func (t *trial) match(ctx context.Context, w *work, c discover.Check, s *tally) {
	watch := t.watch(aCheck)
	res, err := t.ask(ctx, w, c)
	if errors.Is(err, assert.ErrNoDir) && w.Dir == "" {
		if w.folderGone {
			err = errOwnFolder
		} else if w.Dir, err = t.workspace.Dir(); err == nil {
			res, err = t.ask(ctx, w, c)
		}
	}
	if err = watch.settle(ctx, err); err == nil && res.Pass && t.terse {
		s.unlisted++
		return
	}
	check := result.Check{File: t.file, Line: c.Line, Want: wantOf(c), Outcome: outcomeOf(res.Pass), Found: res.Found, Diff: res.Diff}
	if err != nil {
		end := endingFor(err)
		check.Outcome, check.Found, check.Diff = end.Outcome, strings.TrimPrefix(end.Summary, couldNot), ""
		s.note(end)
	} else if !res.Pass {
		s.failed++
	}
	if root, _ := t.workspace.Made(); root != "" {
		check.Found = withoutFolder(check.Found, root)
	}
	t.addCheck(check)
}

func (t *trial) ask(ctx context.Context, w *work, c discover.Check) (assert.Result, error) {
	if c.NeedsShell && !t.config.Shell {
		return assert.Result{}, errNoShell
	}
	out := w.Output
	if c.Turn > 1 {
		turn := out.FollowUps[c.Turn-2]
		out.Prompt, out.Reply = turn.Prompt, turn.Reply
	}
	if c.Turn > 0 {
		out.FollowUps = nil
	}
	return shielded("the matcher", func() (assert.Result, error) { return c.Matcher.Match(ctx, out) })
}

func criterionCheck(c discover.Criterion) result.Check {
	want := "judge: "
	if c.Negate {
		want = "not-judge: "
	}
	return result.Check{File: c.Path, Line: c.Line, Want: want + c.Text}
}

// addCriteria lists the criteria as not graded.
func (t *trial) addCriteria(outcome result.Outcome, reason string) {
	for _, c := range t.criteria {
		check := criterionCheck(c)
		check.Outcome, check.Found = outcome, reason
		t.addCheck(check)
	}
}

// trustFailures refuses a failed verdict that counts towards a pass, if the
// material was cut: the judge fails whatever it could not see.
func trustFailures(resp judge.Response, helps func(criterion int) bool) error {
	for i, v := range resp.Verdicts {
		if len(resp.Omitted) > 0 && !v.Pass && helps(i) {
			return fmt.Errorf("the judge was not shown all of the work, so its failing a criterion proves nothing: %s", strings.Join(resp.Omitted, "; "))
		}
	}
	return nil
}

func (t *trial) judgeCriteria(ctx context.Context, w *work, s *tally) {
	resp, err := t.askJudge(ctx, judge.Request{Criteria: textsOf(t.criteria), Output: w.Output, Documents: w.documents, Reference: t.spec.Reference})
	if err == nil {
		err = trustFailures(resp, func(i int) bool { return t.criteria[i].Negate })
	}
	if err != nil {
		end := endingFor(err)
		s.note(end)
		t.addCriteria(end.Outcome, strings.TrimPrefix(end.Summary, couldNot))
		return
	}
	var met, total float64
	failed := 0
	for i, c := range t.criteria {
		v, weight := resp.Verdicts[i], cmp.Or(c.Weight, 1)
		check := criterionCheck(c)
		check.Outcome, check.Found = outcomeOf(v.Pass != c.Negate), v.Reason
		check.Verdict = &result.Verdict{Evidence: secret.Mask(v.Evidence), Score: v.Score(), Split: v.Split()}
		if c.Negate {
			check.Verdict.Score = 1 - v.Score()
		}
		t.addCheck(check)
		if total += weight; check.Outcome == result.Pass {
			met += weight
		} else {
			failed++
		}
	}
	const slack = 1e-9
	threshold := cmp.Or(t.spec.Threshold, 1)
	if met/total < threshold-slack {
		s.failed += failed
	}
	if failed > 0 && threshold < 1 {
		s.shortfall = fmt.Sprintf(": %.4g%% of the criteria were met, and %.4g%% are needed", 100*met/total, 100*threshold)
	}
}

func textsOf(criteria []discover.Criterion) []string {
	texts := make([]string, len(criteria))
	for i, c := range criteria {
		texts[i] = c.Text
	}
	return texts
}
