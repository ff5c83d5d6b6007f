package source

import (
	"slices"

	"github.com/evals/evals/internal/load/layout"
	"github.com/evals/evals/internal/load/node"
	"github.com/evals/evals/internal/load/spec"
	"github.com/evals/evals/internal/text/plain"
	"github.com/evals/evals/internal/text/textfile"
)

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

// Open reads another of the catalog's files. The file is usable for problems
// even after an error.
func (s *File) Open(path string) (*File, error) {
	data, err := textfile.ReadBytes(s.Catalog.Abs(path))
	return &File{Catalog: s.Catalog, Owners: s.Owners, Path: path, Data: data, Text: textfile.Decode(data)}, err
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
		suite.Cases[i].Problems = slices.Concat(shared, suite.Cases[i].Problems)
	}
}
