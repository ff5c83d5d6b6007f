package assert

import (
	"encoding/json"

	"github.com/evals/evals/internal/text/jsonenc"
	"github.com/evals/evals/internal/text/linediff"
)

// maxIndent is the depth from which a value takes one line, since indenting grows with the square of depth.
const maxIndent = 16

// jsonDiff compares two decoded values, with their keys in order and one to a line.
func jsonDiff(want, got any) string {
	lines := func(value any) string {
		text, _ := jsonenc.Marshal(aligned(value, want, 0), "  ") // it was decoded from JSON
		return string(text)
	}
	return linediff.Of(lines(want), lines(got))
}

// aligned copies value, and writes a number as like does if the two are equal.
func aligned(value, like any, depth int) any {
	switch value := value.(type) {
	case json.Number:
		if number, ok := like.(json.Number); ok && sameNumber(value, number) {
			return number
		}
	case map[string]any:
		if depth == maxIndent {
			return jsonenc.Compact(value)
		}
		object, _ := like.(map[string]any)
		copied := make(map[string]any, len(value))
		for key, member := range value {
			copied[key] = aligned(member, object[key], depth+1)
		}
		return copied
	case []any:
		if depth == maxIndent {
			return jsonenc.Compact(value)
		}
		array, _ := like.([]any)
		copied := make([]any, len(value))
		copy(copied, array)
		for i, element := range value {
			copied[i] = aligned(element, copied[i], depth+1)
		}
		return copied
	}
	return value
}
