package assertion_test

import (
	"strings"
	"testing"

	testify "github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/evals/evals/assert"
	"github.com/evals/evals/internal/tape"
	"github.com/evals/evals/internal/testutil/scripted"
)

func TestRubricsAreTheCasesCriteria(t *testing.T) {
	c := read(t, `assert:
- {type: llm-rubric, value: Is kind}
- {type: not-llm-rubric, value: Is rude}
- {type: g-eval, value: [Clear, Short]}
- {type: factuality, value: It is Paris.}`)
	require.Empty(t, c.Problems)
	require.Len(t, c.Criteria, 4)
	testify.Empty(t, c.Checks)
	testify.Equal(t, "Is kind", c.Criteria[0].Text)
	testify.True(t, c.Criteria[1].Negate)
	testify.Contains(t, c.Criteria[2].Text, "a mean of at least 0.7:\n- Clear\n- Short")
	testify.Contains(t, c.Criteria[3].Text, "It is Paris.")
	testify.Equal(t, 5, c.Criteria[3].Line)
}

func TestPaidAssertions(t *testing.T) {
	// The scripted judge finds the reply kind, and rates it 0.2.
	scripted.Start(t, func(req scripted.Request) scripted.Reply {
		switch {
		case req.IsEmbeddings():
			return req.Embeddings(scripted.WordCounts)
		case strings.Contains(req.Body, "Is obscure"):
			return req.CannotTell()
		}
		return req.Verdicts(func(c string) bool {
			low := strings.Contains(c, " 0.1:")
			if strings.Contains(c, "at most") {
				return !low && !strings.Contains(c, " 0:")
			}
			return c == "Is kind" || low || strings.Contains(c, " 0.2:")
		})
	}).Setenv(t)
	t.Setenv("EVALS_EMBEDDING_MODEL", "small")
	for test, want := range map[string]string{
		"assert: [{type: llm-rubric, value: Is kind, metric: tone}]":                                       "pass",
		"assert: [{type: not-llm-rubric, value: Is kind, metric: tone}]":                                   "fail",
		"{threshold: 0.5, assert: [{type: llm-rubric, value: Is kind}, {type: is-json}]}":                  "pass",
		"{threshold: 0.5, assert: [{type: llm-rubric, value: Is rude}, {type: is-json}]}":                  "fail",
		"{threshold: 0.5, assert: [{type: not-llm-rubric, value: Is obscure}, {type: regex, value: red}]}": "error",
		"{threshold: 0.2, assert: [{type: g-eval, value: Clear}]}":                                         "pass",
		"{threshold: 0.3, assert: [{type: g-eval, value: Clear, threshold: 0.1}]}":                         "fail",
		"{threshold: 0.8, assert: [{type: not-g-eval, value: Clear}]}":                                     "pass",
		"{threshold: 0.9, assert: [{type: not-g-eval, value: Clear}]}":                                     "fail",
		"assert: [{type: similar, value: red hen}]":                                                        "fail",
		"assert: [{type: similar, value: [owl, red hen], threshold: 0.5}]":                                 "pass",
		"assert: [{type: not-similar, value: red hen, threshold: 0.5}]":                                    "pass",
		"assert: [{type: not-similar, value: [owl, red fox]}]":                                             "fail",
		"{threshold: 0.9, assert: [{type: not-similar, value: owl}]}":                                      "pass",
	} {
		pass, found, err := grade(tape.WithLive(t.Context(), true), t, read(t, test), assert.Output{Reply: "red fox"})
		testify.Equal(t, want == "pass", pass, "%s: %s", test, found)
		testify.Equal(t, want == "error", err != nil, "%s: %v", test, err)
	}
}
