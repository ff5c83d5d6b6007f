package node

import (
	"encoding/json"
	"errors"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/evals/evals/internal/text/plain"
	"github.com/evals/evals/internal/text/yamlmap"
)

// ParseJSON gives JSON the nodes that ParseYAML gives YAML, so that a format
// is read once for both.
func ParseJSON(text string) (*yaml.Node, []Error) { return parseJSONAt(text, 1) }

func parseJSONAt(text string, line int) (*yaml.Node, []Error) {
	if data := []byte(text); !json.Valid(data) {
		return nil, []Error{jsonError(data, line)}
	}
	tree := jsonTree{text: text, line: line}
	root := tree.value(0)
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
	text string // what is left
	line int
	errs []Error
}

// peek returns the next byte that starts a value or ends a container.
func (t *jsonTree) peek() byte {
	for ; ; t.text = t.text[1:] {
		switch t.text[0] {
		case '\n':
			t.line++
		case ' ', '\t', '\r', ',', ':':
		default:
			return t.text[0]
		}
	}
}

func (t *jsonTree) value(depth int) *yaml.Node {
	first := t.peek()
	n := &yaml.Node{Kind: yaml.ScalarNode, Line: t.line}
	switch first {
	case '{':
		n.Kind, n.Tag = yaml.MappingNode, "!!map"
		return t.children(n, depth)
	case '[':
		n.Kind, n.Tag = yaml.SequenceNode, "!!seq"
		return t.children(n, depth)
	case '"':
		n.Tag, n.Value = "!!str", t.quoted()
		return n
	case 't', 'f':
		n.Tag = "!!bool"
	case 'n':
		n.Tag = "!!null"
	default:
		n.Tag = "!!float"
	}
	end := strings.IndexAny(t.text, ",]} \t\r\n")
	if end < 0 {
		end = len(t.text)
	}
	n.Value, t.text = t.text[:end], t.text[end:]
	return n
}

func (t *jsonTree) children(n *yaml.Node, depth int) *yaml.Node {
	if depth >= MaxDepth {
		t.errs = []Error{errorf(t.line, "%s", TooDeep)}
		return nil
	}
	t.text = t.text[1:]
	for next := t.peek(); next != '}' && next != ']'; next = t.peek() {
		child := t.value(depth + 1)
		if child == nil {
			return nil
		}
		n.Content = append(n.Content, child)
	}
	t.text = t.text[1:]
	if n.Kind == yaml.MappingNode {
		t.errs = append(t.errs, repeatedKeys(n)...)
	}
	return n
}

func (t *jsonTree) quoted() string {
	end, escaped := 1, false
	for ; t.text[end] != '"'; end++ {
		if t.text[end] == '\\' {
			end, escaped = end+1, true
		}
	}
	literal := t.text[:end+1]
	t.text = t.text[end+1:]
	if !escaped {
		return literal[1:end]
	}
	var value string
	_ = json.Unmarshal([]byte(literal), &value) // cannot fail on a valid string
	return value
}

// ParseJSONLines returns a list of the values on text's lines. A line that
// cannot be read is reported and left out; one that is a comment is passed over.
func ParseJSONLines(text string) (*yaml.Node, []Error) {
	if strings.HasPrefix(strings.TrimSpace(text), "[") && json.Valid([]byte(text)) { // a list, saved under the wrong ending
		return ParseJSON(text)
	}
	list := &yaml.Node{Kind: yaml.SequenceNode, Tag: "!!seq", Line: 1}
	var errs []Error
	number := 0
	for line := range strings.Lines(text) {
		number++
		if line = strings.TrimSpace(line); line == "" || line[0] == '#' || strings.HasPrefix(line, "//") {
			continue
		}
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

const maxLineErrors = 20
