package native

import (
	"errors"
	"strings"

	"github.com/evals/evals/internal/text/lazyregexp"
	"github.com/evals/evals/internal/text/plain"
)

// A template is text with holes. There is a text before each name, and one after the last.
type template struct{ texts, names []string }

// placeholder matches {{name}}, and {{"text"}}, which stands for that text.
var placeholder = lazyregexp.New(`^\{\{\s*(?:"([^"]*)"|'([^']*)'|([^{}"'\s][^{}"\n]*?))\s*\}\}`)

func parseTemplate(text string) (template, error) {
	var t template
	var literal strings.Builder
	for {
		at := strings.Index(text, "{{")
		if at < 0 {
			t.texts = append(t.texts, literal.String()+text)
			return t, nil
		}
		match := placeholder.FindStringSubmatch(text[at:])
		if match == nil {
			return template{texts: []string{text}}, errors.New(plain.Quote(plain.Cut(text[at:], 30), 30) +
				` is no placeholder; write one as {{name}}, and two braces as {{"{{"}}`)
		}
		literal.WriteString(text[:at] + match[1] + match[2])
		if text = text[at+len(match[0]):]; match[3] != "" {
			t.texts, t.names = append(t.texts, literal.String()), append(t.names, match[3])
			literal.Reset()
		}
	}
}

// join fills each hole. What it is given is never read again.
func (t template) join(hole func(i int) string) string {
	if len(t.names) == 0 {
		return t.texts[0]
	}
	if t.isOneHole() {
		return hole(0)
	}
	var b strings.Builder
	for i := range t.names {
		b.WriteString(t.texts[i])
		b.WriteString(hole(i))
	}
	b.WriteString(t.texts[len(t.names)])
	return b.String()
}

func (t template) isOneHole() bool { return len(t.names) == 1 && t.texts[0] == "" && t.texts[1] == "" }

// inQuotes reports for each hole whether it is between double quotes, as JSON has them.
func (t template) inQuotes() []bool {
	inside, open := make([]bool, len(t.names)), false
	for i := range inside {
		for j, text := 0, t.texts[i]; j < len(text); j++ {
			switch text[j] {
			case '\\':
				j++
			case '"':
				open = !open
			}
		}
		inside[i] = open
	}
	return inside
}
