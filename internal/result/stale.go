package result

import (
	"slices"
	"strings"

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

// FirstCauses returns the first most of causes, and a line on the rest, if there are any.
func FirstCauses(causes []*StaleCause, most int) (first []*StaleCause, rest string) {
	if len(causes) <= most {
		return causes, ""
	}
	cases := 0
	for _, cause := range causes[most:] {
		cases += len(cause.Cases)
	}
	return causes[:most], "stale, " + plain.Count(cases, "more case") + ": " + plain.Count(len(causes)-most, "other change") + ", which -v lists"
}

// String returns "stale, 300 cases: the system prompt".
func (s *StaleCause) String() string {
	return "stale, " + plain.Count(len(s.Cases), "case") + ": " + s.Changed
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

// A StaleFilter lets a report show one case for each change that made recordings
// stale. Its zero value is ready for use.
type StaleFilter struct{ seen map[string]bool }

// Repeats reports whether c is stale for the same change as a case that f was
// asked about before.
func (f *StaleFilter) Repeats(c *Case) bool {
	if c.Cause != Stale {
		return false
	}
	if f.seen == nil {
		f.seen = map[string]bool{}
	}
	repeats := f.seen[c.Changed]
	f.seen[c.Changed] = true
	return repeats
}
