package node

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/evals/evals/internal/text/lazyregexp"
	"github.com/evals/evals/internal/text/plain"
	"github.com/evals/evals/internal/text/yamlmap"
)

const (
	// MaxDepth is how deep values may be nested.
	MaxDepth = 100
	// Aliases may add this many values to a file, and this many bytes of text.
	maxAliasValues = 1_000_000
	maxAliasBytes  = 64 << 20

	// Both parsers say this at a limit of their own, far past ours.
	libraryTooDeep = "exceeded max depth"
)

// TooDeep is the message for values past [MaxDepth].
var TooDeep = fmt.Sprintf("values are nested deeper than the limit of %d levels", MaxDepth)

// An Error is a mistake in a text's syntax.
type Error = yamlmap.SyntaxError

func errorf(line int, format string, args ...any) Error {
	return Error{Line: line, Message: fmt.Sprintf(format, args...)}
}

// ParseYAML returns the root of text's one document, with aliases and merge
// keys resolved. An empty document is a null. The root is nil if the text
// cannot be read; a repeated key is an error too, but leaves the root usable.
func ParseYAML(text string) (*yaml.Node, []Error) {
	if errs := TooDense(text); errs != nil {
		return nil, errs
	}
	root, err := yamlmap.Document(text)
	switch {
	case err == nil:
		r := resolver{anchors: map[*yaml.Node]expandedSize{}}
		root, _ = r.resolve(root, 0)
		return root, r.errs
	case strings.Contains(err.Message, libraryTooDeep):
		err.Message = TooDeep
	}
	return nil, []Error{*err}
}

// An expandedSize measures a value with its aliases expanded.
type expandedSize struct{ values, bytes, depth int }

// A resolver replaces each alias by the node that it names. The node is shared
// and not copied, so the limits are on what a reader would have to visit.
type resolver struct {
	anchors map[*yaml.Node]expandedSize // those that are complete
	added   expandedSize
	errs    []Error
}

func (r *resolver) fail(line int, message string) (*yaml.Node, expandedSize) {
	r.errs = append(r.errs, errorf(line, "%s", message))
	return nil, expandedSize{}
}

func (r *resolver) resolve(n *yaml.Node, depth int) (*yaml.Node, expandedSize) {
	if n.Kind == yaml.AliasNode {
		return r.alias(n, depth)
	}
	size := expandedSize{values: 1, bytes: len(n.Value)}
	if n.Kind != yaml.ScalarNode {
		if depth >= MaxDepth {
			return r.fail(n.Line, TooDeep)
		}
		if len(n.Content) > 2*MaxItems || n.Kind == yaml.SequenceNode && len(n.Content) > MaxItems {
			return r.fail(n.Line, tooLong)
		}
		size.depth = 1
	}
	for i, child := range n.Content {
		resolved, inner := r.resolve(child, depth+1)
		if resolved == nil {
			return nil, expandedSize{}
		}
		n.Content[i] = resolved
		size = expandedSize{size.values + inner.values, size.bytes + inner.bytes, max(size.depth, inner.depth+1)}
	}
	if n.Kind == yaml.MappingNode {
		r.errs = append(r.errs, repeatedKeys(n)...)
		r.merge(n)
	}
	if n.Anchor != "" {
		r.anchors[n] = size
	}
	return n, size
}

func (r *resolver) alias(n *yaml.Node, depth int) (*yaml.Node, expandedSize) {
	size, complete := r.anchors[n.Alias]
	r.added.values += size.values
	r.added.bytes += size.bytes
	switch {
	case !complete:
		return r.fail(n.Line, fmt.Sprintf("the alias *%s is inside the value that it names", n.Value))
	case r.added.values > maxAliasValues || r.added.bytes > maxAliasBytes:
		return r.fail(n.Line, fmt.Sprintf("aliases expand past the limit of %d values or %d MiB", maxAliasValues, maxAliasBytes>>20))
	case depth+size.depth > MaxDepth:
		return r.fail(n.Line, TooDeep)
	}
	return n.Alias, size
}

// merge replaces each "<<" key by the pairs that it brings and n lacks.
func (r *resolver) merge(n *yaml.Node) {
	if !slices.ContainsFunc(n.Content, func(key *yaml.Node) bool { return key.Tag == "!!merge" }) {
		return
	}
	for key, value := range (Value{n}).Pairs() {
		sources := slices.Collect(value.Items())
		if key.Tag == "!!merge" && (value.IsNull() || slices.ContainsFunc(sources, func(from Value) bool { return !from.IsMap() })) {
			r.fail(n.Line, `"<<" takes a map or a list of maps`)
		}
	}
	var merged []*yaml.Node
	for _, pair := range yamlmap.Pairs(n) {
		merged = append(merged, pair.Key, pair.Value)
	}
	n.Content = merged
}

// repeatedKeys reports each key that a map has twice, since one value would be
// lost. Keys that stand for comments may repeat.
func repeatedKeys(n *yaml.Node) (errs []Error) {
	first := map[string]int{}
	for i := 0; i < len(n.Content); i += 2 {
		key := n.Content[i]
		if key.Kind != yaml.ScalarNode || key.Tag == "!!merge" || key.Value == "//" || key.Value == "_comment" {
			continue
		}
		if line, ok := first[key.Value]; ok {
			errs = append(errs, errorf(key.Line, "the key %s is already on line %d; keep one", plain.Word(key.Value), line))
			continue
		}
		first[key.Value] = key.Line
	}
	return errs
}

var (
	topLevelKey = lazyregexp.New(`(?m)^[\w-]+[ \t]*:([\s\p{Zs}]|$)`)
	commentLine = lazyregexp.New(`(?m)^#.*`)
)

// ParseFrontmatter reads a target's frontmatter as agents do: as YAML, and where it
// is not YAML, key by key, with a value that YAML refuses taken as plain text.
// The value is absent if nothing could be read.
func ParseFrontmatter(front string) (Value, []Error) {
	root, errs := ParseYAML(front)
	if fields := (Value{root}); fields.IsMap() || root != nil && fields.IsNull() {
		return fields, errs
	}
	fields := Value{&yaml.Node{Kind: yaml.MappingNode}}
	for _, entry := range frontmatterEntries(front) {
		parsed, _ := ParseYAML(entry)
		if !(Value{parsed}).IsMap() {
			key, value, _ := strings.Cut(commentLine.ReplaceAllString(entry, ""), ":")
			parsed, _ = ParseYAML(key + ": " + strconv.Quote(unquoted(strings.Join(strings.Fields(value), " "))))
		}
		if parsed != nil {
			fields.Content = append(fields.Content, parsed.Content...)
		}
	}
	switch {
	case len(fields.Content) > 0:
		return fields, nil
	case root != nil:
		errs = []Error{errorf(root.Line, `the frontmatter must be "key: value" lines`)}
	}
	return Value{}, errs
}

// frontmatterEntries splits frontmatter before each unindented key.
func frontmatterEntries(front string) (entries []string) {
	starts := append(topLevelKey.FindAllStringIndex(front, -1), []int{len(front)})
	for i, next := range starts[1:] {
		entries = append(entries, front[starts[i][0]:next[0]])
	}
	return entries
}

func unquoted(value string) string {
	if last := len(value) - 1; last > 0 && value[0] == value[last] && strings.IndexByte(`"'`, value[0]) >= 0 {
		return value[1:last]
	}
	return value
}
