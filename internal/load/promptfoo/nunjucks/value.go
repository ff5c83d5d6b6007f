package nunjucks

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf16"

	"github.com/evals/evals/internal/load/node"
)

// A value is one of JavaScript's. Its String is JavaScript's String(v).
type value interface{ String() string }

type (
	nothing string
	boolean bool
	number  float64
	text    string
	list    struct {
		items []value
		extent
	}
	object struct {
		keys   []string
		fields map[string]value
		extent
	}
)

const (
	undefined nothing = "undefined"
	null      nothing = "null"
)

func (n nothing) String() string { return string(n) }
func (b boolean) String() string { return strconv.FormatBool(bool(b)) }
func (t text) String() string    { return string(t) }
func (l *list) String() string   { return l.join(",") }
func (*object) String() string   { return "[object Object]" }

func (n number) String() string {
	switch f := float64(n); {
	case f == 0:
		return "0"
	case math.IsInf(f, 0):
		return strings.TrimPrefix(strconv.FormatFloat(f, 'f', -1, 64), "+") + "inity"
	case math.Abs(f) >= 1e21 || math.Abs(f) < 1e-6:
		return strings.Replace(strconv.FormatFloat(f, 'e', -1, 64), "e-0", "e-", 1)
	default:
		return strconv.FormatFloat(f, 'f', -1, 64)
	}
}

// An extent is how large a list or an object is when written out. Shared items can
// make that far more than the memory it takes.
type extent struct{ size, depth int }

func extentOf(v value) extent {
	switch v := v.(type) {
	case text:
		return extent{size: len(v)}
	case *list:
		return v.extent
	case *object:
		return v.extent
	}
	return extent{}
}

func size(v value) int { return extentOf(v).size }

// itemSize is what an item counts for, apart from its text.
const itemSize = 16

func measure(items []value) (total extent) {
	for _, item := range items {
		e := extentOf(item)
		total = extent{total.size + e.size + itemSize, max(total.depth, e.depth+1)}
		checkSize(total.size)
	}
	if total.depth > node.MaxDepth {
		panic(failure(node.TooDeep))
	}
	return total
}

func newList(items []value) *list { return &list{items, measure(items)} }

// newObject takes keys and values in turn. As in JavaScript, whole numbers come first.
func newObject(pairs ...value) *object {
	o := &object{fields: make(map[string]value, len(pairs)/2), extent: measure(pairs)}
	for pair := range slices.Chunk(pairs, 2) {
		key := pair[0].String()
		if o.fields[key] == nil {
			o.keys = append(o.keys, key)
		}
		o.fields[key] = pair[1]
	}
	slices.SortStableFunc(o.keys, func(a, b string) int { return cmp.Compare(index(a), index(b)) })
	return o
}

// index returns the position that key names, or one past every position.
func index(key string) int {
	if key != "" && key[0] >= '0' && key[0] <= '9' {
		if i, err := strconv.Atoi(key); err == nil && strconv.Itoa(i) == key {
			return i
		}
	}
	return math.MaxInt
}

func fromNode(n node.Value) value {
	var items []value
	for _, child := range n.Content {
		items = append(items, fromNode(node.Value{Node: child}))
	}
	switch {
	case n.IsMap():
		return newObject(items...)
	case n.IsList():
		return newList(items)
	case n.IsNull():
		return null
	case n.IsBool():
		return boolean(n.IsTrue())
	case (n.Tag == "!!int" || n.Tag == "!!float") && !strings.Contains(n.Value, "_"): // promptfoo's YAML has no 1_000
		if f, ok := n.Number(); ok || n.Decode(&f) == nil {
			return number(f)
		}
	}
	return text(n.Value)
}

func member(v, key value) value {
	name := key.String()
	switch v := v.(type) {
	case *object:
		return cmp.Or[value](v.fields[name], undefined)
	case *list:
		if name == "length" {
			return number(len(v.items))
		}
		return arguments(v.items).at(index(name))
	case text:
		u := units(string(v))
		if name == "length" {
			return number(len(u))
		}
		if i := index(name); i < len(u) {
			return fromUnits(u[i : i+1])
		}
	}
	return undefined
}

func (l *list) join(separator string) string {
	var b strings.Builder
	for i, item := range l.items {
		if i > 0 {
			b.WriteString(separator)
		}
		b.WriteString(printed(item))
		checkSize(b.Len())
	}
	return b.String()
}

func isNothing(v value) bool { return v == undefined || v == null }

// printed returns v as {{ }} writes it.
func printed(v value) string {
	if isNothing(v) {
		return ""
	}
	return v.String()
}

func truthy(v value) bool {
	if n, ok := v.(number); ok {
		return n != 0 && !math.IsNaN(float64(n))
	}
	return !isNothing(v) && v != boolean(false) && v != text("")
}

// units returns s as JavaScript counts and orders it.
func units(s string) []uint16 { return utf16.Encode([]rune(s)) }

func fromUnits(u []uint16) text { return text(utf16.Decode(u)) }

func characters(t text) []value { return split(string(t), "").items }

func split(s, separator string) *list {
	checkSize(strings.Count(s, separator) * itemSize)
	var items []value
	for part := range strings.SplitSeq(s, separator) {
		items = append(items, text(part))
	}
	return newList(items)
}

// IsSpace reports whether JavaScript takes r for white space.
func IsSpace(r rune) bool { return r == '\ufeff' || r != '\u0085' && unicode.IsSpace(r) }

// Trim is JavaScript's trim.
func Trim(s string) string { return strings.TrimFunc(s, IsSpace) }
