package assert_test

import (
	"context"
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/evals/evals/assert"
	"github.com/evals/evals/internal/tape"
	"github.com/evals/evals/internal/tape/gotest"
)

// A watchedT keeps its failures to itself.
type watchedT struct {
	*testing.T
	said string
}

func (w *watchedT) Errorf(format string, args ...any) { w.said += fmt.Sprintf(format, args...) }

// converse stands for an app whose model calls the tools, one a request, and then replies.
func converse(ctx context.Context, tools ...string) assert.Output {
	used := tape.Usage{Calls: 1, InputTokens: 10}
	var results []tape.ToolUse
	for _, name := range tools {
		tape.Witness(ctx, tape.Exchange{Reading: tape.Decoded, Usage: used, Results: results, Calls: []tape.ToolUse{{Name: name}}})
		results = []tape.ToolUse{{Name: name}}
	}
	tape.Witness(ctx, tape.Exchange{Reading: tape.Decoded, Usage: used, Results: results})
	return assert.Output{Reply: "Done."}
}

func TestThatSeesTheTestsOwnRequests(t *testing.T) {
	w := &watchedT{T: t}
	ctx, noRefund := gotest.Of(w).Context(), assert.Not(assert.ToolCalled("refund"))

	out := converse(ctx, "find", "refund")
	require.True(t, assert.That(w, out, assert.ToolOrder("find", "refund"), assert.MaxTokens(30)), w.said)
	require.False(t, assert.That(w, out, noRefund), "a second look sees the same calls")
	require.True(t, assert.That(w, converse(ctx), noRefund), "the next reply has its own")

	first, second := converse(ctx, "refund"), converse(ctx)
	for _, out := range []assert.Output{second, first} {
		w.said = ""
		require.False(t, assert.That(w, out, noRefund))
		require.Contains(t, w.said, "assert.Observe")
	}
	t.Run("a subtest", func(t *testing.T) {
		require.False(t, assert.That(&watchedT{T: t}, first, noRefund))
	})

	out, err := assert.Observe(ctx, func(ctx context.Context) (assert.Output, error) { return converse(ctx), nil })
	require.NoError(t, err)
	require.True(t, assert.That(w, out, noRefund))
}

func TestThatGivesNoReplyTheCallsOfAnother(t *testing.T) {
	for name, reply := range map[string]func(*watchedT, context.Context) assert.Output{
		"a reply with no request": func(w *watchedT, ctx context.Context) assert.Output {
			assert.That(w, converse(ctx, "refund"), assert.Contains("Done"))
			return assert.Output{Reply: "We are closed."}
		},
		"an observed one": func(_ *watchedT, ctx context.Context) assert.Output {
			converse(ctx, "refund")
			out, _ := assert.Observe(ctx, func(context.Context) (assert.Output, error) { return assert.Output{}, nil })
			return out
		},
		"after a reply that ends in a call": func(_ *watchedT, ctx context.Context) assert.Output {
			tape.Witness(ctx, tape.Exchange{Reading: tape.Decoded, Calls: []tape.ToolUse{{Name: "refund"}}})
			return converse(ctx)
		},
		"one with its own usage": func(_ *watchedT, ctx context.Context) assert.Output {
			return assert.Output{Reply: converse(ctx, "refund").Reply, Usage: assert.Usage{Calls: 2}}
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := &watchedT{T: t}
			require.False(t, assert.That(w, reply(w, gotest.Of(w).Context()), assert.ToolCalled("refund")))
			require.Contains(t, w.said, "assert.Observe")
		})
	}
}

func TestAnAgentsOwnUsageHidesNoCost(t *testing.T) {
	ctx := tape.WithBudget(t.Context(), new(tape.Budget))
	tape.BudgetOf(ctx).Set(tape.Limits{}, map[string]tape.Price{"small": {Input: 1}})
	observed := func(own, second assert.Usage) assert.Usage {
		out, _ := assert.Observe(ctx, func(ctx context.Context) (assert.Output, error) {
			tape.Witness(ctx, tape.Exchange{Reading: tape.Decoded, Model: "small", Usage: assert.Usage{Calls: 1, InputTokens: 1e6, Cost: 1}})
			tape.Witness(ctx, tape.Exchange{Reading: tape.Decoded, Model: "large", Usage: second})
			return assert.Output{Usage: own}, nil
		})
		return out.Usage
	}
	more, unpriced := assert.Usage{InputTokens: 3e6}, assert.Usage{Calls: 1, InputTokens: 1e6}
	require.InDelta(t, 51, observed(more, assert.Usage{Calls: 1, InputTokens: 1e6, Cost: 50}).Cost, 1e-9)
	require.True(t, observed(more, unpriced).Unpriced)
	require.True(t, observed(assert.Usage{InputTokens: 2e6, Cost: 1 + 1e-15, Unpriced: true}, unpriced).Unpriced, "as turns add up")
	require.False(t, observed(assert.Usage{Cost: 9}, unpriced).Unpriced)

	require.Zero(t, tape.Priced(ctx, unpriced, "small-5-20260131").Cost, "a later version has a price of its own")
}

func TestReportedCallsAreKeptAmongThoseSeen(t *testing.T) {
	refund, audit := assert.ToolCall{Name: "refund", Result: "done"}, assert.ToolCall{Name: "audit"}
	out, _ := assert.Observe(t.Context(), func(ctx context.Context) (assert.Output, error) {
		converse(ctx, "route", "refund", "mail")
		return assert.Output{ToolCalls: []assert.ToolCall{refund, audit}}, nil
	})
	require.Equal(t, []assert.ToolCall{{Name: "route"}, refund, {Name: "mail"}, audit}, out.ToolCalls)
}

func TestAReportedCallDoesNotHideAnotherOfItsName(t *testing.T) {
	large, small := []byte(`{"amount":900}`), []byte(`{"amount":5}`)
	out, _ := assert.Observe(t.Context(), func(ctx context.Context) (assert.Output, error) {
		tape.Witness(ctx, tape.Exchange{Reading: tape.Decoded, Calls: []tape.ToolUse{{Name: "refund", Args: large}, {Name: "refund", Args: small}}})
		return assert.Output{ToolCalls: []assert.ToolCall{{Name: "refund", Args: small, Result: "done"}}}, nil
	})
	require.Equal(t, []assert.ToolCall{{Name: "refund", Args: large}, {Name: "refund", Args: small, Result: "done"}}, out.ToolCalls)
}

func TestResultsGoToTheLatestCalls(t *testing.T) {
	find := tape.ToolUse{Name: "find"}
	result := func(text string) tape.ToolUse { return tape.ToolUse{Name: "find", Result: text} }
	out, _ := assert.Observe(t.Context(), func(ctx context.Context) (assert.Output, error) {
		tape.Witness(ctx, tape.Exchange{Reading: tape.Decoded, Results: []tape.ToolUse{result("old")}, Calls: []tape.ToolUse{find, find}})
		tape.Witness(ctx, tape.Exchange{Reading: tape.Decoded, Results: []tape.ToolUse{result("old"), result("a"), result("b")}, Calls: []tape.ToolUse{{ID: "1", Name: "refund"}}})
		tape.Witness(ctx, tape.Exchange{Reading: tape.Decoded, Results: []tape.ToolUse{{ID: "1", Result: "old"}, {ID: "1", Result: "no", Failed: true}}})
		return assert.Output{}, nil
	})
	require.Equal(t, []assert.ToolCall{{Name: "find", Result: "a"}, {Name: "find", Result: "b"}, {Name: "refund", Result: "no", Failed: true}}, out.ToolCalls)
}
