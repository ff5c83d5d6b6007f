package httptape

import (
	"bytes"
	"encoding/json"
	"iter"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/evals/evals/internal/text/jsonenc"
	"github.com/evals/evals/internal/text/order"
)

// A place is where a value is in a document: the keys above it, each after a
// dot, with no array's index.
type place = string

// A leaf is a value that is neither an object nor an array. Its Index counts
// from the start of the body.
type leaf struct {
	gjson.Result
	at place
}

// leaves lists those of a JSON document, or of each in a stream of events or lines.
func leaves(data []byte) (all []leaf) {
	var walk func(gjson.Result, place)
	walk = func(v gjson.Result, at place) {
		if v.Type != gjson.JSON {
			all = append(all, leaf{v, at})
			return
		}
		for key, member := range v.ForEach {
			if key.Type == gjson.String {
				walk(member, at+"."+key.Str)
			} else {
				walk(member, at)
			}
		}
	}
	for offset, text := range documents(data) {
		if json.Valid(text) { // which, unlike gjson, limits how deep it goes
			doc := gjson.ParseBytes(text)
			doc.Index = offset
			walk(doc, "")
		}
	}
	return all
}

// documents yields, with its offset, the whole of data if that is JSON, and
// otherwise each line without its "data:" and its spacing.
func documents(data []byte) iter.Seq2[int, []byte] {
	lines := bytes.Lines(data)
	if json.Valid(data) {
		lines = slices.Values([][]byte{data})
	}
	return func(yield func(int, []byte) bool) {
		end := 0
		for line := range lines {
			end += len(line)
			rest := bytes.TrimLeft(bytes.TrimPrefix(line, []byte("data:")), " \t\r\n")
			if !yield(end-len(rest), bytes.TrimSpace(rest)) {
				return
			}
		}
	}
}

// splice returns data with other JSON in place of the old leaves, which are in order.
func splice(data []byte, old []leaf, with func(i int) string) []byte {
	var out []byte
	done := 0
	for i, l := range old {
		out = append(append(out, data[done:l.Index]...), with(i)...)
		done = l.Index + len(l.Raw)
	}
	return append(out, data[done:]...)
}

// A rewriter copies valid JSON with no spacing, and one spelling for each string.
type rewriter struct {
	// text replaces each string, number and key. A key has no place.
	text func(at place, s string) string
	// sorted, if set, says which objects have their keys sorted.
	sorted func(at place) bool
}

func (r rewriter) rewrite(doc []byte) []byte { return r.append(nil, gjson.ParseBytes(doc), "") }

func (r rewriter) append(out []byte, v gjson.Result, at place) []byte {
	switch {
	case v.IsObject():
		return r.appendObject(out, v, at)
	case v.IsArray():
		out = append(out, '[')
		for _, item := range v.ForEach {
			out = append(r.append(out, item, at), ',')
		}
		return append(bytes.TrimSuffix(out, []byte(",")), ']')
	case v.Type == gjson.String:
		return append(out, jsonenc.Compact(r.text(at, v.Str))...)
	case v.Type == gjson.Number:
		if text := r.text(at, v.Raw); text != v.Raw {
			return append(out, jsonenc.Compact(text)...)
		}
	}
	return append(out, v.Raw...)
}

func (r rewriter) appendObject(out []byte, v gjson.Result, at place) []byte {
	type member struct {
		key   string
		value gjson.Result
	}
	var members []member
	for key, value := range v.ForEach {
		members = append(members, member{r.text("", key.Str), value})
	}
	if r.sorted != nil && r.sorted(at) {
		order.By(members, func(m member) string { return m.key })
	}
	out = append(out, '{')
	for _, m := range members {
		out = append(append(out, jsonenc.Compact(m.key)...), ':')
		out = append(r.append(out, m.value, at+"."+m.key), ',')
	}
	return append(bytes.TrimSuffix(out, []byte(",")), '}')
}

// editRuns gives edit the strings at each place in text, which in a stream are
// the pieces of one. It notes those that it changes, by their Index.
func editRuns(text string, edit func(pieces []*leaf, changed map[int]string)) string {
	pieces := slices.DeleteFunc(leaves([]byte(text)), func(l leaf) bool { return l.Str == "" })
	byPlace := map[place][]*leaf{}
	for i, piece := range pieces {
		byPlace[piece.at] = append(byPlace[piece.at], &pieces[i])
	}
	changed := map[int]string{}
	for _, run := range byPlace {
		edit(run, changed)
	}
	if len(changed) == 0 {
		return text
	}
	pieces = slices.DeleteFunc(pieces, func(l leaf) bool { _, is := changed[l.Index]; return !is })
	return string(splice([]byte(text), pieces, func(i int) string { return jsonenc.Compact(changed[pieces[i].Index]) }))
}

func joined(pieces []*leaf) string {
	var whole strings.Builder
	for _, piece := range pieces {
		whole.WriteString(piece.Str)
	}
	return whole.String()
}
