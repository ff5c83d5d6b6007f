package assert

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/evals/evals/internal/text/plain"
)

// Func makes a Matcher of a function. The description says what is wanted.
func Func(description string, match func(ctx context.Context, out Output) (Result, error)) Matcher {
	m := &check{wanted: plain.Line(description), match: match, opaque: true}
	switch {
	case match == nil:
		m.invalid = errors.New("the function is nil")
	case strings.TrimSpace(description) == "":
		m.invalid = errors.New("the description is empty")
	}
	return m
}

// Keyed returns m with a key, such as the value that it was built from. Where
// the verdict of a matcher of your own is recorded, it depends on the key as well
// as on String. evaltest.WithMatcher does this for you.
func Keyed(m Matcher, key string) Matcher {
	if !foreign(m) {
		return m
	}
	return &check{wanted: fmt.Sprint(m), invalid: Validate(m), paid: IsPaid(m), match: m.Match, argument: key, opaque: true, measures: OnlyMeasures(m)}
}

// A check is a Matcher made of its parts.
type check struct {
	wanted  string
	invalid error
	paid    bool
	match   func(context.Context, Output) (Result, error)

	// argument is the whole of one that wanted may have cut short.
	argument string

	// What match looks at, besides the Output itself.
	inner  []Matcher
	files  glob
	shell  bool
	opaque bool // it is the host's own function

	combines bool // it is All or Any of inner
	scores   bool // it gives a score of its own
	measures bool // it passes whatever that is

	// rewrap, set by On and Weight, makes the same check of another matcher.
	rewrap func(Matcher) Matcher
	weight *float64

	// ready says why a paid check could not work, where that can be told for free.
	ready func(context.Context) error
}

func (c *check) String() string  { return c.wanted }
func (c *check) Validate() error { return c.invalid }
func (c *check) Paid() bool      { return c.paid }

func (c *check) Ready(ctx context.Context) error { return ready(ctx, c) }

func (c *check) Match(ctx context.Context, out Output) (Result, error) {
	if c.invalid != nil {
		return Result{}, c.invalid
	}
	return withFiniteScore(c.match(ctx, out))
}

// A span is a range of counts, ends included. A negative most is no limit.
type span struct{ least, most int }

func (s span) holds(n int) bool { return n >= s.least && (s.most < 0 || n <= s.most) }

func (s span) String() string {
	switch {
	case s.most < 0:
		return fmt.Sprintf("%d..", s.least)
	case s.least == s.most:
		return fmt.Sprint(s.least)
	}
	return fmt.Sprintf("%d..%d", s.least, s.most)
}

func (s span) validate() error {
	switch {
	case s.least < 0:
		return fmt.Errorf("the minimum, %d, is negative", s.least)
	case s.most >= 0 && s.least > s.most:
		return fmt.Errorf("the minimum, %d, is above the maximum, %d", s.least, s.most)
	case s.least == 0 && s.most < 0:
		return errors.New("every count is in this range; give a minimum or a maximum")
	}
	return nil
}

// needed is the mistake of leaving value blank, if it is.
func needed(what, value string) error {
	if strings.TrimSpace(value) == "" {
		return fmt.Errorf("the %s is empty", what)
	}
	return nil
}
