package engine

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/evals/evals/discover"
	"github.com/evals/evals/internal/result"
	"github.com/evals/evals/internal/sys/shield"
	"github.com/evals/evals/internal/text/secret"
	"github.com/evals/evals/judge"
)

func (t *trial) judgeModel() string {
	if p := t.spec.Judge; p != nil && p.Model != "" { // an id, and never a tier
		return cmp.Or(t.config.JudgeModel, t.config.Model, p.Model)
	}
	return t.config.JudgeModelFor(t.suite.JudgeModel)
}

func rubricOf(criteria []discover.Criterion, threshold float64) judge.Rubric {
	rubric := judge.Rubric{Threshold: threshold}
	for _, c := range criteria {
		rubric.Criteria = append(rubric.Criteria, judge.Criterion{Text: c.Text, Negate: c.Negate, Weight: c.Weight})
	}
	return rubric
}

func (t *trial) askJudge(ctx context.Context, rubric judge.Rubric, req judge.Request) (judge.Assessment, error) {
	req.Model, req.Effort = t.judgeModel(), t.suite.JudgeEffort
	settle := t.watch(ctx, "the judge")
	got, err := shield.Call("the judge", func() (judge.Assessment, error) { return rubric.Grade(ctx, t.judge, req) })
	t.res.JudgeModel = got.Model
	for _, omitted := range got.Omitted {
		t.res.Notes = append(t.res.Notes, "not shown to the judge: "+omitted)
	}
	return got, settle(err)
}

func (t *trial) judgeCriteria(ctx context.Context, out *output, s *tally) {
	req := judge.Request{Output: out.Output, Documents: out.documents, Reference: t.spec.Reference}
	got, err := t.askJudge(ctx, rubricOf(t.criteria, t.spec.Threshold), req)
	t.res.Reference, t.res.Guidance, t.res.Attached = secret.Mask(req.Reference), secret.Mask(t.suite.JudgeGuidance), got.Attached
	if err != nil {
		end := t.endingFor(err)
		s.note(end)
		t.addCriteria(end.Outcome, strings.TrimPrefix(end.Summary, couldNot))
		return
	}
	failed := 0
	for i, c := range t.criteria {
		v, check := got.Verdicts[i], criterionCheck(c)
		check.Outcome, check.Found = outcomeOf(v.Pass != c.Negate), v.Reason
		check.Verdict = &result.Verdict{Evidence: secret.Mask(v.Evidence), Score: v.Score(), Split: v.Split()}
		if c.Negate {
			check.Verdict.Score = 1 - v.Score()
		}
		if t.addCheck(check); check.Outcome == result.Fail {
			failed++
		}
	}
	if !got.Pass {
		s.failed += failed
	}
	if threshold := t.spec.Threshold; failed > 0 && threshold > 0 && threshold < 1 {
		s.shortfall = fmt.Sprintf(": %.4g%% of the criteria were met, and %.4g%% are needed", 100*got.Score, 100*threshold)
	}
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
