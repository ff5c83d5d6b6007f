package discover

import (
	"fmt"
	"slices"

	"github.com/evals/evals/internal/text/plain"
	"github.com/evals/evals/internal/text/textfile"
)

// A source is a file on its way to a reader.
type source struct {
	catalog    tree
	owners     owners
	path       string // in the catalog
	data       []byte
	text       string // decoded, with LF line ends
	likelihood likelihood

	hints int
}

// open reads another of the catalog's files. The file is usable for problems
// even after an error.
func (s *source) open(path string) (*source, error) {
	data, err := textfile.ReadBytes(s.catalog.Abs(path))
	return &source{catalog: s.catalog, owners: s.owners, path: path, data: data, text: textfile.Decode(data)}, err
}

// errorf returns an error at a line of the file.
func (s *source) errorf(line int, format string, args ...any) Problem {
	return Problem{Path: s.path, Line: line, Severity: Error, Message: fmt.Sprintf(format, args...)}
}

// warnf returns a warning at a line of the file.
func (s *source) warnf(line int, format string, args ...any) Problem {
	return Problem{Path: s.path, Line: line, Severity: Warning, Message: fmt.Sprintf(format, args...)}
}

// syntaxProblems places a parser's errors in the file.
func (s *source) syntaxProblems(errs []syntaxError) (problems []Problem) {
	for _, err := range errs {
		problems = append(problems, s.errorf(err.Line, "%s", err.Message))
	}
	return problems
}

// unresolved returns the error for a name that no target has.
func (s *source) unresolved(kind TargetKind, name string, line int) *Problem {
	const mostHints = 3 // each costs a pass over every name
	hint := "; add it, or correct the name"
	if s.hints++; s.hints <= mostHints {
		if nearest, ok := s.owners.nearest(kind, name); ok {
			hint = "; did you mean " + plain.Quote(nearest, 80) + "?"
		}
	}
	problem := s.errorf(line, "there is no %s named %s%s", kind, plain.Quote(name, 80), hint)
	return &problem
}

// failed is the result of an eval file that does not load.
func (s *source) failed(problems ...Problem) reading {
	return reading{suite: &Suite{Path: s.path, Name: fileStem(s.path), Problems: problems}}
}

// blameEveryCase puts errors that touch the whole file on each of its cases.
// Past the first few they go on the suite, or the copies would grow with the
// square of the file. Warnings go on the suite too.
func blameEveryCase(suite *Suite, problems []Problem) {
	const copied = 5
	var shared []Problem
	for _, p := range problems {
		if p.Severity == Error && len(shared) < copied && len(suite.Cases) > 0 {
			shared = append(shared, p)
		} else {
			suite.Problems = append(suite.Problems, p)
		}
	}
	for i := 0; len(shared) > 0 && i < len(suite.Cases); i++ {
		suite.Cases[i].Problems = slices.Concat(shared, suite.Cases[i].Problems)
	}
}
