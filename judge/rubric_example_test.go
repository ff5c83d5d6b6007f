package judge_test

import (
	"context"
	"fmt"

	"github.com/evals/evals/assert"
	"github.com/evals/evals/judge"
)

func ExampleRubric_Grade() {
	scripted := judge.Func(func(context.Context, judge.Request) ([]judge.Verdict, error) {
		return []judge.Verdict{{Pass: true}, {Pass: true}}, nil // both statements hold
	})
	rubric := judge.Rubric{
		Criteria: []judge.Criterion{
			{Text: "quotes the price", Weight: 3},
			{Text: "promises a delivery date", Negate: true},
		},
		Threshold: 0.7,
	}
	work := judge.Request{Output: assert.Output{Reply: "It costs $34, and arrives on Friday."}}
	got, err := rubric.Grade(context.Background(), scripted, work)
	fmt.Println(got.Score, got.Pass, err)
	// Output: 0.75 true <nil>
}
