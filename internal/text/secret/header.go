package secret

import (
	"iter"
	"strings"

	"github.com/evals/evals/internal/text/lazyregexp"
)

// nextHeader matches where a second header begins on one line.
var nextHeader = lazyregexp.New(`(?:[,;]|\\n)[ \t]*([A-Za-z][\w-]*:(?:[^/]|$))`)

// Headers returns the names and values in a list of "Name: value", on lines of
// their own or with commas between them. One with no colon has no name.
func Headers(list string) iter.Seq2[string, string] {
	return func(yield func(name, value string) bool) {
		for line := range strings.Lines(nextHeader.ReplaceAllString(list, "\n$1")) {
			name, value, named := strings.Cut(line, ":")
			if !named {
				name, value = "", line
			}
			if strings.TrimSpace(line) != "" && !yield(strings.TrimSpace(name), strings.TrimSpace(value)) {
				return
			}
		}
	}
}

var (
	keyHeader = lazyregexp.New(`(?i)auth|cookie|credential|jwt|key$|passw|secret|token`)
	scheme    = lazyregexp.New(`(?i)^(?:bearer|basic|token|api-?key) +`)
	words     = lazyregexp.New(`[\w.+/~-]+`)
	// keyLike matches a usual prefix, a UUID, or a run too long for a word.
	keyLike = lazyregexp.New(`(?i)^[sp]k[-_]|[\da-f]{8}(?:-[\da-f]{4}){3}|[a-z\d]{20}|[a-z]\d[a-z\d]{14}|[a-z\d]{14}\d[a-z]`)
)

// AddHeader adds a header's value if its name says that it is a key, and any
// part of it that looks like one.
func AddHeader(name, value string) {
	if bare := scheme.ReplaceAllString(value, ""); bare != value || Named(name) || keyHeader.MatchString(name) {
		Add(bare)
	}
	for _, word := range words.FindAllString(value, -1) {
		if keyLike.MatchString(word) {
			Add(word)
		}
	}
}

// addHeadersIn adds the keys in a variable that lists headers.
func addHeadersIn(variable, list string) {
	if strings.HasSuffix(variable, "_HEADERS") {
		for name, value := range Headers(list) {
			AddHeader(name, value)
		}
	}
}
