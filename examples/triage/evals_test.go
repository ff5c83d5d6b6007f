package triage_test

import (
	"testing"

	"github.com/evals/evals/evaltest"
	"github.com/evals/evals/evaltest/agent"
	"github.com/evals/evals/examples/triage"
)

func TestEvals(t *testing.T) {
	sorter := triage.New(agent.HTTPClient())
	evaltest.Run(t, "evals", evaltest.WithAgent(agent.Text(sorter.Sort)))
}
