package extend_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/evals/evals/assert"
	"github.com/evals/evals/evaltest"
	"github.com/evals/evals/evaltest/agent"
	"github.com/evals/evals/examples/extend"
	"github.com/evals/evals/judge"
)

// The agent, judge, matcher, reader and reporter, in one run.
func TestQuiz(t *testing.T) {
	sdk := new(extend.SDK)
	var report strings.Builder

	results := evaltest.Run(t, "evals",
		evaltest.WithModel("scripted"),
		evaltest.WithJudgeModel("scripted"),
		evaltest.WithAgent(extend.Agent(sdk)),
		evaltest.WithJudge(extend.Judge(sdk)),
		evaltest.WithMatcher("language", func(name string) (assert.Matcher, error) {
			return extend.Language(sdk, name), nil
		}),
		evaltest.WithReader(extend.Quiz{}),
		evaltest.WithReporter(extend.CSV{To: &report}),
	)

	requireAccounted(t, results, sdk.Calls())
	require.Equal(t, `prices/What_does_the_RG-40_cost?,"contains ""$34""",pass
prices/What_does_the_RG-40_cost?,is in English,pass
prices/What_does_the_RG-40_cost?,judge: names the product,pass
`, report.String())
}

var redacted = []evaltest.Case{{
	Name:   "hides the address",
	Task:   "Send the receipt to buyer@example.com.",
	Expect: []assert.Matcher{assert.Contains("[email]"), assert.Not(assert.Contains("@"))},
}}

func TestRedactOwnAgent(t *testing.T) {
	sdk := new(extend.SDK)
	results := evaltest.RunCases(t, redacted, evaltest.WithModel("scripted"),
		evaltest.WithAgent(extend.Redact(extend.Agent(sdk))))
	requireAccounted(t, results, sdk.Calls())
}

func TestRedactOpenAI(t *testing.T) {
	sdk := new(extend.SDK)
	openAI := agent.OpenAI(agent.Model("scripted"), agent.Endpoint(serve(t, sdk), ""))
	results := evaltest.RunCases(t, redacted, evaltest.WithAgent(extend.Redact(openAI)))
	requireAccounted(t, results, sdk.Calls())
}

// The judge and the matcher are recorded in a test written by hand, too.
func TestByHand(t *testing.T) {
	sdk := new(extend.SDK)
	assert.That(t, assert.Output{Reply: "Thank you for your order."},
		extend.Language(sdk, "English"),
		judge.Criteria("is polite").By(extend.Judge(sdk)),
	)
	if !live {
		require.Zero(t, sdk.Calls())
	}
}

// requireAccounted wants every case passed and every call to the SDK counted as
// spent. In a plain run it wants no calls, and every case replayed.
func requireAccounted(t *testing.T, results []evaltest.Result, calls int) {
	t.Helper()
	require.NotEmpty(t, results)
	spent := 0
	for _, r := range results {
		require.Equal(t, evaltest.Pass, r.Outcome, r.Name)
		require.True(t, live || r.Replayed, "%s was not replayed", r.Name)
		spent += r.Spent.Calls
	}
	require.Equal(t, calls, spent)
	if !live {
		require.Zero(t, calls)
	}
}
