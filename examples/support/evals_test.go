package support_test

import (
	"context"
	"fmt"
	"testing"

	"github.com/evals/evals/assert"
	"github.com/evals/evals/evaltest"
	"github.com/evals/evals/evaltest/agent"
	"github.com/evals/evals/examples/support"
)

// assistant adapts support.Reply. One that had only text to report could use agent.Text.
func assistant(_ context.Context, task agent.Task) (assert.Output, error) {
	var messages []string
	for _, turn := range task.History {
		messages = append(messages, turn.Prompt)
	}
	answer := support.Reply(append(messages, task.Prompt)...)

	out := assert.Output{Reply: answer.Text}
	for _, action := range answer.Actions {
		out.ToolCalls = append(out.ToolCalls, assert.ToolCall{Name: action.Name, Args: fmt.Appendf(nil, `{"order": %q}`, action.Order)})
	}
	return out, nil
}

func TestEvals(t *testing.T) {
	evaltest.Run(t, "evals", evaltest.WithAgent(agent.Func(assistant)))
}

// The checks of eval files are also matchers, for a test written by hand.
func TestGreeting(t *testing.T) {
	out := assert.Output{Reply: support.Reply("Hello!").Text}
	assert.That(t, out, assert.Contains("prices and refunds"), assert.Length(1, 80))
}
