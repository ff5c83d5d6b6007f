package assertion

import (
	"errors"
	"fmt"
	"path"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/evals/evals/internal/load/node"
	"github.com/evals/evals/internal/load/promptfoo/code"
	"github.com/evals/evals/internal/load/promptfoo/nunjucks"
	"github.com/evals/evals/internal/text/excerpt"
	"github.com/evals/evals/internal/text/plain"
)

const fileScheme = "file://"

// value returns the assertion's value, rendered or read from its file. Where
// that file is code, it returns the value as written, and the code.
func (a assertion) value() (node.Value, *code.Ref, error) {
	value := a.at.field("value").Value
	switch {
	case value.IsList():
		list := &yaml.Node{Kind: yaml.SequenceNode, Tag: "!!seq", Line: value.Line}
		for item := range value.Items() {
			filled, err := a.fill(item)
			if err != nil {
				return node.Value{}, nil, err
			}
			list.Content = append(list.Content, filled.Node)
		}
		return node.Value{Node: list}, nil, nil
	case strings.HasPrefix(value.Text(), "package:"):
		return node.Value{}, nil, errors.New("a value from a package is not supported; call it from a file")
	case strings.HasPrefix(value.Text(), fileScheme) && code.Names(value.Value):
		ref, err := a.open(value.Value)
		return value, &ref, err
	}
	value, err := a.fill(value)
	return value, nil, err
}

func (b *builder) fill(value node.Value) (node.Value, error) {
	if !isString(value) {
		return value, nil
	}
	if name, isFile := strings.CutPrefix(value.Value, fileScheme); isFile {
		return b.values.get(name, func() (node.Value, error) { return b.read(name) })
	}
	text, err := nunjucks.Render(value.Value, b.Scope)
	return literal(text), err
}

func (r *Reader) open(name string) (code.Ref, error) {
	return r.code.get(name, func() (code.Ref, error) {
		ref, err := code.Open(r.config, name)
		if err == nil {
			r.noteFile(ref.Path)
		}
		return ref, err
	})
}

// read returns a file's data, or its trimmed text, which is no template.
func (r *Reader) read(name string) (node.Value, error) {
	fail := func(why any) (node.Value, error) {
		return node.Value{}, fmt.Errorf("the file %s: %v", plain.Word(name), why)
	}
	ending, _, _ := strings.Cut(strings.ToLower(path.Ext(name)), ":")
	switch {
	case ending == ".rb":
		return fail("Ruby is not supported")
	case code.Names(name):
		return fail("code cannot be an item of a list")
	}
	file, err := r.opener.Open(name)
	if err != nil {
		return node.Value{}, err
	}
	r.noteFile(file.Path)
	if ending != ".json" && ending != ".yaml" && ending != ".yml" {
		return literal(nunjucks.Trim(file.Text)), nil
	}
	value, err := parse(file.Text)
	if err != nil {
		return fail(err)
	}
	return value, nil
}

// parse reads JSON or YAML. Our YAML parser refuses some JSON.
func parse(text string) (node.Value, error) {
	root, errs := node.ParseJSON(text)
	if root == nil {
		root, errs = node.ParseYAML(text)
	}
	if len(errs) > 0 {
		return node.Value{Node: root}, fmt.Errorf("line %d: %s", errs[0].Line, errs[0].Message)
	}
	return node.Value{Node: root}, nil
}

func literal(text string) node.Value { return node.Value{Node: node.Literal(text, 0)} }

func isNumber(v node.Value) bool { return v.IsText() && (v.Tag == "!!int" || v.Tag == "!!float") }

func isString(v node.Value) bool { return v.IsText() && !v.IsBool() && !isNumber(v) }

// stringOf is JavaScript's String, for which 1.0 is "1".
func stringOf(v node.Value) (string, error) {
	if isString(v) || v.IsNull() {
		return v.Text(), nil
	}
	return nunjucks.String(v)
}

func shown(v node.Value) string {
	switch {
	case v.Node == nil:
		return "nothing"
	case isString(v):
		return excerpt.Quote(v.Value)
	}
	return verbatim(v.JSON())
}
