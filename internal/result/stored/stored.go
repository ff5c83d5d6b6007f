// Package stored encodes the JSON files that hold results: each has a version,
// and none holds a key.
package stored

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"unicode/utf8"

	"github.com/evals/evals/internal/sys/atomicfile"
	"github.com/evals/evals/internal/text/jsonenc"
	"github.com/evals/evals/internal/text/lazyregexp"
	"github.com/evals/evals/internal/text/secret"
	"github.com/evals/evals/internal/text/textfile"
)

// ErrNewer matches the error for a file from a later version of the format.
var ErrNewer = errors.New("update evals to read it")

var (
	jsonString = lazyregexp.New(`"(?:[^"\\]|\\.)*"`)
	// controlText matches what JSON allows in a string and a terminal or CI runner acts on.
	controlText = lazyregexp.New(`[\x7f-\x9f\x{202a}-\x{202e}\x{2066}-\x{2069}]|##(?:vso|teamcity)?\[`)
)

// Line returns v as one line of JSON, with keys masked.
func Line(v any) ([]byte, error) { return masked(v, "") }

// Marshal returns v as indented JSON, with keys masked.
func Marshal(v any) ([]byte, error) { return masked(v, "  ") }

// Write replaces the file at path with what [Marshal] returns.
func Write(path string, v any) error {
	data, err := Marshal(v)
	if err != nil {
		return fmt.Errorf("cannot write %s: %w", path, err)
	}
	return atomicfile.Write(path, data)
}

// masked looks at one string at a time, because escapes can disguise a key and
// a key made of digits can match a number.
func masked(v any, indent string) ([]byte, error) {
	data, err := jsonenc.Marshal(v, indent)
	if err != nil {
		return nil, err
	}
	secret.AddEnv()
	return jsonString.ReplaceAllFunc(data, func(literal []byte) []byte {
		var text string
		_ = json.Unmarshal(literal, &text) // the encoder has just checked it
		if hidden := secret.Mask(text); hidden != text {
			literal, _ = jsonenc.Marshal(hidden, "")
		}
		return controlText.ReplaceAllFunc(bytes.TrimSpace(literal), escapeLast)
	}), nil
}

func escapeLast(text []byte) []byte {
	last, size := utf8.DecodeLastRune(text)
	return fmt.Appendf(nil, `%s\u%04x`, text[:len(text)-size], last)
}

// Decode fills v from data, whose "version" must be from 1 to newest. Errors
// begin with path, and name the sort of file as kind, such as "baseline".
func Decode(path string, data []byte, kind string, newest int, v any) error {
	data = []byte(textfile.Decode(data))
	var head struct{ Version int }
	err := json.Unmarshal(data, &head)
	switch {
	case err != nil:
	case head.Version > newest:
		return fmt.Errorf("%s: the %s is of version %d, and this program reads up to %d: %w", path, kind, head.Version, newest, ErrNewer)
	case head.Version < 1:
		return fmt.Errorf(`%s: not a %s: it has no "version"`, path, kind)
	default:
		err = json.Unmarshal(data, v)
	}
	if err == nil {
		return nil
	}
	offset, cause := locate(err)
	line := 1 + bytes.Count(data[:min(offset, int64(len(data)))], []byte("\n"))
	return fmt.Errorf("%s:%d: the %s is damaged: %s", path, line, kind, cause)
}

// locate says where decoding failed, and why in terms of the file.
func locate(err error) (offset int64, cause string) {
	var syntax *json.SyntaxError
	var mistyped *json.UnmarshalTypeError
	switch {
	case errors.As(err, &syntax):
		return max(0, syntax.Offset-1), syntax.Error()
	case errors.As(err, &mistyped) && mistyped.Field == "":
		return 0, "it is not a JSON object"
	case errors.As(err, &mistyped):
		return mistyped.Offset, fmt.Sprintf("unexpected %s in %q", mistyped.Value, mistyped.Field)
	}
	return 0, err.Error()
}
