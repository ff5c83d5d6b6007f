package agent

import (
	"context"
	"errors"
	"sync/atomic"

	"github.com/evals/evals/assert"
	"github.com/evals/evals/internal/agents"
)

// An Agent is the subject of an eval. It may be given several tasks at once.
// Its one method holds the whole conversation, the prompt and then each follow-up:
//
//	Run(ctx context.Context, task Task) (assert.Output, error)
//
// An error means that the case could not be evaluated, not that it failed. To
// talk to a simulated user, hand the task to a [Func] that answers one message.
type Agent = agents.Agent

type (
	// A Task is one case, as its agent sees it: the Prompt, its FollowUps or
	// History, the Instructions and Skills, the Model and the Workspace. It never
	// holds the checks.
	Task = agents.Task
	// A Skill is a SKILL.md and the files beside it.
	Skill = agents.Skill
	// A Tool has a Name, a Description, Parameters as a JSON Schema, and the
	// function Call. Calls of those in Task.Tools are added to the output.
	Tool = agents.Tool
	// A Workspace is the folder that holds a case's fixtures and skills. Its
	// method Dir makes it, and it is removed when the case ends.
	Workspace = agents.Workspace
)

// Func adapts a function that answers one message. It is called once for each
// turn, with the message in Task.Prompt and the earlier turns in Task.History.
// What it reports for the turns is added up.
type Func func(ctx context.Context, task Task) (assert.Output, error)

// Run implements [Agent].
func (f Func) Run(ctx context.Context, task Task) (assert.Output, error) {
	return agents.Converse(ctx, task, f)
}

// Text adapts a function from a message to its reply. It is called once for
// each turn; [TaskFrom] gives it the earlier turns, and the case's folder and tools.
func Text(reply func(ctx context.Context, prompt string) (string, error)) Agent {
	return Func(func(ctx context.Context, task Task) (assert.Output, error) {
		given := &givenTask{Task: task}
		text, err := reply(context.WithValue(ctx, taskKey{}, given), task.Prompt)
		out := assert.Output{Reply: text, TextOnly: true}
		if given.taken.Load() { // else it never had the tools, and not to call them proves nothing
			out.Traffic.Provided = agents.ToolNames(task.Tools)
		} else if err == nil && agents.IsChat(task) {
			err = errors.New("the case has a system message or earlier turns, which the function never saw; read them with agent.TaskFrom")
		}
		return out, err
	})
}

type taskKey struct{}

type givenTask struct {
	Task
	taken atomic.Bool
}

// TaskFrom returns the task behind a call of a [Text] function.
func TaskFrom(ctx context.Context) (Task, bool) {
	given, ok := ctx.Value(taskKey{}).(*givenTask)
	if !ok {
		return Task{}, false
	}
	given.taken.Store(true)
	return given.Task, true
}
