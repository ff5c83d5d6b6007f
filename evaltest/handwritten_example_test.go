package evaltest_test

import (
	"github.com/stretchr/testify/require"

	"github.com/evals/evals/assert"
	"github.com/evals/evals/evaltest"
	"github.com/evals/evals/evaltest/agent"
	"github.com/evals/evals/judge"
)

func ExampleContext() {
	ctx := evaltest.Context(t) // with no recording and no tag, the test skips here

	out, err := agent.OpenAI().Run(ctx, agent.Task{Prompt: "Ask me which order I want refunded."})
	require.NoError(t, err)
	assert.That(t, out, judge.Criteria("asks for the order number"))
}

func ExampleRunCases() {
	evaltest.RunCases(t, []evaltest.Case{{
		Name:   "greets",
		Task:   "Greet a customer who asks about the RG-40.",
		Expect: []assert.Matcher{assert.Contains("RG-40"), judge.Criteria("is polite")},
		Trials: 3,
	}}, evaltest.WithAgent(agent.OpenAI()))
}
