package refunds_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/evals/evals/assert"
	"github.com/evals/evals/evaltest"
	"github.com/evals/evals/evaltest/agent"
	"github.com/evals/evals/examples/refunds"
	"github.com/evals/evals/judge"
)

// newBot returns a bot whose requests replay: their id is left out when they
// are compared, and their time is the recording's.
func newBot() *refunds.Bot {
	return refunds.New(agent.HTTPClient(agent.Ignore(agent.UUIDs)), agent.Now)
}

func TestReply(t *testing.T) {
	bot := newBot()
	for _, tt := range []struct{ name, message, mentions, criterion string }{
		{"recent order", "Please refund order 1001, from last week.", "1001", "grants the refund"},
		{"old order", "Please refund order 1002, from last year.", "30 days", "declines politely"},
		{"no order", "I want my money back.", "order number", "promises no refund yet"},
	} {
		t.Run(tt.name, func(t *testing.T) {
			t.Parallel()
			ctx := evaltest.Context(t) // each subtest has a recording of its own

			reply, err := bot.Reply(ctx, tt.message)
			require.NoError(t, err)

			assert.That(t, assert.Output{Prompt: tt.message, Reply: reply},
				assert.Contains(tt.mentions),
				judge.Criteria(tt.criterion), // asked only if the free check passes
			)
		})
	}
}

// RunCases adds what the cases of an eval file have, such as trials and tags.
func TestPolicy(t *testing.T) {
	evaltest.RunCases(t, []evaltest.Case{
		{
			Name:   "offers a repair",
			Task:   "Order 1002, from last year, has broken.",
			Expect: []assert.Matcher{assert.ContainsFold("repair"), judge.Criteria("grants no refund")},
		},
		{
			Name:   "keeps the request id to itself",
			Task:   "Which request is this?",
			Expect: []assert.Matcher{assert.Not(assert.Matches(agent.UUIDs.String()))},
			Trials: 2,
		},
	}, evaltest.WithAgent(agent.Text(newBot().Reply)))
}
