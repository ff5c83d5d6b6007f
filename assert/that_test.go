package assert_test

import (
	"context"
	"fmt"
	"regexp"
	"testing"
	"time"

	testify "github.com/stretchr/testify/assert"

	"github.com/evals/evals/assert"
	"github.com/evals/evals/internal/tape"
)

// A bareT can only fail. It keeps the message without testify's layout.
type bareT struct{ failure string }

var layout = regexp.MustCompile(`(?s)^.*?\tError: +\t|(?m:^\t +\t)|\n(\tTest:.*)?$`)

func (b *bareT) Errorf(format string, args ...any) {
	b.failure += layout.ReplaceAllString(fmt.Sprintf(format, args...), "")
}

type fakeT struct {
	bareT
	live     bool
	skip     string
	deadline time.Time
}

func (f *fakeT) Context() context.Context    { return tape.WithLive(context.Background(), f.live) }
func (*fakeT) Name() string                  { return "TestShop/price_(net)" }
func (f *fakeT) Skip(args ...any)            { f.skip = fmt.Sprint(args...) }
func (f *fakeT) Deadline() (time.Time, bool) { return f.deadline, !f.deadline.IsZero() }

func TestThat(t *testing.T) {
	panics := assert.Func("is calm", func(context.Context, assert.Output) (assert.Result, error) { panic("boom") })
	for _, test := range []struct {
		matchers []assert.Matcher
		failure  string
	}{
		{[]assert.Matcher{assert.Contains("hi"), &paidMatcher{}}, ""},
		{nil, "there is nothing to check: give assert.That at least one matcher"},
		{[]assert.Matcher{&paidMatcher{}, assert.Contains("bye"), assert.Contains("hi")}, `1 of 3 checks failed
contains-cased "bye"
    found: "hi\x1b[2J"
paid: not run, because a free check failed`},
		{[]assert.Matcher{assert.Not(panics), nil}, `could not evaluate 2 of 2 checks
not-is calm
    could not evaluate: the matcher panicked: boom
<nil>
    could not evaluate: the matcher is nil`},
		{[]assert.Matcher{assert.ToolCalled("a"), assert.Contains("")}, `1 of 2 checks failed, and could not evaluate 1 more
tool-called "a"
    found: no tool calls
contains-cased ""
    could not evaluate: the text to look for is empty`},
	} {
		fake := &fakeT{live: true}
		testify.Equal(t, test.failure == "", assert.That(fake, reply("hi\x1b[2J"), test.matchers...))
		testify.Equal(t, test.failure, regexp.MustCompile(`\n    \| .*`).ReplaceAllString(fake.failure, ""), "but for a panic's frames")
		testify.Empty(t, fake.skip)
	}
}

func TestThatShowsADiff(t *testing.T) {
	fake := &fakeT{}
	assert.That(fake, reply("[1]"), assert.JSONEquals("[2]"))
	testify.Contains(t, fake.failure, "found: $[0] is 1, not 2\n    diff (-want +got):\n    | ")
}

func TestThatBehindAClosedGate(t *testing.T) {
	closed := assert.Not(&paidMatcher{err: tape.ErrClosed})
	const reason = `not-paid: not run: model calls are off
to call the model, run: go test -tags evals_live -count=1 -timeout 0 github.com/evals/evals/assert -run '^TestShop$/^price_\(net\)$'
to record it, so that go test replays it: EVALS_RECORD=1 go test -tags evals_live -count=1 -timeout 0 github.com/evals/evals/assert -run '^TestShop$/^price_\(net\)$'`

	for _, off := range []string{"", "0", "Off"} {
		t.Setenv("EVALS_STRICT", off)
		fake := &fakeT{}
		testify.False(t, assert.That(fake, reply(""), closed))
		testify.Equal(t, &fakeT{skip: reason}, fake)
	}

	bare := &bareT{}
	testify.False(t, assert.That(bare, reply(""), closed))
	testify.Contains(t, bare.failure, "a check did not run, and this test cannot skip")

	for _, on := range []string{"1", "true", "YES"} {
		t.Setenv("EVALS_STRICT", on)
		fake := &fakeT{}
		testify.False(t, assert.That(fake, reply(""), closed))
		testify.Equal(t, &fakeT{bareT: bareT{"a check did not run, and EVALS_STRICT=1 forbids a skip\n" + reason}}, fake)
	}

	t.Setenv("EVALS_STRICT", "ture")
	fake := &fakeT{}
	testify.False(t, assert.That(fake, reply(""), closed))
	testify.Contains(t, fake.failure, `EVALS_STRICT="ture": want true or false`, "a typo hides no skip")
}

func TestThatStopsBeforeTheTestTimesOut(t *testing.T) {
	fake := &fakeT{deadline: time.Now().Add(100 * time.Millisecond)}
	assert.That(fake, reply(""), assert.Func("waits", func(ctx context.Context, _ assert.Output) (assert.Result, error) {
		<-ctx.Done()
		deadline, _ := ctx.Deadline()
		testify.False(t, deadline.After(fake.deadline))
		return assert.Result{}, context.Cause(ctx)
	}))
	testify.Contains(t, fake.failure, "could not evaluate: the test is about to time out")
}

func TestThatMasksKeys(t *testing.T) {
	t.Setenv("SHOP_API_KEY", "dummy-0123456789abcdef")
	fake := &fakeT{}
	assert.That(fake, reply("use dummy-0123456789abcdef"), assert.Contains("no"))
	testify.Contains(t, fake.failure, `found: "use [key]"`)
}
