package trend

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/evals/evals/internal/result"
	"github.com/evals/evals/internal/text/plain"
)

func (s *Series) title() string {
	where := s.Identity.String()
	if s.Name == s.Test { // cases in Go, which are grouped under their test
		where = result.Identity{Dir: s.Dir, Variant: s.Variant}.String()
	}
	title := fmt.Sprintf("history of %s in %s", s.Name, where)
	if s.StandIn {
		title += result.StandInLabel
	}
	return title
}

// String returns the series as a table, followed by what has changed.
func (s *Series) String() string {
	var b strings.Builder
	fmt.Fprintln(&b, plain.Line(s.title()))

	table := tabwriter.NewWriter(&b, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "  date (UTC)\tcommit\tpass rate\t95% interval\ttrigger accuracy\ttokens\tcost\trun")
	for _, p := range s.Points {
		fmt.Fprintf(table, "  %s\t%s\t%v\t%s\t%v\t%d\t%s\t%s\n", p.Date.UTC().Format("2006-01-02 15:04"), plain.Line(cmp.Or(ShortCommit(p.Commit, p.Dirty), "none")),
			p.PassRate(), p.Interval.Interval(), p.Accuracy(), p.Spent.Tokens(), dollars(p.Spent.Cost), plain.Line(p.describe()))
	}
	table.Flush()

	for _, line := range s.Points[len(s.Points)-1].Tags.Lines() {
		fmt.Fprintln(&b, "  "+plain.Line(line))
	}
	for _, line := range s.scores() {
		fmt.Fprintln(&b, "  "+plain.Line(line))
	}
	if s.Change != nil {
		fmt.Fprintln(&b, "  "+plain.Line(s.Change.String()))
	}
	if a := s.Accuracy; a != nil && a.Under {
		fmt.Fprintln(&b, "  "+a.shortfall())
	}
	if a := s.Accuracy; a != nil && s.Gap == "" && a.Run != s.Points[len(s.Points)-1].Run {
		fmt.Fprintln(&b, "  the newest run did not measure trigger accuracy in full, so an earlier run's is held to the threshold")
	}
	return b.String()
}

// scores returns a line for each metric, with its mean in each run.
func (s *Series) scores() (lines []string) {
	all := result.Means{}
	for _, p := range s.Points {
		maps.Copy(all, p.Scores)
	}
	for _, metric := range all.Metrics() {
		means := slices.Repeat([]string{"-"}, len(s.Points))
		for i, p := range s.Points {
			if mean, ok := p.Scores[metric]; ok {
				means[i] = mean.String()
			}
		}
		lines = append(lines, fmt.Sprintf("mean %s, oldest first: %s", metric, strings.Join(means, ", ")))
	}
	return lines
}

func dollars(cost float64) string {
	if cost == 0 {
		return "-"
	}
	return fmt.Sprintf("$%.4f", cost)
}

func (p Point) describe() string {
	notes := []string{"not live"}
	if p.Live {
		notes[0] = "live"
	}
	notes = append(notes, p.Agents...)
	if p.Errors > 0 {
		notes = append(notes, plain.Count(p.Errors, "error"))
	}
	if p.Skipped > 0 {
		notes = append(notes, fmt.Sprintf("%d skipped", p.Skipped))
	}
	if p.Partial != "" {
		notes = append(notes, "partial: "+p.Partial)
	}
	return strings.Join(notes, ", ")
}

// ShortCommit abbreviates a commit, with a plus for uncommitted changes.
func ShortCommit(commit string, dirty bool) string {
	if commit = plain.Cut(commit, 7); commit != "" && dirty {
		return commit + "+"
	}
	return commit
}

// String returns the change as one line.
func (c *Change) String() string {
	var parts []string
	if c.PassRate != nil {
		parts = append(parts, fmt.Sprintf("pass rate %+.1f points", 100**c.PassRate))
	}
	if c.Accuracy != nil {
		parts = append(parts, fmt.Sprintf("trigger accuracy %+.1f points", 100**c.Accuracy))
	}
	for _, metric := range slices.Sorted(maps.Keys(c.Scores)) {
		if d := c.Scores[metric]; math.Abs(d) > 1e-9 { // means differ by a hair with the order of their cases
			parts = append(parts, metric+" "+strings.Replace("+"+result.FormatScore(d), "+-", "-", 1))
		}
	}
	if c.Tokens != nil && *c.Tokens != 0 {
		parts = append(parts, fmt.Sprintf("tokens %+d", *c.Tokens))
	}
	if c.Cost != nil && math.Abs(*c.Cost) >= 0.00005 { // less would print as zero
		signed := fmt.Sprintf("%+.4f", *c.Cost)
		parts = append(parts, "cost "+signed[:1]+"$"+signed[1:])
	}
	if c.OtherModels != "" {
		return fmt.Sprintf("%s; between the two: %s", c.OtherModels, strings.Join(parts, ", "))
	}
	return fmt.Sprintf("since %s: %s", cmp.Or(ShortCommit(c.Commit, false), "the run before"), strings.Join(parts, ", "))
}
