package assert_test

import (
	"testing"

	testify "github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/evals/evals/assert"
	"github.com/evals/evals/internal/tape"
	"github.com/evals/evals/internal/testutil/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

const pass, fail = true, false

// A row is what one matcher should say about an output.
type row struct {
	matcher       assert.Matcher
	pass          bool
	wanted, found string
}

// expect checks each row as it stands, and negated.
func expect(t *testing.T, out assert.Output, rows ...row) {
	t.Helper()
	for _, r := range rows {
		t.Run(r.wanted, func(t *testing.T) {
			negated := row{assert.Not(r.matcher), !r.pass, "not-" + r.wanted, r.found}
			for _, want := range []row{r, negated} {
				require.NoError(t, assert.Validate(want.matcher))
				got, err := want.matcher.Match(tape.WithLive(t.Context(), true), out)
				require.NoError(t, err)
				testify.Equal(t, want.wanted, want.matcher.String())
				testify.Equal(t, want.pass, got.Pass)
				testify.Equal(t, want.found, got.Found)
			}
		})
	}
}

// expectMoot checks that m fails, and that no negation makes a pass of that.
func expectMoot(t *testing.T, out assert.Output, m assert.Matcher, found string) {
	t.Helper()
	yes, no := assert.Length(0, 1<<20), assert.Contains("\x00")
	for _, wrapped := range []assert.Matcher{
		m, assert.Not(m), assert.Not(assert.Not(m)),
		assert.Any(no, assert.Not(m)), assert.Not(assert.Any(no, m)),
		assert.Not(assert.All(yes, m)), assert.Not(assert.All(no, m)),
	} {
		got, err := wrapped.Match(t.Context(), out)
		require.NoError(t, err, "%v", wrapped)
		testify.False(t, got.Pass, "%v", wrapped)
		testify.Contains(t, got.Found, found, "%v", wrapped)
	}
}

// verdicts checks only whether each matcher passes, and that its negation does the opposite.
func verdicts(t *testing.T, out assert.Output, want bool, matchers ...assert.Matcher) {
	t.Helper()
	for _, m := range matchers {
		got := assert.Grade(t.Context(), assert.Check{Matcher: m, Output: out}, assert.Check{Matcher: assert.Not(m), Output: out})
		require.NoError(t, got[0].Err, "%v", m)
		testify.Equal(t, []bool{want, !want}, []bool{got[0].Pass, got[1].Pass}, "%v found %s", m, got[0].Found)
	}
}

// expectError checks that m cannot tell, and that no combination hides it.
func expectError(t *testing.T, out assert.Output, m assert.Matcher, message string) {
	t.Helper()
	yes, no := assert.Length(0, 1<<20), assert.Contains("\x00")
	for _, wrapped := range []assert.Matcher{
		m, assert.Not(m), assert.Not(assert.Not(m)),
		assert.Any(yes, m), assert.Any(m, yes), assert.Not(assert.Any(no, m)),
		assert.All(no, m), assert.Not(assert.All(no, m)),
	} {
		got, err := wrapped.Match(t.Context(), out)
		testify.ErrorContains(t, err, message, "%v", wrapped)
		testify.False(t, got.Pass, "%v", wrapped)
	}
}

func reply(text string) assert.Output { return assert.Output{Reply: text} }
