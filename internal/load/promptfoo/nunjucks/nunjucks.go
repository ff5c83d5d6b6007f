// Package nunjucks renders the templates of promptfoo's files.
//
// It covers the part of Nunjucks that prompts use. Nunjucks compiles to JavaScript,
// so values print, compare and count as true by JavaScript's rules.
package nunjucks

import (
	"fmt"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/evals/evals/internal/load/node"
)

const (
	maxSize   = 16 << 20  // bytes in the output, and in any value
	maxSteps  = 2_000_000 // operations in one rendering
	stepSize  = 64        // bytes that an operation may handle for one step
	maxTokens = 10_000    // in one tag, which also bounds recursion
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
	// Spend, if set, is told of the steps taken, and reports whether more may be.
	Spend func(steps int) bool
}

// Render fills in a template, without escaping. An error is an [*Error].
func Render(template string, scope Scope) (_ string, err error) {
	if tagStart(template) < 0 {
		return template, nil
	}
	var at int
	r := renderer{scope: scope, at: &at, vars: frame{}, frames: []frame{{}}}
	if scope.Spend != nil {
		if !scope.Spend(len(template) / stepSize) {
			return "", &Error{Line: 1, Message: "the templates take too many steps"}
		}
		defer func() { scope.Spend(r.steps) }()
	}
	defer func() {
		switch r := recover().(type) {
		case nil:
		case failure:
			err = &Error{Line: 1 + strings.Count(template[:at], "\n"), Message: string(r)}
		default:
			panic(r)
		}
	}()
	p := parser{lexer: lexer{rest: template, size: len(template), at: &at}}
	body, _ := p.block()
	return r.capture(body), nil
}

// String returns v as JavaScript's String does, for which 1.0 is "1".
func String(v node.Value) (string, error) { return spell(`{{ "" ~ v }}`, v) }

// JSON returns v as JSON.stringify does.
func JSON(v node.Value) (string, error) { return spell("{{ v | dump }}", v) }

// IndentedJSON is like [JSON], with two spaces for each level.
func IndentedJSON(v node.Value) (string, error) { return spell("{{ v | dump(2) }}", v) }

func spell(template string, v node.Value) (string, error) {
	vars := &yaml.Node{Kind: yaml.MappingNode}
	if v.Node != nil {
		vars.Content = []*yaml.Node{node.Literal("v", 0), v.Node}
	}
	return Render(template, Scope{Vars: node.Value{Node: vars}})
}

// A failure unwinds the parser or the renderer as far as Render.
type failure string

func failf(format string, args ...any) failure { return failure(fmt.Sprintf(format, args...)) }

func checkSize(size int) {
	if size > maxSize {
		panic(failf("the template expands past the limit of %d MiB", maxSize>>20))
	}
}
