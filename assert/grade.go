package assert

import (
	"cmp"
	"context"
	"errors"

	"github.com/evals/evals/internal/sys/shield"
	"github.com/evals/evals/internal/tape"
)

// A Check is a matcher and the output to hold against it.
type Check struct {
	Matcher Matcher
	Output  Output
}

// An Outcome is a [Check]'s result, or the reason why it has none.
type Outcome struct {
	Result
	Err error
}

// ErrHeldBack is the outcome of a paid check that would have been money wasted.
var ErrHeldBack = errors.New("not run, because a free check did not pass")

// Grade returns the outcome of each check, in order. It is what [That], eval
// files and flows all call.
//
// Free checks run first, and paid ones only if those pass or could not run
// here, which they say with an error that matches [errors.ErrUnsupported]. A
// panic is an error, and so is a model call that was refused or failed, even if
// the matcher swallows that.
func Grade(ctx context.Context, checks ...Check) []Outcome {
	outcomes := make([]Outcome, len(checks))
	held := false
	for i, c := range checks {
		if !IsPaid(c.Matcher) {
			o := c.run(ctx)
			outcomes[i], held = o, held || !o.Pass && !errors.Is(o.Err, errors.ErrUnsupported) && !tape.Unanswered(o.Err)
		}
	}
	for i, c := range checks {
		switch {
		case !IsPaid(c.Matcher):
		case held:
			outcomes[i].Err = ErrHeldBack
		default:
			outcomes[i] = c.run(ctx)
		}
	}
	return outcomes
}

func (c Check) run(ctx context.Context) Outcome {
	swallowed := tape.Watch(ctx)
	result, err := shield.Call("the matcher", func() (Result, error) {
		if err := Validate(c.Matcher); err != nil {
			return Result{}, err
		}
		return match(ctx, c.Matcher, c.Output)
	})
	if err = swallowed(err); err != nil {
		return Outcome{Err: err}
	}
	return Outcome{Result: result}
}

// withDir gives out the case's folder, which is made only when a check needs it.
func withDir(ctx context.Context, out Output) (_ Output, err error) {
	if trial := tape.TrialOf(ctx); out.Dir == "" && trial != nil && trial.Folder != nil && !tape.Nested(ctx) {
		out.Dir, err = trial.Folder.Dir()
	}
	return out, err
}

// matchInDir asks m again, with the case's folder, if it says that it needs one.
func matchInDir(ctx context.Context, m Matcher, out Output) (Result, error) {
	result, err := m.Match(ctx, out)
	if !errors.Is(err, ErrNoDir) || out.Dir != "" {
		return result, err
	}
	out, dirErr := withDir(ctx, out)
	if out.Dir == "" {
		return Result{}, cmp.Or(dirErr, err)
	}
	return m.Match(ctx, out)
}
