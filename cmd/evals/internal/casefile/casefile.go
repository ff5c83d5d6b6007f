// Package casefile adds generated cases to an eval file and takes them out, and
// leaves every other byte of the file as it is.
package casefile

import (
	"bytes"
	"encoding/json"
	"errors"
	"path"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/evals/evals/internal/text/jsonenc"
)

// A Syntax is the way that a file is written.
type Syntax int

// The syntaxes.
const (
	Other Syntax = iota // markdown, which has no place for a marker
	JSON
	JSONL
	YAML
)

// SyntaxOf goes by a file's name.
func SyntaxOf(name string) Syntax {
	switch strings.ToLower(path.Ext(name)) {
	case ".json":
		return JSON
	case ".jsonl", ".ndjson":
		return JSONL
	case ".yaml", ".yml":
		return YAML
	}
	return Other
}

// A File is an eval file's bytes, and where its lists lie in them.
type File struct {
	// Lists are the file itself, if it is a list, or else those under its keys.
	Lists []*List

	name string
	data []byte
}

// A List may be one of cases.
type List struct {
	Key   string // empty if the file is the list
	Items []Item

	// start and end lie inside the brackets. Only JSON has those.
	start, end int
	// indent is what stands before each item's dash. Only YAML has those.
	indent string
}

// An Item is one value in a list.
type Item struct {
	// Value is the item as JSON, whatever the file's syntax.
	Value      gjson.Result
	start, end int
}

// Generated reports whether the item belongs to a generator. Nothing but the
// boolean true says so.
func (i Item) Generated() bool { return i.Value.Get("_meta.generated").Type == gjson.True }

// An Object is a case to write, with its keys in order.
type Object []Field

// A Field is a key and its value as JSON.
type Field struct {
	Key   string
	Value json.RawMessage
}

type value interface {
	string | bool | int | []string | Object | []Object
}

// With returns o with one more field.
func With[V value](o Object, key string, v V) Object {
	return append(slices.Clip(o), Field{key, marshal(v)})
}

// MarshalJSON implements [json.Marshaler].
func (o Object) MarshalJSON() ([]byte, error) {
	members := make([][]byte, len(o))
	for i, field := range o {
		members[i] = slices.Concat(marshal(field.Key), []byte(":"), field.Value)
	}
	return slices.Concat([]byte("{"), bytes.Join(members, []byte(",")), []byte("}")), nil
}

func marshal[V value](v V) json.RawMessage { return json.RawMessage(jsonenc.Compact(v)) }

var (
	byteOrderMark = []byte("\uFEFF")
	errLayout     = errors.New("its layout cannot be edited safely; save it as UTF-8, with LF or CRLF line ends and, in YAML, each case after a dash of its own")
)

// Parse finds the lists in data, which is the file called name.
func Parse(name string, data []byte) (*File, error) {
	f := &File{name: name, data: data}
	start := len(data) - len(bytes.TrimPrefix(data, byteOrderMark))
	ok := false
	switch f.syntax() {
	case JSON:
		ok = f.parseJSON(start)
	case JSONL:
		ok = f.parseLines(start)
	case YAML:
		ok = f.parseYAML(start)
	}
	if !ok {
		return nil, errLayout
	}
	return f, nil
}

func (f *File) syntax() Syntax {
	syntax := SyntaxOf(f.name)
	if syntax == JSONL && bytes.HasPrefix(bytes.TrimLeft(f.data, "\uFEFF \t\r\n"), []byte("[")) {
		return JSON
	}
	return syntax
}

// Generated returns the generated items of every list.
func (f *File) Generated() []Item {
	var items []Item
	for _, list := range f.Lists {
		items = append(items, slices.DeleteFunc(slices.Clone(list.Items), func(i Item) bool { return !i.Generated() })...)
	}
	return items
}

// HasNotes reports whether a person has left more in the file than settings: an
// object in a list, which need not count as a case, or a comment, which may be one.
func (f *File) HasNotes() bool {
	for _, list := range f.Lists {
		if slices.ContainsFunc(list.Items, func(i Item) bool { return i.Value.IsObject() && !i.Generated() }) {
			return true
		}
	}
	return f.syntax() == YAML && yamlComment.Match(f.data)
}

// Replace returns the file without its generated items, and with cases in the
// list into: where its first generated item was, or else at its end. With no
// cases, into may be nil.
func (f *File) Replace(into *List, cases []Object) ([]byte, error) {
	data := f.data
	for _, list := range slices.Backward(f.Lists) { // so that earlier offsets still hold
		var added []Object
		if list == into {
			added = cases
		}
		switch {
		case len(added) == 0 && !slices.ContainsFunc(list.Items, Item.Generated):
		case f.syntax() == JSON:
			data = slices.Concat(data[:list.start], f.spliceJSON(list, added), data[list.end:])
		default:
			data = f.spliceLines(data, list, added)
		}
	}
	after, err := Parse(f.name, data)
	if err != nil || len(after.Generated()) != len(cases) || !slices.Equal(after.authored(), f.authored()) {
		return nil, errLayout
	}
	return data, nil
}

// authored returns what each of a person's items means. In YAML the same bytes
// can mean something else beside new ones.
func (f *File) authored() (values []string) {
	for _, list := range f.Lists {
		for _, item := range list.Items {
			if !item.Generated() {
				values = append(values, list.Key+"\x00"+item.Value.Raw)
			}
		}
	}
	return values
}

func (f *File) lineEnd() string {
	if bytes.Contains(f.data, []byte("\r\n")) {
		return "\r\n"
	}
	return "\n"
}
