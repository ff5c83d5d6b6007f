package assert

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/big"
	"strconv"

	"github.com/evals/evals/internal/text/excerpt"
	"github.com/evals/evals/internal/text/number"
	"github.com/evals/evals/internal/text/secret"
)

// Number wants the number in the reply to be no further than tolerance from
// want, and scores that distance. It reads "$1,234.50", "-3", "1e3" and
// "2 million", and "12%" as 12. A reply with no number, with several different
// ones or with an unclear one such as "1,5" fails under [Not] as well.
func Number(want, tolerance float64) Matcher {
	c := near("absolute-error", want, tolerance, 1)
	if tolerance != 0 {
		c.wanted += " within " + decimal(tolerance)
	}
	return c
}

// NumberRelative is [Number] with the tolerance and the score as shares of want: 0.05 is 5%.
func NumberRelative(want, share float64) Matcher {
	c := near("relative-error", want, share, math.Abs(want))
	c.wanted += fmt.Sprintf(" within %.10g%%", share*100)
	if want == 0 {
		c.invalid = errors.New("a share of 0 is no tolerance; give an absolute one")
	}
	return c
}

// near measures the distance from want in units. It works in decimals, in which 1.1 is within 0.1 of 1.
func near(metric string, want, tolerance, unit float64) *check {
	c := &check{wanted: "number " + decimal(want), scores: true}
	switch {
	case !finite(want) || !finite(tolerance):
		c.invalid = errors.New("the number and its tolerance must be finite")
	case tolerance < 0:
		c.invalid = errors.New("the tolerance is negative")
	}
	c.match = func(_ context.Context, out Output) (Result, error) {
		got, unread := number.Only(secret.Mask(out.Text()))
		if unread != nil {
			return Result{Moot: true, Found: fmt.Sprintf("%v in %s", unread, excerpt.Quote(out.Text()))}, nil
		}
		off := new(big.Rat).Sub(got, number.Decimal(want))
		off.Quo(off.Abs(off), number.Decimal(unit))
		score, _ := off.Float64()
		found := fmt.Sprintf("%s %.6g: %s", metric, score, excerpt.Quote(out.Text()))
		return Result{Pass: off.Cmp(number.Decimal(tolerance)) <= 0, Score: score, Metric: metric, Found: found}, nil
	}
	return c
}

func decimal(f float64) string { return strconv.FormatFloat(f, 'f', -1, 64) }
