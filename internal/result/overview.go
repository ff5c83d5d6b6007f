package result

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/evals/evals/internal/text/plain"
)

// Table returns a heading and a row for each skill or suite, worst first, with a
// count in place of all but most of them. One alone needs no table.
func (r *Run) Table(most int) []string {
	type row struct {
		name string
		Totals
		rate Rate
	}
	var rows []row
	for _, cases := range ByGroup(r.Cases) {
		row := row{name: cases[0].Group, Totals: Total(cases)}
		for _, c := range cases {
			one := c.rate()
			row.rate.Passed, row.rate.Cases = row.rate.Passed+one.Passed, row.rate.Cases+one.Cases
		}
		if row.Totals != (Totals{}) { // a skill with no evals, within its size
			rows = append(rows, row)
		}
	}
	if len(rows) < 2 {
		return nil
	}
	missed := func(r row) int { return r.Failed + r.Errors + r.Tolerated }
	slices.SortStableFunc(rows, func(a, b row) int {
		return cmp.Or(b.Errors-a.Errors, missed(b)-missed(a), b.Skipped-a.Skipped)
	})

	var text strings.Builder
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "rate\tpassed\tfailed\terrors\tskipped\tskill or suite") // a name comes last, so that it cannot start a line
	shown := rows[:min(most, len(rows))]
	for _, row := range shown {
		fmt.Fprintf(table, "%s\t%d\t%d\t%d\t%d\t%s\n", row.rate.Ratio().Percent(), row.Passed, row.Failed+row.Tolerated, row.Errors, row.Skipped, plain.Line(row.name))
	}
	_ = table.Flush() // a Builder cannot fail
	if rest := rows[len(shown):]; len(rest) > 0 {
		bad := slices.DeleteFunc(slices.Clone(rest), func(r row) bool { return missed(r) == 0 })
		fmt.Fprintf(&text, "and %d more, %d of them with failures\n", len(rest), len(bad))
	}
	return strings.Split(strings.TrimSuffix(text.String(), "\n"), "\n")
}

// Reason is the same for the cases that could not be evaluated for the same
// reason, and empty for any other.
func (c *Case) Reason() string {
	switch {
	case c.Outcome != Error:
		return ""
	case c.Cause == Stale:
		return "stale: " + c.Changed
	}
	reason := c.Summary + "\n" + c.Detail
	for _, p := range c.Problems {
		reason += "\n" + p.Message
	}
	return reason
}

// ErrorsByReason groups the cases that could not be evaluated, in the run's order.
func (r *Run) ErrorsByReason() [][]*Case {
	return gather(slices.DeleteFunc(slices.Clone(r.Cases), func(c *Case) bool { return c.Outcome != Error }), (*Case).Reason)
}

var quoted = regexp.MustCompile(`"(?:[^"\\]|\\.)*"`)

// FoldWarnings takes lines such as "file:1: warning: text". It keeps one of those
// that differ only in their place and in what they quote, with their count, and
// then the first most of what is left.
func FoldWarnings(lines []string, most int) (folded []string) {
	for _, alike := range gather(lines, func(line string) string {
		_, message, _ := strings.Cut(line, ": warning: ")
		return quoted.ReplaceAllString(cmp.Or(message, line), `""`)
	}) {
		line := alike[0]
		if others := len(slices.Compact(slices.Sorted(slices.Values(alike)))) - 1; others > 0 {
			line += fmt.Sprintf(" (and %d like it)", others)
		}
		folded = append(folded, line)
	}
	if len(folded) > most {
		folded = append(folded[:most], fmt.Sprintf("and %s; -v lists them", plain.Count(len(folded)-most, "other warning")))
	}
	return folded
}
