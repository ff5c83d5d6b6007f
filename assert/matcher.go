package assert

import (
	"context"
	"errors"
)

// A Matcher checks one thing about an [Output]. It may be used by several
// goroutines at once.
//
// A Matcher may have two more methods. "Paid() bool" says that it calls a
// model: it then runs only after every free check has passed, and is gated,
// recorded and replayed, until the output or the test's Go source changes. "Validate()
// error" reports a mistake in how it was built, before any agent runs.
type Matcher interface {
	// Match reports whether out is as wanted. An error means that it could not
	// tell: that is neither a pass nor a failure, and [Not] leaves it an error.
	Match(ctx context.Context, out Output) (Result, error)

	// String says on one line what is wanted, such as `contains "$34"`.
	String() string
}

// A Result is a matcher's answer.
type Result struct {
	Pass bool
	// Moot marks a failure that [Not] leaves a failure: the output is not what the
	// check is about, as prose is not for a check on JSON.
	Moot bool
	// Score is a number beside Pass, for checks that measure.
	Score float64
	// Metric names Score, such as "rouge-l". Scores are averaged by it. It is
	// needed only to count a Score of zero, or to share a name.
	Metric string
	// Found says what was there. Give it on a pass too: under [Not], a pass is
	// the failure that someone has to read.
	Found string
	// Diff is an optional comparison, for people: wanted lines start with "-", and found ones with "+".
	Diff string
}

// ErrNoDir is returned by a matcher that needs [Output.Dir] when there is none.
// In an eval file's case, the folder is then made and the matcher asked again.
var ErrNoDir = errors.New("the output has no folder (Output.Dir)")

// IsPaid reports whether m, or a matcher inside it, calls a model.
func IsPaid(m Matcher) bool {
	paid, ok := m.(interface{ Paid() bool })
	return ok && paid.Paid()
}

// Validate reports a mistake in how m, or a matcher inside it, was built, such
// as an empty needle or a bad pattern. Match returns the same error.
func Validate(m Matcher) error {
	if m == nil {
		return errors.New("the matcher is nil")
	}
	if checked, ok := m.(interface{ Validate() error }); ok {
		return checked.Validate()
	}
	return nil
}
