package node

import (
	"encoding/json"
	"errors"
	"iter"
	"strings"

	"github.com/tidwall/gjson"
	"gopkg.in/yaml.v3"

	"github.com/evals/evals/internal/text/plain"
	"github.com/evals/evals/internal/text/yamlmap"
)

const maxLineErrors = 20

// ParseJSON gives JSON the nodes that ParseYAML gives YAML, so that a format
// is read once for both.
func ParseJSON(text string) (*yaml.Node, []Error) { return parseJSONAt(text, 1) }

func parseJSONAt(text string, line int) (*yaml.Node, []Error) {
	if errs := TooDense(text); errs != nil {
		return nil, errs
	}
	if data := []byte(text); !json.Valid(data) {
		return nil, []Error{jsonError(data, line)}
	}
	tree := jsonTree{text: text, line: line}
	root := tree.value(gjson.Parse(text), 0)
	return root, tree.errs
}

func jsonError(data []byte, line int) Error {
	var syntax *json.SyntaxError
	if err := json.Unmarshal(data, new(json.RawMessage)); !errors.As(err, &syntax) {
		return errorf(line, "invalid JSON: %v", err)
	}
	at := max(int(syntax.Offset)-1, 0)
	before, cause := string(data[:at]), plain.Line(syntax.Error())
	last := strings.TrimRight(before, " \t\n")
	switch rest := string(data[at:min(at+len("“"), len(data))]); {
	case strings.Contains(cause, libraryTooDeep):
		return errorf(line+strings.Count(before, "\n"), "%s", TooDeep)
	case strings.TrimSpace(string(data)) == "":
		cause = "the file is empty"
	case rest == "```":
		cause = yamlmap.CodeFence
	case strings.HasSuffix(cause, "after top-level value") && rest[0] == '{':
		cause = "a second value starts here; put them in a list, or one on each line of a .jsonl file"
	case strings.HasPrefix(cause, "unexpected end"):
		cause = "the text ends before the value does; close each bracket, brace and quote"
	case strings.HasSuffix(last, ",") && strings.IndexAny(rest, "]}") == 0:
		before, cause = last, "a comma follows the last item; remove it"
	case strings.IndexAny(rest, "/#") == 0:
		cause = `JSON has no comments; use a "_comment" key`
	case strings.IndexAny(rest, "'‘’“”") == 0:
		cause = `JSON needs straight double quotes (")`
	}
	return errorf(line+strings.Count(before, "\n"), "invalid JSON: %s", cause)
}

// A jsonTree builds nodes from text that is known to be valid JSON. Package
// json gives positions only through its token reader, which is several times
// slower.
type jsonTree struct {
	text         string
	offset, line int // of the latest value
	errs         []Error
}

var jsonTags = map[gjson.Type]string{
	gjson.Null: "!!null", gjson.False: "!!bool", gjson.True: "!!bool", gjson.Number: "!!float", gjson.String: "!!str",
}

// value returns nil for a value that is past a limit.
func (t *jsonTree) value(v gjson.Result, depth int) *yaml.Node {
	t.line += strings.Count(t.text[t.offset:v.Index], "\n")
	t.offset = v.Index
	n := &yaml.Node{Kind: yaml.ScalarNode, Tag: jsonTags[v.Type], Line: t.line}
	switch {
	case v.Type == gjson.String && strings.Contains(v.Raw, `\u`): // gjson drops an escape after half of a surrogate pair
		_ = json.Unmarshal([]byte(v.Raw), &n.Value) // cannot fail on a valid string
	case v.Type == gjson.String:
		n.Value = v.Str
	case v.Type != gjson.JSON:
		n.Value = v.Raw
	case depth >= MaxDepth:
		t.errs = []Error{errorf(t.line, "%s", TooDeep)}
		return nil
	default:
		return t.container(n, v, depth)
	}
	return n
}

func (t *jsonTree) container(n *yaml.Node, v gjson.Result, depth int) *yaml.Node {
	items := 0
	for key, member := range v.ForEach {
		if items++; items > MaxItems {
			t.errs = []Error{errorf(n.Line, "%s", tooLong)}
			return nil
		}
		if v.IsObject() {
			n.Content = append(n.Content, t.value(key, depth+1))
		}
		child := t.value(member, depth+1)
		if child == nil {
			return nil
		}
		n.Content = append(n.Content, child)
	}
	n.Kind, n.Tag = yaml.SequenceNode, "!!seq"
	if v.IsObject() {
		n.Kind, n.Tag = yaml.MappingNode, "!!map"
		t.errs = append(t.errs, repeatedKeys(n)...)
	}
	return n
}

// ParseJSONLines returns a list of the values on text's lines. A line that
// cannot be read is reported and left out; one that is a comment is passed over.
func ParseJSONLines(text string) (*yaml.Node, []Error) {
	if strings.HasPrefix(strings.TrimSpace(text), "[") && json.Valid([]byte(text)) { // a list, saved under the wrong ending
		return ParseJSON(text)
	}
	list := &yaml.Node{Kind: yaml.SequenceNode, Tag: "!!seq", Line: 1}
	errs := TooDense(text)
	if errs != nil {
		return list, errs
	}
	items := 0
	for range valueLines(text) {
		if items++; items > MaxItems {
			return list, []Error{errorf(1, "%s", tooLong)}
		}
	}
	for number, line := range valueLines(text) {
		value, found := parseJSONAt(line, number)
		if value != nil {
			list.Content = append(list.Content, value)
		}
		if errs = append(errs, found...); len(errs) >= maxLineErrors {
			return list, append(errs, errorf(number, "too many lines are wrong to read on; a .jsonl file holds one whole JSON object on each line"))
		}
	}
	return list, errs
}

// valueLines yields the lines that are neither blank nor comments, with their numbers.
func valueLines(text string) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		number := 0
		for line := range strings.Lines(text) {
			number++
			if line = strings.TrimSpace(line); line != "" && line[0] != '#' && !strings.HasPrefix(line, "//") && !yield(number, line) {
				return
			}
		}
	}
}
