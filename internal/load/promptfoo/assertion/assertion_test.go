package assertion_test

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	testify "github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/evals/evals/assert"
	"github.com/evals/evals/internal/load/promptfoo/assertion"
	"github.com/evals/evals/internal/load/promptfoo/code"
	"github.com/evals/evals/internal/testutil/testenv"
)

func TestVerdictsArePromptfoos(t *testing.T) {
	text, err := os.ReadFile("testdata/verdicts.yaml")
	require.NoError(t, err)
	r := readerIn(t, "testdata")
	for test := range parse(t, string(text)).Items() {
		t.Run(fmt.Sprint("line ", test.Line), func(t *testing.T) {
			check := func(want bool) {
				pass, found, err := grade(t.Context(), t, fill(r, test), assert.Output{Reply: test.Get("reply").Text()})
				require.NoError(t, err)
				testify.Equal(t, want, pass, found)
			}
			if check(test.Get("pass").IsTrue()); test.Get("flips").IsTrue() {
				kind := code.Field(slices.Collect(test.Get("assert").Items())[0], "type")
				kind.Value = "not-" + kind.Value
				check(!test.Get("pass").IsTrue())
			}
		})
	}
	testify.Subset(t, r.Files(), []string{"colours.yaml", "schema.json", "text.txt"})
}

func TestMistakes(t *testing.T) {
	for written, want := range map[string]string{
		"contains":                                     "needs a type",
		"{type: rouge-n, value: a}":                    `"rouge-n" is not supported`,
		"{type: contans, value: a}":                    `did you mean "contains"?`,
		"{type: contains, value: a, treshold: 1}":      `did you mean "threshold"?`,
		"{type: contains, value: a, weight: x}":        "weight must be a number",
		"{type: contains, value: a, weight: -1}":       "weight is negative",
		"{type: contains, value: a, weight: 0}":        "nothing can fail",
		"{type: contains, value: true}":                "text or a number",
		"{type: contains, value: '{{unset}}'}":         "empty",
		"{type: contains, value: '{{'}":                "contains: ",
		"{type: contains-any, value: [a, '']}":         "empty",
		"{type: not-contains-any, value: ' , '}":       "empty",
		`{type: contains-all, value: '"a""'}`:          "no closing quote",
		`{type: contains-all, value: '"a" b'}`:         "a comma must follow",
		"{type: not-contains-any, value: [{a: b}]}":    "neither text nor a number",
		"{type: not-equals}":                           "no value",
		"{type: not-regex, value: (}":                  "not-regex: ",
		"{type: word-count, value: {min: 0}}":          "every count",
		"{type: word-count, value: {min: 2, max: 1}}":  "no count",
		"{type: word-count, value: {mx: 1, min: 1}}":   "a min or a max",
		"{type: is-json, value: {requires: [a]}}":      `did you mean "required"?`,
		"{type: is-json, value: {format: phone}}":      `"phone" is not supported`,
		"{type: is-json, value: {$ref: other.json}}":   "nothing outside it is loaded",
		"{type: contains-json, value: word}":           "must be a JSON Schema",
		"{type: latency}":                              "needs a threshold",
		"{type: skill-used, value: {name: a, min: 0}}": "same verdict",
		"{type: not-skill-used, value: []}":            "empty",
		"{type: equals, value: file://none.txt}":       "none.txt",
		"{type: equals, value: file://../json.go}":     "outside the repository",
		"{type: equals, value: file://a.rb}":           "Ruby",
		"{type: javascript, value: 'package:a:b'}":     "not supported",
		"{type: python, value: file://none.py}":        "none.py",
		"{type: is-json, transform: file://text.txt}":  "transform: ",

		"{type: llm-rubric, value: ' '}":                              "empty",
		"{type: llm-rubric, value: a, rubricPrompt: b}":               "rubricPrompt",
		"{type: not-llm-rubric, value: a, threshold: 7}":              "above 1",
		"{type: g-eval, value: a, threshold: 0}":                      "above 0",
		"{type: not-factuality, value: a}":                            `ignores "not-"`,
		"{type: similar, value: a, provider: 'huggingface:x'}":        "not supported",
		"{type: assert-set, assert: []}":                              "needs a list",
		"{type: assert-set, assert: [{type: assert-set}]}":            "inside another",
		"{type: assert-set, threshold: 0, assert: [{type: is-json}]}": "nothing can fail",
		"{type: assert-set, threshold: 2, assert: [{type: is-json}]}": "outside the scores",

		"{type: assert-set, threshold: 1, assert: [{type: is-json, weight: 0}]}": "weights add up to 0",
	} {
		c := read(t, "assert:\n- "+written)
		if testify.Len(t, c.Problems, 1, written) {
			testify.Contains(t, c.Problems[0].Message, want, written)
			testify.Equal(t, 2, c.Problems[0].Line, written)
		}
	}
}

func TestASecretIsNoValue(t *testing.T) {
	c := fill(readerIn(t, testenv.Dir(t, testenv.Files{".env": "KEY=1"})), parse(t, "assert: [{type: llm-rubric, value: file://.env}]"))
	require.Len(t, c.Problems, 1)
	testify.Contains(t, c.Problems[0].Message, "named like a secret")
}

func TestBrokenCodeNeverPasses(t *testing.T) {
	for _, written := range []string{
		"javascript, value: output", "javascript, value: NaN", "javascript, value: undefined", "javascript, value: '({pass: true})'",
		"javascript, value: a.b", "python, value: \"'3 errors'\"", "python, value: None", "python, value: 1/0",
		"contains, value: b, transform: 'null'", "regex, value: 'file://code.js:missing'",
	} {
		for _, around := range []string{
			"assert: [{type: not-%s}]",
			"{threshold: 0.1, assert: [{type: equals, value: a}, {type: %s}]}",
		} {
			test := fmt.Sprintf(around, written)
			pass, _, _ := grade(t.Context(), t, read(t, test), assert.Output{Reply: "a"})
			testify.False(t, pass, test)
		}
	}
}

func TestTransformsRunInOrder(t *testing.T) {
	c := read(t, `{transform: "[output]", options: {transform: "output.concat('t')"},
  assert: [{type: equals, value: [a, t]}, {type: equals, value: a-t, transform: "output.join('-')"}]}`)
	for reply, want := range map[string]bool{"a": true, "b": false} {
		pass, found, err := grade(t.Context(), t, c, assert.Output{Reply: reply})
		require.NoError(t, err)
		testify.Equal(t, want, pass, found)
	}
	testify.True(t, c.Checks[0].NeedsShell)
}

func TestChecksOnTheRun(t *testing.T) {
	out := assert.Output{Duration: time.Second, Usage: assert.Usage{InputTokens: 1, Cost: 0.5}, Skills: []string{"pdf"}, Offered: []string{"pdf", "csv"}}
	load := assert.ToolCall{Name: "Skill", Args: []byte(`{"skill":"kit:pdf"}`)}
	out.ToolCalls = []assert.ToolCall{load, load, {Name: load.Name, Args: load.Args, Failed: true}}
	for written, want := range map[string]bool{
		"latency, threshold: 1000":                          true,
		"latency, threshold: 999":                           false,
		"cost, threshold: 0.5":                              true,
		"not-cost, threshold: 0.4":                          true,
		"skill-used, value: pdf":                            true,
		"skill-used, value: [pdf, csv]":                     false,
		"not-skill-used, value: [pdf, csv]":                 false,
		"skill-used, value: {pattern: 'P?*'}":               true,
		"not-skill-used, value: {pattern: c*}":              true,
		"skill-used, value: {name: pdf, max: 0}":            false,
		"skill-used, value: {name: pdf, max: 1}":            false,
		"skill-used, value: {name: csv, max: 1}":            true,
		"skill-used, value: {name: pdf, min: 3}":            false,
		"skill-used, value: {pattern: '*', min: 2, max: 2}": true,
		"not-skill-used, value: {name: pdf, max: 0}":        false,
		"not-skill-used, value: 'kit:pdf'":                  false,
	} {
		pass, _, err := grade(t.Context(), t, read(t, "assert: [{type: "+written+"}]"), out)
		require.NoError(t, err, written)
		testify.Equal(t, want, pass, written)
	}
}

func TestAnAnswerWithNoModelCostsNothing(t *testing.T) {
	c := read(t, "assert: [{type: cost, threshold: 0.1}]")
	for _, free := range []bool{true, false} {
		pass, _, _ := grade(t.Context(), t, c, assert.Output{Usage: assert.Usage{Free: free}})
		testify.Equal(t, free, pass)
	}
}

func TestFailuresSayWhatWasWantedAndFound(t *testing.T) {
	for test, want := range map[string]string{
		"assert: [{type: contains-all, value: [a, x, z]}]": `contains-all ["a","x","z"]: no "x" or "z" in "a b"`,
		"assert: [{type: not-regex, value: '\\w'}]":        `not-regex \w: "a b"`,

		"{threshold: 0.6, assert: [{type: contains, value: a}, {type: is-json, weight: 3}]}": `mean (contains "a", is-json, weight 3), at least 0.6: ` +
			`score 0.25: 1 for contains "a" ("a b"); 0 for is-json, weight 3 (text that is not JSON: "a b")`,
	} {
		c := read(t, test)
		_, found, err := grade(t.Context(), t, c, assert.Output{Reply: "a b"})
		require.NoError(t, err)
		testify.Equal(t, want, c.Checks[0].Matcher.String()+": "+found)
	}
}

func TestAMetricScoresTheVerdict(t *testing.T) {
	c := read(t, "{vars: {v: tone}, assert: [{type: not-contains, value: a, metric: '{{v}}'}]}")
	for reply, want := range map[string]float64{"a": 0, "b": 1} {
		got, err := c.Checks[0].Matcher.Match(t.Context(), assert.Output{Reply: reply})
		require.NoError(t, err)
		testify.Equal(t, "tone", got.Metric)
		testify.Equal(t, want, got.Score)
	}
}

func TestEndlessBracesAreRefused(t *testing.T) {
	_, _, err := grade(t.Context(), t, read(t, "assert: [{type: not-contains-json}]"), assert.Output{Reply: strings.Repeat("{]", 50_000)})
	testify.ErrorContains(t, err, "too many braces")
}

func TestFromCell(t *testing.T) {
	for cell, want := range map[string]string{
		"Paris: yes":                  `{"type":"equals","value":"Paris: yes"}`,
		"eval":                        `{"type":"equals","value":"eval"}`,
		"is-json":                     `{"type":"is-json"}`,
		"not-contains: a, b":          `{"type":"not-contains","value":"a, b"}`,
		`contains-any: a, "b, c"`:     `{"type":"contains-any","value":["a","b, c"]}`,
		"similar: a":                  `{"type":"similar","value":"a","threshold":0.8}`,
		"levenshtein(2):a":            `{"type":"levenshtein","value":"a","threshold":2}`,
		"g-eval(0.9):a":               `{"type":"g-eval","value":"a"}`,
		"fn: output > 1":              `{"type":"javascript","value":"output > 1"}`,
		"python: file://a.py":         `{"type":"python","value":"file://a.py"}`,
		"file://a.js":                 `{"type":"javascript","value":"file://a.js"}`,
		"grade:kind":                  `{"type":"llm-rubric","value":"kind"}`,
		"trajectory:tool-used:search": `{"type":"trajectory:tool-used","value":"search"}`,
	} {
		testify.Equal(t, want, assertion.FromCell(cell, 3).JSON(), cell)
	}
}

func FuzzAssertion(f *testing.F) {
	f.Add(`contains-all: "a""", b`, `a"b`)
	f.Add("contains-json:{required: [a]}", "{a: 1, // b\n{")
	f.Add("is-json:{type: string, nullable: true}", "null")
	r := readerIn(f, "testdata")
	f.Fuzz(func(t *testing.T, cell, reply string) {
		test := parse(t, "assert: []")
		test.Content[1].Content = append(test.Content[1].Content, assertion.FromCell(cell, 1).Node)
		c := fill(r, test)
		require.NotZero(t, len(c.Problems)+len(c.Checks)+len(c.Criteria))
		for _, check := range c.Checks {
			if !check.NeedsShell && !assert.IsPaid(check.Matcher) {
				got, err := check.Matcher.Match(t.Context(), assert.Output{Reply: reply})
				require.True(t, err != nil || got.Found != "")
			}
		}
	})
}
