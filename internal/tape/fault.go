package tape

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"syscall"

	"github.com/evals/evals/internal/text/lazyregexp"
	"github.com/evals/evals/internal/text/secret"
)

// standardErrors are those that a replayed fault can still match.
var standardErrors = map[string]error{
	"deadline": context.DeadlineExceeded, "canceled": context.Canceled, "timeout": os.ErrDeadlineExceeded,
	"refused": syscall.ECONNREFUSED, "reset": syscall.ECONNRESET, "eof": io.ErrUnexpectedEOF,
}

// address matches a host as the errors of net and net/http name it.
var address = lazyregexp.New(`https?://[^/\s"]+|\blookup \S+|(?:\[[\da-f:]+\]|[\w-]+(?:\.[\w-]+)+|localhost):\d{2,5}\b`)

func (a *answer) setFault(err error) {
	a.Fault = address.ReplaceAllString(secret.Mask(err.Error()), "[host]")
	for _, name := range slices.Sorted(maps.Keys(standardErrors)) {
		if a.FaultIs == "" && errors.Is(err, standardErrors[name]) {
			a.FaultIs = name
		}
	}
}

func (a *answer) fault() error {
	if a.Fault == "" {
		return nil
	}
	return &replayedFault{a.Fault, standardErrors[a.FaultIs]}
}

type replayedFault struct {
	text string
	is   error
}

func (f *replayedFault) Error() string { return f.text }
func (f *replayedFault) Unwrap() error { return f.is }
func (f *replayedFault) Timeout() bool { return os.IsTimeout(f.is) }

// A fate is what followed a failed request.
type fate int

const (
	unresolved fate = iota
	retried         // the same request was answered later, so a replay can do without it
	coped           // the host went on without it, so a replay must fail alike
)

func fateOf(entries []*entry, i int) fate {
	failed, later := entries[i], entries[i+1:]
	follows := func(e *entry) bool {
		return e.answered() && (e.subtest == failed.subtest || e.subtest == "" || failed.subtest == "")
	}
	// Only work of the same sort takes a model's place: an embedding is no reply.
	wanted, others := failed.purpose, later
	if wanted == Tool {
		if wanted = Generate; failed.Final {
			others = entries
		}
	}
	switch {
	case failed.from == nil && slices.ContainsFunc(later, func(e *entry) bool {
		return follows(e) && e.id == failed.id && e.endpoint == failed.endpoint
	}):
		return retried
	case slices.ContainsFunc(others, func(e *entry) bool {
		return follows(e) && e.purpose == wanted && e.Role.grades() == failed.Role.grades() && e.Role != Checker &&
			(e.endpoint != failed.endpoint || failed.Final && e.id != failed.id || failed.from != nil)
	}):
		return coped
	}
	return unresolved
}

func refused(entries []*entry) error {
	for _, e := range entries {
		if e.refusal != nil {
			return e.refusal
		}
	}
	return nil
}

// firstError returns why the calls from start on cannot be trusted, if they cannot.
func firstError(entries []*entry, start int) error {
	if err := refused(entries[start:]); err != nil {
		return err
	}
	for i := start; i < len(entries); i++ {
		if e := entries[i]; e.Fault != "" && fateOf(entries, i) == unresolved {
			err := cmp.Or(e.cause, e.fault())
			switch {
			case e.from != nil:
				return fmt.Errorf("the recording has a call that failed, and nothing now takes its place; record again with EVALS_RECORD=all: %w", err)
			case e.By == HTTP:
				return fmt.Errorf("a model request failed: %w", err)
			}
			return err
		}
	}
	return nil
}
