package assert_test

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/evals/evals/assert"
)

// show prints what m wanted of out, whether it got that, and what it found.
func show(out assert.Output, m assert.Matcher) {
	result, err := m.Match(context.Background(), out)
	if err != nil {
		fmt.Printf("%v: could not evaluate: %v\n", m, err)
		return
	}
	fmt.Printf("%v: %t, found %s\n", m, result.Pass, result.Found)
}

func ExampleThat() {
	t := new(testing.T) // your test's own
	out := assert.Output{Reply: "The RG-40 costs $34."}

	fmt.Println(assert.That(t, out,
		assert.ContainsFold("rg-40"),
		assert.Matches(`\$34\b`),
		assert.Not(assert.Contains("sorry")),
	))
	// Output: true
}

func ExampleNot() {
	out := assert.Output{Reply: "Sorry!", TextOnly: true}

	show(out, assert.Not(assert.ContainsFold("sorry")))
	show(out, assert.Not(assert.ToolCalled("refund")))
	// Output:
	// not-contains "sorry": false, found "Sorry!"
	// not-tool-called "refund": could not evaluate: the agent reports only text, not its tool calls or skills
}

func ExampleJSONPath() {
	out := assert.Output{Reply: `{"items": [{"code": "RG-40"}]}`}

	show(out, assert.JSONPath("$.items[0].code", assert.Equals("RG-40")))
	// Output: json-path $.items[0].code equals "RG-40": true, found "RG-40"
}

func ExampleToolCalled() {
	out := assert.Output{ToolCalls: []assert.ToolCall{{Name: "refund", Args: []byte(`{"order": "1002"}`)}}}

	show(out, assert.ToolCalled("refund").With(`{"order": "1001"}`))
	// Output: tool-called "refund" with {"order":"1001"}: false, found only other arguments: refund({"order":"1002"})
}

func ExampleFunc() {
	brief := assert.Func("at most 3 words", func(_ context.Context, out assert.Output) (assert.Result, error) {
		words := len(strings.Fields(out.Text()))
		return assert.Result{Pass: words <= 3, Found: fmt.Sprint(words, " words")}, nil
	})

	show(assert.Output{Reply: "The RG-40 costs $34."}, brief)
	// Output: at most 3 words: false, found 4 words
}
