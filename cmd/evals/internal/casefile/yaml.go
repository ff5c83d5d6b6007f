package casefile

import (
	"bytes"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/tidwall/gjson"
	"gopkg.in/yaml.v3"

	"github.com/evals/evals/internal/text/yamlmap"
)

var yamlComment = regexp.MustCompile(`(?m)^\x{FEFF}?[ \t]*#`)

type yamlLine struct {
	start, end int
	indent     int
	text       string // without the space around it
}

func (l yamlLine) opensItem() bool {
	return l.text == "-" || strings.HasPrefix(l.text, "- ") || strings.HasPrefix(l.text, "-\t")
}

// parseYAML finds the lists that are written with dashes.
func (f *File) parseYAML(start int) bool {
	root, syntax := yamlmap.Parse(string(f.data[start:]))
	if syntax != nil || !utf8.Valid(f.data) {
		return false
	}
	var lines []yamlLine
	for line := range strings.Lines(string(f.data[start:])) {
		lines = append(lines, yamlLine{start, start + len(line), len(line) - len(strings.TrimLeft(line, " ")), strings.TrimSpace(line)})
		start += len(line)
	}
	pairs := []*yaml.Node{{}, root}
	if root.Kind == yaml.MappingNode {
		pairs = root.Content
	}
	for pair := range slices.Chunk(pairs, 2) {
		if node := pair[1]; node.Kind == yaml.SequenceNode && node.Style&yaml.FlowStyle == 0 {
			list := yamlList(lines[min(node.Line-1, len(lines)):], node)
			if list == nil {
				return false
			}
			list.Key = pair[0].Value
			f.Lists = append(f.Lists, list)
		}
	}
	return true
}

// yamlList measures a list, which the parser gives no end. It returns nil if the
// lines do not fall into the items that the parser found.
func yamlList(lines []yamlLine, node *yaml.Node) *List {
	first := slices.IndexFunc(lines, yamlLine.opensItem) // an anchor may come before it
	if first < 0 {
		return nil
	}
	margin := lines[first].indent
	list := &List{indent: strings.Repeat(" ", margin)}
	for i, line := range lines[first:] {
		if line.text == "" || line.text[0] == '#' && line.indent <= margin {
			continue // between items, unless more of the item follows
		}
		if line.indent < margin || line.indent == margin && !line.opensItem() {
			break
		}
		if n := len(list.Items); line.indent == margin {
			if n == len(node.Content) || node.Content[n].Line < node.Line+first+i {
				return nil
			}
			list.Items = append(list.Items, Item{Value: gjson.ParseBytes(asJSON(node.Content[n])), start: line.start})
		}
		list.Items[len(list.Items)-1].end, list.end = line.end, line.end
	}
	if len(list.Items) != len(node.Content) {
		return nil
	}
	return list
}

func asJSON(node *yaml.Node) []byte {
	switch node = yamlmap.Resolve(node); {
	case node.Kind == yaml.MappingNode:
		var object Object
		for pair := range slices.Chunk(node.Content, 2) { // a merged marker is not the item's own
			object = append(object, Field{pair[0].Value, asJSON(pair[1])})
		}
		return marshal(object)
	case node.Kind == yaml.SequenceNode:
		items := make([][]byte, len(node.Content))
		for i, item := range node.Content {
			items[i] = asJSON(item)
		}
		return slices.Concat([]byte("["), bytes.Join(items, []byte(",")), []byte("]"))
	case node.ShortTag() == "!!bool", node.ShortTag() == "!!int" && gjson.Valid(node.Value):
		return []byte(strings.ToLower(node.Value))
	}
	return marshal(node.Value)
}

func yamlItem(c Object, indent string) string {
	var b strings.Builder
	encoder := yaml.NewEncoder(&b)
	encoder.SetIndent(2)
	_ = encoder.Encode([]*yaml.Node{asYAML(gjson.ParseBytes(marshal(c)))}) // plain nodes into memory cannot fail
	var item string
	for line := range strings.Lines(b.String()) {
		item += indent + line
	}
	return item
}

func asYAML(value gjson.Result) *yaml.Node {
	node := &yaml.Node{Kind: yaml.ScalarNode, Value: value.Raw}
	switch {
	case value.IsObject():
		node = &yaml.Node{Kind: yaml.MappingNode}
		for key, member := range value.ForEach {
			node.Content = append(node.Content, asYAML(key), asYAML(member))
		}
	case value.IsArray():
		node = &yaml.Node{Kind: yaml.SequenceNode}
		for _, item := range value.Array() {
			node.Content = append(node.Content, asYAML(item))
		}
	case value.Type == gjson.String:
		node.Tag, node.Value = "!!str", value.Str
		// On one line, a value cannot swallow the blank lines and comments after it.
		if strings.ContainsAny(value.Str, "\n\r\u0085\u2028\u2029") {
			node.Style = yaml.DoubleQuotedStyle
		}
	}
	return node
}
