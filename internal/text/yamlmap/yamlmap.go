// Package yamlmap reads small YAML maps, such as settings and frontmatter, and
// keeps the line of every key.
package yamlmap

import (
	"errors"
	"io"
	"strconv"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/evals/evals/internal/text/lazyregexp"
	"github.com/evals/evals/internal/text/plain"
)

// Parse is like [Document], and refuses a repeated key, a cycle and a runaway alias.
func Parse(text string) (*yaml.Node, *SyntaxError) {
	root, syntax := Document(text)
	if syntax != nil {
		return nil, syntax
	}
	if err := root.Decode(new(any)); err != nil {
		line, message := position(err)
		if strings.Contains(message, "excessive aliasing") {
			message = "aliases expand past the limit for a file of this size"
		}
		if at := mapAsKey(root); at > 0 {
			line, message = at, `{{ starts a map inside a map; put the value in quotes`
		}
		return nil, &SyntaxError{max(line, 1), "bad YAML: " + message}
	}
	return root, nil
}

// mapAsKey returns the line of an unquoted {{name}}, or 0. The library gives none.
func mapAsKey(node *yaml.Node) int {
	for i, child := range node.Content {
		if node.Kind == yaml.MappingNode && i%2 == 0 && child.Kind == yaml.MappingNode {
			return child.Line
		}
		if line := mapAsKey(child); line > 0 {
			return line
		}
	}
	return 0
}

// Resolve returns the node that an alias stands for, or else node itself.
func Resolve(node *yaml.Node) *yaml.Node {
	if node.Kind == yaml.AliasNode {
		return node.Alias
	}
	return node
}

// IsNull reports whether node holds nothing, as after a bare "key:".
func IsNull(node *yaml.Node) bool { return node.ShortTag() == "!!null" }

// Describe names a node for a message about a value of the wrong sort.
func Describe(node *yaml.Node) string {
	switch node.Kind {
	case yaml.MappingNode:
		return "a map"
	case yaml.SequenceNode:
		return "a list"
	}
	return strconv.Quote(node.Value)
}

// A Pair is one entry of a map. Neither half is an alias.
type Pair struct{ Key, Value *yaml.Node }

// Pairs returns a map's own entries in order, then those that it merges with
// "<<" and does not override. Any other node has none.
func Pairs(node *yaml.Node) []Pair {
	if node = Resolve(node); node.Kind != yaml.MappingNode {
		return nil
	}
	var own, merged []Pair
	taken := map[string]bool{}
	for i := 0; i+1 < len(node.Content); i += 2 {
		key, value := Resolve(node.Content[i]), Resolve(node.Content[i+1])
		switch {
		case key.ShortTag() != "!!merge":
			own, taken[key.Value] = append(own, Pair{key, value}), true
		case value.Kind == yaml.SequenceNode:
			for _, item := range value.Content {
				merged = append(merged, Pairs(item)...)
			}
		default:
			merged = append(merged, Pairs(value)...)
		}
	}
	for _, pair := range merged {
		if !taken[pair.Key.Value] {
			own, taken[pair.Key.Value] = append(own, pair), true
		}
	}
	return own
}

// CodeFence is the message for text that was pasted with its markdown fence.
const CodeFence = "a markdown code fence is around the text; remove its ``` lines"

// A SyntaxError says why a text is not one YAML document.
type SyntaxError struct {
	Line    int // from 1
	Message string
}

// Document returns the root of text's one document, which is null if there is
// none. It checks only the syntax: an alias may hold itself, and a key repeat.
func Document(text string) (*yaml.Node, *SyntaxError) {
	root, err := decode(text)
	if err != nil {
		if retried := withQuestionMarks(text); retried != nil {
			return retried, nil
		}
	}
	return root, err
}

func decode(text string) (*yaml.Node, *SyntaxError) {
	root := &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!null", Line: 1}
	decoder := yaml.NewDecoder(strings.NewReader(text))
	for {
		var document yaml.Node
		switch err := decoder.Decode(&document); {
		case errors.Is(err, io.EOF):
			return root, nil
		case err != nil:
			return nil, explain(text, err)
		case document.Content[0].Tag == "!!null": // a stray "---"
		case root.Tag != "!!null":
			return nil, &SyntaxError{document.Line, "a second YAML document starts here; give each one its own file"}
		default:
			root = document.Content[0]
		}
	}
}

var (
	yamlPosition = lazyregexp.New(`^yaml: (?:unmarshal errors:\s+)?(?:line (\d+): )?`)
	// The library counts lines from 0 in these, its parser's errors, and from 1
	// in its scanner's.
	yamlParserError = lazyregexp.New(`^did not find expected (key|node content|'-'|',' or|<document)`)
)

// position splits the library's first error into its line, or 0, and its message.
func position(err error) (line int, message string) {
	message = err.Error()
	if match := yamlPosition.FindStringSubmatch(message); match != nil {
		message, _, _ = strings.Cut(message[len(match[0]):], "\n")
		line, _ = strconv.Atoi(match[1])
	}
	return line, message
}

func explain(text string, err error) *SyntaxError {
	line, message := position(err)
	if yamlParserError.MatchString(message) {
		line++
	}
	switch {
	case strings.HasPrefix(strings.TrimSpace(text), "```"):
		message = CodeFence
	case strings.Contains(text, ":\u00a0"):
		before, _, _ := strings.Cut(text, ":\u00a0")
		line, message = strings.Count(before, "\n")+1, "a no-break space follows the colon; type a plain space"
	case strings.Contains(text, "\n\u00a0"):
		message += "; indent with plain spaces, not no-break ones"
	case strings.Contains(message, "alphabetic or numeric"), strings.Contains(message, "unknown anchor"):
		message += "; quote a value that starts with * or &"
	case strings.HasPrefix(message, "mapping values are not allowed"):
		message += `; quote a value that holds ": ", and check the indentation`
	case strings.HasPrefix(message, "did not find expected key"):
		message += "; in the block that starts here, check the indentation, and that a quoted value ends with its quote"
	case strings.HasPrefix(message, "found character that cannot start any token"):
		message += "; indent with spaces, not tabs, and quote a value that starts with @, % or `"
	}
	return &SyntaxError{max(line, 1), "invalid YAML: " + plain.Line(message)}
}
