package engine

import (
	"github.com/evals/evals/discover"
	"github.com/evals/evals/internal/project"
)

// A Listed case is one that a run would have.
type Listed struct {
	// ID starts with Group, and both with Variant, if its file has variants.
	ID, Group, Variant string
	Target             *discover.Target
	File               string
	// Broken is set if it stands for a file that has an error.
	Broken bool
}

// List returns the cases that options leave, of every shard, and runs none.
func List(p *project.Project, options Options) (cases []Listed) {
	plan := newEngine(p, options).newPlanner()
	plan.addAll()
	plan.root.prune(func(j *job) bool {
		if plan.wanted(j) {
			cases = append(cases, Listed{j.id, j.group, j.form, j.target, j.file, j.spec == nil && len(j.problems) > 0})
		}
		return true
	})
	return cases
}
