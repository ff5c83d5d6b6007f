package custom

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"path"
	"slices"
	"strings"

	"github.com/evals/evals/assert"
	"github.com/evals/evals/internal/agents/mock"
	"github.com/evals/evals/internal/load/source"
	"github.com/evals/evals/internal/load/spec"
	"github.com/evals/evals/internal/text/plain"
)

// Validate implements discover.Validate.
func Validate(suite *spec.Suite) error {
	newValidator().suite(suite)
	var errs []error
	add := func(what string, problems []spec.Problem) {
		for _, p := range problems {
			if p.Severity == spec.Error {
				errs = append(errs, errors.New(what+p.Message))
			}
		}
	}
	add("", suite.Problems)
	for i := range suite.Cases {
		add(fmt.Sprintf("case %d (%s): ", i+1, plain.Word(suite.Cases[i].Name)), suite.Cases[i].Problems)
	}
	return errors.Join(errs...)
}

// A validator checks the suites of one file.
type validator struct {
	names, ids map[string]bool // those in use

	path     string
	problems []spec.Problem // of the suite or case being checked
}

func newValidator() *validator { return &validator{names: map[string]bool{}, ids: map[string]bool{}} }

// begin starts from the problems that the host gave. One with no severity, or
// a mistyped one, would fail nothing, and so becomes an error.
func (v *validator) begin(given []spec.Problem) {
	v.problems = slices.Clone(given)
	for i := range v.problems {
		p := &v.problems[i]
		p.Path, p.Line = cmp.Or(p.Path, v.path), max(p.Line, 1)
		if p.Severity != spec.Warning {
			p.Severity = spec.Error
		}
	}
}

// require adds an error unless ok. It adds none twice, so a suite can be validated again.
func (v *validator) require(ok bool, line int, format string, args ...any) {
	if ok {
		return
	}
	problem := spec.Errorf(v.path, line, "%s", plain.Line(fmt.Sprintf(format, args...)))
	if !slices.Contains(v.problems, problem) {
		v.problems = append(v.problems, problem)
	}
}

func (v *validator) suite(suite *spec.Suite) {
	v.path, suite.SubjectLine = suite.Path, max(suite.SubjectLine, 1)
	v.begin(suite.Problems)
	v.require(len(suite.Cases) > 0 || spec.HasError(v.problems), 1, "the suite has no cases")
	for _, glob := range suite.Inputs {
		v.require(source.IsInputGlob(glob), 1, "the input %s is not a glob from the repository's root", plain.Word(glob))
	}
	suite.Problems = v.problems
	for i := range suite.Cases {
		c := &suite.Cases[i]
		v.oneCase(suite, c, v.identity)
		for j := range c.Variants {
			v.oneCase(suite, &c.Variants[j].Case, func(form *spec.Case) { form.Name = c.Name })
		}
	}
}

func (v *validator) oneCase(suite *spec.Suite, c *spec.Case, name func(*spec.Case)) {
	c.Line = max(c.Line, 1)
	v.begin(c.Problems)
	// A case with an error may have lost its check to it.
	v.require(!spec.ChecksNothing(suite, c) || c.Skip != "" || suite.Skip != "" || spec.HasError(v.problems),
		c.Line, "the case has nothing to check; add a check or a criterion")
	v.require(suite.Agent == "" || suite.Flow == "", suite.SubjectLine, "the suite names both an agent and a flow; keep one")
	name(c)
	v.task(c)
	v.grading(c)
	v.settings(c)
	c.Problems = v.problems
}

// identity names a case by its id, if it has no name.
func (v *validator) identity(c *spec.Case) {
	c.Name = cmp.Or(c.Name, c.ID)
	switch {
	case isBlank(c.Name):
		v.require(false, c.Line, "the case has no name")
	case c.ID != "" && v.ids[c.ID]:
		v.require(false, c.Line, "an earlier case has the id %s; give each its own", plain.Word(c.ID))
	default:
		v.require(!v.names[c.Name], c.Line, "an earlier case has the name %s; give each its own", plain.Word(c.Name))
	}
	v.names[c.Name], v.ids[c.ID] = true, true
}

func (v *validator) task(c *spec.Case) {
	v.require(!isBlank(c.Prompt) || c.Kind == spec.EdgeCase, c.Line, "the prompt is empty; only an edge_case may have none")
	v.require(!slices.ContainsFunc(c.FollowUps, isBlank), c.Line, "a follow-up is empty")
	c.Tools = slices.Clone(c.Tools)
	for i := range c.Tools {
		tool := &c.Tools[i]
		tool.Path, tool.Line = cmp.Or(tool.Path, v.path), cmp.Or(tool.Line, c.Line)
	}
	mock.Check(c.Tools, func(line int, format string, args ...any) { v.require(false, line, format, args...) })
	err := spec.CheckUser(c)
	v.require(err == nil, c.Line, "%v", err)
	for _, fixture := range c.Fixtures {
		v.require(isInside(fixture.Path) && (fixture.From != "" || path.Clean(fixture.Path) != "."),
			c.Line, "the fixture's path %s is not inside the agent's folder", plain.Word(fixture.Path))
		v.require(fixture.From == "" || fixture.Content == "", c.Line, "the fixture %s has both From and Content; keep one", plain.Word(fixture.Path))
	}
	v.require(slices.Contains([]spec.Workspace{spec.Empty, spec.Repo, spec.Worktree}, c.Workspace), c.Line, "unknown workspace %q", c.Workspace)
	v.require(c.StartDir == "" || isInside(c.StartDir), c.Line, "the folder to start in, %s, is not inside the repository", plain.Word(c.StartDir))
}

func (v *validator) grading(c *spec.Case) {
	c.Checks, c.Criteria = slices.Clone(c.Checks), slices.Clone(c.Criteria) // cases may share them
	for i := range c.Checks {
		check := &c.Checks[i]
		check.Line = cmp.Or(max(check.Line, 0), c.Line)
		err := recovered(func() error { return assert.Validate(check.Matcher) })
		v.require(err == nil, check.Line, "check %d: %v", i+1, err)
		v.require(check.Turn >= 0 && check.Turn <= len(c.FollowUps)+1, check.Line, "check %d is about reply %d, which the case does not have", i+1, check.Turn)
	}
	for i := range c.Criteria {
		criterion := &c.Criteria[i]
		criterion.Path, criterion.Line = cmp.Or(criterion.Path, v.path), cmp.Or(max(criterion.Line, 0), c.Line)
		v.require(!isBlank(criterion.Text) || spec.HasError(v.problems), criterion.Line, "criterion %d has no text", i+1)
		v.require(criterion.Weight >= 0 && !math.IsInf(criterion.Weight, 0), criterion.Line, "criterion %d has the weight %v; it takes a number above 0", i+1, criterion.Weight)
	}
}

func (v *validator) settings(c *spec.Case) {
	kinds := []spec.Kind{"", spec.Rephrasing, spec.NegativeBoundary, spec.EdgeCase, spec.Regression}
	v.require(slices.Contains(kinds, c.Kind), c.Line, "unknown kind of case %q", c.Kind)
	v.require(c.Threshold >= 0 && c.Threshold <= 1, c.Line, "the threshold %v is not a share from 0 to 1", c.Threshold)
	v.require(c.PassRate >= 0 && c.PassRate <= 1, c.Line, "the pass rate %v is not a share from 0 to 1", c.PassRate)
	v.require(c.Trials >= 0, c.Line, "the number of trials is negative")
	v.require(c.Timeout >= 0, c.Line, "the timeout is negative")
}

func isBlank(text string) bool { return strings.TrimSpace(text) == "" }

// isInside reports whether a path stays in the folder that it starts from, on any system.
func isInside(name string) bool {
	name = strings.ReplaceAll(name, `\`, "/")
	return name != "" && fs.ValidPath(path.Clean(name)) && !source.IsAbsolute(name)
}
