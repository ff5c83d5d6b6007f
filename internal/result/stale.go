package result

import (
	"slices"
	"strings"

	"github.com/evals/evals/internal/text/overview"
	"github.com/evals/evals/internal/text/plain"
)

// A StaleCause is a change, and the cases whose recordings it made stale.
type StaleCause struct {
	Changed string
	Cases   []*Case
}

// StaleCauses groups the run's stale cases by what changed, in the run's order.
func (r *Run) StaleCauses() []*StaleCause {
	var causes []*StaleCause
	byChange := map[string]*StaleCause{}
	for _, c := range r.Cases {
		if c.Cause != Stale {
			continue
		}
		cause := byChange[c.Changed]
		if cause == nil {
			cause = &StaleCause{Changed: c.Changed}
			byChange[c.Changed], causes = cause, append(causes, cause)
		}
		cause.Cases = append(cause.Cases, c)
	}
	return causes
}

// String returns "stale, 300 cases: the system prompt".
func (s *StaleCause) String() string {
	return "stale, " + plain.Count(len(s.Cases), "case") + ": " + s.Changed
}

// Entry returns s as an item of an overview, where the same edit to many skills is one cause.
func (s *StaleCause) Entry(indent string) overview.Entry {
	return overview.Entry{Text: indent + plain.Line(s.String()), Cause: overview.Gist(s.Changed, s.Cases[0].Group), Place: s.Changed, Bad: true}
}

// CommonID returns the levels that the cases' ids all begin with, each after a slash.
func (s *StaleCause) CommonID() string {
	common := strings.Split(s.Cases[0].ID, "/")
	for _, c := range s.Cases {
		levels := strings.Split(c.ID, "/")
		for len(common) > len(levels) || !slices.Equal(common, levels[:len(common)]) {
			common = common[:len(common)-1]
		}
	}
	return strings.Join(append([]string{""}, common...), "/")
}
