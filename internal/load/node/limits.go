package node

import (
	"fmt"
	"strings"
)

// A value takes some hundred bytes of memory and a case a thousand, however few
// they take in a file. So the limit on a file's size is not enough.
const (
	// MaxItems is how many a list or a map may hold, and so how many cases a file may have.
	MaxItems = 200_000
	maxMarks = 3_000_000
)

var tooLong = fmt.Sprintf("a list or a map has more than the limit of %d items; split the file", MaxItems)

// TooDense refuses a text that may hold too many values to parse. It counts the
// marks that can start one, since the YAML parser cannot be stopped part way.
func TooDense(text string) []Error {
	if len(text) <= maxMarks {
		return nil
	}
	marks := 0
	for _, mark := range [...]string{",", ":", "[", "{", "- ", "-\n", "? ", "?\n"} {
		marks += strings.Count(text, mark)
	}
	if marks <= maxMarks {
		return nil
	}
	return []Error{errorf(1, "the file has more than the limit of %d commas, colons, opening brackets and list marks; split it", maxMarks)}
}
