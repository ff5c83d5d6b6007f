// Package jsregexp matches regular expressions as JavaScript does.
package jsregexp

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/dlclark/regexp2/v2"

	"github.com/evals/evals/internal/text/lazyregexp"
)

const timeLimit = time.Second

// A Pattern is a compiled expression. It may be used concurrently.
type Pattern struct {
	re     *regexp2.Regexp
	sticky bool
}

var options = map[rune]regexp2.RegexOptions{'i': regexp2.IgnoreCase, 'm': regexp2.Multiline, 's': regexp2.Singleline, 'u': regexp2.Unicode, 'g': 0, 'd': 0, 'y': 0}

// groups finds the start of each "(?" group, past escapes and classes. Its submatch is set
// for one that regexp2 knows and JavaScript does not, such as (?i).
var groups = lazyregexp.New(`(?s)\\.|\[(?:\\.|[^\]\\])*\]|\(\?(?:[=!<]|[ims]*(?:-[ims]+)?:)|(\(\?.?)`)

const notJavaScript = "the pattern is not a JavaScript regular expression: "

// Compile is new RegExp(pattern, flags).
func Compile(pattern, flags string) (*Pattern, error) {
	chosen := regexp2.ECMAScript
	for _, flag := range flags {
		option, ok := options[flag]
		if !ok {
			return nil, fmt.Errorf("the flag %q of a pattern is not supported", flag)
		}
		chosen |= option
	}
	for _, group := range groups.FindAllStringSubmatch(pattern, -1) {
		if group[1] != "" {
			return nil, fmt.Errorf(notJavaScript+"no group starts with %q", group[1])
		}
	}
	re, err := regexp2.Compile(pattern, chosen)
	if err != nil {
		cause, _, _ := strings.Cut(strings.TrimPrefix(err.Error(), "error parsing regexp: "), " in `")
		return nil, errors.New(notJavaScript + cause)
	}
	re.MatchTimeout = timeLimit
	return &Pattern{re, strings.Contains(flags, "y")}, nil
}

// Find returns the byte offsets of up to n matches in text, or of all if n is negative.
func (p *Pattern) Find(text string, n int) ([][]int, error) {
	found, err := p.re.FindAllStringIndex(text, n)
	if err != nil { // its message repeats the whole text
		return nil, fmt.Errorf("the pattern backtracks too much (the limit is %v); remove nested repeats", timeLimit)
	}
	for i, end := 0, 0; p.sticky && i < len(found); i++ {
		if found[i][0] != end {
			return found[:i], nil
		}
		end = found[i][1]
	}
	return found, nil
}
