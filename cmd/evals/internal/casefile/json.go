package casefile

import (
	"bytes"
	"cmp"
	"encoding/json"
	"strings"

	"github.com/tidwall/gjson"
)

const jsonSpace = " \t\r\n"

func (f *File) parseJSON(start int) bool {
	text := bytes.TrimRight(f.data[start:], jsonSpace)
	if !json.Valid(text) {
		return false
	}
	root := gjson.ParseBytes(text)
	root.Index += start // the offsets of its members count from this
	if root.IsArray() {
		f.Lists = []*List{jsonList("", root)}
		return true
	}
	for key, value := range root.ForEach {
		if value.IsArray() {
			f.Lists = append(f.Lists, jsonList(key.Str, value))
		}
	}
	return true
}

func jsonList(key string, array gjson.Result) *List {
	list := &List{Key: key, start: array.Index + 1, end: array.Index + len(array.Raw) - 1}
	for _, item := range array.ForEach {
		list.Items = append(list.Items, Item{item, item.Index, item.Index + len(item.Raw)})
	}
	return list
}

// spliceJSON returns the inside of a list after the edit. Each of a person's
// items keeps the space that led up to it.
func (f *File) spliceJSON(list *List, cases []Object) []byte {
	layout := f.layoutOf(list)
	var pieces []string
	add := func() {
		for _, c := range cases {
			pieces = append(pieces, cmp.Or(layout.lead, " ")+layout.render(c))
		}
		cases = nil
	}
	after := list.start
	for _, item := range list.Items {
		if item.Generated() {
			add()
		} else {
			pieces = append(pieces, string(f.data[after:item.end]))
		}
		after = item.end
	}
	add()

	var out strings.Builder
	for i, piece := range pieces {
		value := strings.TrimLeft(piece, jsonSpace+",")
		switch lead := piece[:len(piece)-len(value)]; {
		case i == 0:
			piece = layout.lead + value
		case !strings.Contains(lead, ","):
			out.WriteByte(',')
		}
		out.WriteString(piece)
	}
	if len(pieces) > 0 {
		out.WriteString(layout.trail)
	}
	return []byte(out.String())
}

// A layout is the white space of a list.
type layout struct {
	lead, trail string // the space before its first item, and after its last
	step        string // one level of indentation; empty if an item is one line
	lineEnd     string
}

func (f *File) layoutOf(list *List) layout {
	l := layout{lineEnd: f.lineEnd()}
	if len(list.Items) == 0 {
		line := f.data[bytes.LastIndexByte(f.data[:list.start], '\n')+1:]
		outer := leadingSpace(string(line))
		l.step = cmp.Or(outer, "  ")
		l.lead, l.trail = l.lineEnd+outer+l.step, l.lineEnd+outer
		return l
	}
	first := list.Items[0]
	l.lead, l.trail = string(f.data[list.start:first.start]), string(f.data[list.Items[len(list.Items)-1].end:list.end])
	if _, second, spread := strings.Cut(first.Value.Raw, "\n"); spread {
		l.step = cmp.Or(strings.TrimPrefix(leadingSpace(second), l.margin()), "  ")
	}
	return l
}

func (l layout) margin() string { return l.lead[strings.LastIndexAny(l.lead, "\r\n")+1:] }

func leadingSpace(line string) string { return line[:len(line)-len(strings.TrimLeft(line, " \t"))] }

func (l layout) render(c Object) string {
	if l.step == "" {
		return string(marshal(c))
	}
	var b bytes.Buffer
	_ = json.Indent(&b, marshal(c), l.margin(), l.step) // it has just been encoded
	return strings.ReplaceAll(b.String(), "\n", l.lineEnd)
}
