package extend

import (
	"context"
	"fmt"

	"github.com/evals/evals/judge"
)

// Judge returns a judge that asks sdk about each criterion. Paid gates, records
// and replays it.
func Judge(sdk *SDK) judge.Judge {
	return judge.Paid(judge.Func(func(ctx context.Context, req judge.Request) ([]judge.Verdict, error) {
		var verdicts []judge.Verdict
		for _, criterion := range req.Criteria {
			answer, err := sdk.Complete(ctx, fmt.Sprintf("Answer yes or no. Is %q true of %q?", criterion, req.Output.Text()))
			if err != nil {
				return nil, err
			}
			// Taking this for a no would pass a negated criterion.
			if answer != "yes" && answer != "no" {
				return nil, fmt.Errorf("the model answered %q, not yes or no", answer)
			}
			verdicts = append(verdicts, judge.Verdict{Pass: answer == "yes", Reason: "the scripted SDK said " + answer})
		}
		return verdicts, nil
	}))
}
