package compare

import (
	"fmt"
	"strings"

	"github.com/evals/evals/internal/result"
	"github.com/evals/evals/internal/text/overview"
	"github.com/evals/evals/internal/text/plain"
)

// The limits of one entry, unless the text is verbose.
const (
	checksInFull = 3
	idsListed    = 3
	quoteLimit   = 100
)

type screen struct {
	*Comparison
	*overview.Page
}

func (c *Comparison) text() string {
	s := screen{c, &overview.Page{Verbose: c.Verbose, Hint: "-v shows every case in full, and so does --format html"}}
	for _, side := range c.Sides {
		s.Linef("%s: %s", side.Name, side.About)
	}
	for _, text := range c.shortfalls(plain.Line) {
		s.Keep(text)
	}
	s.Linef("")
	s.figures()
	for _, v := range c.versus {
		s.Linef("")
		s.Linef("%s against %s: %s", v.Name, v.Base, v.Summary())
		if text := v.Preference(); text != "" {
			s.Linef("%s", text)
		}
		s.apart(v.groups())
		s.flips("better", v, v.Better)
		s.flips("worse", v, v.Worse)
	}
	for _, note := range c.notes() {
		side, what, _ := strings.Cut(note, ": ")
		s.List("note").Add(overview.Entry{Text: plain.Line("note: " + note), Cause: what, Place: side})
	}
	return s.String()
}

// fit returns how many of n items to show.
func (s screen) fit(n, limit int) int {
	if s.Page.Verbose || n <= limit {
		return n
	}
	s.Shortened()
	return limit
}

// figures puts the difference beside two sides, and under each of more.
func (s screen) figures() {
	var rows [][]string
	put := func(name string, cells []cell, of func(cell) string, more ...string) {
		fields := []string{name}
		for _, c := range cells {
			fields = append(fields, of(c))
		}
		rows = append(rows, append(fields, more...))
	}
	heads := line{}
	for _, side := range s.Sides {
		heads.Cells = append(heads.Cells, cell{Value: side.Name})
	}
	for _, l := range append([]line{heads}, s.table()...) {
		if len(l.Cells) == 2 {
			put(l.Name, l.Cells, func(c cell) string { return c.Value }, l.Cells[1].difference())
			continue
		}
		put(l.Name, l.Cells, func(c cell) string { return c.Value })
		put("", l.Cells, func(c cell) string { return c.Change })
		put("", l.Cells, func(c cell) string { return c.Sureness })
	}
	for _, text := range overview.Align(rows) {
		if text != "" {
			s.Keep(text)
		}
	}
}

func (c cell) difference() string {
	if c.Sureness == "" {
		return c.Change
	}
	return c.Change + " (" + c.Sureness + ")"
}

func (s screen) flips(title string, v *versus, rows []*row) {
	list := s.NewList(title + " case")
	for _, r := range rows {
		var lines []string
		linef := func(format string, args ...any) { lines = append(lines, plain.Line(fmt.Sprintf(format, args...))) }
		linef("%s: %s", title, strings.Join(append([]string{r.ID}, r.remarks(v.side)...), "; "))
		linef("  task: %s", s.quote(r.Task()))
		for _, side := range []int{0, v.side} {
			a := s.answer(r, side)
			linef("  %s in %s: %s", a.Status, a.Side, s.quote(a.Reply))
			for _, check := range a.Failed[:s.fit(len(a.Failed), checksInFull)] {
				if linef("    expected: %s", s.cut(check.Want)); check.Found != "" {
					linef("    found: %s", s.cut(check.Found))
				}
			}
			if a.Why != "" {
				linef("    %s", s.cut(a.Why))
			}
		}
		failing := s.answer(r, 0)
		if a := s.answer(r, v.side); a.Status != string(result.Pass) {
			failing = a
		}
		why := failing.Why
		if len(failing.Failed) > 0 {
			why = "expected: " + failing.Failed[0].Want
		}
		brief := strings.TrimSuffix(lines[0]+"; "+plain.Line(s.cut(why)), "; ")
		cause := strings.Join(append(r.remarks(v.side), why), "; ") // an edited case must not hide among real flips
		list.Add(overview.Entry{Text: strings.Join(lines, "\n"), Brief: brief, Cause: cause, Place: r.ID})
	}
}

// remarks are what else is known of how a side's case stands to the first side's.
func (r *row) remarks(side int) (all []string) {
	if edited := r.Edited(side); edited != "" {
		all = append(all, edited)
	}
	if r.Choices[side] != nil {
		all = append(all, r.Choices[side].String())
	}
	return all
}

func (s screen) apart(groups []group) {
	list := s.NewList("reason")
	for _, g := range groups {
		why := plain.Line("not compared, " + g.Why)
		list.Add(overview.Entry{Text: why + "\n  " + plain.Line(s.list(g.Rows)), Brief: why + " (" + plain.Count(len(g.Rows), "case") + ")"})
	}
}

func (s screen) list(rows []*row) string {
	n := s.fit(len(rows), idsListed)
	text := strings.Join(ids(rows[:n]), ", ")
	if n < len(rows) {
		text += fmt.Sprintf(", and %d more", len(rows)-n)
	}
	return text
}

func (s screen) quote(text string) string { return plain.Quote(text, s.fit(len(text), quoteLimit)) }

func (s screen) cut(text string) string {
	if n := s.fit(len(text), quoteLimit); n < len(text) {
		return plain.Cut(text, n) + "…"
	}
	return text
}
