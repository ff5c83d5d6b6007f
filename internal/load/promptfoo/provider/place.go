package provider

import (
	"path"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/evals/evals/internal/load/node"
	"github.com/evals/evals/internal/load/promptfoo/code"
	"github.com/evals/evals/internal/load/promptfoo/nunjucks"
	"github.com/evals/evals/internal/load/promptfoo/opener"
	"github.com/evals/evals/internal/load/spec"
	"github.com/evals/evals/internal/text/lazyregexp"
	"github.com/evals/evals/internal/text/plain"
)

// A place is where a provider is written, with what reading it has met.
type place struct {
	base  *opener.Opener
	path  string
	line  int
	scope nunjucks.Scope

	files    []string
	problems []spec.Problem
}

func (at *place) errorf(line int, format string, args ...any) {
	at.problems = append(at.problems, spec.Errorf(at.path, line, format, args...))
}

func isDataFile(ref string) bool {
	return strings.HasPrefix(ref, "file://") && slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(path.Ext(ref)))
}

// parse returns the path of a file:// and its value, which is absent after a problem.
func (at *place) parse(ref string) (string, node.Value) {
	name := strings.TrimPrefix(ref, "file://")
	if code.Names(name) {
		at.errorf(at.line, "%s is code, which a provider's settings cannot come from", plain.Word(name))
		return "", node.Value{}
	}
	file, err := at.base.Open(name)
	if err != nil {
		at.errorf(at.line, "%v", err)
		return "", node.Value{}
	}
	found := file.Path
	at.files = append(at.files, found)
	if !isDataFile(ref) {
		return found, node.Value{Node: node.Literal(file.Text, at.line)}
	}
	parse := node.ParseYAML
	if strings.EqualFold(path.Ext(ref), ".json") {
		parse = node.ParseJSON
	}
	root, errs := parse(file.Text)
	if len(errs) > 0 {
		at.problems = append(at.problems, file.SyntaxProblems(errs)...)
		return "", node.Value{}
	}
	return found, node.Value{Node: root}
}

// withFiles returns v with each file:// replaced by the file's value.
func (at *place) withFiles(v node.Value) node.Value {
	return mapTexts(v, func(text node.Value) node.Value {
		if strings.HasPrefix(text.Value, "file://") {
			if _, value := at.parse(text.Value); value.Node != nil {
				return value
			}
		}
		return text
	})
}

var envTemplate = lazyregexp.New(`\{\{\s*env[.\[][^{}]*\}\}`)

// withEnv fills in the templates in v that read env, and leaves the rest.
func (at *place) withEnv(v node.Value) node.Value {
	return mapTexts(v, func(text node.Value) node.Value {
		return node.Value{Node: node.Literal(envTemplate.ReplaceAllStringFunc(text.Value, func(template string) string {
			filled := at.render(template, text.Line, node.Value{})
			if filled == "" && !strings.Contains(template, "|") { // it is not set
				return template
			}
			return filled
		}), text.Line)}
	})
}

// withVars fills in all of v's templates.
func (at *place) withVars(v, vars node.Value) node.Value {
	return mapTexts(v, func(text node.Value) node.Value {
		return node.Value{Node: node.Literal(at.render(text.Value, at.line, vars), text.Line)}
	})
}

func (at *place) render(template string, line int, vars node.Value) string {
	text, err := nunjucks.Render(template, nunjucks.Scope{Vars: vars, Env: at.scope.Env})
	if err != nil {
		at.errorf(line, "%v", err)
		return template
	}
	return text
}

// mapTexts returns a copy of v in which edit has replaced each string but the keys.
func mapTexts(v node.Value, edit func(node.Value) node.Value) node.Value {
	switch {
	case v.IsString():
		return edit(v)
	case !v.IsMap() && !v.IsList():
		return v
	}
	copied := *v.Node
	copied.Content = slices.Clone(v.Content)
	for i, child := range copied.Content {
		if v.IsList() || i%2 == 1 {
			copied.Content[i] = mapTexts(node.Value{Node: child}, edit).Node
		}
	}
	return node.Value{Node: &copied}
}

// filter returns a map of those of v's pairs whose keys are kept.
func filter(v node.Value, keep func(key string) bool) node.Value {
	kept := &yaml.Node{Kind: yaml.MappingNode, Tag: "!!map"}
	for key, value := range v.Pairs() {
		if keep(key.Text()) {
			kept.Content = append(kept.Content, key.Node, value.Node)
		}
	}
	return node.Value{Node: kept}
}

// overlay returns a map of the pairs of both. Those of over win.
func overlay(under, over node.Value) node.Value {
	all := filter(under, func(key string) bool { return code.Field(over, key).Node == nil })
	if over.IsMap() {
		all.Content = append(all.Content, over.Content...)
	}
	return all
}

func texts(v node.Value) (all []string) {
	for item := range v.Items() {
		all = append(all, item.Text())
	}
	return all
}
