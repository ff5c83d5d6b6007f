package agents

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/evals/evals/assert"
)

// Converse drives every agent's conversation: the prompt, the follow-ups, and
// then a simulated user's messages. It calls answer once for each turn, with the
// message in Prompt and the earlier turns in History, and adds up what it
// reports. With an error, the output holds what came before.
func Converse(ctx context.Context, task Task, answer func(context.Context, Task) (assert.Output, error)) (assert.Output, error) {
	followUps, user := task.FollowUps, task.User
	task.FollowUps, task.User = nil, nil
	out, err := Observed(ctx, task, answer)
	out.Prompt = task.Prompt
	if err != nil || task.TriggerOnly {
		return out, err
	}
	reply := out.Reply
	var unseen []int
	for i := 0; i < len(followUps) || user != nil; i++ {
		if err := decided(ctx); err != nil {
			return out, err
		}
		task.History = append(slices.Clip(task.History), assert.Turn{Prompt: task.Prompt, Reply: reply})
		simulated := i >= len(followUps)
		if !simulated {
			task.Prompt = followUps[i]
		} else if task.Prompt, out.UserEnd, err = user.next(ctx, task.History); err != nil || out.UserEnd != "" {
			return out, err
		}
		turn, err := Observed(ctx, task, answer)
		if i == 0 {
			unseen = number(&out, 1, unseen)
		}
		unseen = number(&turn, i+2, unseen)
		reply = turn.Reply
		out.FollowUps = append(out.FollowUps, assert.Turn{Prompt: task.Prompt, Reply: reply, Simulated: simulated})
		if addWork(&out, &turn); out.HiddenCalls() == nil {
			out.Traffic.UnseenTurns = unseen
		}
		if err != nil {
			return out, fmt.Errorf("follow-up %d: %w", i+1, err)
		}
	}
	return out, nil
}

// number marks the calls in turn as those of turn n, and adds n to unseen if there may be more.
func number(turn *assert.Output, n int, unseen []int) []int {
	turn.ToolCalls = slices.Clone(turn.ToolCalls)
	for i := range turn.ToolCalls {
		turn.ToolCalls[i].Turn = n
	}
	if turn.HiddenCalls() != nil {
		return append(unseen, n)
	}
	return unseen
}

// addWork adds to out what the agent did in a later turn.
func addWork(out, turn *assert.Output) {
	out.ToolCalls = append(slices.Clip(out.ToolCalls), turn.ToolCalls...)
	out.Skills, out.Context = slices.Concat(out.Skills, turn.Skills), slices.Concat(out.Context, turn.Context)
	out.Changes = append(slices.Clip(out.Changes), turn.Changes...)
	out.TextOnly, out.Traffic, out.Model = out.TextOnly || turn.TextOnly, out.Traffic.Plus(turn.Traffic), cmp.Or(out.Model, turn.Model)
	out.Usage, out.Duration = out.Usage.Plus(turn.Usage), out.Duration+turn.Duration
}

// Observed returns the answer to task, with what its requests to a model show
// and the calls of its tools.
func Observed(ctx context.Context, task Task, answer func(context.Context, Task) (assert.Output, error)) (assert.Output, error) {
	ctx, task, calls := logCalls(ctx, task)
	return calls.settle(assert.Observe(ctx, func(ctx context.Context) (assert.Output, error) { return answer(ctx, task) }))
}
