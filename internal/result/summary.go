package result

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/evals/evals/internal/text/plain"
)

// String returns the totals as one line.
func (t Totals) String() string {
	text := fmt.Sprintf("%d passed, %d failed, %s, %d skipped; %s",
		t.Passed, t.Failed, plain.Count(t.Errors, "error"), t.Skipped, DescribeUsage(t.Spent))
	if t.Spent.Cost > 0 {
		text += fmt.Sprintf(", $%.4f", t.Spent.Cost)
	}
	if t.Replayed > 0 {
		text += fmt.Sprintf("; %d replayed", t.Replayed)
	}
	return text
}

// Summary returns the lines that end a run: the totals, why cases were skipped,
// which are flaky, and the drift.
func (r *Run) Summary() string {
	lines := []string{Total(r.Cases).String()}
	skips := map[string]int{}
	var flaky []string
	for _, c := range r.Cases {
		if c.Outcome == Skip {
			skips[c.skipReason()]++
		}
		if c.Flaky() {
			flaky = append(flaky, c.ID)
		}
	}
	for _, reason := range slices.Sorted(maps.Keys(skips)) {
		lines = append(lines, fmt.Sprintf("skipped %d: %s", skips[reason], reason))
	}
	if len(flaky) > 0 {
		lines = append(lines, "flaky: "+strings.Join(flaky, ", "))
	}
	if lift := DescribeLift(r.Cases); lift != "" {
		lines = append(lines, "against no skill: "+lift)
	}
	if r.Drift != "" {
		lines = append(lines, "drift: "+r.Drift)
	}
	for i, line := range lines {
		lines[i] = plain.Line(line)
	}
	return strings.Join(lines, "\n"+indent)
}

// skipReason leaves out what is particular to the case, so that reasons add up.
func (c *Case) skipReason() string {
	switch c.Cause {
	case Tolerated:
		return "a missed trigger that is tolerated"
	case Known:
		return "a known failure"
	case Stale:
		return "the recording is stale"
	}
	return c.Summary
}

// Has reports whether any case ended for cause.
func (r *Run) Has(cause Cause) bool {
	return slices.ContainsFunc(r.Cases, func(c *Case) bool { return c.Cause == cause })
}

// StalePrefix stands before what changed, in the summary of a stale case.
const StalePrefix = "the recording is stale: "

// A StaleCause is a change, and the cases whose recordings it made stale.
type StaleCause struct {
	Why   string
	Cases []*Case
}

// StaleCauses groups the run's stale cases by what changed, in the run's order.
func (r *Run) StaleCauses() []*StaleCause {
	var causes []*StaleCause
	byText := map[string]*StaleCause{}
	for _, c := range r.Cases {
		if c.Cause != Stale {
			continue
		}
		_, why, _ := strings.Cut(c.Summary, StalePrefix)
		if byText[why] == nil {
			byText[why] = &StaleCause{Why: why}
			causes = append(causes, byText[why])
		}
		byText[why].Cases = append(byText[why].Cases, c)
	}
	return causes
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
