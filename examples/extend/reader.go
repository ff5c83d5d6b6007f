package extend

import (
	"fmt"
	"path"
	"strings"

	"github.com/evals/evals/discover"
)

// Quiz reads *.quiz files. A line "? prompt" starts a case, and each line
// "check: value" below it adds a check by its name in a markdown eval.
type Quiz struct{}

// Recognize implements [discover.Reader].
func (Quiz) Recognize(file string) bool { return path.Ext(file) == ".quiz" }

// Read implements [discover.Reader].
func (Quiz) Read(file *discover.File) ([]discover.Suite, error) {
	var cases []discover.Case
	for i, line := range strings.Split(file.Text, "\n") {
		prompt, isPrompt := strings.CutPrefix(line, "? ")
		check, value, isCheck := strings.Cut(line, ": ")
		switch {
		case isPrompt:
			cases = append(cases, discover.Case{Name: prompt, Prompt: prompt, Line: i + 1})
		case isCheck && len(cases) > 0:
			file.Expect(&cases[len(cases)-1], i+1, check, value)
		case line != "":
			return nil, fmt.Errorf("line %d is neither a prompt nor a check below one", i+1)
		}
	}
	return []discover.Suite{{Cases: cases}}, nil
}
