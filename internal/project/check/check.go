// Package check finds what is wrong with skills and evals without calling a model.
package check

import (
	"cmp"
	"slices"

	"github.com/evals/evals/discover"
	"github.com/evals/evals/internal/load/spec"
	"github.com/evals/evals/internal/project/config"
)

// Run returns every finding, those from loading included, by path and line.
// Paths are from cat.Dir.
func Run(cat *discover.Catalog, cfg *config.Config) []discover.Problem {
	projects := projectsOf(cat)
	ofSkills, needs := checkSkills(cat, cfg)
	all := slices.Concat(cat.AllProblems(), ofSkills, coverageProblems(cat, cfg), caseWarnings(cat), flowProblems(cat, cfg, projects))
	all = append(all, needProblems(cat, cfg, needs)...)
	all = append(all, unlistedTriggers(cat)...)
	for _, problems := range Conflicts(cat) {
		all = append(all, problems...)
	}
	if len(cat.Suites)+len(cat.Targets)+len(projects) == 0 && !spec.HasError(all) {
		all = append(all, spec.Errorf(cmp.Or(cat.File, "."), 1, "there are no evals here, and no skills, commands or agents; check the path, or run evals init"))
	}
	// What is only a warning in a flow is an error once an eval runs it. The error sorts first.
	return slices.CompactFunc(spec.Sorted(all), func(a, b discover.Problem) bool {
		return a.Path == b.Path && a.Line == b.Line && a.Message == b.Message
	})
}
