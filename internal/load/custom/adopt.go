package custom

import (
	"cmp"
	"slices"
	"strings"

	"github.com/evals/evals/internal/load/layout"
	"github.com/evals/evals/internal/load/source"
	"github.com/evals/evals/internal/load/spec"
	"github.com/evals/evals/internal/text/plain"
)

// adopt gives a reader's suite what only the loader knows: its owner, and the
// catalog's paths for its file and fixtures.
func adopt(file *source.File, suite *spec.Suite) {
	suite.Path, suite.Name, suite.Custom = file.Path, cmp.Or(suite.Name, layout.Stem(file.Path)), true
	setPaths(suite.Problems, file.Path)
	for i := range suite.Cases {
		c := &suite.Cases[i]
		setPaths(c.Problems, file.Path)
		for j, fixture := range c.Fixtures {
			if fixture.From == "" {
				continue
			}
			var err error
			if c.Fixtures[j].From, err = file.Fixture(fixture.From, file.Folders()); err != nil {
				c.Problems = append(c.Problems, file.Errorf(c.Line, "%v", err))
			}
		}
	}
	source.AddToCases(suite, assignOwner(file, suite))
	// Their paths would reach the judge without a check that they are in the repository.
	if suite.Rubrics != nil || slices.ContainsFunc(suite.Cases, func(c spec.Case) bool { return c.Meta != nil }) {
		source.AddToCases(suite, []spec.Problem{file.Errorf(1, "a reader cannot set Rubrics or Meta; give each case its Criteria")})
	}
}

func setPaths(problems []spec.Problem, path string) {
	for i := range problems {
		problems[i].Path = path
	}
}

// assignOwner sets the target that TargetID names, or else that of a markdown
// eval in the same place.
func assignOwner(file *source.File, suite *spec.Suite) []spec.Problem {
	suite.Target = nil
	kind, name, _ := strings.Cut(suite.TargetID, ":")
	switch kind := spec.TargetKind(kind); {
	case suite.TargetID == "":
		if suite.Agent == "" && suite.Flow == "" {
			suite.Target = file.Owners.SkillOfEvals(file.Path)
		}
	case name == "" || !slices.Contains([]spec.TargetKind{spec.Skill, spec.Command, spec.Agent, spec.Hook}, kind):
		return []spec.Problem{file.Errorf(1, `the target %s is not an id such as "skill:pdf"`, plain.Word(suite.TargetID))}
	default:
		return file.Owners.Assign(file, suite, source.Declaration{Kind: kind, Name: name})
	}
	return nil
}
