package node

import (
	"regexp"
	"strconv"
	"strings"

	"gopkg.in/yaml.v3"
)

var (
	topLevelKey = regexp.MustCompile(`(?m)^[\w-]+[ \t]*:([\s\p{Zs}]|$)`)
	commentLine = regexp.MustCompile(`(?m)^#.*`)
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
