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
	"github.com/evals/evals/internal/engine/skill"
	"github.com/evals/evals/internal/project"
	"github.com/evals/evals/internal/result"
	"github.com/evals/evals/internal/sys/private"
	"github.com/evals/evals/internal/sys/shield"
	"github.com/evals/evals/internal/sys/workspace"
	"github.com/evals/evals/internal/tape"
	"github.com/evals/evals/internal/text/plain"
	"github.com/evals/evals/internal/text/secret"
)

// A tally is how a trial's checks have gone so far.
type tally struct {
	failed  int
	trouble result.Ending // the gravest error or skip, if there was one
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

// grade runs the checks, and then has the judge decide the criteria.
func (t *trial) grade(ctx context.Context, out *output) result.Ending {
	var s tally
	t.runChecks(ctx, out.Output, &s)
	if held := s.holdsBack(); held != "" {
		t.addCriteria(result.Skip, held)
	} else if len(t.criteria) > 0 {
		t.judgeCriteria(ctx, out, &s)
	}
	return s.ending(len(t.res.Checks))
}

func (t *trial) addCheck(c result.Check) {
	root, _ := t.site.Made()
	c.Want, c.Found, c.Diff = secret.Mask(c.Want), t.masked(workspace.Hide(c.Found, root)), t.masked(workspace.Hide(c.Diff, root))
	if last := len(t.res.Checks) - 1; last >= 0 && t.res.Checks[last].Found == c.Found {
		c.Found = t.res.Checks[last].Found // most quote the same reply, which is then kept once
	}
	t.res.Checks = append(t.res.Checks, c)
}

func outcomeOf(pass bool) result.Outcome {
	if pass {
		return result.Pass
	}
	return result.Fail
}

// checks returns those of the case that count in this trial. Some always do, but in a dry run.
func (t *trial) checks() []discover.Check {
	if t.options.DryRun {
		return slices.DeleteFunc(slices.Clone(t.spec.Checks), func(c discover.Check) bool { return c.NeedsShell })
	}
	if t.variant == tape.NoSkill {
		if fair := slices.DeleteFunc(slices.Clone(t.spec.Checks), func(c discover.Check) bool { return c.NeedsSkill }); len(fair)+len(t.criteria) > 0 {
			return fair
		}
	}
	return t.spec.Checks
}

func (t *trial) runChecks(ctx context.Context, out assert.Output, s *tally) {
	const usual = 4 // so that their copies of out stay on the stack
	checks, listed := make([]assert.Check, 0, usual), make([]result.Check, 0, len(t.spec.Checks))
	if t.follows && t.variant != tape.NoSkill && hasTier(t.target, "read-only") {
		readOnly := skill.ReadOnly(t.site.Workspace)
		checks, listed = append(checks, assert.Check{Matcher: readOnly, Output: out}), append(listed, result.Check{File: t.target.Path, Line: 1, Want: readOnly.String()})
	}
	for _, c := range t.checks() {
		checks, listed = append(checks, checkFor(c, out)), append(listed, result.Check{File: cmp.Or(c.Path, t.file), Line: c.Line, Want: wantOf(c)})
	}
	t.waitingFor.Store("a check")
	outcomes := assert.Grade(ctx, checks...)
	for i, got := range outcomes {
		check := &listed[i]
		switch {
		case errors.Is(got.Err, assert.ErrHeldBack):
		case ctx.Err() != nil && !got.Pass:
			t.noteTrouble(check, s, fmt.Errorf("a check: %w", context.Cause(ctx)))
		case got.Err != nil:
			t.noteTrouble(check, s, got.Err)
		default:
			check.Outcome, check.Found, check.Diff = outcomeOf(got.Pass), got.Found, got.Diff
			check.Score, check.Metric = got.Score, got.Metric
			if !got.Pass {
				s.failed++
			}
		}
	}
	t.noteLabel(checks, outcomes)
	t.res.Checks = listed[:0] // each is masked in place
	// A diff may lay out a copy of a secret file anew, so that t.mask does not know it.
	wroteSecret := slices.ContainsFunc(out.Changes, func(c assert.Change) bool { return private.Named(c.Path) })
	for _, check := range listed {
		if wroteSecret {
			check.Diff = ""
		}
		if check.Outcome == "" {
			check.Outcome, check.Found = result.Skip, s.holdsBack()
		}
		t.addCheck(check)
	}
}

// noteLabel keeps the class that the agent gave a row. The spec's checks are the last of checks.
func (t *trial) noteLabel(checks []assert.Check, outcomes []assert.Outcome) {
	const longest = 80
	own := t.checks()
	for i, c := range own {
		if i += len(checks) - len(own); c.Label == "" || outcomes[i].Err != nil {
			continue
		}
		t.res.Label = &result.Label{Want: secret.Mask(c.Label), Got: secret.Mask(c.Label)}
		if !outcomes[i].Pass {
			t.res.Label.Got = plain.Cut(secret.Mask(strings.TrimSpace(checks[i].Output.Text())), longest)
		}
		return
	}
}

func (t *trial) noteTrouble(check *result.Check, s *tally, err error) {
	end := t.endingFor(err)
	check.Outcome, check.Found = end.Outcome, strings.TrimPrefix(end.Summary, couldNot)
	t.lacksVerdict = t.lacksVerdict || end.Cause == result.Stale && t.tape.Gaps().Replayed
	s.note(end)
}

// endingFor does not call stale what only go test could record again.
func (t *trial) endingFor(err error) result.Ending {
	if stale := (*tape.Stale)(nil); t.options.FromShell && errors.As(err, &stale) && stale.Private {
		err = fmt.Errorf("the code that it was recorded with is %w", project.ErrInGo)
	}
	return endingFor(err)
}

// checkFor picks the turn that c is about.
func checkFor(c discover.Check, out assert.Output) assert.Check {
	if c.Turn > 1 {
		turn := out.FollowUps[c.Turn-2]
		out.Prompt, out.Reply = turn.Prompt, turn.Reply
	}
	if c.Turn > 0 {
		out.FollowUps = nil
	}
	return assert.Check{Matcher: c.Matcher, Output: out}
}

func wantOf(c discover.Check) string {
	want, err := shield.Call("the matcher", func() (string, error) { return c.Matcher.String(), nil })
	if err != nil {
		want = fmt.Sprint(c.Matcher) // which describes the panic in a line
	}
	if c.Turn > 0 {
		return fmt.Sprintf("%s, in reply %d", want, c.Turn)
	}
	return want
}

func (t *trial) gradeChoice(out assert.Output) result.Ending {
	var own *skill.Skill
	if t.ofSkill() {
		own = t.skills().Of(t.target)
	}
	choice, err := skill.GradeChoice(t.spec, own, t.offered(), out)
	if err != nil {
		return endingFor(err)
	}
	outcome := outcomeOf(choice.Outcome == result.Triggered)
	t.res.Trigger = &choice.Trigger
	t.addCheck(result.Check{File: t.file, Line: t.line, Want: choice.Want, Outcome: outcome, Found: choice.Found})
	return result.Ending{Outcome: outcome, Summary: choice.Summary}
}
