package assertion

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// FuzzCell holds that any text can be an item of a cell's list, in quotes.
func FuzzCell(f *testing.F) {
	for _, seed := range []string{"a, b", `say "hi"\`, "similar(0.5): a", "fn:", "file://a.py:b", `not-contains-any: "a`} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		require.NotEmpty(t, FromCell(text, 1).Get("type").Text())
		quoted := `"` + strings.NewReplacer(`\`, `\\`, `"`, `""`).Replace(text) + `"`
		var items []string
		for item := range FromCell("contains-all: a ,"+quoted+", b", 1).Get("value").Items() {
			items = append(items, item.Text())
		}
		assert.Equal(t, []string{"a", text, "b"}, items)
	})
}
