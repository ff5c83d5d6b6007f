package assertion

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/evals/evals/assert"
)

// These types are about the run, and not about its reply.

func (a assertion) latency() (err error) {
	if a.threshold == nil {
		return errors.New("it needs a threshold, in milliseconds")
	}
	a.rule.wanted += fmt.Sprintf(" at most %gms", *a.threshold)
	a.rule.test, err = asking(assert.MaxDuration(time.Duration(min(*a.threshold, 1e12) * float64(time.Millisecond))))
	return err
}

func (a assertion) cost() error {
	if a.threshold == nil {
		return errors.New("it needs a threshold, in dollars")
	}
	a.rule.wanted += fmt.Sprintf(" at most $%g", *a.threshold)
	priced, err := asking(assert.MaxCost(*a.threshold))
	a.rule.test = func(ctx context.Context, s subject) (assert.Result, error) {
		if s.Usage == (assert.Usage{Free: true}) { // no model answered
			return assert.Result{Pass: true, Found: "$0"}, nil
		}
		return priced(ctx, s)
	}
	return err
}
