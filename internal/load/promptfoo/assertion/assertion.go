// Package assertion makes checks of promptfoo's assertions.
package assertion

import (
	"github.com/evals/evals/internal/load/node"
	"github.com/evals/evals/internal/load/promptfoo/code"
	"github.com/evals/evals/internal/load/promptfoo/nunjucks"
	"github.com/evals/evals/internal/load/source"
	"github.com/evals/evals/internal/load/spec"
)

// A Written is a value, with the file that its lines are in.
type Written struct {
	Path string
	node.Value
}

// A Test is one case's assertions, with defaultTest already merged in.
type Test struct {
	Asserts []Written
	// Threshold and Options are the test's, and may be absent. Transform is its provider's.
	Threshold, Options, Transform Written
	// Scope renders values, and Context is given to code.
	Scope   nunjucks.Scope
	Context code.Context
}

// A Reader reads the assertions of one config, and each file that they name only once.
// It may be used concurrently.
type Reader struct{}

// NewReader returns a reader whose paths start at config's folder.
func NewReader(config *source.File) *Reader { return &Reader{} }

// Fill sets c's Checks, Criteria, Threshold and Judge, and adds to its Problems.
func (r *Reader) Fill(c *spec.Case, t Test) {}

// Files returns the catalog's paths of those that assertions have named so far.
func (r *Reader) Files() []string { return nil }

// FromCell returns the assertion that a CSV's __expected cell stands for, as a map at line.
func FromCell(cell string, line int) node.Value { return node.Value{} }
