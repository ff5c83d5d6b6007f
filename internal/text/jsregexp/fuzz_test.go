package jsregexp

import (
	"regexp"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/require"
)

// FuzzFind holds that matches are whole characters of the text, in order, and that quoted text finds itself.
func FuzzFind(f *testing.F) {
	f.Add(`(?<a>é+)\k<a>|\b`, "iu", "aéé b")
	f.Add(`[(?i)]*?(?<!x)$`, "my", "i\n(\xff")
	f.Add(`(?=(a))|\u{1F600}`, "us", "a😀")
	f.Fuzz(func(t *testing.T, pattern, flags, text string) {
		if utf8.ValidString(text) {
			itself, err := Compile("^"+regexp.QuoteMeta(text)+"$", "")
			require.NoError(t, err)
			found, _ := itself.Find(text, 1)
			require.Equal(t, [][]int{{0, len(text)}}, found)
		}
		p, err := Compile(pattern, flags)
		if err != nil {
			return
		}
		found, _ := p.Find(text, -1) // too slow is no match
		end := 0
		for _, at := range found {
			require.True(t, end <= at[0] && at[0] <= at[1] && at[1] <= len(text), found)
			require.True(t, !utf8.ValidString(text) || utf8.ValidString(text[at[0]:at[1]]), found)
			require.True(t, !p.sticky || at[0] == end, found)
			end = at[1]
		}
	})
}
