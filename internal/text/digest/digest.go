// Package digest fingerprints what a recording depends on. Recordings store
// these values, so the rules here can never change.
package digest

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
)

// Of returns a short fingerprint of parts, in which line endings do not count.
func Of(parts ...string) string {
	h := sha256.New()
	for _, part := range parts {
		data := []byte(part)
		if isText := !bytes.Contains(data, []byte{0}); isText {
			data = bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n"))
		}
		h.Write(binary.BigEndian.AppendUint64(nil, uint64(len(data))))
		h.Write(data)
	}
	return hex.EncodeToString(h.Sum(nil)[:8])
}
