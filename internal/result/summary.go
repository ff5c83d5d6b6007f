package result

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/evals/evals/internal/plain"
)

// String returns the totals as one line.
func (t Totals) String() string {
	text := fmt.Sprintf("%d passed, %d failed, %s, %d skipped; %s, %s",
		t.Passed, t.Failed, plain.Count(t.Errors, "error"), t.Skipped,
		plain.Count(t.Spent.Calls, "model call"), plain.Count(t.Spent.Tokens(), "token"))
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
