package engine

import (
	"cmp"
	"context"

	"github.com/evals/evals/internal/agents"
	"github.com/evals/evals/internal/agents/cli"
	"github.com/evals/evals/internal/agents/flow"
	"github.com/evals/evals/internal/judging"
	"github.com/evals/evals/internal/model/embedding"
	"github.com/evals/evals/internal/tape"
	"github.com/evals/evals/judge"
)

// judgeSpec says who a judge is. Those of package judge can tell; any other is the host's code.
func judgeSpec(j judge.Judge) agents.Spec {
	if known, ok := j.(interface{ Spec() agents.Spec }); ok {
		return known.Spec()
	}
	return agents.SpecOf(nil)
}

// judging returns what the choice of the trial's judge depends on. The agent is
// the case's own if that could judge, and otherwise the run's.
func (t *trial) judging() judging.Run {
	agent := agents.SpecOf(t.agent.agent)
	if t.subject != nil && agents.SpecOf(t.subject.agent).Completer != nil {
		agent = agents.SpecOf(t.subject.agent)
	}
	return judging.Run{Settings: t.config, Agent: agent, Written: t.writtenJudge(), Guidance: t.suite.JudgeGuidance, Fixtures: t.fixtures}
}

func (t *trial) withJudge(ctx context.Context) context.Context {
	ctx = embedding.WithModel(ctx, t.config.EmbeddingModel)
	return judge.NewContext(judging.With(ctx, t.judging()), t.judge, t.judgeModel(), t.suite.JudgeEffort)
}

// judgeCLI returns the agent CLI that judges, or "", and whether somebody named the judge.
func (t *trial) judgeCLI() (name string, named bool) {
	chosen := t.judging().CLI()
	if own := judgeSpec(t.judge).Name; own != "" {
		chosen, named = cli.Named(own), true
	}
	if chosen != nil {
		name = chosen.Name
	}
	return name, named || t.config.Judge != ""
}

// recordedJudge returns the agent CLI that judged in the trial's recording, and
// the judge's model, where nothing now names another.
func (t *trial) recordedJudge() (name, model string) {
	by, asked := t.tape.Recorded(tape.Judge)
	if by == "" && asked == "" {
		return "", ""
	}
	now, named := t.judgeCLI()
	if cli.Named(by) != nil {
		name = by
	}
	if t.judgeModel() == "" && (!named || now == name) {
		model = asked
	}
	if named {
		return "", model
	}
	return name, model
}

// beforePaying keeps the agent from being paid for work that nobody could grade.
func (t *trial) beforePaying(ctx context.Context) error {
	ctx = t.withJudge(ctx)
	tree, err := t.tree(ctx)
	if tree != nil {
		err = tree.Complete()
	}
	err = cmp.Or(err, t.checkHosts())
	for _, check := range t.spec.Checks {
		if m, ok := check.Matcher.(interface{ Ready(context.Context) error }); ok {
			err = cmp.Or(err, m.Ready(ctx))
		}
	}
	if len(t.criteria) > 0 {
		err = cmp.Or(err, judge.Criteria().Ready(ctx))
	}
	if f := t.subject.flow; f != nil && f.Judged && t.kind != triggerCase {
		err = cmp.Or(err, judge.Criteria().Ready(judge.NewContext(ctx, t.judge, t.config.JudgeModelFor(flow.JudgeTier), "")))
	}
	return err
}
