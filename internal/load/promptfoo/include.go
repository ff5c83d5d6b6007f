package promptfoo

import (
	"net/url"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/evals/evals/internal/load/node"
	"github.com/evals/evals/internal/load/promptfoo/code"
	"github.com/evals/evals/internal/load/spec"
	"github.com/evals/evals/internal/text/plain"
)

// What $ref and file:// may add to a config, which is what YAML's aliases may.
const (
	maxIncludedValues = 1_000_000
	maxIncludedBytes  = 64 << 20
)

// An includer puts values in the place of the $ref or file:// that names them.
type includer struct {
	files         *files
	documents     map[place]written
	values, bytes int
	problems      []spec.Problem
}

// take returns the problems since it was last called.
func (in *includer) take() []spec.Problem {
	problems := in.problems
	in.problems = nil
	return problems
}

func (in *includer) fail(at written, format string, args ...any) {
	in.problems = append(in.problems, errorAt(at, format, args...))
}

func (in *includer) full() bool { return in.values > maxIncludedValues || in.bytes > maxIncludedBytes }

// count reports whether there is room for v.
func (in *includer) count(v node.Value, at written) bool {
	var measure func(node.Value)
	measure = func(v node.Value) {
		in.values, in.bytes = in.values+1, in.bytes+len(v.Value)
		for i := 0; i < len(v.Content) && !in.full(); i++ {
			measure(node.Value{Node: v.Content[i]})
		}
	}
	if measure(v); in.full() && len(in.problems) == 0 {
		in.fail(at, "$ref and file:// expand past the limit of %d values or %d MiB", maxIncludedValues, maxIncludedBytes>>20)
	}
	return !in.full()
}

func (in *includer) document(at place, r role, from written) (written, bool) {
	doc, ok := in.documents[at]
	if !ok {
		var problems []spec.Problem
		if doc, problems = in.files.data(at, r, from); problems != nil {
			in.problems = append(in.problems, problems...)
			return doc, false
		}
		in.documents[at] = doc
	}
	return doc, true
}

// refs returns v, a part of doc, with each $ref expanded.
func (in *includer) refs(doc written, v node.Value, depth int) node.Value {
	ref := within(doc, get(v, "$ref"))
	switch {
	case !ref.IsString():
		return mapValues(v, func(key string, value node.Value) node.Value {
			if key == "parameters" && has(v, "name") { // a tool's schema has references of its own
				return value
			}
			return in.refs(doc, value, depth+1)
		})
	case depth > node.MaxDepth:
		in.fail(ref, "the $ref %s leads back to itself, or %s", plain.Quote(ref.Text(), 200), node.TooDeep)
		in.values += maxIncludedValues // so that each of its other paths stops too
		return v
	case in.full():
		in.count(v, ref)
		return v
	}
	home, target := in.follow(doc, ref, depth)
	if target.Node == nil || !in.count(target, ref) {
		return v
	}
	if target = in.refs(home, target, depth+1); home.Path != doc.Path && in.count(target, ref) {
		target = moved(target, ref.Line)
	}
	if !target.IsMap() || len(v.Content) == 2 {
		return target
	}
	beside := newMap(v.Line)
	for key, value := range v.Pairs() {
		if key.Value != "$ref" {
			add(beside, key.Value, in.refs(doc, value, depth+1))
		}
	}
	return merge(target, beside)
}

var pointerEscapes = strings.NewReplacer("~1", "/", "~0", "~")

// follow returns what a $ref points at, with the document that holds it.
func (in *includer) follow(doc, ref written, depth int) (home written, target node.Value) {
	name, pointer, _ := strings.Cut(ref.Text(), "#")
	home = doc
	if name = strings.TrimPrefix(name, fileURL); strings.Contains(name, "://") {
		in.fail(ref, "a $ref to a URL is not supported; save the file in the repository")
		return home, target
	} else if name != "" {
		var ok bool
		if home, ok = in.document(place{path.Dir(doc.Path), name}, answers, ref); !ok {
			return home, target
		}
	}
	if unescaped, err := url.PathUnescape(pointer); err == nil {
		pointer = unescaped
	}
	target = home.Value
	for step := range strings.FieldsFuncSeq(pointer, func(r rune) bool { return r == '/' }) {
		if step = pointerEscapes.Replace(step); has(target, "$ref") && !has(target, step) {
			target = in.refs(home, target, depth+1)
		}
		if i, err := strconv.Atoi(step); err == nil && target.IsList() && i >= 0 && i < len(target.Content) {
			target = node.Value{Node: target.Content[i]}
		} else {
			target = get(target, step)
		}
	}
	if target.Node == nil {
		in.fail(ref, "the $ref %s points at nothing", plain.Quote(ref.Text(), 200))
	}
	return home, target
}

// inline returns w with each file:// replaced by the file, as promptfoo does in
// files of tests, of variables and of chats. Code and a test's variables stay.
func (in *includer) inline(w written, r role) node.Value {
	if !isFileURL(w.Value) {
		return mapValues(w.Value, func(key string, value node.Value) node.Value {
			if key == "vars" {
				return value
			}
			return in.inline(within(w, value), r)
		})
	}
	if code.Names(w.Text()) {
		return w.Value
	}
	named := in.files.beside(w.Text())
	found, err := in.files.glob(named)
	if err != nil {
		in.fail(w, "%v", err)
		return w.Value
	}
	if found[0] == named {
		return in.content(named, r, w)
	}
	var items []node.Value
	for _, at := range found {
		items = slices.AppendSeq(items, in.content(at, r, w).Items())
	}
	return newList(w.Line, items...)
}

func (in *includer) content(at place, r role, from written) node.Value {
	content := from.Value
	if isData(at.name) {
		if doc, ok := in.document(at, r, from); ok {
			content = doc.Value
		}
	} else if file, err := in.files.open(at, r); err != nil {
		in.fail(from, "%v", err)
	} else if isCSV(at.name) {
		in.fail(from, "a CSV file is not supported here; save it as JSON or YAML")
	} else {
		content = text(file.Text, from.Line)
	}
	if !in.count(content, from) {
		return from.Value
	}
	return moved(content, from.Line)
}
