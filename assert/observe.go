package assert

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"strings"

	"github.com/evals/evals/internal/model/toolcall"
	"github.com/evals/evals/internal/tape"
)

// Traffic says what an agent's requests through agent.HTTPClient showed.
type Traffic struct {
	// Observed is set if the output's tool calls were read from them.
	Observed bool `json:"observed,omitempty"`
	// Hidden says why they may hold tool calls that are not in the output.
	// Checks on tool calls are then errors.
	Hidden string `json:"hidden,omitempty"`
	// Unfinished says why the model's last answer to a message is not whole. A
	// check that would pass because something is absent is then an error.
	Unfinished string `json:"unfinished,omitempty"`
	// Unlisted names the tools that they show calls of, and the agent did not report.
	Unlisted []string `json:"unlisted,omitempty"`
	// Provided names the case's own tools, whose calls are all in the output,
	// whatever else is hidden.
	Provided []string `json:"provided,omitempty"`
	// UnseenTurns are the turns, from 1, whose tool calls they did not show,
	// though they showed another's.
	UnseenTurns []int `json:"-"`
}

// Plus returns what t and u showed together.
func (t Traffic) Plus(u Traffic) Traffic {
	unlisted := slices.Concat(t.Unlisted, u.Unlisted)
	slices.Sort(unlisted)
	provided := slices.Concat(t.Provided, u.Provided)
	slices.Sort(provided)
	return Traffic{
		Observed: t.Observed || u.Observed, Hidden: cmp.Or(t.Hidden, u.Hidden), Unfinished: cmp.Or(t.Unfinished, u.Unfinished),
		Unlisted: slices.Compact(unlisted), Provided: slices.Compact(provided), UnseenTurns: slices.Concat(t.UnseenTurns, u.UnseenTurns),
	}
}

// Observe returns run's output, with the tool calls, model and usage that its
// requests through agent.HTTPClient show and that it did not report itself.
// Every agent of a case is run so.
//
// An output that lists its own calls is believed, unless the requests show more.
// Of two token counts or costs, the larger is used. Requests that overlap count
// in the order in which they ended when they were recorded.
func Observe(ctx context.Context, run func(context.Context) (Output, error)) (Output, error) {
	ctx, traffic := tape.Observe(ctx)
	out, err := run(ctx)
	return out.with(ctx, traffic.Activity()), err
}

func (o Output) with(ctx context.Context, seen tape.Activity) Output {
	o.Model = cmp.Or(o.Model, seen.Model)
	o.Usage = larger(ctx, o.Usage, seen.Usage, o.Model)
	found := Traffic{Unfinished: seen.Unfinished}
	for _, use := range seen.Calls {
		if !slices.ContainsFunc(o.ToolCalls, named(use.Name)) {
			found.Unlisted = append(found.Unlisted, use.Name)
		}
	}
	// An agent that lists its own calls, perhaps by other names, is taken at its word.
	ownList := o.ToolCalls != nil && !o.Traffic.Observed
	if !ownList {
		found.Hidden = seen.Hidden
	}
	switch {
	case len(seen.Calls) > len(o.ToolCalls):
		o.ToolCalls, found.Observed = mergeCalls(o.ToolCalls, seen.Calls), true
	case !ownList && o.TextOnly:
		found.Observed = seen.HadTools
	}
	o.Traffic = o.Traffic.Plus(found)
	return o
}

// larger returns the usage with more tokens, at the higher of the two costs.
func larger(ctx context.Context, own, seen Usage, model string) Usage {
	if seen.Calls == 0 {
		return tape.Priced(ctx, own, model)
	}
	used := seen
	if own.Tokens() > seen.Tokens() {
		used = tape.Priced(ctx, own, model)
	}
	// A cost of the agent's own covers the models that have no price.
	used.Unpriced = own.Unpriced || seen.Unpriced && own.Cost <= seen.Cost
	used.Cost = max(used.Cost, own.Cost, seen.Cost)
	return used
}

func named(name string) func(ToolCall) bool {
	return func(c ToolCall) bool { return strings.EqualFold(c.Name, name) }
}

// mergeCalls returns the calls that were seen, as the agent reported them where
// it did, and then the others that it reported.
func mergeCalls(reported []ToolCall, seen []tape.ToolUse) (calls []ToolCall) {
	for _, use := range seen {
		calls = append(calls, ToolCall{Name: use.Name, Args: use.Args, Result: use.Result, Failed: use.Failed})
	}
	paired := make([]bool, len(reported))
	for i, at := range toolcall.Pair(reported, calls, func(c ToolCall) (string, json.RawMessage) { return c.Name, c.Args }) {
		calls[i], paired[at] = reported[at], true
	}
	for at, call := range reported {
		if !paired[at] {
			calls = append(calls, call)
		}
	}
	return calls
}
