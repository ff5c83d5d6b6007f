package assert

import (
	"context"
	"errors"

	"github.com/evals/evals/internal/text/plain"
)

// On wants m to pass on what view makes of the output, such as one part of the
// reply. The description says what that is. view must not call a model, and
// an error from it is the check's.
func On(description string, view func(context.Context, Output) (Output, error), m Matcher) Matcher {
	c := &check{wanted: describe(m) + ", on " + plain.Line(description), invalid: Validate(m), paid: IsPaid(m), inner: []Matcher{m}}
	if view == nil {
		c.invalid = errors.New("the view is nil")
	}
	c.match = func(ctx context.Context, out Output) (Result, error) {
		viewed, err := view(ctx, out)
		if errors.Is(err, ErrNoDir) && out.Dir == "" {
			if out, err = withDir(ctx, out); err == nil {
				viewed, err = view(ctx, out)
			}
		}
		if err != nil {
			return Result{}, err
		}
		return match(ctx, m, viewed)
	}
	return c
}
