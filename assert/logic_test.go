package assert_test

import (
	"context"
	"errors"
	"testing"

	testify "github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/evals/evals/assert"
	"github.com/evals/evals/internal/tape"
)

// A paidMatcher stands for a judge, and counts its calls.
type paidMatcher struct {
	err   error
	calls int
}

func (*paidMatcher) String() string { return "paid" }
func (*paidMatcher) Paid() bool     { return true }

func (p *paidMatcher) Match(context.Context, assert.Output) (assert.Result, error) {
	p.calls++
	return assert.Result{Pass: true}, p.err
}

func TestAllAndAny(t *testing.T) {
	a, b, x, y := assert.ContainsFold("a"), assert.ContainsFold("b"), assert.ContainsFold("x"), assert.ContainsFold("y")
	expect(t, reply("ab"),
		row{assert.All(a, b), pass, `all (contains "a", contains "b")`, `"ab" for contains "a", contains "b"`},
		row{assert.All(a, x), fail, `all (contains "a", contains "x")`, `"ab" for contains "x"`},
		row{assert.Any(x, b), pass, `any (contains "x", contains "b")`, `"ab" for contains "b"`},
		row{assert.Any(y, assert.Length(3, 3)), fail, `any (contains "y", length 3)`, `"ab" for contains "y"; 2 characters: "ab" for length 3`},
		row{assert.All(&paidMatcher{}), pass, "all (paid)", "no details for paid"},
	)
	testify.Equal(t, `contains "a"`, assert.Not(assert.Not(a)).String())
}

func TestAnErrorIsNeverAPass(t *testing.T) {
	broken := assert.Func("broken", func(context.Context, assert.Output) (assert.Result, error) {
		return assert.Result{}, errors.New("no answer")
	})
	expectError(t, reply("{}"), broken, "no answer")
	expectError(t, reply("{}"), assert.JSONPath("$", broken), "no answer")
}

func TestPaidMatchersRunOnlyWhileTheAnswerIsOpen(t *testing.T) {
	yes, no := assert.Contains("a"), assert.Contains("x")
	for _, test := range []struct {
		combine func(...assert.Matcher) assert.Matcher
		free    assert.Matcher
		calls   int
	}{{assert.All, yes, 1}, {assert.All, no, 0}, {assert.Any, yes, 0}, {assert.Any, no, 1}} {
		paid := &paidMatcher{}
		m := test.combine(paid, test.free)
		_, err := m.Match(tape.WithLive(t.Context(), true), reply("a"))
		require.NoError(t, err)
		testify.Equal(t, test.calls, paid.calls, "%v", m)
	}
}

func TestIsPaidLooksInside(t *testing.T) {
	nest := func(m assert.Matcher) assert.Matcher {
		return assert.Not(assert.Any(assert.FileContains("a", assert.JSONPath("$", m))))
	}
	testify.True(t, assert.IsPaid(nest(&paidMatcher{})))
	testify.False(t, assert.IsPaid(nest(assert.ValidJSON())))
}
