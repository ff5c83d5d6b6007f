package evaltest_test

import (
	"context"
	"fmt"
	"strconv"
	"strings"
	"testing"

	"github.com/evals/evals/assert"
	"github.com/evals/evals/evaltest"
	"github.com/evals/evals/evaltest/agent"
)

// t stands for the argument of the test function that each example belongs in.
// The folder examples/ has whole projects that run.
var t *testing.T

func ExampleRun() {
	reply := func(_ context.Context, question string) (string, error) {
		return "You asked: " + question, nil
	}
	evaltest.Run(t, "evals", evaltest.WithAgent(agent.Text(reply)))
}

// With no agent given, skills run on the one that EVALS_AGENT names.
func ExampleRun_skills() {
	evaltest.Run(t, "skills", evaltest.WithTriggerPassRate(0.9), evaltest.WithBudget(evaltest.Budget{Calls: 500}))
}

func ExampleRun_results() {
	for _, r := range evaltest.Run(t, "evals") {
		if r.Spent.Tokens() > 10_000 {
			t.Errorf("%s used %d tokens", r.Name, r.Spent.Tokens())
		}
	}
}

func ExampleCheck() {
	evaltest.Check(t, "skills", evaltest.WithCoverage())
}

func ExampleCheckDrift() {
	evaltest.CheckDrift(t, "skills")
}

// Eval files can then say "max-words: 50".
func ExampleWithMatcher() {
	evaltest.Run(t, "evals", evaltest.WithMatcher("max-words", func(value string) (assert.Matcher, error) {
		limit, err := strconv.Atoi(value)
		return assert.Func("max-words "+value, func(_ context.Context, out assert.Output) (assert.Result, error) {
			n := len(strings.Fields(out.Text()))
			return assert.Result{Pass: n <= limit, Found: fmt.Sprint(n, " words")}, nil
		}), err
	}))
}
