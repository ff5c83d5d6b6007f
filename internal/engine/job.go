package engine

import (
	"context"
	"slices"
	"time"

	"github.com/evals/evals/discover"
	"github.com/evals/evals/internal/project/check"
	"github.com/evals/evals/internal/project/config"
	"github.com/evals/evals/internal/result"
	"github.com/evals/evals/internal/text/plain"
	"github.com/evals/evals/internal/text/suggest"
)

// A job is a case of the plan.
type job struct {
	id, group string
	stage     result.Stage
	target    *discover.Target
	file      string
	line      int
	// problems are errors that keep it from running.
	problems []discover.Problem
	warnings []discover.Problem

	// suite and spec are nil for a budget and for a file that did not load.
	suite *suiteRun
	spec  *discover.Case
	key   string // names its recording
	// form names the variant of its own file that it is under, if any.
	form string
	// peers reports whether any case of its file and stage has a recording.
	peers func() bool

	// bar is its suite's minimum pass rate, if it counts towards one.
	bar *bar

	kind kind
	// follows is set if the agent is told to follow the case's skill, and
	// regression if the case runs with that skill alone too.
	follows, regression bool
}

func (e *Engine) limits(target *discover.Target) config.SkillLimits {
	if target == nil {
		return e.config.Limits("")
	}
	return e.config.Limits(target.Name)
}

func (e *Engine) runJob(ctx context.Context, j *job) *result.Case {
	start := time.Now()
	c := &result.Case{ID: j.id, Group: j.group, Variant: j.form, Stage: j.stage, File: j.file, Line: j.line, Warnings: placed(j.warnings)}
	if j.target != nil {
		c.Target, c.Draft = j.target.ID, hasTier(j.target, "draft")
	}
	if j.spec != nil {
		c.Tags, c.Subject = j.spec.Tags, j.suite.named
		if row := j.spec.Row; row != nil {
			c.Row = &result.Place{File: row.Path, Line: row.Line}
		}
	}
	c.Ending = e.applyPolicy(j, e.evaluate(ctx, j, c))
	c.Seconds = time.Since(start).Seconds()
	return c
}

func hasTier(target *discover.Target, tier string) bool {
	return target != nil && suggest.Fold(target.Tier) == suggest.Fold(tier)
}

func (e *Engine) evaluate(ctx context.Context, j *job, c *result.Case) result.Ending {
	if j.kind == budgetCase {
		if _, problem := check.Budget(j.target, e.config); problem != nil {
			report(c, *problem)
			return result.Ending{Outcome: result.Fail, Summary: "the skill is over its token budget"}
		}
		return result.Ending{Outcome: result.Pass}
	}
	// A case that is never run as a test is not held to what a test needs.
	if j.spec != nil && j.suite.Skip != "" {
		return skipped(result.NotRunnable, j.suite.Skip)
	}
	if len(j.problems) > 0 {
		return invalid(c, j.problems)
	}
	if problems := e.judgeProblems(j); len(problems) > 0 {
		return invalid(c, problems)
	}
	if j.spec.Skip != "" {
		return skipped(result.NotRunnable, j.spec.Skip)
	}
	if reason := e.heldBack(j.suite.Suite); reason != "" {
		return skipped(result.OnRequest, reason)
	}
	if ending, ended := e.prepare(ctx, j, c); ended {
		return ending
	}
	r := &caseRun{Engine: e, job: j, out: c, criteria: j.allCriteria()}
	if !r.checksSomething() {
		return invalid(c, []discover.Problem{{Path: j.file, Line: j.line, Message: "the case has nothing to check"}})
	}
	if r.asksUnseenChoice() {
		return skipped(result.NotRunnable, "it asks whether "+j.target.ID+" is chosen, and only the choice of a skill can be seen")
	}
	if j.world().RunsCode() && !e.config.Shell {
		return skipped(result.NotRunnable, "its setup or stubs run commands, and "+shellIsOff)
	}
	if j.needsAgent() {
		r.subject = e.subjectOf(j)
		if len(r.subject.problems) > 0 {
			return invalid(c, r.subject.problems)
		}
		if ending, refused := r.subject.refuses(j.kind); refused {
			return ending
		}
		if problems := slices.Concat(r.toolProblems(), r.chatProblems()); len(problems) > 0 {
			return invalid(c, problems)
		}
	}
	if ending, ended := r.loadChecks(ctx); ended {
		return ending
	}
	r.recording = e.recordingOf(j)
	return r.run(ctx)
}

// heldBack says why a suite does not run unless it is asked for.
func (e *Engine) heldBack(suite *discover.Suite) string {
	switch {
	case e.config.All || e.catalog.File != "":
	case suite.Manual:
		return "the eval is manual; set EVALS_ALL=1, or name its file"
	case suite.TestData && !e.options.TestData:
		return "the suite is marked as test data; set EVALS_ALL=1, or name its file"
	}
	return ""
}

func invalid(c *result.Case, problems []discover.Problem) result.Ending {
	report(c, problems...)
	return result.Ending{Outcome: result.Error, Cause: result.Invalid, Summary: couldNot + plain.Count(len(problems), "problem")}
}

func report(c *result.Case, problems ...discover.Problem) {
	c.Problems = append(c.Problems, placed(problems)...)
}

func placed(problems []discover.Problem) (list []result.Problem) {
	for _, p := range problems {
		list = append(list, result.Problem{File: p.Path, Line: p.Line, Message: p.Message})
	}
	return list
}

// applyPolicy lets the settings turn one outcome into another. None makes a pass.
func (e *Engine) applyPolicy(j *job, end result.Ending) result.Ending {
	wantsModel := end.Cause == result.NoModel || end.Cause == result.StandIn || end.Cause == result.Stale
	switch {
	case end.Outcome == result.Skip && end.Cause == result.Stale && !e.config.SkipStale && !e.options.DryRun:
		end.Outcome, end.Summary = result.Error, couldNot+end.Summary
	case end.Outcome == result.Skip && wantsModel && e.config.Strict && !e.options.DryRun:
		end.Outcome, end.Summary = result.Error, couldNot+end.Summary+" (EVALS_STRICT=1 forbids the skip)"
	case end.Outcome != result.Fail:
	case e.toleratesTrigger(j), j.bar.tolerates():
		end.Outcome, end.Cause, end.Summary = result.Skip, result.Tolerated, "tolerated: "+end.Summary
	}
	return end
}

func (e *Engine) toleratesTrigger(j *job) bool {
	return j.stage == result.Triggers && e.limits(j.target).TriggerPassRate > 0
}

// allCriteria returns the case's criteria and, for an agent's work, those of
// the suite's content rubrics.
func (j *job) allCriteria() []discover.Criterion {
	if j.stage == result.Triggers {
		return nil
	}
	criteria := j.spec.Criteria
	for _, rubric := range j.suite.Rubrics {
		if !rubric.Audit && j.stage != result.Audit && j.spec.Meta == nil {
			criteria = slices.Concat(criteria, rubric.Criteria)
		}
	}
	return criteria
}
