package textfile

import (
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// FuzzFrontmatter holds that any bytes decode, and that both parts keep the file's line numbers.
func FuzzFrontmatter(f *testing.F) {
	for _, seed := range []string{"\n---\r\na: b\r\n--- \r\nBody\n---\n", "\xff\xfe-\x00-\x00-\x00\n\x00", "---\n---", "a\n---\n\xff"} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		text := Decode(data)
		require.True(t, utf8.ValidString(text))
		require.NotContains(t, text, "\r")
		front, body, bodyLine, _ := Frontmatter(text)
		lines := slices.Collect(strings.Lines(text))
		assert.Equal(t, strings.Join(lines[bodyLine-1:], ""), body)
		for i, line := range slices.Collect(strings.Lines(front)) {
			assert.Contains(t, []string{"\n", lines[i]}, line)
		}
	})
}
