package manifest

import (
	"encoding/json"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/evals/evals/discover"
	"github.com/evals/evals/internal/text/digest"
	"github.com/evals/evals/internal/text/lazyregexp"
	"github.com/evals/evals/internal/text/textfile"
)

// Manifests store what this file computes, so its rules can never change.

func partsOf(t *discover.Target) *Parts {
	var settings, instructions, comments string
	if t.Kind == discover.Hook {
		instructions, comments = splitHooks(t.Text)
	} else {
		front, body, _, _ := textfile.Frontmatter(t.Text) // unclosed: all of it is the body
		var inBody string
		settings, comments = splitFrontmatter(front)
		instructions, inBody = splitMarkdown(body)
		comments += "\n" + inBody
	}
	return &Parts{hashWords(t.Declared), hashWords(t.Description), hashWords(settings), hashWords(instructions), hashWords(comments)}
}

func hashWords(text string) string { return digest.Of(strings.Join(strings.Fields(text), " ")) }

// splitFrontmatter returns the settings other than the name and description,
// in an order and spelling of their own, and the comments.
func splitFrontmatter(front string) (settings, comments string) {
	var document yaml.Node
	if yaml.Unmarshal([]byte(front), &document) != nil || len(document.Content) == 0 || document.Content[0].Kind != yaml.MappingNode {
		return splitLooseFrontmatter(front)
	}
	var entries []string
	for pair := range slices.Chunk(document.Content[0].Content, 2) {
		if !isNameOrDescription(pair[0].Value) {
			entries = append(entries, pair[0].Value+": "+canonical(pair[1]))
		}
	}
	slices.Sort(entries)
	return strings.Join(entries, "\n"), commentsIn(&document)
}

func isNameOrDescription(key string) bool {
	return strings.EqualFold(key, "name") || strings.EqualFold(key, "description")
}

func canonical(n *yaml.Node) string {
	text := n.Value
	for _, child := range n.Content {
		text += "(" + strings.TrimSpace(canonical(child)) + ")"
	}
	return text
}

func commentsIn(n *yaml.Node) string {
	parts := []string{n.HeadComment, n.LineComment}
	for _, child := range n.Content {
		parts = append(parts, commentsIn(child))
	}
	return strings.Join(append(parts, n.FootComment), " ")
}

// splitLooseFrontmatter reads what agents accept and YAML does not, such as an
// unquoted colon in a description.
func splitLooseFrontmatter(front string) (settings, comments string) {
	described := false
	for line := range strings.Lines(front) {
		if strings.HasPrefix(line, "#") {
			comments += line
			continue
		}
		if key, _, found := strings.Cut(line, ":"); found && !strings.ContainsAny(key, " \t") {
			described = isNameOrDescription(key)
		}
		if !described {
			settings += line
		}
	}
	return settings, comments
}

var (
	fenceLine = lazyregexp.New("^[ \t>]*(`{3,}|~{3,})(.*)")
	// Code spans are matched so that a comment inside one is passed over.
	spanOrComment = lazyregexp.New("``[^\n]*?``|`[^`\n]*`|<!--(?s:.*?)-->|(?m:^\\[(?://|comment)\\]: .*)")
)

// splitMarkdown takes the comments out of body. One that is shown as code is
// part of the instructions.
func splitMarkdown(body string) (instructions, comments string) {
	var kept, notes, prose strings.Builder
	flush := func() {
		kept.WriteString(spanOrComment.ReplaceAllStringFunc(prose.String(), func(match string) string {
			if match[0] == '`' {
				return match
			}
			notes.WriteString(match + "\n")
			return ""
		}))
		prose.Reset()
	}
	var fence string
	for line := range strings.Lines(body) {
		m := fenceLine.FindStringSubmatch(line)
		switch {
		case fence != "":
			if kept.WriteString(line); m != nil && strings.HasPrefix(m[1], fence) && strings.TrimSpace(m[2]) == "" {
				fence = ""
			}
		case m != nil && !endsInComment(prose.String()):
			flush()
			kept.WriteString(line)
			fence = m[1]
		default:
			prose.WriteString(line)
		}
	}
	flush()
	return kept.String(), notes.String()
}

func endsInComment(prose string) bool {
	return strings.Contains(spanOrComment.ReplaceAllString(prose, ""), "<!--")
}

// splitHooks returns a hooks file with its keys sorted. JSON has no comments,
// so keys such as "_comment" stand in for them.
func splitHooks(text string) (hooks, comments string) {
	var root any
	if json.Unmarshal([]byte(text), &root) != nil {
		return text, ""
	}
	if object, ok := root.(map[string]any); ok {
		delete(object, "description")
	}
	notes := takeComments(root)
	slices.Sort(notes)
	sorted, _ := json.Marshal(root) // it has just been decoded
	return string(sorted), strings.Join(notes, "\n")
}

func takeComments(value any) (notes []string) {
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			notes = append(notes, takeComments(item)...)
		}
	case map[string]any:
		for key, member := range value {
			if note, isText := member.(string); isText && (key == "//" || strings.TrimLeft(key, "_$") == "comment") {
				notes = append(notes, note)
				delete(value, key)
			}
			notes = append(notes, takeComments(member)...)
		}
	}
	return notes
}
