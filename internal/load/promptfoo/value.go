package promptfoo

import (
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/evals/evals/internal/load/layout"
	"github.com/evals/evals/internal/load/node"
	"github.com/evals/evals/internal/load/promptfoo/assertion"
	"github.com/evals/evals/internal/load/promptfoo/code"
	"github.com/evals/evals/internal/load/source"
	"github.com/evals/evals/internal/load/spec"
)

// This file treats values as JavaScript does. Nodes are shared, so none is changed.

const fileURL = "file://"

// A written is a value, with the file that its lines are in.
type written = assertion.Written

func within(w written, v node.Value) written { return written{Path: w.Path, Value: v} }

func field(w written, key string) written { return within(w, get(w.Value, key)) }

func errorAt(w written, format string, args ...any) spec.Problem {
	if w.Node == nil {
		return spec.Errorf(w.Path, 1, format, args...)
	}
	return spec.Errorf(w.Path, w.Line, format, args...)
}

// parse reads JSON, JSONL or YAML. promptfoo reads a .json file as YAML, and so allows comments.
func parse(s *source.File) (node.Value, []node.Error) {
	read := node.ParseYAML
	switch layout.FormatOf(s.Path) {
	case layout.JSONLines:
		read = node.ParseJSONLines
	case layout.JSON:
		read = node.ParseJSON
	}
	root, errs := read(s.Text)
	if root == nil && layout.FormatOf(s.Path) == layout.JSON {
		if loose, looseErrs := node.ParseYAML(s.Text); (node.Value{Node: loose}).IsMap() && loose.Style == yaml.FlowStyle {
			root, errs = loose, looseErrs
		}
	}
	return node.Value{Node: root}, errs
}

// get is exact, since promptfoo takes no other spelling of a key.
func get(v node.Value, key string) node.Value {
	return code.Field(v, key)
}

func has(v node.Value, keys ...string) bool {
	return slices.ContainsFunc(keys, func(key string) bool { return !get(v, key).IsNull() })
}

// first returns the first value that is not null.
func first[V interface{ IsNull() bool }](values ...V) (none V) {
	for _, v := range values {
		if !v.IsNull() {
			return v
		}
	}
	return none
}

func isFileURL(v node.Value) bool { return strings.HasPrefix(v.Text(), fileURL) }

func text(s string, line int) node.Value { return node.Value{Node: node.Literal(s, line)} }

func newMap(line int) node.Value {
	return node.Value{Node: &yaml.Node{Kind: yaml.MappingNode, Tag: "!!map", Line: line}}
}

func newList(line int, items ...node.Value) node.Value {
	list := &yaml.Node{Kind: yaml.SequenceNode, Tag: "!!seq", Line: line}
	for _, item := range items {
		list.Content = append(list.Content, item.Node)
	}
	return node.Value{Node: list}
}

// add appends a pair to a map that is being built, unless the value is absent.
func add(m node.Value, key string, value node.Value) {
	if value.Node != nil {
		m.Content = append(m.Content, node.Literal(key, value.Line), value.Node)
	}
}

// merge returns a new map, in which later values win and a key keeps its first place.
func merge(maps ...node.Value) node.Value {
	merged, at := newMap(1), map[string]int{}
	for _, m := range maps {
		for key, value := range m.Pairs() {
			merged.Line = m.Line
			if i, ok := at[key.Value]; ok {
				merged.Content[i] = value.Node
				continue
			}
			merged.Content = append(merged.Content, key.Node, value.Node)
			at[key.Value] = len(merged.Content) - 1
		}
	}
	return merged
}

// mapValues returns v with each value of a map, or item of a list, replaced. It copies v only if one changes.
func mapValues(v node.Value, f func(key string, value node.Value) node.Value) node.Value {
	result := v
	for i := 0; v.Node != nil && i < len(v.Content); i++ {
		key := ""
		if v.IsMap() {
			key = v.Content[i].Value
			i++
		}
		if changed := f(key, node.Value{Node: v.Content[i]}); changed.Node != v.Content[i] {
			if result == v {
				result.Node = &yaml.Node{Kind: v.Kind, Tag: v.Tag, Line: v.Line, Content: slices.Clone(v.Content)}
			}
			result.Content[i] = changed.Node
		}
	}
	return result
}

// mapStrings returns v with each string in it, at any depth, replaced.
func mapStrings(v node.Value, f func(node.Value) string) node.Value {
	if !v.IsString() {
		return mapValues(v, func(_ string, value node.Value) node.Value { return mapStrings(value, f) })
	}
	if changed := f(v); changed != v.Value {
		return text(changed, v.Line)
	}
	return v
}

// moved copies a value from another file to the line that brings it in.
func moved(v node.Value, line int) node.Value {
	if v.Node == nil {
		return node.Value{Node: &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!null", Line: line}}
	}
	n := &yaml.Node{Kind: v.Kind, Tag: v.Tag, Style: v.Style, Value: v.Value, Line: line}
	for _, child := range v.Content {
		n.Content = append(n.Content, moved(node.Value{Node: child}, line).Node)
	}
	return node.Value{Node: n}
}
