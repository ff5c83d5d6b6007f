package agent

import (
	"context"
	"slices"

	"github.com/evals/evals/assert"
	"github.com/evals/evals/internal/tape"
	"github.com/evals/evals/internal/traits"
)

// Paid marks a as an agent that calls a model. It then runs only in a live run,
// and its whole output is recorded and replayed.
//
// A recording cannot see into a, so files names what its answers depend on:
// prompts, source files, folders or doublestar globs, from the test's folder.
// A change to one of them makes the recordings stale.
func Paid(a Agent, files ...string) Agent {
	return paid{a, files}
}

type paid struct {
	inner Agent
	files []string
}

func (p paid) Traits() traits.Traits {
	t := traits.Of(p.inner)
	if !t.Paid {
		t.Paid, t.Opaque = true, true
	}
	t.Files = slices.Concat(t.Files, p.files)
	return t
}

func (p paid) Run(ctx context.Context, task Task) (assert.Output, error) {
	if traits.Of(p.inner).Paid {
		return p.inner.Run(ctx, task)
	}
	if err := tape.Enter(ctx); err != nil {
		return assert.Output{}, err
	}
	var inside tape.Meter
	out, err := p.inner.Run(tape.WithMeter(ctx, &inside), task)

	// Calls that passed the gate themselves are booked already.
	seen := inside.Read()
	if seen.Usage.Calls == 0 {
		out.Usage.Cost = tape.Spend(ctx, out.Model, out.Usage).Cost
		return out, err
	}
	seen.Usage.Calls-- // the one entered above
	tape.MeterOf(ctx).Add(seen.Model, seen.Usage)
	if seen.Refusal != nil {
		err = seen.Refusal
	}
	return out, err
}
