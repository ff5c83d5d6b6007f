package tape

import (
	"errors"
	"fmt"
	"strings"
)

// Stale is the error for a call that a recording should answer, and cannot.
type Stale struct {
	Changes []string
	// Detail is for people: a diff of two requests, or advice.
	Detail string
	// Private is set if the nearest answer is one of the host's own code.
	Private bool
}

func stale(format string, args ...any) *Stale {
	return &Stale{Changes: []string{fmt.Sprintf(format, args...)}}
}

func (s *Stale) Error() string { return "the recording is stale: " + s.Cause() }

// Cause says on one line what changed.
func (s *Stale) Cause() string {
	const shown = 5
	text := strings.Join(s.Changes[:min(len(s.Changes), shown)], "; ")
	if more := len(s.Changes) - shown; more > 0 {
		text += fmt.Sprintf("; and %d more", more)
	}
	return text
}

// Unanswered reports whether err says that neither a model nor a recording
// could be asked: the gate is closed, or the recording is stale.
func Unanswered(err error) bool {
	var stale *Stale
	return errors.Is(err, ErrClosed) || errors.As(err, &stale)
}
