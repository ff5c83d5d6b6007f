package adk

import (
	"slices"
	"strings"

	"github.com/evals/evals/internal/load/node"
	"github.com/evals/evals/internal/load/source"
	"github.com/evals/evals/internal/load/spec"
	"github.com/evals/evals/internal/text/plain"
	"github.com/evals/evals/internal/text/suggest"
)

// remarks are the keys that hold no check, wherever they are.
var remarks = strings.Fields("name description comment note notes tags metadata $schema")

// A decoder gathers the problems with one part of a file.
type decoder struct {
	file     *source.File
	notes    []string
	problems []spec.Problem
}

func (d *decoder) errorf(line int, format string, args ...any) {
	d.problems = append(d.problems, d.file.Errorf(line, format, args...))
}

// allow refuses an object that says anything under a key other than the known ones.
func (d *decoder) allow(object node.Value, what, known string) {
	if !object.IsMap() && !object.IsNull() {
		d.errorf(object.Line, "%s must be an object", what)
	}
	keys := strings.Fields(known)
	seen := make([]bool, len(keys))
	for key, value := range object.Pairs() {
		switch i := suggest.Index(keys, key.Value); {
		case value.IsNull():
		case i >= 0 && seen[i]:
			d.errorf(key.Line, "%s has %s in two spellings; keep one", what, keys[i])
		case i >= 0:
			seen[i] = true
		case !value.IsText() && len(value.Content) == 0: // ADK writes out its empty defaults
		case strings.HasPrefix(key.Value, "_"), suggest.Index(remarks, key.Value) >= 0, suggest.Index(d.notes, key.Value) >= 0:
		default:
			d.errorf(key.Line, "%s in %s is not supported%s", plain.Word(key.Value), what, suggest.Hint(key.Value, keys))
		}
	}
}

// list returns the items of a list, which may be absent.
func (d *decoder) list(v node.Value, what string) []node.Value {
	if !v.IsList() && !v.IsNull() {
		d.errorf(v.Line, "%s must be a list", what)
	}
	return slices.Collect(v.Items())
}

// text returns a string, which may be absent.
func (d *decoder) text(v node.Value, what string) string {
	if !v.IsText() && !v.IsNull() {
		d.errorf(v.Line, "%s must be text", what)
	}
	return v.Text()
}

// required returns the text that object must have under key.
func (d *decoder) required(object node.Value, what, key string) string {
	v := object.Get(suggest.Fold(key))
	if v.Word() == "" {
		d.errorf(object.Line, "%s needs text in %s", what, key)
	}
	return v.Text()
}

// flag returns a boolean, which may be absent.
func (d *decoder) flag(v node.Value, what string) bool {
	if !v.IsBool() && !v.IsNull() {
		d.errorf(v.Line, "%s must be true or false", what)
	}
	return v.IsTrue()
}
