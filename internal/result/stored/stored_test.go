package stored

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/evals/evals/internal/testutil/testenv"
	"github.com/evals/evals/internal/text/secret"
)

func TestMain(m *testing.M) { testenv.Main(m) }

func TestKeysAreMaskedInStringsAlone(t *testing.T) {
	secret.Add(`quo"te\<&>`)
	secret.Add("123456789")
	line, err := Line([]any{`is quo"te\<&>.`, 123456789, "123456789", json.RawMessage(`{"k":"\u003123456789"}`)})
	require.NoError(t, err)
	assert.Equal(t, `["is [key].",123456789,"[key]",{"k":"[key]"}]`+"\n", string(line))
}

func TestJSONIsSafeToPrint(t *testing.T) {
	const text = "<a> é ##[error] ##vso[x] \u009b\u202e\x1b"
	line, err := Line(text)
	require.NoError(t, err)
	assert.Equal(t, `"<a> é ##\u005berror] ##vso\u005bx] \u009b\u202e\u001b"`+"\n", string(line))
	var back string
	require.NoError(t, json.Unmarshal(line, &back))
	assert.Equal(t, text, back)
}

func TestDecode(t *testing.T) {
	for text, want := range map[string]string{
		"\ufeff{\r\n\"version\": 1, \"n\": 1, \"later\": true}": "",

		"":                                  "f:1: the note is damaged: unexpected end of JSON input",
		"[]":                                "f:1: the note is damaged: it is not a JSON object",
		"{}":                                `f: not a note: it has no "version"`,
		"{\n<<<<<<< HEAD\n":                 "f:2: the note is damaged: invalid character '<' looking for beginning of object key string",
		"{\"version\": 1,\n\"n\": \"one\"}": `f:2: the note is damaged: unexpected string in "n"`,
		`{"version": 2, "n": "changed"}`:    "f: the note is of version 2, and this program reads up to 1: update evals to read it",
	} {
		var note struct {
			N int `json:"n"`
		}
		err := Decode("f", []byte(text), "note", 1, &note)
		if want == "" {
			require.NoError(t, err)
			assert.Equal(t, 1, note.N)
		} else {
			assert.EqualError(t, err, want)
		}
	}
}
