package main

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestTheHookLeavesAGoAgentToGoTest(t *testing.T) {
	t.Setenv("EVALS_STRICT", "1")
	for call, status := range map[string]int{
		`evaltest.Run(t, "../evals", evaltest.WithAgent(agent.Text(reply)))`: 0,
		`evaltest.Run(t, "../other", evaltest.WithAgent(agent.Text(reply)))`: 1,
		`evaltest.Run(t, "../evals", evaltest.WithAgent(agent.OpenAI()))`:    1,
		`evaltest.Run(t, "../evals")`:                                        1,
	} {
		s := newShop(t)
		s.write("evals/shop.md", "## a\ntask: Hi.\nexpect:\n  - contains: RG-40\n")
		s.write("shop/evals_test.go", "package shop\nfunc TestEvals(t *testing.T) { "+call+" }\n")
		s.exits(status, "hook", "run")
		s.exits(1, "run")

		s.write("evals/writer.md", shopEval) // its agent is a file
		assert.Contains(t, s.exits(1, "hook", "run"), "has no recording")
	}
}
