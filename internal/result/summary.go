package result

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/evals/evals/internal/text/plain"
)

// String returns the totals as one line.
func (t Totals) String() string {
	text := fmt.Sprintf("%d passed, ", t.Passed)
	if t.Tolerated > 0 {
		text += fmt.Sprintf("%d missed (tolerated), ", t.Tolerated)
	}
	text += fmt.Sprintf("%d failed, %s, %d skipped; %s", t.Failed, plain.Count(t.Errors, "error"), t.Skipped, DescribeUsage(t.Spent))
	if t.Spent.Cost > 0 {
		text += fmt.Sprintf(", $%.4f", t.Spent.Cost)
	}
	if t.Replayed > 0 {
		text += fmt.Sprintf("; %d replayed", t.Replayed)
	}
	return text
}

// Headline returns the totals, after whatever fails the run though no case does.
func (r *Run) Headline() string {
	const mostNamed = 3
	failed := map[string][]string{}
	for _, note := range r.Stages {
		if note.Failed && note.Bar != nil {
			failed["pass rate"] = append(failed["pass rate"], note.ID())
		} else if note.Failed {
			failed["stage"] = append(failed["stage"], note.ID())
		}
	}
	var parts []string
	for _, noun := range slices.Sorted(maps.Keys(failed)) {
		parts = append(parts, fmt.Sprintf("%s failed (%s)", plain.Count(len(failed[noun]), noun), strings.Join(firstOf(failed[noun], mostNamed), ", ")))
	}
	if len(r.Lost) > 0 {
		parts = append(parts, plain.Count(len(r.Lost), "case")+" of the baseline missing")
	}
	return plain.Line(strings.Join(append(parts, Total(r.Cases).String()), "; "))
}

// Notes says why cases were skipped, which are flaky, and the drift, a line each.
func (r *Run) Notes() []string { return r.notes(math.MaxInt) }

func (r *Run) notes(most int) []string {
	var lines []string
	skips := map[string]int{}
	var flaky []string
	for _, c := range r.Cases {
		if c.Outcome == Skip && c.Cause != Tolerated {
			skips[c.skipReason()]++
		}
		if c.Flaky() {
			flaky = append(flaky, c.ID)
		}
	}
	others := 0
	for i, reason := range slices.SortedFunc(maps.Keys(skips), func(a, b string) int { return cmp.Or(skips[b]-skips[a], cmp.Compare(a, b)) }) {
		if i < most || len(skips)-1 == most {
			lines = append(lines, fmt.Sprintf("skipped %d: %s", skips[reason], reason))
		} else {
			others += skips[reason]
		}
	}
	if others > 0 {
		lines = append(lines, fmt.Sprintf("skipped %d for other reasons, which -v lists", others))
	}
	if len(flaky) > 0 {
		lines = append(lines, "flaky: "+strings.Join(firstOf(flaky, mostListed), ", "))
	}
	if lift := DescribeLift(r.Cases); lift != "" {
		lines = append(lines, "against no skill: "+lift)
	}
	for _, id := range r.Lost[:min(most, len(r.Lost))] { // the headline has their count
		lines = append(lines, "missing: "+id+" passes in the baseline; if it is meant to go, run evals baseline --reset")
	}
	if r.OtherModels != "" {
		lines = append(lines, "against the baseline, "+r.OtherModels)
	}
	if r.Drift != "" {
		lines = append(lines, "drift: "+r.Drift)
	}
	for i, line := range lines {
		lines[i] = plain.Line(line)
	}
	return lines
}

// skipReason leaves out what is particular to the case, so that reasons add up.
func (c *Case) skipReason() string {
	switch c.Cause {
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
