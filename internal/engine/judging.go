package engine

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/evals/evals/internal/recording"
	"github.com/evals/evals/internal/tape"
	"github.com/evals/evals/internal/tape/httptape"
	"github.com/evals/evals/internal/text/digest"
	"github.com/evals/evals/internal/text/secret"
	"github.com/evals/evals/internal/traits"
	"github.com/evals/evals/judge"
)

// gradings are the judge's answers that a trial has used.
type gradings struct {
	used  []recording.Grading
	fresh bool // one of them was just paid for
}

// A trialJudge is the judge as a flow's steps see it.
type trialJudge struct{ trial *trial }

func (j trialJudge) Grade(ctx context.Context, req judge.Request) (judge.Response, error) {
	t := j.trial
	if t.subject.traits.Paid { // the flow's own recording covers it
		return t.judge.Grade(tape.WithMeter(ctx, &t.judgeMeter), req)
	}
	return t.recordedJudge(ctx, req)
}

func (t *trial) judgeModel() string { return t.config.JudgeModelFor(t.suite.JudgeModel) }

// askJudge returns a verdict for each criterion, or an error.
func (t *trial) askJudge(ctx context.Context, req judge.Request) (judge.Response, error) {
	req.Model, req.Effort = t.judgeModel(), t.suite.JudgeEffort
	watch := t.watch(theJudge)
	resp, err := t.recordedJudge(ctx, req)
	if err = watch.settle(ctx, err); err != nil {
		return judge.Response{}, err
	}
	t.res.JudgeModel = resp.Model
	for _, omitted := range resp.Omitted {
		t.res.Notes = append(t.res.Notes, "not shown to the judge: "+omitted)
	}
	return resp, nil
}

func (t *trial) recordedJudge(ctx context.Context, req judge.Request) (judge.Response, error) {
	req.Output = masked(req.Output)
	about := traits.Of(t.judge)
	if !about.Paid {
		return t.callJudge(ctx, req)
	}
	want := recording.Want{
		Role: "judge", Inputs: judgeInputs(req, about, t.suite.JudgeModel),
		Model: cmp.Or(about.Model, namedModel(req.Model, t.suite.JudgeModel, cmp.Or(t.config.JudgeModel, t.config.Model))),
	}
	if t.options.Judge != nil {
		want.By = about.Name
	}
	grading, unusable := t.findGrading(want, len(req.Criteria))
	if grading != nil {
		t.noteReplay(cmp.Or(grading.Model, grading.Asked), grading.Date)
		return grading.Response(), nil
	}
	if err := t.mayPay(ctx, unusable); err != nil {
		return judge.Response{}, err
	}
	var inside httptape.Session
	resp, err := t.callJudge(httptape.WithSession(ctx, &inside), req)
	if err = cmp.Or(inside.Err(), err); err != nil {
		return resp, err
	}
	origin := recording.Origin{By: about.Name, Asked: cmp.Or(about.Model, req.Model), Model: resp.Model, Date: now(), Inputs: want.Inputs}
	return resp, t.saveGrading(recording.NewGrading(origin, req.Criteria, resp))
}

func now() time.Time { return time.Now().UTC().Truncate(time.Second) }

func (t *trial) callJudge(ctx context.Context, req judge.Request) (judge.Response, error) {
	resp, err := shielded("the judge", func() (judge.Response, error) { return t.judge.Grade(tape.WithMeter(ctx, &t.judgeMeter), req) })
	if err == nil && len(resp.Verdicts) != len(req.Criteria) {
		err = fmt.Errorf("the judge gave %d verdicts on %d criteria", len(resp.Verdicts), len(req.Criteria))
	}
	return resp, err
}

// judgeInputs fingerprints what the judge is shown. It leaves out how we word
// the question, so that a new release does not make recordings stale.
func judgeInputs(req judge.Request, about traits.Traits, writtenModel string) recording.Inputs {
	out := req.Output
	material := []string{out.Prompt, out.Reply}
	for _, turn := range out.FollowUps {
		material = append(material, "turn", turn.Prompt, turn.Reply)
	}
	for _, call := range out.ToolCalls {
		material = append(material, "call", call.Name, string(call.Args), call.Result, strconv.FormatBool(call.Failed))
	}
	for _, change := range out.Changes {
		material = append(material, "change", change.Path, string(change.Kind), change.Diff)
	}
	material = append(append(material, "skills"), out.Skills...)

	in := recording.Inputs{"the list of criteria": digest.Of(req.Criteria...), "the output to grade": digest.Of(material...)}
	for _, doc := range req.Documents {
		in["the file "+doc.Name] = digest.Of(secret.Mask(doc.Text))
	}
	addText(in, "the expected output", req.Reference)
	addText(in, "the judge's effort", req.Effort)
	addText(in, "the judge's model in the eval file", writtenModel)
	for name, value := range about.Settings {
		addText(in, "the judge's setting "+name, value)
	}
	return in
}

// findGrading returns a fresh grading, or why the case's recording has none.
func (t *trial) findGrading(want recording.Want, criteria int) (*recording.Grading, error) {
	take, exists, err := t.tape.Find(t.take())
	if err != nil || !exists {
		return nil, err
	}
	nearest := []string{"the judge's verdicts were not recorded"}
	for i := range take.Gradings {
		g := &take.Gradings[i]
		changes := g.Changes(want)
		if len(changes) == 0 && len(g.Verdicts) == criteria {
			t.mu.Lock()
			defer t.mu.Unlock()
			t.gradings.used = append(t.gradings.used, *g)
			return g, nil
		}
		if len(changes) > 0 && (i == 0 || len(changes) < len(nearest)) {
			nearest = changes
		}
	}
	return nil, &recording.Stale{Changes: nearest}
}

// saveGrading puts g first, so that it is found before any that it supersedes.
// Those go when the trial ends.
func (t *trial) saveGrading(g recording.Grading) error {
	t.mu.Lock()
	t.gradings = gradings{append(t.gradings.used, g), true}
	t.mu.Unlock()
	return t.tape.Update(t.take(), func(take *recording.Take) {
		take.Gradings = slices.Concat([]recording.Grading{g}, take.Gradings)
	})
}
