package evaltest_test

import (
	"context"
	"fmt"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/evals/evals/assert"
	"github.com/evals/evals/evaltest"
	"github.com/evals/evals/evaltest/agent"
	"github.com/evals/evals/internal/testutil/testenv"
	"github.com/evals/evals/judge"
)

func TestMain(m *testing.M) { testenv.Main(m) }

var echo = agent.Text(func(_ context.Context, prompt string) (string, error) { return prompt, nil })

func maxWords(value string) (assert.Matcher, error) {
	limit, err := strconv.Atoi(value)
	return assert.Func("max-words "+value, func(_ context.Context, out assert.Output) (assert.Result, error) {
		n := len(strings.Fields(out.Text()))
		return assert.Result{Pass: n <= limit, Found: fmt.Sprint(n, " words")}, nil
	}), err
}

func TestRunUsesTheHostsPartsAndReturnsResults(t *testing.T) {
	t.Setenv("EVALS_TRIALS", "3")
	t.Chdir(testenv.Dir(t, testenv.Files{
		".evals/config.yml": "trials: 4\n",
		"evals/e.eval.yaml": `
agent: parrot
cases:
  - {name: short, tags: [quick], task: two words, expect: [{max-words: 2}, {not-max-words: 1}, {judge: repeats it}]}
  - {name: later, tags: [quick], skip: not yet, task: hi, expect: [{contains: hi}]}
  - {name: left out, task: hi, expect: [{contains: never}]}
`}))
	options := []evaltest.Option{
		evaltest.WithNamedAgent("parrot", echo),
		evaltest.WithMatcher("max-words", maxWords),
		evaltest.WithJudge(judge.Func(func(_ context.Context, req judge.Request) ([]judge.Verdict, error) {
			return []judge.Verdict{{Pass: req.Output.Reply == req.Output.Prompt}}, nil
		})),
		evaltest.WithTags("quick"),
		evaltest.WithTrials(2),
	}
	evaltest.Check(t, "evals", options...)
	results := evaltest.Run(t, "evals", options...)

	require.Len(t, results, 2)
	short, later := results[0], results[1]
	require.Equal(t, []any{"e/short", "evals/e.eval.yaml", 4, evaltest.Pass}, []any{short.Name, short.File, short.Line, short.Outcome})
	require.Len(t, short.Outputs, 2, "an option wins over the variable and the file")
	require.Equal(t, "two words", short.Outputs[0].Reply)
	require.Equal(t, evaltest.Skip, later.Outcome)
	require.Contains(t, later.Message, "not yet")
}
