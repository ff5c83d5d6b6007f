package nunjucks

import (
	"encoding/json"
	"fmt"
	"math"
	"strings"

	"github.com/evals/evals/internal/load/node"
)

// load is JSON.parse, which promptfoo adds as a filter.
func load(a arguments) value {
	s := a[0].String()
	if json.Valid([]byte(s)) {
		if root, _ := node.ParseJSON(s); root != nil {
			return fromNode(node.Value{Node: root})
		}
	}
	panic(failure(`the filter "load" was given text that is not JSON`))
}

// dump is JSON.stringify.
func dump(a arguments) value {
	if a[0] == undefined {
		return undefined
	}
	const maxIndent = 10
	var e encoder
	switch v := a.at(1).(type) {
	case number:
		e.indent = strings.Repeat(" ", max(0, min(toInt(v), maxIndent)))
	case text:
		e.indent = string(v[:min(len(v), maxIndent)])
	}
	e.value(a[0], 0)
	return text(e.String())
}

type encoder struct {
	strings.Builder
	indent string
}

func (e *encoder) value(v value, depth int) {
	checkSize(e.Len())
	switch v := v.(type) {
	case text:
		e.quote(string(v))
	case *list:
		e.sequence("[]", len(v.items), depth, func(i int) { e.value(v.items[i], depth+1) })
	case *object:
		var keys []string
		for _, key := range v.keys {
			if v.fields[key] != undefined {
				keys = append(keys, key)
			}
		}
		e.sequence("{}", len(keys), depth, func(i int) {
			e.quote(keys[i])
			e.WriteByte(':')
			if e.indent != "" {
				e.WriteByte(' ')
			}
			e.value(v.fields[keys[i]], depth+1)
		})
	default:
		if f := toNumber(v); math.IsNaN(f) || math.IsInf(f, 0) {
			v = null
		}
		e.WriteString(v.String())
	}
}

func (e *encoder) sequence(brackets string, n, depth int, item func(int)) {
	e.WriteByte(brackets[0])
	for i := range n {
		if i > 0 {
			e.WriteByte(',')
		}
		e.newline(depth + 1)
		item(i)
	}
	if n > 0 {
		e.newline(depth)
	}
	e.WriteByte(brackets[1])
}

func (e *encoder) newline(depth int) {
	if e.indent != "" {
		e.WriteString("\n" + strings.Repeat(e.indent, depth))
	}
}

// quote differs from encoding/json, which always escapes U+2028 and U+2029.
func (e *encoder) quote(s string) {
	e.WriteByte('"')
	for _, r := range s {
		switch i := strings.IndexRune("\"\\\b\f\n\r\t", r); {
		case i >= 0:
			e.WriteString(`\` + `"\bfnrt`[i:i+1])
		case r < ' ':
			fmt.Fprintf(e, `\u%04x`, r)
		default:
			e.WriteRune(r)
		}
	}
	e.WriteByte('"')
}
