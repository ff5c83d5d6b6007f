package project

import (
	"path"
	"slices"

	"github.com/evals/evals/discover"
	"github.com/evals/evals/internal/sys/repo"
)

// Owners returns the targets that a file belongs to: as their source, as one of
// their eval files or rubrics, or by lying in a skill's folder. file is a path
// like the catalog's, and need not exist.
func (p *Project) Owners(file string) []*discover.Target {
	var owners []*discover.Target
	for _, suite := range p.Catalog.Suites {
		uses := suite.Path == file || slices.ContainsFunc(suite.Rubrics, func(r discover.Rubric) bool { return r.Path == file })
		if uses && suite.Target != nil && !slices.Contains(owners, suite.Target) {
			owners = append(owners, suite.Target)
		}
	}
	if len(owners) > 0 {
		return owners
	}
	var innermost *discover.Target
	for _, t := range slices.Concat(p.Catalog.Targets, p.Catalog.Neighbours) {
		if t.Path == file {
			return []*discover.Target{t}
		}
		holds := t.Kind == discover.Skill && repo.Contains(p.Catalog.Abs(path.Dir(t.Path)), p.Catalog.Abs(file))
		if holds && (innermost == nil || len(p.Catalog.Abs(t.Path)) > len(p.Catalog.Abs(innermost.Path))) {
			innermost = t
		}
	}
	if innermost == nil {
		return nil
	}
	return []*discover.Target{innermost}
}
