// Package source is what the loader and the readers of formats share: the
// [Reader] interface, and the [File] that a reader is given.
package source

import (
	"slices"

	"github.com/evals/evals/internal/load/layout"
	"github.com/evals/evals/internal/load/node"
	"github.com/evals/evals/internal/load/spec"
	"github.com/evals/evals/internal/text/plain"
	"github.com/evals/evals/internal/text/textfile"
)

// A Reader knows one format of eval file. It is used concurrently.
type Reader interface {
	// Recognize judges a file by its name and place, before it is opened.
	Recognize(at Location) Likelihood
	// Read returns the zero result for a file that is not in its format after
	// all, which then goes to the next reader.
	Read(file *File) Result
}

// A Location is a file's name, with what the folders above it say.
type Location struct {
	Dir, Name    string // dir is "." for the folder being loaded
	InEvals      bool   // anywhere below an evals folder
	TopOfEvals   bool   // directly in one
	InSkill      bool   // in a skill, other than the folder being loaded
	InSideFolder bool   // in a folder such as a skill's tests
}

// A Likelihood is how strongly a file's name and place say that it is an eval.
// The less they say, the more its content must.
type Likelihood int

// The likelihoods, from the lowest.
const (
	Unrecognized Likelihood = iota
	Possible                // a usual name, or a folder that may hold evals
	Likely                  // somewhere in an evals folder
	Certain                 // a usual name there, or evals.json anywhere
)

// A Result is what one file gave: suites, problems, or neither.
type Result struct {
	Suites   []*spec.Suite
	Problems []spec.Problem
}

// ResultOf returns the result of a file that is one suite.
func ResultOf(suite *spec.Suite) Result { return Result{Suites: []*spec.Suite{suite}} }

// Owners answers a reader's questions about the targets around a file.
type Owners interface {
	// Assign sets the suite's target, from the one that its file declares and
	// from the file's place. It returns the problem with a name that does not fit.
	Assign(file *File, suite *spec.Suite, declared Declaration) []spec.Problem
	// EnclosingSkill returns the nearest skill whose folder holds file.
	EnclosingSkill(file string) *spec.Target
	// OwnerOfEvals returns the target among whose evals or tests file is, if any.
	OwnerOfEvals(file *File) (*spec.Target, []spec.Problem)
	// LoadedSkill returns the skill of exactly that name in the folder being loaded.
	LoadedSkill(name, file string) *spec.Target
	// Named returns the target that file calls name, anywhere in the repository.
	// A name may have a plugin's prefix ("docs:pdf"), or be a path.
	Named(kind spec.TargetKind, name, file string) *spec.Target
	// Nearest returns the name that a mistyped one may stand for.
	Nearest(kind spec.TargetKind, name string) (string, bool)
	// FilesNamed returns the repository's data files with a base name.
	FilesNamed(base string) []string
}

// A Declaration is what a file says of its owner.
type Declaration struct {
	Kind spec.TargetKind // empty if it says nothing
	Name string
	Line int
	// SpansSkills is set if the cases may be about several skills.
	SpansSkills bool
}

// A File is a file on its way to a reader.
type File struct {
	Catalog    Tree
	Owners     Owners
	Path       string // in the catalog
	Data       []byte
	Text       string // decoded, with LF line ends
	Likelihood Likelihood

	hints int
}

// Open reads a file that the walk found. The file is usable for problems even
// after an error.
func Open(catalog Tree, owners Owners, path string) (*File, error) {
	data, err := textfile.ReadBytes(catalog.Abs(path))
	return &File{Catalog: catalog, Owners: owners, Path: path, Data: data, Text: textfile.Decode(data)}, err
}

// Open is like the function [Open], for a file that s names, if [File.Permit] allows.
func (s *File) Open(path string) (*File, error) {
	if err := s.Permit(s.Catalog.Abs(path)); err != nil {
		return &File{Catalog: s.Catalog, Owners: s.Owners, Path: path}, err
	}
	return Open(s.Catalog, s.Owners, path)
}

// Errorf returns an error at a line of the file.
func (s *File) Errorf(line int, format string, args ...any) spec.Problem {
	return spec.Errorf(s.Path, line, format, args...)
}

// Warnf returns a warning at a line of the file.
func (s *File) Warnf(line int, format string, args ...any) spec.Problem {
	return spec.Warnf(s.Path, line, format, args...)
}

// SyntaxProblems places a parser's errors in the file.
func (s *File) SyntaxProblems(errs []node.Error) (problems []spec.Problem) {
	for _, err := range errs {
		problems = append(problems, s.Errorf(err.Line, "%s", err.Message))
	}
	return problems
}

// Unresolved returns the error for a name that no target has.
func (s *File) Unresolved(kind spec.TargetKind, name string, line int) spec.Problem {
	const mostHints = 3 // each costs a pass over every name
	hint := "; add it, or correct the name"
	if s.hints++; s.hints <= mostHints {
		if nearest, ok := s.Owners.Nearest(kind, name); ok {
			hint = "; did you mean " + plain.Quote(nearest, 80) + "?"
		}
	}
	return s.Errorf(line, "there is no %s named %s%s", kind, plain.Quote(name, 80), hint)
}

// NewSuite returns a suite that is named after the file, and has no cases yet.
func (s *File) NewSuite(problems ...spec.Problem) *spec.Suite {
	return &spec.Suite{Path: s.Path, Name: layout.Stem(s.Path), Problems: problems}
}

// AddToCases puts errors that touch the whole file on each of its cases.
// Past the first few they go on the suite, or the copies would grow with the
// square of the file. Warnings go on the suite too.
func AddToCases(suite *spec.Suite, problems []spec.Problem) {
	const copied = 5
	var shared []spec.Problem
	for _, p := range problems {
		if p.Severity == spec.Error && len(shared) < copied && len(suite.Cases) > 0 {
			shared = append(shared, p)
		} else {
			suite.Problems = append(suite.Problems, p)
		}
	}
	for i := 0; len(shared) > 0 && i < len(suite.Cases); i++ {
		c := &suite.Cases[i]
		c.Problems = slices.Concat(shared, c.Problems)
		for j := range c.Variants {
			c.Variants[j].Problems = slices.Concat(shared, c.Variants[j].Problems)
		}
	}
}
