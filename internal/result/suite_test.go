package result

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/evals/evals/internal/text/overview"
)

func labelled(want, got string) (rows []Label) {
	for i, label := range strings.Fields(want) {
		rows = append(rows, Label{label, strings.Fields(got)[i]})
	}
	return rows
}

// The values are those in scikit-learn's documentation.
func TestConfusionMatchesPublishedValues(t *testing.T) {
	c := newConfusion("", labelled("cat ant cat cat ant bird", "ant ant cat cat ant cat")) // confusion_matrix
	for i, want := range [][]int{{2, 0, 0}, {0, 0, 1}, {1, 0, 2}} {
		assert.Equal(t, want, c.Classes[i].Got)
	}
	c = newConfusion("", labelled("0 1 2 2 2", "0 0 2 2 1")) // classification_report
	for i, want := range [][]string{{"0.50", "1.00", "0.67"}, {"0.00", "0.00", "0.00"}, {"1.00", "0.67", "0.80"}} {
		assert.Equal(t, want, c.Classes[i].Cells())
	}
	assert.Equal(t, []string{"0.50", "0.56", "0.49"}, c.Macro.Cells())
}

func TestAReplyThatIsNoLabelLowersOnlyRecall(t *testing.T) {
	c := newConfusion("", labelled("a a b b", "a A b b"))
	assert.Equal(t, Class{"a", []int{1, 0}, 1, Quality{1, 0.5, 2.0 / 3}}, c.Classes[0])
}

func TestOnlyAFewSharedLabelsMakeAMatrix(t *testing.T) {
	for labels, want := range map[int]bool{1: false, 2: true, 20: true, 21: false} {
		var rows []Label
		for i := range 50 {
			rows = append(rows, Label{Want: fmt.Sprint(i % labels)})
		}
		assert.Equal(t, want, newConfusion("", rows) != nil, labels)
	}
	assert.Nil(t, newConfusion("", labelled("a b c", "a b c")), "each row has an answer of its own")
}

func TestATagIsOneInAnyLetterCase(t *testing.T) {
	assert.Equal(t, Tags{"en": NewRate(1, 2)}, RatesByTag([]*Case{
		{Tags: []string{"EN", "En"}, Ending: Ending{Outcome: Pass}},
		{Tags: []string{"en"}, Ending: Ending{Outcome: Fail}},
	}))
}

func scored(checks ...Check) *Case {
	c := &Case{Group: "s", Ending: Ending{Outcome: Pass}}
	for _, check := range checks {
		c.Trials = append(c.Trials, Trial{Checks: []Check{check}})
	}
	return c
}

func TestCaseScores(t *testing.T) {
	assert.Equal(t, []map[string]float64{{"rouge": 0.5}, {"rouge": 0}, {}, {"polite": 4}, {"polite": 0}, {}}, CaseScores([]*Case{
		scored(Check{Outcome: Pass, Metric: "rouge", Score: 0.75}, Check{Outcome: Fail, Metric: "rouge", Score: 0.25}),
		scored(Check{Outcome: Fail, Metric: "rouge"}),
		scored(Check{Outcome: Error, Metric: "rouge"}, Check{Outcome: Skip, Want: "polite"}),
		scored(Check{Outcome: Pass, Want: "polite", Score: 4}),
		scored(Check{Outcome: Fail, Want: "polite"}),
		scored(Check{Outcome: Pass, Want: `contains "a"`}),
	}))
}

func TestACheckThatDiffersByRowIsOneMetric(t *testing.T) {
	var rows []*Case
	for i := range 3 {
		rows = append(rows, scored(Check{Outcome: Pass, Want: fmt.Sprint("near ", i), Score: float64(i)}))
		rows[i].Row = &Place{}
	}
	assert.Equal(t, Means{"near": {Value: 1, Count: 3}}, MeanScores(rows))
}

func TestSummaryHasTheTrueCount(t *testing.T) {
	run := &Run{Stages: []StageNote{{Group: "s", Bar: &Bar{}}}}
	for i := range 300 {
		c := &Case{ID: fmt.Sprint("s/", i), Group: "s", Ending: Ending{Outcome: Pass}}
		if i < 20 {
			c.Ending, c.Tags = Ending{Outcome: Skip, Cause: Tolerated}, []string{"hard", "hard"}
		}
		run.Cases = append(run.Cases, c)
	}
	var page overview.Page
	run.ShowSummary(&page, "", true)
	require.Equal(t, `280 passed, 20 missed (tolerated), 0 failed, 0 errors, 0 skipped; 0 model calls, 0 tokens
    suite s: 280 of 300 passed (93%, 95% interval 89.9% to 95.6%)
        tag hard: 0 of 20 passed (0%, 95% interval 0.0% to 16.1%)
        missed: s/0, s/1, s/2, s/3, s/4, and 15 more
`, page.String())
}
