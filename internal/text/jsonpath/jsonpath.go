// Package jsonpath reads paths such as $.items[0].name, for gjson to follow.
package jsonpath

import (
	"errors"
	"fmt"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/evals/evals/internal/text/lazyregexp"
	"github.com/evals/evals/internal/text/plain"
)

const shown = 200

var (
	pathStep = lazyregexp.New(`^(?:\.([^.\[\]]+)|\[(\d+|\*)\]|\['([^']+)'\]|\["([^"]+)"\])`)
	// A key followed by a bracket, which gjson would take as part of the key.
	subscript = lazyregexp.New(`^[^(\\{]*[^.|(\\{]\[|^\[(\d+|\*)\]`)
)

// Query translates a path that is written with $, a leading dot or subscripts.
// Any other is gjson's already.
func Query(path string) (string, error) {
	var rest string
	switch {
	case path == "":
		return "", nil
	case path == "$", path == ".":
		return "@this", nil
	case strings.HasPrefix(path, "$."), strings.HasPrefix(path, "$["):
		rest = path[1:]
	case path[0] == '/':
		return "", errors.New("the path is a JSON pointer; write /a/0 as $.a[0], and a key that starts with a slash as $['/a']")
	case path[0] == '.': // as in jq; gjson would look for a key with no name
		rest = path
	case !subscript.MatchString(path):
		return path, nil
	case path[0] == '[':
		rest = path
	default:
		rest = "." + path
	}
	var steps []string
	for rest != "" {
		parts := pathStep.FindStringSubmatch(rest)
		if parts == nil || parts[1] == "*" {
			return "", fmt.Errorf("the path cannot be read from %s on; its steps are .key, ['key'], [0] and [*]", plain.Quote(rest, shown))
		}
		if parts[2] == "*" || parts[1] == "#" {
			steps = append(steps, "#")
		} else {
			steps = append(steps, gjson.Escape(strings.Join(parts[1:], "")))
		}
		rest = rest[len(parts[0]):]
	}
	if strings.HasSuffix(path, "[*]") { // a final # would count the elements
		steps = append(steps, "@this")
	}
	return strings.Join(steps, "."), nil
}
