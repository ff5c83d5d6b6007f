package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/evals/evals/internal/result"
	"github.com/evals/evals/internal/text/plain"
)

const (
	// commentLimit leaves room under the 65,536 characters of a GitHub comment.
	commentLimit = 60_000
	// tableLimit leaves room for the failures.
	tableLimit = commentLimit / 3
	spanLimit  = 400
	// sectionSlack is room for the markup of a heading, and a line on what was left out.
	sectionSlack = 100
)

// markdown puts all text from the run in code spans. There it is no markup, and
// GitHub links no #1 and notifies no @name.
func (r *Report) markdown() string {
	var b strings.Builder
	verdict, _ := r.verdict()
	fmt.Fprintf(&b, "## Evals in %s: %s\n\n%s\n\n", code(r.subject()), r.withShortfalls(verdict, code), result.Total(r.Cases))
	if r.Partial != "" {
		fmt.Fprintf(&b, "> **This run is partial**, so cases may be missing: %s\n\n", code(r.Partial))
	}
	if r.AdHoc {
		writeUpTo(&b, tableLimit, r.markdownTask())
	} else {
		b.WriteString(r.markdownVariants() + r.markdownTable())
	}
	var facts []string
	for _, f := range append(r.facts(), r.fileFacts()...) {
		facts = append(facts, f.Name+" "+code(f.Value))
	}
	fmt.Fprintf(&b, "%s\n\n", strings.Join(facts, " · "))

	var stale, failures, excused, notes, findings []string
	for _, note := range r.Stages {
		item := fmt.Sprintf("- %s: %s\n", code(note.ID()), code(strings.Join(note.Lines, "; ")))
		if note.Failed {
			failures = append(failures, item)
		} else {
			notes = append(notes, item)
		}
	}
	shown, more := r.failures()
	for _, c := range shown {
		if c.Outcome.Bad() {
			failures = append(failures, r.markdownCase(c))
		} else {
			excused = append(excused, r.markdownCase(c))
		}
	}
	if more != "" {
		excused = append(excused, "- "+more+"\n")
	}
	for _, cause := range r.StaleCauses() {
		stale = append(stale, fmt.Sprintf("- %s: %s\n", plain.Count(len(cause.Cases), "case"), code(cause.Changed)))
	}
	for _, line := range r.Notes() {
		notes = append(notes, "- "+code(line)+"\n")
	}
	for _, f := range r.Findings {
		findings = append(findings, fmt.Sprintf("- %s: %s\n  - remedy: %s\n", code(r.at(f.File, f.Line)), code(f.Message), code(f.Remedy)))
	}
	var details []string
	if r.Verbose {
		details = r.markdownDetails()
	}
	writeSections(&b, []section{
		{"Stale recordings", stale}, {"Failures and errors", failures}, {"Figures", r.markdownFigures()},
		{"Known or tolerated failures", excused}, {"Notes", notes}, {"Review", findings}, {"Diffs and the judge's reasons", details},
	})
	return strings.TrimSuffix(b.String(), "\n")
}

type section struct {
	heading string
	items   []string
}

// writeSections holds back a share of the room for each later section, so that no long one crowds it out.
func writeSections(b *strings.Builder, all []section) {
	all = slices.DeleteFunc(all, func(s section) bool { return len(s.items) == 0 })
	for i, s := range all {
		limit, share := commentLimit, (commentLimit-b.Len())/(len(all)-i)
		for _, later := range all[i+1:] {
			limit -= min(share, len(later.heading)+len(strings.Join(later.items, ""))+sectionSlack)
		}
		fmt.Fprintf(b, "### %s\n\n", s.heading)
		writeUpTo(b, limit, s.items)
	}
}

func (r *Report) markdownTask() (items []string) {
	for _, turn := range r.taskTurns() {
		items = append(items, fmt.Sprintf("- task: %s\n- reply: %s\n", code(turn.Prompt), code(turn.Reply)))
	}
	for _, c := range r.Cases {
		items = append(items, fileLines(c, "- file %s: %s\n", code))
	}
	return items
}

func (r *Report) markdownVariants() string {
	if len(r.variants) == 0 {
		return ""
	}
	var b strings.Builder
	var rows []string
	for _, v := range r.variants {
		rows = append(rows, fmt.Sprintf("| %s | %s | %s |\n", cellCode(v.Name), v.markdown(), v.PassRate().Percent()))
	}
	b.WriteString("| Variant | Passed | Pass rate |\n|---|---|--:|\n")
	writeUpTo(&b, tableLimit/4, rows)
	return b.String()
}

func (c cell) markdown() string {
	if c.Bad {
		return "❌ **" + c.String() + "**"
	}
	return c.String()
}

func writeUpTo(b *strings.Builder, limit int, items []string) {
	for i, item := range items {
		if b.Len()+len(item) > limit {
			fmt.Fprintf(b, "\n%d more left out for length: `evals report --format html` has them all.\n", len(items)-i)
			break
		}
		b.WriteString(item)
	}
	b.WriteString("\n")
}

func (r *Report) markdownTable() string {
	var b strings.Builder
	stages := r.stages()
	b.WriteString("| Suite or skill |")
	for _, stage := range stages {
		b.WriteString(" " + title(stage) + " |")
	}
	b.WriteString("\n|---|" + strings.Repeat("---|", len(stages)) + "\n")

	var rows []string
	for _, g := range failingFirst(r.groups()) {
		row := "| " + cellCode(g.Name) + " |"
		for _, stage := range stages {
			row += " " + g.cell(stage).markdown() + " |"
		}
		rows = append(rows, row+"\n")
	}
	writeUpTo(&b, tableLimit, rows)
	return b.String()
}

// cellCode is [code] in a table. Renderers disagree on a backslash before an escaped pipe.
func cellCode(s string) string { return strings.NewReplacer(`\|`, `\ \|`, "|", `\|`).Replace(code(s)) }

// markdownFigures returns each suite's rate, and after those its confusion matrices.
func (r *Report) markdownFigures() (items []string) {
	var matrices []string
	for _, s := range r.Suites() {
		item := fmt.Sprintf("- %s: %s\n", code(s.Name), s.Count())
		for _, line := range s.Breakdown() {
			item += "  - " + code(line) + "\n"
		}
		items = append(items, item)
		for _, c := range s.Confusions {
			var b strings.Builder
			fmt.Fprintf(&b, "\nLabels of %s:\n\n", code(c.Dataset))
			for i, row := range c.Table(func(i int, _ bool) string { return cellCode(c.Classes[i].Label) }) {
				if b.WriteString("| " + strings.Join(row, " | ") + " |\n"); i == 0 {
					b.WriteString("|---|" + strings.Repeat("--:|", len(row)-1) + "\n")
				}
			}
			matrices = append(matrices, b.String())
		}
	}
	return append(items, matrices...)
}

func (r *Report) markdownCase(c *result.Case) string {
	var b strings.Builder
	label := "failed"
	if c.Outcome == result.Error {
		label = "error"
	}
	fmt.Fprintf(&b, "- **%s** %s at %s: %s\n", label, code(c.ID), code(r.at(c.Place().File, c.Place().Line)), code(c.Summary))
	for _, p := range c.Problems {
		fmt.Fprintf(&b, "  - %s: %s\n", code(r.at(p.File, p.Line)), code(p.Message))
	}
	trial := c.TrialToShow()
	if trial == nil {
		return b.String()
	}
	if t := trial.Trigger; t != nil && t.Outcome != result.Triggered && !slices.ContainsFunc(trial.Checks, isBad) {
		fmt.Fprintf(&b, "  - expected: %s\n    - found: %s\n", code(wanted(t)), code(loaded(t)))
	}
	for _, check := range trial.Checks {
		if !isBad(check) {
			continue
		}
		found := "found"
		if check.Outcome == result.Error {
			found = "could not evaluate"
		}
		fmt.Fprintf(&b, "  - expected: %s at %s\n    - %s: %s\n", code(check.Want), code(r.at(check.File, check.Line)), found, code(check.Found))
		if check.Verdict != nil && check.Verdict.Evidence != "" {
			fmt.Fprintf(&b, "    - evidence: %s\n", code(check.Verdict.Evidence))
		}
	}
	if trial.Trigger != nil && trial.Trigger.Remedy != "" {
		fmt.Fprintf(&b, "  - remedy: %s\n", code(trial.Trigger.Remedy))
	}
	if text := c.DescribeTrials(); text != "" {
		fmt.Fprintf(&b, "  - trials: %s\n", code(text))
	}
	b.WriteString(fileLines(c, "  - file %s: %s\n", code))
	if trial.StandIn {
		fmt.Fprintf(&b, "  - agent: %s\n", code(agentName(*trial)))
	}
	return b.String()
}

func isBad(check result.Check) bool { return check.Outcome.Bad() }

func wanted(t *result.Trigger) string {
	switch {
	case t.Skill == "" && t.Should:
		return "loads a skill"
	case t.Skill == "":
		return "loads no skill"
	case t.Should:
		return "loads " + t.Skill
	}
	return "does not load " + t.Skill
}

func loaded(t *result.Trigger) string {
	if len(t.Loaded) == 0 {
		return "loaded no skill"
	}
	return "loaded " + strings.Join(t.Loaded, ", ")
}

// shorten cuts s to a readable length.
func shorten(s string) string {
	if head := plain.Cut(s, spanLimit); len(head) < len(s) {
		return fmt.Sprintf("%s… (and %d more bytes)", head, len(s)-len(head))
	}
	return s
}

// fenceFor lengthens fence until s does not hold it.
func fenceFor(s, fence string) string {
	for strings.Contains(s, fence) {
		fence += "`"
	}
	return fence
}

// code returns s as a code span on one line, cut to a readable length.
func code(s string) string {
	if s = plain.Line(shorten(s)); strings.TrimSpace(s) == "" {
		return "(nothing)"
	}
	fence := fenceFor(s, "`")
	if len(fence) > 1 {
		s = " " + s + " "
	}
	return fence + s + fence
}
