package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/evals/evals/internal/result"
	"github.com/evals/evals/internal/result/runs"
	"github.com/evals/evals/internal/text/plain"
)

// A group is the cases of one suite or skill.
type group struct {
	Name  string
	Cases []*result.Case
	Notes []result.StageNote
}

// groups returns them in the order of the run.
func (r *Report) groups() []*group {
	var groups []*group
	byName := map[string]*group{}
	named := func(name string) *group {
		if byName[name] == nil {
			byName[name] = &group{Name: name}
			groups = append(groups, byName[name])
		}
		return byName[name]
	}
	for _, c := range r.Cases {
		g := named(c.Group)
		g.Cases = append(g.Cases, c)
	}
	for _, note := range r.Stages {
		g := named(note.Group)
		g.Notes = append(g.Notes, note)
	}
	return groups
}

// stages returns the columns of the table of groups.
func (r *Report) stages() []result.Stage {
	stages := []result.Stage{result.Audit, result.Triggers, result.Content}
	if slices.ContainsFunc(r.Cases, func(c *result.Case) bool { return c.Stage == result.Budget }) {
		return slices.Insert(stages, 0, result.Budget)
	}
	return stages
}

// column files the eval of an agent, which has no stage, under content.
func column(c *result.Case) result.Stage { return cmp.Or(c.Stage, result.Content) }

// A cell is one stage of one group.
type cell struct {
	runs.Figures
	Stage result.Stage
	// Bad is set if it fails the run, which known and tolerated failures do not.
	Bad bool
}

func (g *group) cell(stage result.Stage) cell {
	cases := slices.DeleteFunc(slices.Clone(g.Cases), func(c *result.Case) bool { return column(c) != stage })
	bad := slices.ContainsFunc(cases, func(c *result.Case) bool { return c.Outcome.Bad() }) ||
		slices.ContainsFunc(g.Notes, func(n result.StageNote) bool {
			if n.Bar != nil { // it has no stage, and is shown where its misses are
				return slices.ContainsFunc(cases, func(c *result.Case) bool { return fails(n, c) && c.Failing() })
			}
			return n.Stage == stage && n.Failed
		})
	figures := runs.Count(cases...)
	if stage == result.Budget { // it counts in no rate, but has a column
		figures.Failed = len(slices.DeleteFunc(slices.Clone(cases), func(c *result.Case) bool { return c.Outcome == result.Pass }))
		figures.Passed = len(cases) - figures.Failed
	}
	return cell{figures, stage, bad}
}

func (g *group) bad() bool { return (&result.Run{Cases: g.Cases, Stages: g.Notes}).Failed() }

// Empty reports whether the group has no case in the stage.
func (c cell) Empty() bool { return c.PassRate().Whole+c.Skipped == 0 }

// String returns "3/5, 1 error, 2 skipped".
func (c cell) String() string {
	var parts []string
	if rate := c.PassRate(); rate.Whole > 0 {
		parts = append(parts, fmt.Sprintf("%d/%d", rate.Part, rate.Whole))
	}
	if c.Errors > 0 {
		parts = append(parts, plain.Count(c.Errors, "error"))
	}
	if c.Skipped > 0 {
		parts = append(parts, fmt.Sprintf("%d skipped", c.Skipped))
	}
	if c.StandIn {
		parts = append(parts, "lexical stand-in")
	}
	return cmp.Or(strings.Join(parts, ", "), "-")
}

func title(stage result.Stage) string { return strings.ToUpper(string(stage[:1])) + string(stage[1:]) }

// failingFirst puts the groups that fail the run first, by how many of their cases failed.
func failingFirst(groups []*group) []*group {
	weight := map[*group]int{}
	for _, g := range groups {
		if totals := result.Total(g.Cases); g.bad() {
			weight[g] = 1 + totals.Failed + totals.Errors + totals.Tolerated
		}
	}
	slices.SortStableFunc(groups, func(a, b *group) int { return weight[b] - weight[a] })
	return groups
}
