// Package jsonenc writes JSON for people to read, with <, > and & as they are.
package jsonenc

import (
	"bytes"
	"encoding/json"
)

// Marshal returns v and a line end. With no indent it is one line.
func Marshal(v any, indent string) ([]byte, error) {
	var b bytes.Buffer
	encoder := json.NewEncoder(&b)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", indent)
	err := encoder.Encode(v)
	return b.Bytes(), err
}

// Compact returns v with no spacing, for a value that cannot fail to encode:
// text, or what was decoded from JSON.
func Compact(v any) string {
	data, _ := Marshal(v, "")
	return string(bytes.TrimSuffix(data, []byte("\n")))
}
