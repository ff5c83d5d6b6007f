package secret

import (
	"encoding/json"
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// FuzzMaskJSON holds that a document stays valid, and loses a key however it is escaped.
func FuzzMaskJSON(f *testing.F) {
	const key = "made-up/key-4f9a1c77e2"
	f.Add(`{"a": [1, -2e3, "b\\"]}`, uint8(0))
	f.Add(`"\ud800\""`, uint8(7))
	Add(key)
	f.Fuzz(func(t *testing.T, doc string, escaped uint8) {
		at := int(escaped) % len(key)
		whole := fmt.Appendf(nil, `[%s,"is %s\u%04x%s"]`, doc, key[:at], key[at], key[at+1:])
		if !json.Valid([]byte(doc)) || !json.Valid(whole) {
			return
		}
		masked, found := MaskJSON(whole)
		var parts []json.RawMessage
		require.NoError(t, json.Unmarshal(masked, &parts))
		var last string
		require.NoError(t, json.Unmarshal(parts[1], &last))
		assert.True(t, found)
		assert.NotContains(t, last, key)
	})
}
