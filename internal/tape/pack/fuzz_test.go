package pack

import (
	"bytes"
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// FuzzUnpack holds that a file reads as JSON or not at all, and that any document reads as it was packed.
func FuzzUnpack(f *testing.F) {
	for _, seed := range []string{
		conversation(3), asking(prompt("a")), `{"version":2,"a":{"$lines":["b","c"]},"$$repeat":1}`,
		`{"version":2,"a":[{"request":[[""],{}]},{"request":[{"$repeat":2},{"$shared":"b"}]}]}`,
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		if doc, err := unpack(bytes.Clone(data), ""); err == nil {
			require.True(t, json.Valid(doc), "%s", doc)
		}
		root, err := parse(data)
		if err != nil || !isCurrent(root) {
			return
		}
		packed, err := new(packer).file(root.Raw, outside)
		if err != nil {
			return
		}
		doc, err := unpack(packed, "")
		require.NoError(t, err)
		assert.Equal(t, root.Raw, string(doc))
	})
}
