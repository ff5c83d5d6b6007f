package markdown

import (
	"cmp"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/evals/evals/internal/load/node"
	"github.com/evals/evals/internal/text/suggest"
)

// entry reads a check or a field that starts on line, as the nodes that YAML
// would have given.
func (m *scanner) entry(line textLine, number, depth int) (key, value *yaml.Node) {
	key = node.Literal(cmp.Or(line.key, line.text), number)
	w, _ := m.Checks.Find(line.key)
	switch {
	case w.Subject == "" && !w.IsList:
		return key, m.textValue(line, number, m.endsCheck)
	case depth >= node.MaxDepth:
		m.Errorf(number, "%s", node.TooDeep)
		return key, node.Literal("", number)
	case w.IsInline(line.value):
		return key, m.InlineYAML(line.key, line.value, number)
	}
	value = scalar(line.value, number)
	if w.IsList && line.value != "" {
		return key, value
	}
	children := m.children(line, w.IsList, depth)
	switch {
	case len(children) == 0:
		return key, value
	case w.IsList:
		return key, &yaml.Node{Kind: yaml.SequenceNode, Line: number, Content: children}
	case line.value != "":
		children = append([]*yaml.Node{node.Literal(w.Subject, number), value}, children...)
	}
	return key, &yaml.Node{Kind: yaml.MappingNode, Line: number, Content: children}
}

// children reads the lines indented under parent, as the items of a list or as
// the keys and values of a map.
func (m *scanner) children(parent textLine, isList bool, depth int) []*yaml.Node {
	var nodes []*yaml.Node
	for m.next < len(m.lines) {
		if next := parseLine(m.lines[m.next]); !next.blank() && next.indent <= parent.indent {
			break
		}
		switch line, number := m.advance(); {
		case line.blank():
		case isList && line.key == "":
			nodes = append(nodes, scalar(line.text, number))
		case isList:
			key, value := m.entry(line, number, depth+1)
			nodes = append(nodes, &yaml.Node{Kind: yaml.MappingNode, Line: number, Content: []*yaml.Node{key, value}})
		default:
			key, value := m.entry(line, number, depth+1)
			nodes = append(nodes, key, value)
		}
	}
	return nodes
}

// textValue reads the text that starts on line. ends says which of the lines
// indented under it are no part of it.
func (m *scanner) textValue(line textLine, number int, ends func(textLine) bool) *yaml.Node {
	switch line.value {
	case "|", "|-", "|+":
		return styled(strings.Join(m.block(line), "\n"), number, yaml.LiteralStyle)
	case ">", ">-", ">+":
		return styled(foldLines(m.block(line)), number, yaml.FoldedStyle)
	}
	more := m.indented(line, ends)
	if len(more) == 0 {
		return scalar(line.value, number)
	}
	if line.value != "" {
		more = slices.Insert(more, 0, line.value)
	}
	return scalar(strings.TrimSpace(foldLines(more)), number)
}

// scalar takes the quotes off a value and notes that it had them, which makes it exact.
func scalar(text string, number int) *yaml.Node {
	if inner := unwrapQuotes(text); inner != text {
		return styled(inner, number, yaml.SingleQuotedStyle)
	}
	return node.Literal(text, number)
}

func styled(text string, number int, style yaml.Style) *yaml.Node {
	value := node.Literal(text, number)
	value.Style = style
	return value
}

// endsTask keeps an over-indented expect or check out of a task.
func (m *scanner) endsTask(line textLine) bool {
	if line.bullet {
		_, known := m.Checks.Find(line.key)
		return known && m.hasExpect
	}
	return line.value == "" && suggest.Fold(line.key) == "expect"
}

// endsCheck keeps an over-indented check, or a note, out of the value above it.
func (m *scanner) endsCheck(line textLine) bool {
	return line.blank() || line.bullet || line.isLowerCase() && line.value != "" || m.looksLikeKey(line) ||
		strings.HasPrefix(line.text, "# ") || strings.HasPrefix(line.text, "<!--") || opensFence(line.text) != ""
}

// block reads the lines of a | or > value. Anything may stand in it, except a
// check that is indented less than its first line.
func (m *scanner) block(parent textLine) []string {
	first := -1
	lines := m.indented(parent, func(line textLine) bool {
		if first < 0 && !line.blank() {
			first = line.indent
		}
		return line.indent < first && m.looksLikeKey(line)
	})
	for len(lines) > 0 && strings.TrimSpace(lines[0]) == "" {
		lines = lines[1:]
	}
	return lines
}

// indented reads the lines that are indented further than parent, with the blank
// ones between them, and removes the margin that they share.
func (m *scanner) indented(parent textLine, ends func(textLine) bool) []string {
	start, margin := m.next, ""
	for i := start; i < len(m.lines); i++ {
		line := parseLine(m.lines[i])
		if !line.blank() && line.indent <= parent.indent || ends(line) {
			break
		}
		if line.blank() {
			continue
		}
		if own := marginOf(m.lines[i]); m.next == start || len(own) < len(margin) {
			margin = own
		}
		m.next = i + 1
	}
	lines := slices.Clone(m.lines[start:m.next])
	for i, text := range lines {
		var shared bool
		if lines[i], shared = strings.CutPrefix(text, margin); !shared { // tabs beside spaces
			lines[i] = text[len(marginOf(text)):]
		}
	}
	return lines
}

// foldLines joins the lines of each paragraph with spaces. Blank lines, bullets
// and code fences keep their line breaks.
func foldLines(lines []string) string {
	var b strings.Builder
	fence, joinable := "", false
	for i, text := range lines {
		line := parseLine(text)
		code := fence != ""
		if !code {
			fence = opensFence(text)
		} else if closesFence(text, fence) {
			fence = ""
		}
		running := !code && fence == "" && !line.blank()
		switch {
		case joinable && running && !line.bullet:
			b.WriteByte(' ')
			text = strings.TrimSpace(text)
		case i > 0:
			b.WriteByte('\n')
		}
		if !code {
			text = strings.TrimRight(text, " \t")
		}
		b.WriteString(text)
		joinable = running
	}
	return b.String()
}
