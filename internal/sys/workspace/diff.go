package workspace

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/evals/evals/assert"
)

const maxDiffedBytes = 1 << 20

const (
	notShown = "too long or not text, and so not shown\n"
	notRead  = "its earlier content could not be read\n"
)

// Undiffed reports whether diff is the line that stands in for content which has no diff.
func Undiffed(diff string) bool {
	return (strings.HasSuffix(diff, notShown) || strings.HasSuffix(diff, notRead)) && strings.Count(diff, "\n") == 1
}

// describe returns c's diff, or one line where a diff would not serve.
func describe(c Change, was original) string {
	if c.Link != "" {
		return fmt.Sprintf("%s is now a link to %s\n", c.Path, c.Link)
	}
	var old []byte
	size := int(was.size)
	if was.read != nil && (size <= maxDiffedBytes || was.filtered) {
		var err error
		if old, err = was.content(); err != nil {
			return fmt.Sprintf("%s was %s; %s", c.Path, c.Kind, notRead)
		}
		size = len(old)
	}
	if !IsText(old) || !IsText(c.Content) || max(size, len(c.Content)) > maxDiffedBytes {
		return fmt.Sprintf("%s was %s: %d bytes before and %d after, %s", c.Path, c.Kind, size, len(c.Content), notShown)
	}
	from, to := "a/"+c.Path, "b/"+c.Path
	switch c.Kind {
	case assert.Created:
		from = "/dev/null"
	case assert.Removed:
		to = "/dev/null"
	}
	// Line ends are evened out so that the judge sees the same diff in every clone.
	lines := func(data []byte) string { return strings.ReplaceAll(string(data), "\r\n", "\n") }
	return cmp.Or(udiff.Unified(from, to, lines(old), lines(c.Content)),
		fmt.Sprintf("%s was %s; it is empty, or only its mode or line ends differ\n", c.Path, c.Kind))
}
