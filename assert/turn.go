package assert

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/evals/evals/internal/text/excerpt"
	"github.com/evals/evals/internal/text/plain"
)

// inTurn returns the nth turn, as [OnTurn] describes it.
func (o Output) inTurn(n int) (Output, error) {
	turns := 1 + len(o.FollowUps)
	if n < 1 || n > turns {
		return Output{}, fmt.Errorf("there is no turn %d: the conversation has %s", n, plain.Count(turns, "turn"))
	}
	if o.UserEnd = ""; turns == 1 {
		return o, nil
	}
	if n > 1 {
		o.Prompt, o.Reply = o.FollowUps[n-2].Prompt, o.FollowUps[n-2].Reply
	}
	all := o.ToolCalls
	o.FollowUps, o.ToolCalls = nil, nil
	if slices.Contains(o.Traffic.UnseenTurns, n) {
		o.Traffic.Hidden = cmp.Or(o.Traffic.Hidden, fmt.Sprintf("the agent reports only text, and its requests in turn %d do not show its tool calls", n))
	}
	for _, call := range all {
		switch {
		case call.Turn == n:
			o.ToolCalls = append(o.ToolCalls, call)
		case call.Turn < 1 || call.Turn > turns:
			o.Traffic.Provided = nil
			o.Traffic.Hidden = cmp.Or(o.Traffic.Hidden, "it is not known in which turn the agent called "+excerpt.Quote(call.Name)+
				"; record the case again or, in an agent that holds the conversation itself, set ToolCall.Turn")
		}
	}
	// A call that another turn lists is not missing from this one.
	o.Traffic.Unlisted = slices.DeleteFunc(slices.Clone(o.Traffic.Unlisted), func(name string) bool { return slices.ContainsFunc(all, named(name)) })
	return o, nil
}

// OnTurn wants m to pass on one turn of the conversation, counted from 1: its
// message, its reply and its tool calls. Where those cannot be told from the
// other turns', checks on tool calls are errors.
func OnTurn(n int, m Matcher) Matcher {
	return On(fmt.Sprint("turn ", n), func(_ context.Context, out Output) (Output, error) { return out.inTurn(n) }, m)
}

// MeanOfTurns is the [Mean] of m on each turn, however many there are.
func MeanOfTurns(m Matcher) Scorer {
	mean := Mean(m)
	c := *mean.inner.(*check)
	c.wanted = "mean of each turn's " + describe(m)
	c.match = func(ctx context.Context, out Output) (Result, error) {
		members := make([]Matcher, 1+len(out.FollowUps))
		for i := range members {
			members[i] = OnTurn(i+1, m)
		}
		return match(ctx, Mean(members...).inner, out)
	}
	mean.inner = &c
	return mean
}
