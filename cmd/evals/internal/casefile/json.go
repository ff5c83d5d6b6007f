package casefile

import (
	"bytes"
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

const jsonSpace = " \t\r\n"

func (f *File) parseJSON(start int) bool {
	text := f.data[start:]
	if !json.Valid(text) {
		return false
	}
	start += len(text) - len(bytes.TrimLeft(text, jsonSpace))
	switch f.data[start] {
	case '[':
		f.Lists = []*List{f.jsonList("", start)}
	case '{':
		members, _ := f.values(start)
		for pair := range slices.Chunk(members, 2) {
			if pair[1].Value.IsArray() {
				f.Lists = append(f.Lists, f.jsonList(pair[0].Value.Str, pair[1].start))
			}
		}
	}
	return true
}

func (f *File) jsonList(key string, bracket int) *List {
	items, end := f.values(bracket)
	return &List{Key: key, Items: items, start: bracket + 1, end: end}
}

// values returns what lies between the bracket or brace at open and its mate,
// keys included, and where the mate is. The JSON is known to be valid.
func (f *File) values(open int) (items []Item, mate int) {
	for at := open + 1; ; {
		at = len(f.data) - len(bytes.TrimLeft(f.data[at:], jsonSpace+",:"))
		var raw json.RawMessage
		if json.NewDecoder(bytes.NewReader(f.data[at:])).Decode(&raw) != nil {
			return items, at
		}
		items = append(items, Item{gjson.ParseBytes(raw), at, at + len(raw)})
		at += len(raw)
	}
}

// spliceJSON returns the inside of a list after the edit. Each of a person's
// items keeps the space that led up to it.
func (f *File) spliceJSON(list *List, cases []Object) []byte {
	look := f.lookOf(list)
	var pieces []string
	add := func() {
		for _, c := range cases {
			pieces = append(pieces, cmp.Or(look.lead, " ")+look.render(c))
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
			piece = look.lead + value
		case !strings.Contains(lead, ","):
			out.WriteByte(',')
		}
		out.WriteString(piece)
	}
	if len(pieces) > 0 {
		out.WriteString(look.trail)
	}
	return []byte(out.String())
}

// A look is how a list is laid out.
type look struct {
	lead, trail string // the space before its first item, and after its last
	step        string // one level of indentation; empty if an item is one line
	lineEnd     string
}

func (f *File) lookOf(list *List) look {
	l := look{lineEnd: f.lineEnd()}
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

func (l look) margin() string { return l.lead[strings.LastIndexAny(l.lead, "\r\n")+1:] }

func leadingSpace(line string) string { return line[:len(line)-len(strings.TrimLeft(line, " \t"))] }

func (l look) render(c Object) string {
	if l.step == "" {
		return string(marshal(c))
	}
	var b bytes.Buffer
	_ = json.Indent(&b, marshal(c), l.margin(), l.step) // it has just been encoded
	return strings.ReplaceAll(b.String(), "\n", l.lineEnd)
}
