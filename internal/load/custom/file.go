package custom

import (
	"strings"

	"github.com/evals/evals/internal/load/native"
	"github.com/evals/evals/internal/load/node"
	"github.com/evals/evals/internal/load/source"
	"github.com/evals/evals/internal/load/spec"
)

// A File is what the host's reader is given.
type File struct {
	Path string // from the repository's root, with forward slashes
	Dir  string // absolute: the folder that holds the file
	Data []byte
	Text string // decoded from UTF-8 or UTF-16, with LF line ends and no byte order mark

	decoder *native.Decoder // nil in a File that a reader's own test made
}

// Expect adds a check to c by the name that it has in a markdown eval, such as
// "contains", "not-judge" or one of the host's matchers. A check with fields or
// items takes them on one line, as in {path: notes.md, contains: done}. An
// unknown name or a bad value becomes an error of the case, at line.
func (f *File) Expect(c *spec.Case, line int, name, value string) {
	if f.decoder == nil {
		f.decoder = native.NewDecoder(&source.File{Path: f.Path}, native.NewChecks(nil))
	}
	parsed := node.Literal(value, line)
	if check, _ := f.decoder.Checks.Find(name); check.IsInline(strings.TrimSpace(value)) {
		parsed = f.decoder.InlineYAML(name, value, line)
	}
	f.decoder.Expect(c, node.Literal(name, line), parsed, nil)
	c.Problems = append(c.Problems, f.decoder.Take()...)
}
