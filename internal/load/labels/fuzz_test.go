package labels

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// FuzzParse holds that no line is dropped unreported, and that a mistake has a line.
func FuzzParse(f *testing.F) {
	for _, seed := range []string{
		example + "\n" + example, "[" + example + ", 1]", `{"input": "a", "output_1": "b", "output_2": "c", "label": 2}`, "",
		`{"prompt": 1, "reply": "", "criterion": "c", "pass": "0", "context": "d", "tool_calls": [{"name": "e", "args": {}}]}`,
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		labels, mistakes := parse(text)
		require.Positive(t, len(labels)+len(mistakes))
		for _, m := range mistakes {
			assert.True(t, m.Line >= 1 && m.Line <= strings.Count(text, "\n")+1, m)
		}
		if len(mistakes) > 0 || labels[0].Pair || strings.HasPrefix(strings.TrimSpace(text), "[") || json.Valid([]byte(text)) && strings.Contains(text, "\n") {
			return
		}
		more, mistakes := parse(text + "\n" + example)
		require.Empty(t, mistakes)
		assert.Equal(t, labels, more[:len(more)-1])
	})
}
