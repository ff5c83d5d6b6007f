package assert

import (
	"context"
	"errors"
	"fmt"
	"os"
	"runtime/debug"
	"slices"
	"strings"
	"time"

	testify "github.com/stretchr/testify/assert"

	"github.com/evals/evals/internal/tape"
	"github.com/evals/evals/internal/text/plain"
	"github.com/evals/evals/internal/text/secret"
)

// That checks output against every matcher, fails t with one message if any
// does not pass, and reports whether all did.
//
// Free matchers run first, and paid ones only if those all pass. Where a paid
// one may not call its model, the test is skipped; it fails instead if t cannot
// skip or EVALS_STRICT is on. Matchers run under t's context, and are stopped
// shortly before its deadline.
func That(t testify.TestingT, output Output, matchers ...Matcher) bool {
	if h, ok := t.(interface{ Helper() }); ok {
		h.Helper()
	}
	if len(matchers) == 0 {
		return testify.Fail(t, "there is nothing to check: give assert.That at least one matcher")
	}
	secret.AddEnv()
	ctx, cancel := testContext(t)
	defer cancel()
	r := evaluate(ctx, output, matchers)
	if len(r.lines) == 0 {
		return true
	}
	details := secret.Mask(strings.Join(r.lines, "\n"))
	if r.failed+r.errored > 0 {
		return testify.Fail(t, r.headline(len(matchers))+"\n"+details)
	}
	details += "\nto call the model, run: " + liveCommand(t)
	if strict() {
		return testify.Fail(t, "a check did not run, and EVALS_STRICT=1 forbids a skip\n"+details)
	}
	if skipper, ok := t.(interface{ Skip(args ...any) }); ok {
		skipper.Skip(details)
		return false
	}
	return testify.Fail(t, "a check did not run, and this test cannot skip\n"+details)
}

// strict takes a value that it does not know as on, since a typo must not hide a skip.
func strict() bool {
	value := strings.ToLower(strings.TrimSpace(os.Getenv("EVALS_STRICT")))
	return !slices.Contains([]string{"", "0", "false", "f", "no", "n", "off"}, value)
}

// liveCommand names the package and the test, so that it pays for nothing else.
func liveCommand(t testify.TestingT) string {
	command := "go test -tags " + tape.Tag + " -count=1 -timeout 0"
	if info, ok := debug.ReadBuildInfo(); ok && strings.HasSuffix(info.Path, ".test") {
		command += " " + plain.ShellWord(strings.TrimSuffix(info.Path, ".test"))
	}
	if named, ok := t.(interface{ Name() string }); ok {
		command += " " + plain.RunFlag(named.Name())
	}
	return command
}

// A report is what [That] has to say about the checks that did not pass.
type report struct {
	failed, errored int
	lines           []string
}

func evaluate(ctx context.Context, output Output, matchers []Matcher) report {
	var r report
	freeFailed := false
	for _, m := range freeFirst(matchers) {
		paid := IsPaid(m)
		if paid && freeFailed {
			r.lines = append(r.lines, wanted(m)+": not run, because a free check failed")
			continue
		}
		result, err := safely(ctx, m, output)
		r.add(m, result, err)
		freeFailed = !paid && r.failed+r.errored > 0
	}
	return r
}

func (r *report) add(m Matcher, result Result, err error) {
	switch {
	case errors.Is(err, tape.ErrClosed):
		r.lines = append(r.lines, wanted(m)+": not run: "+plain.Line(err.Error()))
	case err != nil:
		r.errored++
		r.lines = append(r.lines, wanted(m), "    could not evaluate: "+plain.Line(err.Error()))
	case !result.Pass:
		r.failed++
		r.lines = append(r.lines, wanted(m))
		if result.Found != "" {
			r.lines = append(r.lines, "    found: "+plain.Line(result.Found))
		}
		if result.Diff != "" {
			r.lines = append(r.lines, "    diff (-want +got):", plain.Block(result.Diff, "    "))
		}
	}
}

func (r *report) headline(total int) string {
	checks := plain.Count(total, "check")
	switch {
	case r.errored == 0:
		return fmt.Sprintf("%d of %s failed", r.failed, checks)
	case r.failed == 0:
		return fmt.Sprintf("could not evaluate %d of %s", r.errored, checks)
	}
	return fmt.Sprintf("%d of %s failed, and could not evaluate %d more", r.failed, checks, r.errored)
}

// wanted goes through fmt, which survives a String method that panics.
func wanted(m Matcher) string { return plain.Line(fmt.Sprint(m)) }

func safely(ctx context.Context, m Matcher, output Output) (result Result, err error) {
	defer func() {
		if value := recover(); value != nil {
			err = fmt.Errorf("the matcher panicked: %v", value)
		}
	}()
	if err := Validate(m); err != nil {
		return Result{}, err
	}
	return m.Match(ctx, output)
}

// testContext ends early enough for a failure to be printed before go test
// gives up and dumps its goroutines.
func testContext(t testify.TestingT) (context.Context, context.CancelFunc) {
	ctx := context.Background()
	if with, ok := t.(interface{ Context() context.Context }); ok && with.Context() != nil { // nil in a new(testing.T)
		ctx = with.Context()
	}
	deadline, ok := testDeadline(t)
	if !ok {
		return context.WithCancel(ctx)
	}
	left := time.Until(deadline)
	grace := min(max(left/10, time.Second), left/2)
	return context.WithDeadlineCause(ctx, deadline.Add(-grace), errors.New("the test is about to time out; raise go test's -timeout"))
}

func testDeadline(t testify.TestingT) (deadline time.Time, ok bool) {
	defer func() { _ = recover() }() // Deadline panics in a synctest bubble
	if with, has := t.(interface{ Deadline() (time.Time, bool) }); has {
		return with.Deadline()
	}
	return time.Time{}, false
}
