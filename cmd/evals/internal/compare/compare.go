// Package compare sets runs of the same cases side by side. Each side is held
// against the first, case by case.
package compare

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/evals/evals/cmd/evals/internal/regrade"
	"github.com/evals/evals/cmd/evals/internal/report"
	"github.com/evals/evals/internal/result"
	"github.com/evals/evals/internal/text/plain"
)

// A Side is a variant, a saved run, a git ref or the working tree.
type Side struct {
	// Name heads its column, and About says what the name was taken for.
	Name, About string
	regrade.Results
	// Doubts are what a reader must know before believing it.
	Doubts []string
}

// Decided counts the side's cases that passed or failed.
func (s *Side) Decided() (n int) {
	for _, c := range s.cases() {
		if decided(c) {
			n++
		}
	}
	return n
}

func (s *Side) cases() (all []*result.Case) {
	for _, run := range s.Runs {
		all = append(all, run.Cases...)
	}
	return slices.DeleteFunc(all, isSizeCheck)
}

// mayLackCases reports whether a case can be absent for another reason than that it was deleted.
func (s *Side) mayLackCases() bool {
	return len(s.Gaps) > 0 ||
		slices.ContainsFunc(s.Runs, func(run regrade.Run) bool { return run.Partial != "" && run.Package == "" }) ||
		slices.ContainsFunc(s.cases(), func(c *result.Case) bool { return c.Cause == result.Invalid })
}

func isSizeCheck(c *result.Case) bool { return c.Stage == result.Budget }

func decided(c *result.Case) bool { return c != nil && (c.Outcome == result.Pass || c.Failing()) }

// A Comparison is two or more sides.
type Comparison struct {
	Sides []*Side
	// Verbose lifts the limits on the text's lists.
	Verbose bool

	rows     []*row
	measures []measure
	versus   []*versus // for each side after the first
}

// A versus is one side held against the first. Each row is in one of its lists, or on neither side.
type versus struct {
	Name, Base          string
	Better, Worse, Same []*row
	// Apart are those that a side lacks, or could not evaluate.
	Apart     []*row
	Preferred *tally

	side int
}

// New compares sides, of which there are at least two.
func New(sides ...*Side) *Comparison {
	c := &Comparison{Sides: sides, rows: pair(sides)}
	c.measures = measures(c.rows, len(sides))
	for i := 1; i < len(sides); i++ {
		v := &versus{Name: sides[i].Name, Base: sides[0].Name, side: i}
		for _, r := range c.rows {
			switch was, now := r.Cases[0], r.Cases[i]; {
			case was == nil && now == nil:
			case !decided(was) || !decided(now):
				v.Apart = append(v.Apart, r)
			case was.Failing() == now.Failing():
				v.Same = append(v.Same, r)
			case was.Failing():
				v.Better = append(v.Better, r)
			default:
				v.Worse = append(v.Worse, r)
			}
		}
		c.versus = append(c.versus, v)
	}
	return c
}

func (v *versus) compared() int { return len(v.Better) + len(v.Worse) + len(v.Same) }

// Summary returns "2 better, 1 worse, 7 unchanged".
func (v *versus) Summary() string {
	text := fmt.Sprintf("%d better, %d worse, %d unchanged", len(v.Better), len(v.Worse), len(v.Same))
	if len(v.Apart) > 0 {
		text += fmt.Sprintf(", %d not compared", len(v.Apart))
	}
	return text
}

// Err says which side shares no verdict with the first, if any.
func (c *Comparison) Err() error {
	for _, v := range c.versus {
		if v.compared() > 0 {
			continue
		}
		for _, side := range []*Side{c.Sides[0], c.Sides[v.side]} {
			if len(side.cases()) == 0 {
				return fmt.Errorf("nothing could be compared: %s has no evals", side.Name)
			}
		}
		return fmt.Errorf("nothing could be compared: no case has a verdict in both %s and %s", v.Base, v.Name)
	}
	return nil
}

// Regression says how a side falls short of the first: a case is worse, or may
// be, since it passed there and could not be evaluated here.
func (c *Comparison) Regression() error {
	for _, v := range c.versus {
		if len(v.Worse) > 0 {
			return fmt.Errorf("%s is worse than %s in %s", v.Name, v.Base, plain.Count(len(v.Worse), "case"))
		}
		mayLack := c.Sides[v.side].mayLackCases()
		for _, r := range v.Apart {
			if was := r.Cases[0]; was != nil && was.Outcome == result.Pass && (r.Cases[v.side] != nil || mayLack) {
				return fmt.Errorf("%s passes in %s, and could not be evaluated in %s", r.ID, v.Base, v.Name)
			}
		}
	}
	return nil
}

// notes lists what could make the comparison mislead.
func (c *Comparison) notes() (notes []string) {
	judges := make([]string, len(c.Sides))
	for i, side := range c.Sides {
		for _, note := range slices.Concat(side.Doubts, side.Gaps) {
			notes = append(notes, side.Name+": "+note)
		}
		cases := side.cases()
		if slices.ContainsFunc(cases, func(c *result.Case) bool { return len(c.Trials) > 0 && c.Trials[0].StandIn }) {
			notes = append(notes, side.Name+": cases were answered by a lexical stand-in, not a model")
		}
		judges[i] = strings.Join(result.ModelsOf(cases...).Judges, ", ")
		if judges[0] != "" && judges[i] != "" && judges[i] != judges[0] {
			notes = append(notes, fmt.Sprintf("the judges differ, so a flip may be the judge's: %s had %s, and %s had %s", c.Sides[0].Name, judges[0], side.Name, judges[i]))
		}
	}
	for _, v := range c.versus {
		edited := slices.DeleteFunc(slices.Concat(v.Worse, v.Better), func(r *row) bool { return r.Edited(v.side) == "" })
		if len(edited) > 0 {
			notes = append(notes, fmt.Sprintf("the task or the checks differ between %s and %s in %s that flipped", v.Base, v.Name, plain.Count(len(edited), "case")))
		}
	}
	return notes
}

// shortfalls has a line for each side where a stage or a pass rate fails. quote makes a name safe to print.
func (c *Comparison) shortfalls(quote func(string) string) (lines []string) {
	for _, side := range c.Sides {
		var all []*result.Run
		for _, run := range side.Runs {
			all = append(all, run.Run)
		}
		if text := report.Shortfalls(quote, all...); text != "" {
			lines = append(lines, "in "+quote(side.Name)+", "+text)
		}
	}
	return lines
}

// status is a word for how c ended, in which no failure is excused.
func status(c *result.Case) string {
	switch {
	case c == nil:
		return "absent"
	case c.Failing():
		return string(result.Fail)
	case c.Cause == result.Stale:
		return string(result.Stale)
	}
	return string(c.Outcome)
}

// A group is the rows that were not compared, for one reason.
type group struct {
	Why  string
	Rows []*row
}

func (v *versus) groups() (groups []group) {
	at := map[string]int{}
	for _, r := range v.Apart {
		why := v.why(r)
		if _, known := at[why]; !known {
			at[why], groups = len(groups), append(groups, group{Why: why})
		}
		groups[at[why]].Rows = append(groups[at[why]].Rows, r)
	}
	return groups
}

func (v *versus) why(r *row) string {
	var parts []string
	names := []string{v.Base, v.Name}
	for i, c := range []*result.Case{r.Cases[0], r.Cases[v.side]} {
		if c == nil {
			parts = append(parts, "only in "+names[1-i])
		} else if !decided(c) {
			parts = append(parts, fmt.Sprintf("%s in %s: %s", status(c), names[i], cmp.Or(c.Changed, c.Summary)))
		}
	}
	return strings.Join(parts, "; ")
}
