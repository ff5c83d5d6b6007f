// Package node parses JSON and YAML into one tree that keeps each value's line.
package node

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

// A Value is a parsed JSON or YAML value. The zero Value is an absent one.
type Value struct{ *yaml.Node }

// IsMap reports whether the value is a map.
func (d Value) IsMap() bool { return d.Node != nil && d.Kind == yaml.MappingNode }

// IsList reports whether the value is a list.
func (d Value) IsList() bool { return d.Node != nil && d.Kind == yaml.SequenceNode }

// IsNull reports whether the value is null or absent.
func (d Value) IsNull() bool { return d.Node == nil || d.Tag == "!!null" }

// IsBool reports whether the value is a boolean.
func (d Value) IsBool() bool { return d.Node != nil && d.Tag == "!!bool" }

// IsText reports whether the value is a string, a number or a boolean.
func (d Value) IsText() bool { return !d.IsNull() && d.Kind == yaml.ScalarNode }

// IsString reports whether the value is a string, and not another scalar.
func (d Value) IsString() bool { return d.IsText() && d.Tag == "!!str" }

// IsTrue reports whether the value is the boolean true.
func (d Value) IsTrue() bool { return d.IsBool() && strings.EqualFold(d.Value, "true") }

// Text returns a string, number or boolean as written, and "" for the rest.
func (d Value) Text() string {
	if !d.IsText() {
		return ""
	}
	return d.Value
}

// Word returns the text without the space around it.
func (d Value) Word() string { return strings.TrimSpace(d.Text()) }

// Pairs yields a map's keys and values.
func (d Value) Pairs() iter.Seq2[Value, Value] {
	return func(yield func(key, value Value) bool) {
		for i := 0; d.IsMap() && i < len(d.Content); i += 2 {
			if !yield(Value{d.Content[i]}, Value{d.Content[i+1]}) {
				return
			}
		}
	}
}

// Items yields a list's items. Any other value but null is a list of one.
func (d Value) Items() iter.Seq[Value] {
	return func(yield func(Value) bool) {
		if !d.IsList() {
			_ = d.IsNull() || yield(d)
			return
		}
		for _, item := range d.Content {
			if !yield(Value{item}) {
				return
			}
		}
	}
}

// Some reports whether one of [Value.Items] passes test.
func (d Value) Some(test func(Value) bool) bool {
	for item := range d.Items() {
		if test(item) {
			return true
		}
	}
	return false
}

// Get returns the value of the first of the folded keys that is not null.
func (d Value) Get(keys ...string) Value {
	var found Value
	best := len(keys)
	for key, value := range d.Pairs() {
		folded := suggest.Fold(key.Value)
		for i, wanted := range keys[:best] {
			if folded == wanted && !value.IsNull() {
				found, best = value, i
				break
			}
		}
	}
	return found
}

// Count returns the number of values in d, itself included.
func (d Value) Count() int {
	n := 1
	for _, child := range d.Content {
		n += Value{child}.Count()
	}
	return n
}

// JSON returns the value as compact JSON.
func (d Value) JSON() string {
	return d.EncodeJSON(func(v Value, isKey bool) string {
		switch lower := strings.ToLower(v.Text()); {
		case isKey:
		case v.IsNull():
			return "null"
		case v.Tag != "!!str" && json.Valid([]byte(lower)):
			return lower
		}
		return jsonenc.Compact(v.Value)
	})
}

// EncodeJSON is like JSON, with scalar to encode each key and each scalar value.
func (d Value) EncodeJSON(scalar func(v Value, isKey bool) string) string {
	var parts []string
	switch {
	case d.IsMap():
		for key, value := range d.Pairs() {
			parts = append(parts, scalar(key, true)+":"+value.EncodeJSON(scalar))
		}
		return "{" + strings.Join(parts, ",") + "}"
	case d.IsList():
		for item := range d.Items() {
			parts = append(parts, item.EncodeJSON(scalar))
		}
		return "[" + strings.Join(parts, ",") + "]"
	}
	return scalar(d, false)
}

// Number returns the value as a finite number, if it is one.
func (d Value) Number() (float64, bool) {
	number, err := strconv.ParseFloat(d.Word(), 64)
	return number, err == nil && !math.IsNaN(number) && !math.IsInf(number, 0)
}

// Literal holds text that did not go through YAML.
func Literal(text string, line int) *yaml.Node {
	return &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: text, Line: line}
}
