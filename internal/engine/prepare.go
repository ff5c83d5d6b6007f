package engine

import (
	"cmp"
	"context"

	"github.com/evals/evals/internal/result"
)

// prepare runs the code that finishes j's case, and says how the case ends if it cannot go on.
func (e *Engine) prepare(ctx context.Context, j *job, c *result.Case) (_ result.Ending, ended bool) {
	if j.spec.Prepare == nil {
		return result.Ending{}, false
	}
	if !e.config.Shell {
		return skipped(result.NotRunnable, "code makes its prompt or its variables, and "+shellIsOff), true
	}
	limit := cmp.Or(j.spec.Timeout, e.config.Timeout)
	ctx, cancel := context.WithTimeoutCause(ctx, limit, timeout(limit))
	defer cancel()
	prepared, err := j.spec.Prepare(ctx)
	if err != nil {
		return endingFor(err), true
	}
	if problems := errorsIn(prepared.Problems); len(problems) > 0 {
		return invalid(c, problems), true
	}
	j.spec = &prepared
	return result.Ending{}, false
}
