package runner

import (
	"github.com/evals/evals/internal/engine"
	"github.com/evals/evals/internal/result"
)

// leftToGo excuses the cases that lack a recording only because their agent is
// in a Go test. It holds the others to next, if there is one.
type leftToGo struct {
	files map[string]bool
	next  engine.Ratchet
}

func (l leftToGo) Hold(c *result.Case) result.Ending {
	switch {
	case c.Cause == result.NoModel && l.files[c.File]:
		return result.Ending{Outcome: result.Skip, Cause: result.NotRunnable, Summary: "its agent is in a Go test, so only go test can run it"}
	case l.next == nil:
		return c.Ending
	}
	return l.next.Hold(c)
}

func (l leftToGo) HoldStage(note *result.StageNote, cases []*result.Case) {
	if l.next != nil {
		l.next.HoldStage(note, cases)
	}
}
