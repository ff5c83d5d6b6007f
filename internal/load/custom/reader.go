// Package custom admits what the host's code gives, a reader's suites or cases
// built in Go, by the rules that the built-in formats follow.
package custom

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/evals/evals/internal/load/layout"
	"github.com/evals/evals/internal/load/native"
	"github.com/evals/evals/internal/load/source"
	"github.com/evals/evals/internal/load/spec"
	"github.com/evals/evals/internal/sys/repo"
	"github.com/evals/evals/internal/text/plain"
)

// A Reader is a discover.Reader, which describes the methods.
type Reader interface {
	Recognize(path string) bool
	Read(file *File) ([]spec.Suite, error)
}

// ErrSkipFile leaves a file to the next reader.
var ErrSkipFile = errors.New("the file is not in this reader's format")

// Adapt makes one of the loader's readers of the host's. Each call holds lock.
func Adapt(reader Reader, tree source.Tree, checks *native.Checks, lock sync.Locker) source.Reader {
	return &adapter{reader: reader, tree: tree, checks: checks, lock: lock, panics: map[string]error{}}
}

type adapter struct {
	reader Reader
	tree   source.Tree
	checks *native.Checks

	lock   sync.Locker
	panics map[string]error // those of Recognize by file, kept for Read to report
}

func (a *adapter) Recognize(at source.Location) source.Likelihood {
	a.lock.Lock()
	defer a.lock.Unlock()
	file, claimed := path.Join(at.Dir, at.Name), true
	if err := recovered(func() error { claimed = a.reader.Recognize(a.fromRoot(file)); return nil }); err != nil {
		a.panics[file] = err
	}
	if !claimed {
		return source.Unrecognized
	}
	return source.Certain
}

func (a *adapter) Read(file *source.File) source.Result {
	a.lock.Lock()
	defer a.lock.Unlock()
	var suites []*spec.Suite
	err := a.panics[file.Path]
	if err == nil {
		err = recovered(func() (err error) { suites, err = a.suitesOf(file); return err })
	}
	if errors.Is(err, ErrSkipFile) {
		return source.Result{}
	} else if err != nil {
		failed := file.Failed(file.Errorf(1, "the reader %T: %s", a.reader, plain.Line(err.Error())))
		suites = failed.Suites
		suites[0].Target = file.Owners.SkillOfEvals(file.Path)
	}
	for _, suite := range suites {
		suite.Custom = true
	}
	return source.Result{Suites: suites}
}

// fromRoot gives a file the same path whichever folder is being loaded.
func (a *adapter) fromRoot(file string) string { return repo.Rel(a.tree.Root, a.tree.Abs(file)) }

func recovered(call func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic: %v", cause)
		}
	}()
	return call()
}

func (a *adapter) suitesOf(file *source.File) (suites []*spec.Suite, err error) {
	read, err := a.reader.Read(&File{
		Path: a.fromRoot(file.Path), Dir: a.tree.FolderOf(file.Path), Data: slices.Clone(file.Data), Text: file.Text,
		decoder: native.NewDecoder(file, a.checks),
	})
	if err != nil {
		return nil, err
	}
	if len(read) == 0 {
		return nil, errors.New("no suite was returned; return discover.ErrSkipFile for a file that holds no evals")
	}
	v := newValidator() // one for the file, since its suites share their recordings
	for _, suite := range read {
		adopt(file, &suite)
		v.suite(&suite)
		suites = append(suites, &suite)
	}
	return suites, nil
}

// adopt ties a suite to its file. It copies what it changes, since a reader may
// share a list between cases, or return it again.
func adopt(file *source.File, suite *spec.Suite) {
	suite.Path, suite.Name = file.Path, cmp.Or(suite.Name, layout.Stem(file.Path))
	suite.Cases, suite.Problems = slices.Clone(suite.Cases), placed(file, suite.Problems)
	for i := range suite.Cases {
		c := &suite.Cases[i]
		c.Problems, c.Fixtures = placed(file, c.Problems), slices.Clone(c.Fixtures)
		for j := range c.Fixtures {
			if problem := findFixture(file, &c.Fixtures[j], c.Line); problem != nil {
				c.Problems = append(c.Problems, *problem)
			}
		}
	}
	source.AddToCases(suite, assignOwner(file, suite))
	// Their paths would reach the judge without a check that they are in the repository.
	if suite.Rubrics != nil || slices.ContainsFunc(suite.Cases, func(c spec.Case) bool { return c.Meta != nil }) {
		source.AddToCases(suite, []spec.Problem{file.Errorf(1, "a reader cannot set Rubrics or Meta; give each case its Criteria")})
	}
}

// placed returns problems under the catalog's path for the file, which a reader does not know.
func placed(file *source.File, problems []spec.Problem) []spec.Problem {
	problems = slices.Clone(problems)
	for i := range problems {
		problems[i].Path = file.Path
	}
	return problems
}

// findFixture turns From, as the file has it, into the catalog's path.
func findFixture(file *source.File, fixture *spec.Fixture, line int) (problem *spec.Problem) {
	written := fixture.From
	if written == "" {
		return nil
	}
	if fixture.From, problem = file.FixtureFrom(written, line); problem != nil {
		return problem
	}
	if repo.Contains(file.Catalog.Abs(fixture.From), file.Catalog.Abs(file.Path)) {
		leak := file.Errorf(line, "the fixture %s holds this eval file, which the agent must not see; name the files that it needs", plain.Quote(written, 200))
		return &leak
	}
	return nil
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
		if problem := file.Owners.Assign(file, suite, source.Declaration{Kind: kind, Name: name}); problem != nil {
			return []spec.Problem{*problem}
		}
	}
	return nil
}
