package result

import (
	"math"
	"slices"
	"strings"

	"github.com/evals/evals/internal/text/overview"
	"github.com/evals/evals/internal/text/plain"
)

// Reason returns what c has in common with the cases that went wrong in the same
// way, and a line on why it did.
func (c *Case) Reason() (common, why string) {
	isBad := func(check Check) bool { return check.Outcome.Bad() }
	switch trial := c.TrialToShow(); {
	case c.Cause == Stale:
		return "stale: " + c.Changed, c.Summary
	case len(c.Problems) > 0:
		for _, p := range c.Problems {
			common += overview.Gist(p.Message) + "\n"
		}
		return common, c.Problems[0].Message
	case trial == nil:
	case c.Failing() && trial.Trigger != nil && trial.Trigger.Outcome != Triggered:
		return string(trial.Trigger.Outcome), c.Summary
	case slices.ContainsFunc(trial.Checks, isBad):
		check := trial.Checks[slices.IndexFunc(trial.Checks, isBad)]
		if check.Outcome == Error {
			return overview.Gist(check.Found), c.Summary
		}
		return check.Want, c.Summary + ": " + check.Want
	}
	return overview.Gist(c.Summary+"\n"+c.Detail, c.Group), c.Summary
}

// Entry returns c as an item of an overview. Its text starts with head, which must be safe to print.
func (c *Case) Entry(head string, place func(file string) string) overview.Entry {
	const longest = 240
	common, why := c.Reason()
	if start := plain.Cut(why, longest); start != why {
		why = start + "…"
	}
	return overview.Entry{Text: head + c.Describe(place), Brief: head + plain.Line(why), Cause: common, Place: c.ID}
}

// ShowSummary adds to page the headline after prefix, a line for each suite that is
// measured, and the notes. With whole, a suite has all its figures.
func (r *Run) ShowSummary(page *overview.Page, prefix string, whole bool) {
	page.Linef("%s%s", prefix, r.Headline())
	for _, suite := range r.Suites() {
		lines := suite.Lines()
		if !whole {
			lines = lines[:1]
		}
		page.List("suite").Add(overview.Entry{Text: indent + strings.Join(lines, "\n"+indent)})
	}
	most := 3
	if page.Verbose {
		most = math.MaxInt
	}
	for _, note := range r.notes(most) {
		page.Keep(indent + note)
	}
}
