// Package yamlmap reads small YAML maps, such as settings and frontmatter, and
// keeps the line of every key.
package yamlmap

import (
	"strconv"
	"strings"

	"gopkg.in/yaml.v3"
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
		return nil, &SyntaxError{max(line, 1), "bad YAML: " + message}
	}
	return root, nil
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
