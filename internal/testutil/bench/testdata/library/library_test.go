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

func TestCheck(t *testing.T) { evaltest.Check(t, ".") }
