package discover

import (
	"encoding/json"
	"iter"
	"math"
	"strconv"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/evals/evals/internal/text/jsonenc"
	"github.com/evals/evals/internal/text/suggest"
)

// A datum is a parsed JSON or YAML value. The zero datum is an absent one.
type datum struct{ *yaml.Node }

// isMap reports whether the value is a map.
func (d datum) isMap() bool { return d.Node != nil && d.Kind == yaml.MappingNode }

// isList reports whether the value is a list.
func (d datum) isList() bool { return d.Node != nil && d.Kind == yaml.SequenceNode }

// isNull reports whether the value is null or absent.
func (d datum) isNull() bool { return d.Node == nil || d.Tag == "!!null" }

// isBool reports whether the value is a boolean.
func (d datum) isBool() bool { return d.Node != nil && d.Tag == "!!bool" }

// isText reports whether the value is a string, a number or a boolean.
func (d datum) isText() bool { return !d.isNull() && d.Kind == yaml.ScalarNode }

// isTrue reports whether the value is the boolean true.
func (d datum) isTrue() bool { return d.isBool() && strings.EqualFold(d.Value, "true") }

// text returns a string, number or boolean as written, and "" for the rest.
func (d datum) text() string {
	if !d.isText() {
		return ""
	}
	return d.Value
}

// word returns the text without the space around it.
func (d datum) word() string { return strings.TrimSpace(d.text()) }

// pairs yields a map's keys and values.
func (d datum) pairs() iter.Seq2[datum, datum] {
	return func(yield func(key, value datum) bool) {
		for i := 0; d.isMap() && i < len(d.Content); i += 2 {
			if !yield(datum{d.Content[i]}, datum{d.Content[i+1]}) {
				return
			}
		}
	}
}

// items yields a list's items. Any other value but null is a list of one.
func (d datum) items() iter.Seq[datum] {
	return func(yield func(datum) bool) {
		if !d.isList() {
			_ = d.isNull() || yield(d)
			return
		}
		for _, item := range d.Content {
			if !yield(datum{item}) {
				return
			}
		}
	}
}

// get returns the value of the first of the folded keys that is not null.
func (d datum) get(keys ...string) datum {
	var found datum
	best := len(keys)
	for key, value := range d.pairs() {
		folded := suggest.Fold(key.Value)
		for i, wanted := range keys[:best] {
			if folded == wanted && !value.isNull() {
				found, best = value, i
				break
			}
		}
	}
	return found
}

// count returns the number of values in d, itself included.
func (d datum) count() int {
	n := 1
	for _, child := range d.Content {
		n += datum{child}.count()
	}
	return n
}

// json returns the value as compact JSON.
func (d datum) json() string {
	var parts []string
	switch {
	case d.isNull():
		return "null"
	case d.isMap():
		for key, value := range d.pairs() {
			parts = append(parts, jsonenc.Compact(key.Value)+":"+value.json())
		}
		return "{" + strings.Join(parts, ",") + "}"
	case d.isList():
		for item := range d.items() {
			parts = append(parts, item.json())
		}
		return "[" + strings.Join(parts, ",") + "]"
	case d.Tag != "!!str" && json.Valid([]byte(strings.ToLower(d.Value))):
		return strings.ToLower(d.Value)
	}
	return jsonenc.Compact(d.Value)
}

// number returns the value as a finite number, if it is one.
func (d datum) number() (float64, bool) {
	number, err := strconv.ParseFloat(d.word(), 64)
	return number, err == nil && !math.IsNaN(number) && !math.IsInf(number, 0)
}

// literalNode holds text that did not go through YAML.
func literalNode(text string, line int) *yaml.Node {
	return &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: text, Line: line}
}
