package httptape

import (
	"bytes"
	"encoding/json"
	"strings"
	"unicode/utf8"
)

// A body is stored in whichever form reads best.
type body struct {
	JSON   json.RawMessage `json:"json,omitempty"`
	Lines  []string        `json:"lines,omitempty"`
	Base64 []byte          `json:"base64,omitempty"`
}

func newBody(data []byte) body {
	switch {
	case len(data) == 0:
		return body{}
	case !utf8.Valid(data):
		return body{Base64: data}
	case json.Valid(data):
		return body{JSON: data}
	}
	return body{Lines: strings.Split(string(data), "\n")}
}

func (b body) bytes() []byte {
	switch {
	case b.JSON != nil:
		return compacted(b.JSON)
	case b.Lines != nil:
		return []byte(strings.Join(b.Lines, "\n"))
	}
	return b.Base64
}

// compacted returns JSON without its spacing, and anything else as it is.
func compacted(data []byte) []byte {
	var compact bytes.Buffer
	if json.Compact(&compact, data) != nil {
		return data
	}
	return compact.Bytes()
}
