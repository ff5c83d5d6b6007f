package evaltest

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/evals/evals/internal/result"
	"github.com/evals/evals/internal/text/overview"
)

func TestTheSummaryCountsARepeatedErrorWithItsReason(t *testing.T) {
	invalid := func(id, message string) *result.Case {
		return &result.Case{
			ID: id, Problems: []result.Problem{{Message: message}},
			Ending: result.Ending{Outcome: result.Error, Cause: result.Invalid, Summary: "could not evaluate: 1 problem"},
		}
	}
	var page overview.Page
	showRepeatedErrors(&page, &result.Run{Cases: []*result.Case{
		invalid("e/a", "no task"), invalid("e/b", `unknown check "shouts"`), invalid("e/c", `unknown check "shouts"`),
	}})
	require.Equal(t, []string{`    2 cases, such as e/b: unknown check "shouts"`}, page.Lines())
}
