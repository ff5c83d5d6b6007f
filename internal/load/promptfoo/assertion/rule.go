package assertion

import (
	"context"
	"strings"

	"github.com/evals/evals/assert"
	"github.com/evals/evals/internal/load/node"
	"github.com/evals/evals/internal/load/promptfoo/nunjucks"
	"github.com/evals/evals/internal/text/excerpt"
)

// A subject is what an assertion looks at. Reply is value as text.
type subject struct {
	assert.Output
	value node.Value
}

// A test gives an assertion's verdict before any "not-".
type test func(context.Context, subject) (assert.Result, error)

// asking makes a test of one of our matchers.
func asking(m assert.Matcher) (test, error) {
	return func(ctx context.Context, s subject) (assert.Result, error) { return m.Match(ctx, s.Output) }, assert.Validate(m)
}

// A rule is the matcher of one assertion, before any "not-".
type rule struct {
	kind, wanted string
	negated      bool
	code         []loader
	output       output
	test         test
	// score is set where a score may be other than 1 or 0, and then stands for test
	// where the score counts. A Result with a Metric has such a score, as it is after any "not-".
	score test
	// ready is set on a rule that calls a model.
	ready func(context.Context) error

	metric string
}

// matcher returns r with any "not-". It reports a score only under a metric.
func (r rule) matcher(metric string, forScore bool) assert.Matcher {
	if r.metric = metric; forScore && r.score != nil {
		r.test = r.score
	}
	if r.negated {
		return assert.Not(&r)
	}
	return &r
}

func (r *rule) String() string { return r.wanted }
func (r *rule) Paid() bool     { return r.ready != nil }

// Imported tells package assert that r's verdict needs no recording of its own.
func (*rule) Imported() {}

func (r *rule) Ready(ctx context.Context) error {
	if r.ready == nil {
		return nil
	}
	return r.ready(ctx)
}

func (r *rule) Match(ctx context.Context, out assert.Output) (assert.Result, error) {
	value, err := r.output.of(ctx, out)
	if err != nil {
		return assert.Result{}, err
	}
	if out.Reply, out.FollowUps, out.Structured = value.Value, nil, !isString(value); out.Structured {
		if out.Reply, err = nunjucks.JSON(value); err != nil {
			return assert.Result{}, err
		}
	}
	result, err := r.test(ctx, subject{out, value})
	switch {
	case err != nil:
		return assert.Result{}, err
	case r.metric == "", result.Moot:
		result.Score = 0
	case result.Metric == "":
		if result.Score = 0; result.Pass != r.negated {
			result.Score = 1
		}
	}
	result.Metric = r.metric
	return result, nil
}

// verbatim drops the line ends around a block of code or JSON.
func verbatim(text string) string { return excerpt.Verbatim(strings.TrimSpace(text)) }
