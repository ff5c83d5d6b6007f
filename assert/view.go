package assert

import (
	"cmp"
	"context"
	"errors"
	"reflect"

	"github.com/evals/evals/internal/text/plain"
)

// On wants m to pass on what view makes of the output, such as one part of the
// reply. The description says what that is. view must not call a model, and
// an error from it is the check's. It is first asked without [Output.Dir], and
// again with it if it returns [ErrNoDir].
func On(description string, view func(context.Context, Output) (Output, error), m Matcher) Matcher {
	c := wrap(describe(m)+", on "+plain.Line(description), m)
	if c.invalid = cmp.Or(needed("description", description), c.invalid); view == nil {
		c.invalid = errors.New("the view is nil")
	}
	c.rewrap = func(m Matcher) Matcher { return On(description, view, m) }

	// A replay may lack files, so a view that reads them is recorded as a check on any file is.
	inFolder := *c
	inFolder.files = "**"
	inFolder.match = func(ctx context.Context, out Output) (Result, error) {
		viewed, err := view(ctx, out)
		if err != nil {
			return Result{}, err
		}
		return match(ctx, m, viewed.viewOf(out))
	}
	c.match = func(ctx context.Context, out Output) (Result, error) {
		bare := out
		bare.Dir = ""
		viewed, err := view(ctx, bare)
		switch {
		case errors.Is(err, ErrNoDir):
			return match(ctx, &inFolder, out)
		case err != nil:
			return Result{}, err
		}
		return match(ctx, m, viewed.viewOf(out))
	}
	return c
}

// viewOf keeps whole's folder, and its reasons to doubt what is absent.
func (o Output) viewOf(whole Output) Output {
	o.Dir, o.TextOnly = cmp.Or(o.Dir, whole.Dir), o.TextOnly || whole.TextOnly
	if reflect.ValueOf(o.Traffic).IsZero() { // one that is set may hold doubts of the view's own
		o.Traffic = whole.Traffic
	}
	o.Traffic.Hidden, o.Traffic.Unfinished = cmp.Or(o.Traffic.Hidden, whole.Traffic.Hidden), cmp.Or(o.Traffic.Unfinished, whole.Traffic.Unfinished)
	return o
}

// wrap returns a check whose result is m's.
func wrap(wanted string, m Matcher) *check {
	return &check{wanted: wanted, invalid: Validate(m), paid: IsPaid(m), inner: []Matcher{m}}
}

// unwrap returns the matcher inside any [On] and [Weight].
func unwrap(m Matcher) Matcher {
	if c, ok := m.(*check); ok && c.rewrap != nil {
		return unwrap(c.inner[0])
	}
	return m
}
