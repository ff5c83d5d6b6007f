package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/evals/evals/internal/result"
	"github.com/evals/evals/internal/text/plain"
)

// caseLimit keeps one case's details from crowding out the others'.
const caseLimit = 6_000

// markdownDetails returns the judge's reasons and the diffs of each case that has any, failures first.
func (r *Report) markdownDetails() (items []string) {
	for _, c := range r.byUrgency() {
		trial := c.TrialToShow()
		if trial == nil {
			continue
		}
		if parts := slices.Concat(reasonsOf(trial), diffsOf(trial)); len(parts) > 0 {
			var b strings.Builder
			fmt.Fprintf(&b, "#### %s: %s\n\n", code(c.ID), code(c.ShownAs()))
			writeUpTo(&b, caseLimit, parts)
			items = append(items, b.String())
		}
	}
	return items
}

func reasonsOf(trial *result.Trial) (items []string) {
	for _, check := range trial.Checks {
		if check.Verdict == nil {
			continue
		}
		label := "not met"
		if check.Outcome == result.Pass {
			label = "met"
		} else if check.Outcome != result.Fail {
			label = "not decided"
		}
		item := fmt.Sprintf("- **%s** %s\n  - reason: %s\n", label, code(check.Want), code(check.Found))
		if check.Verdict.Evidence != "" {
			item += "  - evidence: " + code(check.Verdict.Evidence) + "\n"
		}
		items = append(items, item)
	}
	return items
}

func diffsOf(trial *result.Trial) (items []string) {
	for _, check := range trial.Checks {
		if check.Diff != "" {
			items = append(items, "\nAgainst "+code(check.Want)+":\n"+diffBlock(check.Diff))
		}
	}
	if trial.Transcript != nil {
		for _, change := range trial.Transcript.Changes {
			items = append(items, "\nFile "+code(change.Path)+", "+code(string(change.Kind))+":\n"+diffBlock(change.Diff))
		}
	}
	return items
}

// diffBlock returns a fenced block that diff cannot close. It is quoted, so that
// no line starts with an agent's words where the report is printed to a CI log.
func diffBlock(diff string) string {
	if diff == "" {
		return ""
	}
	var b strings.Builder
	left := 0
	for line := range strings.Lines(diff) {
		if b.Len() > caseLimit/2 {
			left++
			continue
		}
		line = plain.Line(strings.ReplaceAll(strings.TrimRight(line, "\r\n"), "\t", "    "))
		b.WriteString("> " + shorten(line) + "\n")
	}
	fence := fenceFor(b.String(), "```")
	block := "\n> " + fence + "diff\n" + b.String() + "> " + fence + "\n"
	if left > 0 {
		block += "\nand " + plain.Count(left, "more line") + "\n"
	}
	return block
}
