package assert

import (
	"fmt"
	"strings"

	"github.com/evals/evals/internal/text/excerpt"
	"github.com/evals/evals/internal/text/plain"
)

const shownItems = 8 // of a list

// list shows the first few items.
func list(items []string) string {
	shown := make([]string, min(len(items), shownItems))
	for i := range shown {
		shown[i] = excerpt.Verbatim(items[i])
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
