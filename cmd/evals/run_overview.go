package main

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/evals/evals/internal/result"
	"github.com/evals/evals/internal/text/overview"
	"github.com/evals/evals/internal/text/plain"
)

const (
	// The lines that a run's overview has, and the least that one of several variants has.
	runRoom, variantRoom = 30, 14
	// So few cases that went wrong are shown in full, however long.
	fewCases = 3
)

// finish prints the overview, and then what to run next.
func (s *console) finish(run *result.Run, saved string) {
	page := &overview.Page{Verbose: !s.brief, Room: max(runRoom/s.flags.shares, variantRoom)}
	if saved != "" && run.Live { // another run would pay again
		page.Hint = plain.Line(plain.ShellLine("evals", "report", "-v", saved) + " shows everything")
	}
	if s.show(page, run, saved, true); !page.Whole() {
		page.Restart()
		s.show(page, run, saved, false)
	}
	_ = s.printPage(page) // a closed console changes no verdict
	if run.Has(result.Stale) {
		s.linef("record again: %s", s.commandLine(run, "--live", "--record"))
	}
	if run.Has(result.NoModel) && !run.Live {
		s.linef("to call the model: %s (add --record to replay it for free afterwards)", s.commandLine(run, "--live"))
	}
}

// show puts what can wait first, and errors last. Unless whole is set, it leaves
// out the stages that passed and the suites' figures.
func (s *console) show(page *overview.Page, run *result.Run, saved string, whole bool) {
	showTable(page, run)
	page.List("warning").AddMessages(s.warnings(run))
	failures, errs := s.unprinted(run)
	add := func(noun string, entry overview.Entry) {
		if len(failures)+len(errs) <= fewCases {
			page.Keep(entry.Text)
		} else {
			page.List(noun).Add(entry)
		}
	}
	for _, c := range failures {
		add("failure", s.entry(c))
	}
	for _, note := range run.Stages {
		if s.brief && (whole || note.Failed) {
			page.List("stage").Add(overview.Entry{Text: s.stageText(note), Cause: string(note.Stage), Place: note.ID()})
		}
	}
	if run.AdHoc {
		showTask(page, run.Cases[0])
	} else {
		run.ShowSummary(page, strings.TrimPrefix(run.Variant+": ", ": "), whole)
	}
	if left := s.total - len(run.Cases); left > 0 && run.Partial == "interrupted" {
		page.Linef("interrupted: %s did not start", plain.Count(left, "case"))
	}
	if saved != "" {
		page.Linef("results: %s", saved)
	}
	page.List("error").Terse = true // unlike a failure, a repeat has nothing of its own to show
	for _, c := range errs {
		add("error", s.entry(c))
	}
	if i := slices.IndexFunc(run.Cases, stoppedTheRun); i >= 0 {
		page.Keep(s.head(result.Error, run.Cases[i].ID) + ": " + plain.Line(run.Cases[i].Summary))
	}
	for _, cause := range run.StaleCauses() {
		page.List("change").Add(cause.Entry(""))
	}
}

func stoppedTheRun(c *result.Case) bool { return c.Cause == result.Setup && c.Outcome == result.Error }

func (s *console) entry(c *result.Case) overview.Entry {
	entry := c.Entry(s.head(c.Outcome, c.ID)+": ", s.project.Place)
	entry.Place = inVariant(s.project.Config.Variant, c.ID)
	return entry
}

// unprinted returns the cases that went wrong and were left to the overview. Stale
// cases have a line for each change, so the first will do for all.
func (s *console) unprinted(run *result.Run) (failures, errs []*result.Case) {
	var stale *result.Case
	for _, c := range run.Cases {
		switch {
		case !c.Outcome.Bad() || c.Cause == result.Setup || s.printsAtOnce(c):
		case c.Cause == result.Stale:
			stale = cmp.Or(stale, c)
		case c.Outcome == result.Fail:
			failures = append(failures, c)
		default:
			errs = append(errs, c)
		}
	}
	if stale != nil {
		errs = append(errs, stale)
	}
	return failures, errs
}

// warnings returns those that have not been printed with a case or before the run.
func (s *console) warnings(run *result.Run) (lines []string) {
	for _, c := range run.Cases {
		for _, w := range c.Warnings {
			if !s.said[w] && !s.flags.verbose {
				lines = append(lines, plain.Line(fmt.Sprintf("%s:%d: warning: %s", s.project.Place(w.File), w.Line, w.Message)))
			}
		}
	}
	return append(lines, s.project.FileWarnings()...)
}

// showTable adds a row for each skill or suite, worst first. One alone needs no table.
func showTable(page *overview.Page, run *result.Run) {
	type group struct {
		result.Totals
		cases []*result.Case
	}
	var groups []group
	for _, cases := range result.ByGroup(run.Cases) {
		if totals := result.Total(cases); totals != (result.Totals{}) { // or a skill with no evals, within its size
			groups = append(groups, group{totals, cases})
		}
	}
	if len(groups) < 2 {
		return
	}
	missed := func(g group) int { return g.Failed + g.Errors + g.Tolerated }
	slices.SortStableFunc(groups, func(a, b group) int {
		return cmp.Or(missed(b)-missed(a), b.Errors-a.Errors, b.Skipped-a.Skipped)
	})
	rows := [][]string{{"rate", "passed", "failed", "errors", "skipped", "skill or suite"}} // a name comes last, so that it cannot start a line
	for _, g := range groups {
		row := []string{result.RateOf(g.cases).Ratio().Percent()}
		for _, n := range []int{g.Passed, g.Failed + g.Tolerated, g.Errors, g.Skipped} {
			row = append(row, strconv.Itoa(n))
		}
		rows = append(rows, append(row, inVariant(run.Variant, g.cases[0].Group)))
	}
	lines := overview.Align(rows)
	page.Keep(lines[0])
	for _, line := range lines[1:] {
		page.List("row").Add(overview.Entry{Text: line})
	}
	page.Linef("")
}
