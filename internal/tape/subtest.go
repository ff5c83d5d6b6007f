package tape

import (
	"bytes"
	"errors"
	"runtime/debug"
	"slices"
)

// Subtests may share their parent's context, and so its recording. Their calls
// are then told apart only by what they ask.
var errSharedContext = errors.New("two subtests ask the same through their parent's context, and nobody could tell whose answer is whose; " +
	"call evaltest.Context(t) in each subtest")

// callingSubtest returns the goroutine of the subtest that is calling through
// the context of a test written by hand. It is "" for any other caller.
func (t *Trial) callingSubtest() string {
	if t == nil || t.Folder != nil {
		return ""
	}
	stack := debug.Stack()
	if id := goroutineID(stack); id != t.goroutine && bytes.Contains(stack, []byte("\ntesting.tRunner(")) {
		return id
	}
	return ""
}

// distinct says why e could be taken for another subtest's call, if it could.
func (t *Trial) distinct(e *entry) error {
	if e.subtest == "" || !t.saves() || !e.answered() {
		return nil
	}
	if slices.ContainsFunc(t.calls.list(), func(other *entry) bool {
		return other.id == e.id && other.subtest != e.subtest && other.answered() && (e.Private || !bytes.Equal(other.Value, e.Value))
	}) {
		return errSharedContext
	}
	return nil
}

func differ(answers []*answer) bool {
	return slices.ContainsFunc(answers, func(a *answer) bool { return !bytes.Equal(a.Value, answers[0].Value) })
}
