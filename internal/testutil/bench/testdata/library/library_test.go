package library

import (
	"context"
	"testing"

	"github.com/evals/evals/evaltest"
	"github.com/evals/evals/evaltest/agent"
)

func TestEcho(t *testing.T) {
	echo := func(_ context.Context, prompt string) (string, error) { return prompt, nil }
	evaltest.Run(t, "evals", evaltest.WithAgent(agent.Text(echo)))
}

func TestModel(t *testing.T) { evaltest.Run(t, "evals") }

func TestScripts(t *testing.T) {
	for _, result := range evaltest.Run(t, "evals", evaltest.WithShell()) {
		if result.Outcome != evaltest.Pass { // a skip would be quick too
			t.Fatal(result.Name, result.Message)
		}
	}
}

func TestCheck(t *testing.T) { evaltest.Check(t, ".") }
