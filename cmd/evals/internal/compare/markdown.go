package compare

import (
	"fmt"
	"strings"

	"github.com/evals/evals/cmd/evals/internal/report"
)

// A part is a list under a heading, whose items may be left out for length.
type part struct {
	heading string
	items   []string
}

// markdown puts all text from a run in code spans, where it is no markup.
func (c *Comparison) markdown() string {
	head, notes := part{heading: "## Evals compared\n"}, part{heading: "### Notes\n"}
	for _, v := range c.versus {
		head.items = append(head.items, fmt.Sprintf("- %s against %s: **%s**\n", report.Code(v.Name), report.Code(v.Base), v.Summary()))
		if text := v.Preference(); text != "" {
			head.items = append(head.items, "  - "+report.Code(text)+"\n")
		}
	}
	for _, text := range c.shortfalls(report.Code) {
		head.items = append(head.items, "- "+text+"\n")
	}
	for _, note := range c.notes() {
		notes.items = append(notes.items, "- "+report.Code(note)+"\n")
	}
	parts := []part{head, c.markdownTable(), notes}
	for _, v := range c.versus {
		apart := part{heading: fmt.Sprintf("### Not compared (%d)\n", len(v.Apart))}
		for _, g := range v.groups() {
			for i, r := range g.Rows {
				item := "  - " + report.Code(r.ID) + "\n"
				if i == 0 {
					item = fmt.Sprintf("- %s (%d)\n%s", report.Code(g.Why), len(g.Rows), item)
				}
				apart.items = append(apart.items, item)
			}
		}
		parts = append(parts, c.markdownFlips("Worse", v, v.Worse), c.markdownFlips("Better", v, v.Better), apart)
	}
	return fitted(parts)
}

// fitted gives each part an even share of the room that is left, so that no long list crowds out a later one.
func fitted(parts []part) string {
	var kept []part
	for _, p := range parts {
		if len(p.items) > 0 {
			kept = append(kept, p)
		}
	}
	var b strings.Builder
	for n, p := range kept {
		limit := b.Len() + (report.CommentLimit-b.Len())/(len(kept)-n)
		b.WriteString(p.heading)
		if !strings.HasPrefix(p.heading, "|") {
			b.WriteString("\n")
		}
		for i, item := range p.items {
			if b.Len()+len(item) > limit {
				fmt.Fprintf(&b, "\n%d more left out for length: `--format html` has them all.\n", len(p.items)-i)
				break
			}
			b.WriteString(item)
		}
		b.WriteString("\n")
	}
	return strings.TrimSuffix(b.String(), "\n")
}

func (c *Comparison) markdownTable() part {
	// Renderers disagree on a backslash before an escaped pipe.
	pipes := strings.NewReplacer(`\|`, `\ \|`, "|", `\|`)
	code := func(s string) string { return pipes.Replace(report.Code(s)) }
	table := part{heading: "| |"}
	for _, side := range c.Sides {
		table.heading += " " + code(side.Name) + "<br>" + code(side.About) + " |"
	}
	table.heading += "\n|---|" + strings.Repeat("---|", len(c.Sides)) + "\n"
	for _, l := range c.table() {
		text := "| " + code(l.Name) + " |"
		for _, cell := range l.Cells {
			if text += " " + code(cell.Value); cell.Change != "" {
				text += " " + strings.ReplaceAll(cell.difference(), "$", `\$`) // two would be mathematics
			}
			text += " |"
		}
		table.items = append(table.items, text+"\n")
	}
	return table
}

func (c *Comparison) markdownFlips(title string, v *versus, rows []*row) part {
	p := part{heading: fmt.Sprintf("### %s in %s (%d)\n", title, report.Code(v.Name), len(rows))}
	for _, r := range rows {
		var b strings.Builder
		fmt.Fprintf(&b, "- %s: %s\n", report.Code(r.ID), report.Code(r.Task()))
		for _, remark := range r.remarks(v.side) {
			fmt.Fprintf(&b, "  - %s\n", report.Code(remark))
		}
		for _, side := range []int{0, v.side} {
			a := c.answer(r, side)
			fmt.Fprintf(&b, "  - **%s** in %s: %s\n", a.Status, report.Code(a.Side), report.Code(a.Reply))
			for _, check := range a.Failed {
				if fmt.Fprintf(&b, "    - expected: %s\n", report.Code(check.Want)); check.Found != "" {
					fmt.Fprintf(&b, "      - found: %s\n", report.Code(check.Found))
				}
			}
			if a.Why != "" {
				fmt.Fprintf(&b, "    - %s\n", report.Code(a.Why))
			}
		}
		p.items = append(p.items, b.String())
	}
	return p
}
