package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/evals/evals/assert"
	"github.com/evals/evals/internal/result"
	"github.com/evals/evals/internal/text/overview"
	"github.com/evals/evals/internal/text/plain"
)

const indent = "    "

// text starts each line with words of its own, so that nothing from a run can
// pose as a test's result or a workflow command.
func (r *Report) text() string {
	page := &overview.Page{Verbose: r.Verbose, Hint: "-v shows everything, and so does --format html"}
	if r.show(page, true); !page.Whole() {
		page.Restart()
		r.show(page, false)
	}
	return page.String()
}

// show adds the report to page. Unless whole is set, it leaves the room of the
// stages that passed, and of excused failures, to what failed.
func (r *Report) show(page *overview.Page, whole bool) {
	verdict, _ := r.verdict()
	page.Keep(r.withShortfalls(plain.Line("run of "+r.subject()+": "+verdict), plain.Line))
	var facts []string
	for _, f := range r.facts() {
		facts = append(facts, f.Name+": "+f.Value)
	}
	for some := range slices.Chunk(facts, 4) {
		page.Linef(indent+"%s", strings.Join(some, "; "))
	}
	for _, f := range r.fileFacts() {
		page.Linef(indent+"%s: %s", f.Name, f.Value)
	}
	if r.Partial != "" {
		page.Linef(indent+"partial: %s", r.Partial)
	}
	if r.AdHoc { // the conversation is all that a single task has to show
		r.showTask(page)
	} else {
		r.showTable(page)
	}
	page.Linef("")
	r.showRemarks(page, whole)
	r.showFailures(page, whole)
	page.Keep(r.withShortfalls("total: "+result.Total(r.Cases).String(), plain.Line))
	for _, v := range r.variants {
		page.List("variant").Add(overview.Entry{Text: plain.Line(indent + "variant " + v.Name + ": " + v.String()), Bad: v.Bad})
	}
	for _, note := range r.Notes() {
		page.List("remark").Add(overview.Entry{Text: indent + note})
	}
	for _, cause := range r.StaleCauses() {
		page.List("remark").Add(cause.Entry(indent))
	}
}

func (r *Report) showTask(page *overview.Page) {
	for _, turn := range r.taskTurns() {
		page.Keep(fmt.Sprintf("\ntask:\n%s\nreply:\n%s", plain.Block(turn.Prompt, indent), plain.Block(turn.Reply, indent)))
	}
	for _, c := range r.Cases {
		if files := fileLines(c, "file %s: %s\n", plain.Line); files != "" {
			page.Keep(files)
		}
	}
}

func (r *Report) showTable(page *overview.Page) {
	stages, groups := r.stages(), failingFirst(r.groups())
	rows := [][]string{{"", "suite or skill"}}
	for _, stage := range stages {
		rows[0] = append(rows[0], string(stage))
	}
	for _, g := range groups {
		row := []string{"ok", g.Name}
		if g.bad() {
			row[0] = "FAIL"
		} else if result.Total(g.Cases).Passed == 0 {
			row[0] = "skip"
		}
		for _, stage := range stages {
			row = append(row, g.cell(stage).String())
		}
		rows = append(rows, row)
	}
	lines := overview.Align(rows)
	page.Keep(lines[0])
	for i, g := range groups {
		page.List("row").Add(overview.Entry{Text: lines[i+1], Bad: g.bad()})
	}
}

// showRemarks adds what fails nothing: figures, notes on stages, and a review's findings.
func (r *Report) showRemarks(page *overview.Page, whole bool) {
	for _, suite := range r.Suites() {
		page.List("suite").Add(overview.Entry{Text: strings.Join(suite.Lines(), "\n")})
	}
	for _, note := range r.Stages {
		if !note.Failed && whole {
			page.List("note").Add(stageEntry("NOTE", note))
		}
	}
	ShowFindings(page, r.Findings, r.place)
}

func stageEntry(label string, note result.StageNote) overview.Entry {
	var b strings.Builder
	for _, text := range note.Lines {
		fmt.Fprintln(&b, plain.Line(label+" "+note.ID()+": "+text))
	}
	return overview.Entry{Text: b.String(), Cause: label + " " + string(note.Stage), Place: note.ID(), Bad: note.Failed}
}

func (r *Report) showFailures(page *overview.Page, whole bool) {
	failures, more := r.failures()
	whole = whole || !slices.ContainsFunc(failures, func(c *result.Case) bool { return c.Outcome.Bad() })
	excused, failed, errs := page.List("excused failure"), page.List("failure"), page.List("error")
	for _, c := range failures {
		list := cmp.Or(map[result.Outcome]*overview.List{result.Fail: failed, result.Error: errs}[c.Outcome], excused)
		entry := c.Entry(strings.ToUpper(plain.Line(c.ShownAs()))+" "+plain.Line(c.ID)+": ", r.place)
		entry.Text += "\n" + fileLines(c, indent+"file %s: %s\n", plain.Line)
		if whole || list != excused {
			list.Add(entry)
		}
	}
	for _, note := range r.Stages {
		if note.Failed {
			failed.Add(stageEntry("FAIL", note))
		}
	}
	if more != "" && whole {
		page.Keep(more)
	}
}

func (r *Report) taskTurns() []assert.Turn {
	var turns []assert.Turn
	for _, c := range r.Cases {
		if t := c.Transcript(); t != nil {
			turns = append(turns, t.Turns...)
		}
	}
	return turns
}

// ShowFindings adds a review's findings to page. place turns a path in the run
// into the one to print.
func ShowFindings(page *overview.Page, findings []result.Finding, place func(file string) string) {
	list := page.List("finding")
	for _, f := range findings {
		at := fmt.Sprintf("%s:%d", place(f.File), f.Line)
		list.Add(overview.Entry{
			Text:  plain.Line(fmt.Sprintf("review: %s: %s: %s", at, f.Kind, f.Message)) + "\n" + plain.Line(indent+"remedy: "+f.Remedy),
			Cause: f.Kind, Place: at,
		})
	}
}
