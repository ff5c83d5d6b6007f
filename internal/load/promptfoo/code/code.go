// Package code calls the JavaScript and Python in promptfoo's files as promptfoo does.
package code

import (
	"context"
	"errors"

	"github.com/evals/evals/internal/load/node"
	"github.com/evals/evals/internal/load/source"
	"github.com/evals/evals/internal/sys/script"
)

// A Ref is code in a file, or written inline.
type Ref struct {
	// Path is its file's in the catalog, or empty.
	Path string
}

// Names reports whether ref, with or without file://, is a file of code with an optional :function.
func Names(ref string) bool { return false }

// Open finds the code that ref names, from the folder of config. It runs nothing.
func Open(config *source.File, ref string) (Ref, error) { return Ref{}, errors.ErrUnsupported }

// Inline returns an expression or a function's body, as written in config.
func Inline(config *source.File, language script.Language, text string) Ref { return Ref{} }

// A Context is what code is told of its test. Any part may be absent.
type Context struct {
	// Prompt is the rendered one.
	Prompt                       string
	Vars, Test, Config, Provider node.Value
}

// Assert returns what an assertion's code, or a computed value's, makes of output.
// An exception is a [*script.Thrown].
func (r Ref) Assert(ctx context.Context, output node.Value, c Context) (node.Value, error) {
	return node.Value{}, errors.ErrUnsupported
}

// Transform returns what a transform makes of an output, or of a test's variables.
func (r Ref) Transform(ctx context.Context, input node.Value, c Context) (node.Value, error) {
	return node.Value{}, errors.ErrUnsupported
}

// Prompt returns what a prompt's function gives, as text.
func (r Ref) Prompt(ctx context.Context, c Context) (string, error) {
	return "", errors.ErrUnsupported
}

// Variable returns the value of the named variable. c.Prompt is the template.
func (r Ref) Variable(ctx context.Context, name string, c Context) (node.Value, error) {
	return node.Value{}, errors.ErrUnsupported
}
