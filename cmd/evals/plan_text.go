package main

import (
	"fmt"
	"strings"

	"github.com/evals/evals/cmd/evals/internal/analyser"
	"github.com/evals/evals/cmd/evals/internal/upkeep"
	"github.com/evals/evals/internal/project"
	"github.com/evals/evals/internal/text/overview"
	"github.com/evals/evals/internal/text/plain"
	"github.com/evals/evals/internal/text/secret"
)

// showSteps returns how many of the steps were left undone.
func showSteps(page *overview.Page, p *project.Project, steps []*upkeep.Step, applied, withCases bool) (left int) {
	var ready, undone []overview.Entry
	var edits []upkeep.Edit
	for _, s := range steps {
		e := overview.Entry{Text: s.Describe(p), Place: s.ID}
		if withCases {
			e.Text = "target " + plain.Line(s.ID)
		}
		switch {
		case s.Err != nil:
			why := "left as before: " + plain.Line(secret.Mask(s.Err.Error()))
			e.Text, e.Brief, e.Cause = e.Text+"\n  "+why, e.Text+": "+why, overview.Gist(why, s.ID, s.Path)
			undone = append(undone, e)
			continue
		case len(s.Proposed) == 0:
			e.Cause = fmt.Sprint(s.Critical, s.Reason)
		case withCases || !applied:
			e.Text, e.Brief = e.Text+describeProposed(s), e.Text+": "+plain.Count(len(s.Proposed), "case")
		}
		ready, edits = append(ready, e), append(edits, s.Edits...)
	}
	for _, e := range ready {
		if len(ready) == 1 { // its cases are what was asked for
			page.Keep(e.Text)
		} else {
			page.List("target").Add(e)
		}
	}
	showEdits(page, p, edits, applied)
	list := page.NewList("undone target")
	for _, e := range undone {
		list.Add(e)
	}
	return len(undone)
}

func describeProposed(s *upkeep.Step) string {
	var b strings.Builder
	for _, c := range s.Proposed {
		fmt.Fprintf(&b, "\n  %-18s %s", categoryOf(c)+":", plain.Quote(c.Prompt, 2000))
		for _, criterion := range c.Criteria {
			b.WriteString("\n      must hold: " + plain.Line(criterion))
		}
	}
	if len(s.Edits) == 0 {
		b.WriteString("\n  its files have these cases already")
	}
	return b.String()
}

// showEdits names every file that is rewritten or deleted, however many there
// are, and then counts them.
func showEdits(page *overview.Page, p *project.Project, edits []upkeep.Edit, applied bool) {
	created, counts := page.List("new file"), map[upkeep.Action]int{}
	for _, e := range edits {
		if counts[e.Action]++; e.Action == upkeep.Create {
			created.Add(overview.Entry{Text: describeEdit(p, e, applied), Cause: "new", Place: p.Place(e.Path)})
		} else {
			page.Keep(describeEdit(p, e, applied))
		}
	}
	const easilyCounted = 5
	if len(edits) <= easilyCounted {
		return
	}
	var parts []string
	for _, action := range []upkeep.Action{upkeep.Create, upkeep.Rewrite, upkeep.Delete} {
		if counts[action] > 0 {
			parts = append(parts, verbOf(action, applied)+" "+plain.Count(counts[action], "file"))
		}
	}
	page.Linef("in all: %s", strings.Join(parts, ", "))
}

func verbOf(action upkeep.Action, applied bool) string {
	if applied {
		return map[upkeep.Action]string{upkeep.Create: "created", upkeep.Rewrite: "rewrote", upkeep.Delete: "deleted"}[action]
	}
	return "would " + string(action)
}

func categoryOf(c analyser.Case) string {
	switch {
	case c.Kind != "":
		return strings.ReplaceAll(string(c.Kind), "_", " ")
	case !c.Trigger:
		return "task"
	case c.Should:
		return "positive trigger"
	}
	return "negative trigger"
}

func describeEdit(p *project.Project, e upkeep.Edit, applied bool) string {
	var notes []string
	note := func(n int, noun, fate string) {
		if n > 0 {
			notes = append(notes, plain.Count(n, noun)+fate)
		}
	}
	note(e.Removed, "generated case", " removed")
	note(e.Added, "generated case", " added")
	note(e.Kept, "case", " of yours kept")
	if e.Reason != "" {
		notes = append([]string{e.Reason}, notes...)
	}
	return plain.Line(fmt.Sprintf("%s %s: %s", verbOf(e.Action, applied), p.Place(e.Path), strings.Join(notes, "; ")))
}
