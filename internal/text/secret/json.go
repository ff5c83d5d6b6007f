package secret

import (
	"bytes"
	"encoding/json"

	"github.com/evals/evals/internal/text/jsonenc"
	"github.com/evals/evals/internal/text/lazyregexp"
)

var jsonLiteral = lazyregexp.New(`"(?:[^"\\]|\\.)*"|-?\d[\d.eE+-]*`)

// MaskJSON is [Mask] for a valid JSON document, which stays valid. It finds a
// key however its characters are escaped, and reports whether there was one.
func MaskJSON(doc []byte) (masked []byte, found bool) {
	masked = jsonLiteral.ReplaceAllFunc(bytes.TrimSpace(doc), func(literal []byte) []byte {
		text := string(literal)
		if literal[0] == '"' && json.Unmarshal(literal, &text) != nil {
			return literal
		}
		hidden := Mask(text)
		if hidden == text {
			return literal
		}
		found = true
		quoted, _ := jsonenc.Marshal(hidden, "") // a string always encodes
		return bytes.TrimSpace(quoted)
	})
	return masked, found
}
