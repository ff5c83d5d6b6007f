package judge_test

import (
	"context"
	"fmt"
	"strings"

	"github.com/evals/evals/assert"
	"github.com/evals/evals/judge"
)

// In a test, give the matcher to assert.That.
func ExampleCriteria() {
	m := judge.Criteria("quotes the price", "is polite", "offers more help").AtLeast(0.6)
	fmt.Println(m)
	fmt.Println("paid:", m.Paid())
	// Output:
	// judge at least 60% of "quotes the price", "is polite", "offers more help"
	// paid: true
}

func ExampleFunc() {
	literal := judge.Func(func(_ context.Context, req judge.Request) ([]judge.Verdict, error) {
		var verdicts []judge.Verdict
		for _, criterion := range req.Criteria {
			verdicts = append(verdicts, judge.Verdict{Pass: strings.Contains(req.Output.Text(), criterion)})
		}
		return verdicts, nil
	})
	out := assert.Output{Reply: "It costs $34."}
	result, err := judge.Criteria("$34", "in stock").By(literal).Match(context.Background(), out)
	fmt.Println(result.Pass, result.Found, err)
	// Output: false 1 of 2 met; not met: "in stock" <nil>
}

func ExampleOpenAI() {
	local := judge.OpenAI(judge.Endpoint("http://localhost:11434/v1", ""), judge.Model("your-model"), judge.Temperature(0))
	fmt.Println(judge.Criteria("quotes the price").By(local))
	// Output: judge "quotes the price"
}

func ExamplePaid() {
	own := judge.Func(func(_ context.Context, req judge.Request) ([]judge.Verdict, error) {
		return make([]judge.Verdict, len(req.Criteria)), nil // call your model's SDK here
	})
	fmt.Println(judge.Criteria("is polite").By(own).Paid())
	fmt.Println(judge.Criteria("is polite").By(judge.Paid(own)).Paid())
	// Output:
	// false
	// true
}
