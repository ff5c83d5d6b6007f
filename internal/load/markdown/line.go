package markdown

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// A textLine is a line taken apart as "indent, bullet, key: value".
type textLine struct {
	indent int    // in columns
	bullet bool   // -, *, + or a number
	text   string // what follows the indent and the bullet
	key    string // empty if the line has none
	value  string
}

func (l textLine) blank() bool { return l.text == "" && !l.bullet }

// isLowerCase tells a key such as "timeout:" from prose such as "Note:" or "see also:".
func (l textLine) isLowerCase() bool {
	return l.key != "" && l.key[0] < utf8.RuneSelf && l.key == strings.ToLower(l.key) && !strings.Contains(l.key, " ")
}

func parseLine(text string) textLine {
	const tabStop = 4
	var line textLine
	margin := marginOf(text)
	for _, c := range margin {
		if line.indent++; c == '\t' {
			line.indent += (tabStop - line.indent%tabStop) % tabStop
		}
	}
	line.text, line.bullet = cutBullet(strings.TrimSpace(text[len(margin):]))
	line.key, line.value = cutKey(line.text)
	return line
}

func marginOf(text string) string {
	return text[:len(text)-len(strings.TrimLeftFunc(text, unicode.IsSpace))]
}

// cutBullet knows markdown's bullets, and those that word processors make of them.
func cutBullet(text string) (rest string, found bool) {
	marker, size := utf8.DecodeRuneInString(text)
	if marker >= '0' && marker <= '9' {
		if rest = strings.TrimLeft(text, "0123456789"); !strings.HasPrefix(rest, ".") && !strings.HasPrefix(rest, ")") {
			return text, false
		}
		size = len(text) - len(rest) + 1
	} else if !strings.ContainsRune("-*+•–—", marker) {
		return text, false
	}
	rest = text[size:]
	if rest != "" && marginOf(rest) == "" {
		// "-contains: x" is a check, but "-5", "---" and "*emphasis*" are no bullets.
		next, _ := utf8.DecodeRuneInString(rest)
		if key, _ := cutKey(rest); key == "" || marker == '*' || !unicode.IsLetter(next) {
			return text, false
		}
	}
	rest = strings.TrimSpace(rest)
	for _, box := range [...]string{"[ ] ", "[x] ", "[X] "} {
		rest = strings.TrimPrefix(rest, box)
	}
	return rest, true
}

// cutKey splits "key: value". The key may be in bold or in backticks.
func cutKey(text string) (key, value string) {
	const longest, emphasis = 64, "*_`"
	colon := strings.IndexByte(text[:min(len(text), longest)], ':')
	if colon < 0 {
		return "", ""
	}
	key, value = strings.TrimSpace(text[:colon]), text[colon+1:]
	opening := key[:len(key)-len(strings.TrimLeft(key, emphasis))]
	key, closed := strings.CutSuffix(key[len(opening):], opening)
	if !closed { // "**key:** value" or "`key: value`"
		if value, closed = strings.CutPrefix(value, opening); !closed {
			value = strings.TrimSuffix(value, opening)
		}
	}
	for i, c := range key {
		if !unicode.IsLetter(c) && (i == 0 || !unicode.IsDigit(c) && !strings.ContainsRune("-_. ", c)) {
			return "", ""
		}
	}
	if key == "" || strings.HasPrefix(value, "//") { // a URL
		return "", ""
	}
	return key, strings.TrimSpace(value)
}

// caseHeading returns the name in a "## name" line.
func caseHeading(line textLine) (name string, ok bool) {
	const codeIndent = 4
	name, ok = strings.CutPrefix(line.text, "##")
	if !ok || line.bullet || line.indent >= codeIndent || name != "" && marginOf(name) == "" {
		return "", false
	}
	if open := strings.TrimRight(name, "#"); strings.HasSuffix(open, " ") {
		name = open
	}
	name = strings.TrimSpace(name)
	if prefix, rest, found := strings.Cut(name, ":"); found && strings.EqualFold(prefix, "case") {
		name = strings.TrimSpace(rest)
	}
	return name, true
}

// opensFence returns the backticks or tildes with which text opens a code fence.
func opensFence(text string) string {
	text = strings.TrimSpace(text)
	if !strings.HasPrefix(text, "```") && !strings.HasPrefix(text, "~~~") {
		return ""
	}
	info := strings.TrimLeft(text, text[:1])
	if strings.Contains(info, "`") { // code within a line
		return ""
	}
	return text[:len(text)-len(info)]
}

func closesFence(text, fence string) bool {
	text = strings.TrimSpace(text)
	return strings.HasPrefix(text, fence) && strings.Trim(text, fence[:1]) == ""
}

// unwrapQuotes removes a pair of quotes that wraps the whole value. In
// `"a" or "b"` the first quote is closed early, so they all stay.
func unwrapQuotes(value string) string {
	last := len(value) - 1
	if last < 1 || value[0] != value[last] || value[0] != '"' && value[0] != '\'' {
		return value
	}
	inner := value[1:last]
	if before, after, found := strings.Cut(inner, value[:1]); found && before != "" && after != "" {
		next, _ := utf8.DecodeRuneInString(after)
		if !strings.HasSuffix(before, " ") && !unicode.IsLetter(next) {
			return value
		}
	}
	return inner
}
