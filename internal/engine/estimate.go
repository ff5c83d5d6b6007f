package engine

import (
	"cmp"
	"context"
	"slices"

	"github.com/evals/evals/assert"
	"github.com/evals/evals/discover"
	"github.com/evals/evals/internal/agents"
	"github.com/evals/evals/internal/judging"
	"github.com/evals/evals/internal/load/spec"
	"github.com/evals/evals/internal/project/check"
	"github.com/evals/evals/internal/result"
	"github.com/evals/evals/internal/tape"
	"github.com/evals/evals/internal/text/jsonenc"
)

// The tokens that an estimate assumes for what has not been written yet, and
// that our own wording, tools and schemas add to a request.
const (
	replyTokens, choiceTokens, verdictTokens, messageTokens = 300, 20, 60, 40

	agentWording, triggerWording, judgeWording, criterionWording, userWording = 450, 150, 550, 90, 280
)

// goesOn reports whether a case has more trials after one that ended so. An
// estimate takes it that the calls which are missing would be answered.
func (r *caseRun) goesOn(end result.Ending) bool {
	return end.Outcome.Decided() || r.estimates && wantsCall(end)
}

func wantsCall(end result.Ending) bool {
	return end.Outcome == result.Skip && (end.Cause == result.NoModel || end.Cause == result.Stale)
}

// An estimate adds to a case what one of its trials would pay for.
type estimate struct {
	*trial
	price func(used assert.Usage, model string) assert.Usage
}

func (t *trial) estimate(ctx context.Context) {
	e := estimate{t, func(used assert.Usage, model string) assert.Usage { return tape.Priced(ctx, used, model) }}
	graded := len(t.res.Checks) > 0
	work := replyTokens
	switch {
	case graded && t.res.Transcript != nil:
		work = check.EstimateTokens(jsonenc.Compact(t.res.Transcript))
	case t.kind == auditCase:
		if out, err := t.readSuite(); err == nil { // or the trial would have ended with it
			work = check.EstimateTokens(jsonenc.Compact(out.documents))
		}
	case t.kind == metaCase:
		documents, _ := t.readDocuments(t.spec.Meta.Files) // likewise
		e.judge(t.metaCriteria(), check.EstimateTokens(jsonenc.Compact(documents)))
	default:
		work = e.conversation()
	}
	if t.kind == triggerCase {
		return
	}
	// The criteria are the last of a trial's results, and its checks come just before.
	checks, n := t.checks(), len(t.res.Checks)-len(t.criteria)
	for i, c := range checks {
		if assert.IsPaid(c.Matcher) && (!graded || t.res.Checks[n-len(checks)+i].Outcome == result.Skip) {
			e.judge([]discover.Criterion{{Text: wantOf(c)}}, work)
			e.assume(result.OneCallACheck)
		}
	}
	if len(t.criteria) > 0 && (!graded || t.res.Checks[n].Outcome == result.Skip) {
		e.judge(t.criteria, work)
	}
}

// conversation adds the agent's calls and its user's, and returns the size of what they would say.
func (e estimate) conversation() (said int) {
	task, agent := e.task(), agents.SpecOf(e.agentToRun())
	asked, _ := e.models()
	wording, reply := agentWording, replyTokens
	if task.TriggerOnly {
		wording, reply = triggerWording, choiceTokens
	}
	wording += check.EstimateTokens(task.Instructions)
	for _, turn := range task.History {
		wording += check.EstimateTokens(turn.Prompt + turn.Reply)
	}
	for _, s := range task.Skills {
		if wording += check.EstimateTokens(s.Name + ": " + s.Description + s.WhenToUse); s.Name == task.Follow {
			wording += check.EstimateTokens(s.Body)
		}
	}

	written := slices.Concat([]string{task.Prompt}, task.FollowUps)
	turns, user := len(written), e.spec.User
	if task.TriggerOnly {
		user = nil
	} else if user != nil {
		turns = max(turns, spec.MaxTurns(user))
		e.assume(result.EveryTurn)
	}
	for turn := range turns {
		if turn < len(written) {
			said += check.EstimateTokens(written[turn])
		} else {
			said += messageTokens
		}
		if agent.Paid || agent.Private {
			e.add(tape.Agent, cmp.Or(agent.Model, asked), 1, wording+said, reply)
			if !task.TriggerOnly {
				e.assume(result.OneCallATurn)
			}
		}
		if said += reply; user != nil && turn+1 >= len(written) { // it is asked after the last turn too
			brief := userWording + check.EstimateTokens(user.Goal+user.Persona)
			e.add(tape.User, cmp.Or(user.Model, e.config.UserModel, e.judgeModel()), 1, brief+said, messageTokens)
		}
	}
	return said
}

func (e estimate) judge(criteria []discover.Criterion, work int) {
	calls, votes := judging.Calls(len(criteria))
	asked := 0
	for _, c := range criteria {
		asked += criterionWording + check.EstimateTokens(c.Text)
	}
	shown := judgeWording + work + check.EstimateTokens(e.spec.Reference+e.suite.JudgeGuidance)
	e.add(tape.Judge, e.judgeModel(), calls, calls*shown+votes*asked, votes*len(criteria)*verdictTokens)
	e.assume(result.OneGrading)
}

func (e estimate) add(role tape.Role, model string, calls, input, output int) {
	used := e.price(assert.Usage{Calls: calls, InputTokens: input, OutputTokens: output}, model)
	e.out.Estimate = e.out.Estimate.Plus(&result.Estimate{Parts: []result.Part{{Role: string(role), Model: cmp.Or(model, result.Unspecified), Usage: used}}})
}

func (e estimate) assume(what result.Assumption) {
	e.out.Estimate = e.out.Estimate.Plus(&result.Estimate{Assumptions: []result.Assumption{what}})
}
