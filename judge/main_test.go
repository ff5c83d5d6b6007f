package judge_test

import (
	"context"
	"testing"

	"github.com/evals/evals/assert"
	"github.com/evals/evals/internal/tape"
	"github.com/evals/evals/internal/testutil/scripted"
	"github.com/evals/evals/internal/testutil/testenv"
	"github.com/evals/evals/judge"
)

func TestMain(m *testing.M) { testenv.Main(m) }

var priced = assert.Output{Prompt: "How much is it?", Reply: "The **RG-40** costs\n$34.50 – with tax."}

// live opens the gate, with a budget of the test's own.
func live(t *testing.T) context.Context {
	return tape.WithBudget(tape.WithLive(t.Context(), true), &tape.Budget{})
}

func scriptedJudge(t *testing.T, script scripted.Script) (judge.Judge, *scripted.Server) {
	server := scripted.Start(t, script)
	return judge.OpenAI(judge.Endpoint(server.URL, ""), judge.Model("m")), server
}

// saying returns a judge with fixed verdicts.
func saying(verdicts ...judge.Verdict) judge.Func {
	return func(context.Context, judge.Request) ([]judge.Verdict, error) { return verdicts, nil }
}
