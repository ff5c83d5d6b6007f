package evaltest

import (
	"context"
	"testing"

	"github.com/evals/evals/internal/tape"
	"github.com/evals/evals/internal/tape/gotest"
)

// Context returns a context for a test written by hand. The model calls that are
// made with it, and those of assert.That on the same t, are gated, recorded
// under testdata/.recordings and replayed.
//
// With no recording and no tag, the test is skipped here. A call that is stale,
// refused or fails for good decides the test, even if the code under test
// swallows the error. Call Context in each subtest, so that each has a recording
// of its own. Before [Run], it covers set-up such as building an index.
//
// Subtests may share their parent's context. It is then an error if two ask the
// same thing and get different answers, since a filter could swap them.
func Context(t testing.TB) context.Context {
	t.Helper()
	scope := gotest.Of(t)
	switch err := scope.Expect(); {
	case tape.Unanswered(err):
		t.Fatal(scope.Unanswered(err, "the test needs a model or a recording: "+err.Error()))
	case err != nil:
		t.Fatal(err)
	}
	return scope.Context()
}
