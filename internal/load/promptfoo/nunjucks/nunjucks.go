// Package nunjucks renders the templates of promptfoo's files.
package nunjucks

import (
	"errors"

	"github.com/evals/evals/internal/load/node"
)

// An Error is a mistake in a template, or something in it that is not supported.
type Error struct {
	Line    int // in the template, from 1
	Message string
}

func (e *Error) Error() string { return e.Message }

// A Scope is what names in a template stand for.
type Scope struct {
	// Vars is a map, or absent.
	Vars node.Value
	// Env answers env.NAME. ok is false if it is not set.
	Env func(name string) (value string, ok bool, err error)
}

// Render fills in a template, without escaping. An error is an [*Error].
func Render(template string, scope Scope) (string, error) {
	return "", errors.ErrUnsupported
}
