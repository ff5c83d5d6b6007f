// Package yamlmap reads small YAML maps, such as settings and frontmatter, and
// keeps the line of every key.
package yamlmap

import (
	"errors"
	"io"
	"regexp"
	"strconv"
	"strings"

	"gopkg.in/yaml.v3"
)

// A SyntaxError says why a text is not one YAML document.
type SyntaxError struct {
	Line    int // from 1
	Message string
}

// Parse returns the root of text's one document, which is null if there is
// none. The tree has no repeated key, no cycle and no runaway alias.
func Parse(text string) (*yaml.Node, *SyntaxError) {
	root := &yaml.Node{}
	decoder := yaml.NewDecoder(strings.NewReader(text))
	for {
		var document yaml.Node
		err := decoder.Decode(&document)
		if err == nil {
			err = document.Decode(new(any)) // for the checks that a bare Node is spared
		}
		switch {
		case errors.Is(err, io.EOF):
			return root, nil
		case err != nil:
			return nil, explain(err, text)
		case IsNull(document.Content[0]):
		case !IsNull(root):
			return nil, &SyntaxError{document.Line, `a second YAML document starts here; remove the "---" line`}
		default:
			root = document.Content[0]
		}
	}
}

var positioned = regexp.MustCompile(`line (\d+): (.*)`)

func explain(err error, text string) *SyntaxError {
	line, message := 1, strings.TrimPrefix(err.Error(), "yaml: ")
	if m := positioned.FindStringSubmatch(message); m != nil {
		line, _ = strconv.Atoi(m[1])
		message = m[2]
	}
	switch {
	case strings.Contains(message, "excessive aliasing"):
		message = "aliases expand past the limit for a file of this size"
	case strings.HasPrefix(strings.TrimSpace(text), "```"):
		message += "; remove the markdown code fence"
	case strings.Contains(text, ":\u00a0"), strings.Contains(text, "\n\u00a0"):
		message += "; replace the no-break spaces (U+00A0) with plain ones"
	case strings.Contains(message, "cannot start any token") && strings.Contains(text, "\t"):
		message += "; indent with spaces, not tabs"
	case strings.Contains(message, "cannot start any token"), strings.Contains(message, "alphabetic or numeric"),
		strings.Contains(message, "unknown anchor"):
		message += "; put a value that starts with *, @ or % in quotes"
	case strings.Contains(message, "mapping values are not allowed"):
		message += `; check the indentation, and put a value that holds ": " in quotes`
	}
	return &SyntaxError{line, "bad YAML: " + message}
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

// A Pair is one entry of a map.
type Pair struct {
	Key   string
	Line  int
	Value *yaml.Node // never an alias
}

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
			own, taken[key.Value] = append(own, Pair{key.Value, key.Line, value}), true
		case value.Kind == yaml.SequenceNode:
			for _, item := range value.Content {
				merged = append(merged, Pairs(item)...)
			}
		default:
			merged = append(merged, Pairs(value)...)
		}
	}
	for _, pair := range merged {
		if !taken[pair.Key] {
			own, taken[pair.Key] = append(own, pair), true
		}
	}
	return own
}
