package extend

import (
	"context"
	"encoding/csv"
	"io"

	"github.com/evals/evals/evaltest"
)

// CSV is a reporter that writes a row for each check: the case, what was
// wanted, and the outcome.
type CSV struct{ To io.Writer }

// Report implements [evaltest.Reporter].
func (c CSV) Report(_ context.Context, _ string, results []evaltest.Result) error {
	var rows [][]string
	for _, r := range results {
		if len(r.Checks) == 0 { // it was skipped, or ended before its checks
			rows = append(rows, []string{r.Name, "", string(r.Outcome)})
		}
		for _, check := range r.Checks {
			rows = append(rows, []string{r.Name, check.Want, string(check.Outcome)})
		}
	}
	return csv.NewWriter(c.To).WriteAll(rows)
}
