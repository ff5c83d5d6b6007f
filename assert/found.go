package assert

import (
	"fmt"
	"strings"

	"github.com/evals/evals/internal/text/plain"
	"github.com/evals/evals/internal/text/secret"
)

const (
	shownBytes = 200 // of a reply, a needle or a command's output
	leadBytes  = 60  // before a hit
	shownItems = 8   // of a list
)

// quote shows the start of text. Keys are masked first, since one that is cut
// in two could not be recognised later.
func quote(text string) string {
	return plain.Quote(secret.Mask(text), shownBytes)
}

// quoteAround shows the part of text around the byte at offset hit.
func quoteAround(text string, hit int) string {
	if len(text) <= shownBytes || hit <= leadBytes || secret.Mask(text) != text {
		return quote(text)
	}
	start := len(plain.Cut(text, hit-leadBytes))
	return fmt.Sprintf("(after %s) %s", plain.Count(start, "byte"), quote(text[start:]))
}

// verbatim shows a pattern, a command or JSON, where doubled backslashes and
// escaped quotes would mislead.
func verbatim(text string) string {
	text = secret.Mask(text)
	head := plain.Cut(text, shownBytes)
	if len(head) < len(text) {
		head += "..."
	}
	return plain.Line(head)
}

// list shows the first few items.
func list(items []string) string {
	shown := make([]string, min(len(items), shownItems))
	for i := range shown {
		shown[i] = verbatim(items[i])
	}
	if more := len(items) - len(shown); more > 0 {
		shown = append(shown, fmt.Sprintf("and %d more", more))
	}
	return strings.Join(shown, ", ")
}

// counted returns "no files" or "2 files: a, b".
func counted(noun string, items []string) string {
	if len(items) == 0 {
		return "no " + noun + "s"
	}
	return plain.Count(len(items), noun) + ": " + list(items)
}
