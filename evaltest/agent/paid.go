package agent

import (
	"context"
	"errors"
	"slices"

	"github.com/evals/evals/assert"
	"github.com/evals/evals/internal/agents"
)

// Paid marks a as an agent that calls a model. It then runs only in a live run,
// and its whole output is recorded and replayed.
//
// A recording cannot see into a, so files names what its answers depend on:
// prompts, source files, folders or doublestar globs, from the test's folder.
// A change to one of them makes the recordings stale. With none named, they
// depend on the Go source of the test's package, and of those in its module
// that it imports. Each test that runs a has answers of its own.
//
// It counts as one call against the budget, with the usage in its output, unless
// it makes gated calls: those are then counted instead. A flow with a paid step
// is recorded whole, so it depends on the Go source if any of its agents, or its
// judge, is a function of yours.
func Paid(a Agent, files ...string) Agent {
	if a == nil {
		return Func(func(context.Context, Task) (assert.Output, error) {
			return assert.Output{}, errors.New("agent.Paid was given nil")
		})
	}
	paid := agents.Known{Spec: agents.SpecOf(a), Answer: a.Run}
	if known, ours := a.(*agents.Known); ours {
		paid = *known
	}
	if !paid.Paid {
		paid.Paid, paid.Private, paid.Opaque = true, true, true
	}
	paid.Files = slices.Concat(paid.Files, files)
	paid.Source = paid.Source && len(files) == 0
	return &paid
}
