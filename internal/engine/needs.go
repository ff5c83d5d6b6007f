package engine

import (
	"maps"
	"slices"

	"github.com/evals/evals/discover"
	"github.com/evals/evals/internal/agents"
	"github.com/evals/evals/internal/project/check"
)

// noteNeeds warns each case at or below n of what its skill names and its agent
// will lack. It adds the warnings to said.
func (e *Engine) noteNeeds(n *node, needs map[*discover.Target]check.Needs, said map[discover.Problem]bool) {
	for _, child := range n.children {
		e.noteNeeds(child, needs, said)
	}
	j := n.job
	if j == nil || !e.willFollowSkill(j) {
		return
	}
	if _, ok := needs[j.target]; !ok {
		needs[j.target] = check.NeedsOf(j.target, e.catalog)
	}
	if needs[j.target] == (check.Needs{}) {
		return
	}
	subject := e.subjectOf(j)
	if subject.agent == nil || subject.flow != nil || agents.SpecOf(subject.agent).MoreTools {
		return
	}
	t := &trial{caseRun: &caseRun{Engine: e, job: j, subject: subject}}
	for _, problem := range needs[j.target].Unmet(agents.SpecOf(subject.agent).Name, t.task()) {
		j.warnings, said[problem] = append(j.warnings, problem), true
	}
}

func (e *Engine) willFollowSkill(j *job) bool {
	return j.follows && len(j.problems) == 0 && j.spec.Skip == "" && j.suite.Skip == "" && e.heldBack(j.suite.Suite) == "" &&
		(e.options.Selects == nil || e.options.Selects(j.id))
}

// Unmet returns, each once, what the skills of the plan name and will run without.
// The cases that it bears on have it among their warnings.
func (e *Engine) Unmet() []discover.Problem { return e.unmet }

func (e *Engine) findUnmet() []discover.Problem {
	said := map[discover.Problem]bool{}
	e.noteNeeds(e.plan, map[*discover.Target]check.Needs{}, said)
	return (&discover.Catalog{Problems: slices.Collect(maps.Keys(said))}).AllProblems()
}
