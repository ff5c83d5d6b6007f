package engine

import (
	"cmp"
	"context"
	"fmt"

	"github.com/evals/evals/assert"
	"github.com/evals/evals/discover"
	"github.com/evals/evals/internal/agents"
	"github.com/evals/evals/internal/result"
	"github.com/evals/evals/internal/sys/shield"
	"github.com/evals/evals/internal/tape"
	"github.com/evals/evals/internal/text/secret"
)

// unforeseen ends a dry run of a case whose code decides what is asked of a model.
var unforeseen = skipped(result.NoModel, "only its code can tell, and a dry run runs none")

// prepare runs the code that finishes j's case, and says how the case ends if it cannot go on.
func (e *Engine) prepare(ctx context.Context, j *job, c *result.Case) (_ result.Ending, ended bool) {
	if j.spec.Prepare == nil {
		return result.Ending{}, false
	}
	if !e.config.Shell {
		return skipped(result.NotRunnable, "code makes its prompt or its variables, and "+shellIsOff), true
	}
	if e.options.DryRun {
		return unforeseen, true
	}
	limit := cmp.Or(j.spec.Timeout, e.config.Timeout)
	ctx, cancel := context.WithTimeoutCause(ctx, limit, timeout(limit))
	defer cancel()
	var prepared discover.Case
	err := shield.Apart("the case's Prepare", func() (err error) {
		prepared, err = j.spec.Prepare(ctx)
		return err
	})
	if err != nil {
		return endingFor(err), true
	}
	if problems := errorsIn(prepared.Problems); len(problems) > 0 {
		return invalid(c, problems), true
	}
	j.spec = &prepared
	return result.Ending{}, false
}

// loadChecks ends a case whose checks cannot run, before its agent is paid.
func (r *caseRun) loadChecks(ctx context.Context) (_ result.Ending, ended bool) {
	mayPay := false
	if r.subject != nil && tape.Check(ctx) == nil {
		spec := agents.SpecOf(r.subject.agent)
		mayPay = spec.Paid || spec.Private || r.subject.flow != nil
	}
	var problems []discover.Problem
	for _, check := range r.spec.Checks {
		switch {
		case !check.NeedsShell || r.kind == triggerCase:
		case !r.config.Shell:
			return skipped(result.NotRunnable, "a check runs a command, and "+shellIsOff), true
		case r.options.DryRun && assert.IsPaid(check.Matcher):
			return unforeseen, true
		case mayPay:
			if err := r.load(ctx, check); ctx.Err() != nil {
				return endingFor(context.Cause(ctx)), true
			} else if err != nil {
				problems = append(problems, discover.Problem{Path: cmp.Or(check.Path, r.file), Line: check.Line, Message: secret.Mask(err.Error())})
			}
		}
	}
	if len(problems) > 0 {
		return invalid(r.out, problems), true
	}
	return result.Ending{}, false
}

func (r *caseRun) load(ctx context.Context, check discover.Check) error {
	limit := cmp.Or(r.spec.Timeout, r.config.Timeout)
	ctx, cancel := context.WithTimeoutCause(ctx, limit, timeout(limit))
	defer cancel()
	for _, load := range check.Code {
		if err := shield.Apart("it", func() error { return load(ctx) }); err != nil {
			return fmt.Errorf("the check's code cannot run: %w", err)
		}
	}
	return nil
}
