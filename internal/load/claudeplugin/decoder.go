package claudeplugin

import (
	"math"
	"path/filepath"
	"slices"
	"strings"

	"github.com/evals/evals/internal/load/node"
	"github.com/evals/evals/internal/load/source"
	"github.com/evals/evals/internal/load/spec"
	"github.com/evals/evals/internal/sys/repo"
	"github.com/evals/evals/internal/text/plain"
	"github.com/evals/evals/internal/text/suggest"
	"github.com/evals/evals/internal/text/textfile"
)

// A decoder reads values from several files, and gathers their problems.
type decoder struct {
	file     *source.File
	problems []spec.Problem
}

// A field is a value at its place. Its Value is absent if it was not written.
type field struct {
	node.Value
	key, path string
	line      int
}

// fields holds a map's entries that are not null.
type fields map[string]field

func (f field) isSet() bool { return !f.IsNull() }

// inner returns a value that is part of f.
func (f field) inner(v node.Value) field { return field{v, f.key, f.path, v.Line} }

// holding returns a text at f's place.
func (f field) holding(key, text string) field {
	return field{node.Value{Node: node.Literal(text, f.line)}, key, f.path, f.line}
}

func (d *decoder) errorf(at field, format string, args ...any) {
	d.problems = append(d.problems, spec.Errorf(at.path, at.line, format, args...))
}

func (d *decoder) rel(abs string) string { return repo.Rel(d.file.Catalog.Dir, abs) }

// startOf returns the place of a whole file.
func (d *decoder) startOf(abs string) field {
	return field{key: "the file", path: d.rel(abs), line: 1}
}

// fields reads a map that may have only the known keys.
func (d *decoder) fields(f field, known ...string) fields {
	all := fields{}
	if f.isSet() && !f.IsMap() {
		d.errorf(f, `%s must hold "key: value" lines`, f.key)
	}
	for key, value := range f.Pairs() {
		entry := field{value, key.Value, f.path, key.Line}
		if !slices.Contains(known, key.Value) {
			d.errorf(entry, "the key %s is not supported here%s", plain.Word(key.Value), suggest.Hint(key.Value, known))
		} else if entry.isSet() {
			all[key.Value] = entry
		}
	}
	return all
}

func (d *decoder) text(f field) string {
	if f.isSet() && !f.IsText() {
		d.errorf(f, "%s must be text; put it in quotes", f.key)
	}
	return f.Text()
}

func (d *decoder) texts(f field) (texts []string) {
	for item := range f.Items() {
		texts = append(texts, d.text(f.inner(item)))
	}
	return texts
}

// choice returns one of the words, the first of which is the default.
func (d *decoder) choice(f field, words ...string) string {
	if slices.Contains(words, f.Word()) {
		return f.Word()
	}
	if f.isSet() {
		d.errorf(f, "%s must be one of %s", f.key, strings.Join(words, ", "))
	}
	return words[0]
}

func (d *decoder) flag(f field, fallback bool) bool {
	if !f.IsBool() {
		if f.isSet() {
			d.errorf(f, "%s must be true or false", f.key)
		}
		return fallback
	}
	return f.IsTrue()
}

func (d *decoder) count(f field, fallback, least, most int) int {
	n, ok := f.Number()
	if ok && n == math.Trunc(n) && n >= float64(least) && n <= float64(most) {
		return int(n)
	}
	if f.isSet() {
		d.errorf(f, "%s must be a whole number from %d to %d", f.key, least, most)
	}
	return fallback
}

// read returns the text of a file that is in the repository and is no secret.
func (d *decoder) read(at field, abs string) (text string, ok bool) {
	err := d.file.Permit(abs)
	if err == nil {
		text, err = textfile.Read(abs)
	}
	if err != nil {
		d.errorf(at, "cannot read %s: %s", plain.Word(d.rel(abs)), textfile.Cause(err))
	}
	return text, err == nil
}

// locate returns the absolute path of what f names from dir, or "".
func (d *decoder) locate(f field, dir string) string {
	name := strings.ReplaceAll(d.text(f), `\`, "/")
	abs := filepath.Join(dir, filepath.FromSlash(name))
	if name == "" || source.IsAbsolute(name) || !repo.Contains(d.file.Catalog.Root, abs) {
		d.errorf(f, "%s must be a relative path that stays in the repository", f.key)
	} else if err := d.file.Permit(abs); err != nil {
		d.errorf(f, "%s: cannot use %s: %s", f.key, plain.Word(name), textfile.Cause(err))
	} else {
		return abs
	}
	return ""
}

// parse returns the root of YAML from the file that starts at start.
func (d *decoder) parse(start field, yaml string) (_ field, ok bool) {
	root, errs := node.ParseYAML(yaml)
	for _, err := range errs {
		d.errorf(field{path: start.path, line: err.Line}, "%s", err.Message)
	}
	start.Value = node.Value{Node: root}
	return start, root != nil
}

// markdown returns a file's frontmatter, and its body without the space around it.
func (d *decoder) markdown(abs string) (front, body field, ok bool) {
	start := d.startOf(abs)
	text, ok := d.read(start, abs)
	if !ok {
		return start, start, false
	}
	yaml, rest, line, err := textfile.Frontmatter(text)
	if err != nil {
		d.errorf(start, "%v", err)
		return start, start, false
	}
	if body = (field{key: "the body", path: start.path, line: line}); strings.TrimSpace(rest) != "" {
		body.Node = node.Literal(strings.TrimSpace(rest), line)
	}
	start.key = "the frontmatter"
	front, ok = d.parse(start, yaml)
	return front, body, ok
}
