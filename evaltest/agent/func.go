package agent

import (
	"context"
	"fmt"
	"slices"

	"github.com/evals/evals/assert"
	"github.com/evals/evals/internal/tape"
)

// Func adapts a function that answers one message. It is called once for each
// turn, with the message in Task.Prompt and the earlier turns in Task.History.
// What it reports for the turns is added up.
type Func func(ctx context.Context, task Task) (assert.Output, error)

// Run implements [Agent].
func (f Func) Run(ctx context.Context, task Task) (assert.Output, error) {
	followUps := task.FollowUps
	task.FollowUps = nil
	out, err := f(ctx, task)
	out.Prompt = task.Prompt
	last := assert.Turn{Prompt: out.Prompt, Reply: out.Reply}
	for i, prompt := range followUps {
		if err != nil {
			break
		}
		task.Prompt, task.History = prompt, append(slices.Clip(task.History), last)
		var turn assert.Output
		if turn, err = f(ctx, task); err != nil {
			err = fmt.Errorf("follow-up %d: %w", i+1, err)
		}
		last = assert.Turn{Prompt: prompt, Reply: turn.Reply}
		out.FollowUps = append(out.FollowUps, last)
		out.ToolCalls = slices.Concat(out.ToolCalls, turn.ToolCalls)
		out.Skills = slices.Concat(out.Skills, turn.Skills)
		out.Changes = append(slices.Clip(out.Changes), turn.Changes...)
		out.Usage = assert.Usage(tape.Usage(out.Usage).Plus(tape.Usage(turn.Usage)))
		out.Duration += turn.Duration
	}
	return out, err
}

// Text adapts a function from a message to its reply. It is called once for
// each turn; [TaskFrom] gives it the earlier turns and the case's folder.
func Text(reply func(ctx context.Context, prompt string) (string, error)) Agent {
	return Func(func(ctx context.Context, task Task) (assert.Output, error) {
		text, err := reply(context.WithValue(ctx, taskKey{}, task), task.Prompt)
		return assert.Output{Reply: text, TextOnly: true}, err
	})
}

type taskKey struct{}

// TaskFrom returns the task behind a call of a [Text] function.
func TaskFrom(ctx context.Context) (Task, bool) {
	task, ok := ctx.Value(taskKey{}).(Task)
	return task, ok
}
