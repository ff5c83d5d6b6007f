// Package excerpt shows part of a text that a check looked at. Keys are masked
// first, since one that is cut in two could not be recognised later.
package excerpt

import (
	"fmt"

	"github.com/evals/evals/internal/text/plain"
	"github.com/evals/evals/internal/text/secret"
)

const (
	// Size is how many bytes an excerpt shows.
	Size = 200
	lead = 60 // before a hit
)

// Quote shows the start of text.
func Quote(text string) string { return plain.Quote(secret.Mask(text), Size) }

// Around shows the part of text around the byte at offset hit.
func Around(text string, hit int) string {
	if len(text) <= Size || hit <= lead || secret.Mask(text) != text {
		return Quote(text)
	}
	start := len(plain.Cut(text, min(hit, len(text))-lead))
	return fmt.Sprintf("(after %s) %s", plain.Count(start, "byte"), Quote(text[start:]))
}

// End shows the end of text.
func End(text string) string { return Around(text, len(text)-Size+lead) }

// Verbatim shows a pattern, code or JSON, where doubled backslashes and escaped
// quotes would mislead.
func Verbatim(text string) string {
	text = secret.Mask(text)
	head := plain.Cut(text, Size)
	if len(head) < len(text) {
		head += "..."
	}
	return plain.Line(head)
}
