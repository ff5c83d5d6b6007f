package engine_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/evals/evals/internal/result"
	"github.com/evals/evals/internal/testutil/scripted"
)

func TestAJudgeThatCannotTellIsRecorded(t *testing.T) {
	for _, check := range []string{"judge: is rude", "not-judge: is rude"} {
		r := newRig(t, eval(check)).with(echo).serve(scripted.Request.CannotTell)
		for _, run := range []results{r.record(), r.replay(), r.record()} {
			assert.Equal(t, result.Error, run.get("e/c").Outcome)
			assert.Contains(t, run.text("e/c"), `the judge cannot tell on "is rude": "scripted doubt"`)
		}
		assert.Len(t, r.server.Requests(), 1)
	}
}

func TestATinyThresholdStillNeedsOneCriterion(t *testing.T) {
	r := newRig(t, files{"e.eval.yaml": "cases: [{name: c, task: hello, threshold: 1e-12, expect: [{judge: does the impossible}]}]"})
	assert.Equal(t, result.Fail, r.with(echo).serve(obliging).live().get("e/c").Outcome)
}
