package assert_test

import (
	"context"
	"errors"
	"math"
	"testing"

	testify "github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/evals/evals/assert"
)

func TestMean(t *testing.T) {
	yes, no, half := assert.Contains("red"), assert.Contains("hen"), assert.Rouge1("red hen")
	for want, members := range map[float64][]assert.Matcher{
		0:     {no, assert.Weight(0, yes)},
		0.25:  {yes, assert.Weight(3, no)},
		0.5:   {half.AtLeast(0.9)},
		0.625: {yes, assert.On("all", whole, assert.Weight(3, half))},
		0.75:  {assert.All(yes, assert.Not(no)), assert.Mean(yes, no)},
		1:     {assert.Not(half.AtLeast(0.9))},
	} {
		got, err := assert.Mean(members...).As("m").Match(t.Context(), reply("red fox"))
		require.NoError(t, err)
		testify.Equal(t, want, got.Score, got.Found)
	}
	expect(t, reply("red"), row{
		assert.Mean(yes, no).AtLeast(0.5), pass, `mean (contains-cased "red", contains-cased "hen"), at least 0.5`,
		`score 0.5: 1 for contains-cased "red" ("red"); 0 for contains-cased "hen" ("red")`,
	})
}

func TestAMootMemberNeverHelpsAMean(t *testing.T) {
	mean := assert.Mean(assert.Contains("a"), assert.JSONEquals("1"))
	verdicts(t, reply("a"), pass, mean.AtLeast(0.5), assert.Mean(mean).AtLeast(0.5))
	expectMoot(t, reply("a"), mean.AtLeast(0.6), "score 0.5")
	expectMoot(t, reply("a"), mean.AtMost(0.6), "score 0.5")
}

func TestMeanErrors(t *testing.T) {
	yes := assert.Contains("a")
	broken := assert.Func("breaks", func(context.Context, assert.Output) (assert.Result, error) {
		return assert.Result{}, errors.New("broken")
	})
	for message, m := range map[string]assert.Matcher{
		"broken":            assert.Mean(assert.SimilarTo("never asked"), yes, assert.Weight(0, broken)).AtLeast(0.1),
		"list of checks":    assert.Mean().AtLeast(0.5),
		"matcher is nil":    assert.Mean(assert.Weight(2, nil), nil).AtLeast(0.5),
		"add up to 0":       assert.Mean(assert.Weight(0, yes)).AtLeast(0.5),
		"the weight, NaN":   assert.Mean(assert.Weight(math.NaN(), yes)).AtLeast(0.5),
		"every score meets": assert.Mean(yes).AtLeast(0),
		"only measures":     assert.Mean(assert.All(assert.Rouge1("a").As("m"))).AtLeast(0.5),
	} {
		_, err := m.Match(t.Context(), reply("a"))
		testify.ErrorContains(t, err, message)
	}
}
