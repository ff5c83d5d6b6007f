// Package linediff shows how a text differs from the one that was wanted.
package linediff

import (
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/evals/evals/internal/text/secret"
)

// maxBytes keeps a diff fit to be saved with every result.
const maxBytes = 64 << 10

// Of returns a unified diff from want to got, without its header. It is empty
// if they are equal or either is too long. Keys are masked first, since the marks
// would split one of several lines.
//
// It is not go-cmp's Diff, whose text is not stable, and whose use of reflection
// makes the linker keep every exported method in the user's test binary.
func Of(want, got string) string {
	if max(len(want), len(got)) > maxBytes {
		return ""
	}
	want, got = secret.Mask(want), secret.Mask(got)
	if !strings.HasSuffix(want, "\n") && !strings.HasSuffix(got, "\n") {
		want, got = want+"\n", got+"\n"
	}
	return strings.TrimPrefix(udiff.Unified("want", "got", want, got), "--- want\n+++ got\n")
}
