package casefile

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// In JSONL and YAML an item is a run of whole lines.

func (f *File) parseLines(start int) bool {
	list := &List{}
	for line := range bytes.Lines(f.data[start:]) {
		if text := bytes.TrimSpace(line); len(text) > 0 {
			if !json.Valid(text) {
				return false
			}
			list.Items = append(list.Items, Item{gjson.ParseBytes(text), start, start + len(line)})
		}
		start += len(line)
	}
	list.end = start
	f.Lists = []*List{list}
	return true
}

func (f *File) spliceLines(data []byte, list *List, cases []Object) []byte {
	var added string
	for _, c := range cases {
		if f.syntax() == YAML {
			added += yamlItem(c, list.indent)
		} else {
			added += string(marshal(c)) + "\n"
		}
	}
	added = strings.ReplaceAll(added, "\n", f.lineEnd())

	first := slices.IndexFunc(list.Items, Item.Generated)
	if first < 0 {
		if before := bytes.TrimPrefix(data[:list.end], byteOrderMark); len(before) > 0 && before[len(before)-1] != '\n' {
			added = f.lineEnd() + added
		}
		return slices.Concat(data[:list.end], []byte(added), data[list.end:])
	}
	data = slices.Clone(data)
	for i, item := range slices.Backward(list.Items) {
		if i == first {
			data = slices.Replace(data, item.start, item.end, []byte(added)...)
		} else if item.Generated() {
			data = slices.Delete(data, item.start, item.end)
		}
	}
	return data
}
