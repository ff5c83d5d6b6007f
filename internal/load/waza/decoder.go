package waza

import (
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strings"

	"github.com/evals/evals/internal/load/node"
	"github.com/evals/evals/internal/load/source"
	"github.com/evals/evals/internal/load/spec"
	"github.com/evals/evals/internal/text/plain"
	"github.com/evals/evals/internal/text/suggest"
	"github.com/evals/evals/internal/text/textfile"
)

// A decoder reads one file, the suite's or a task's, and collects what it finds.
type decoder struct {
	*source.File
	home *home
	grading
	problems []spec.Problem
}

// A home is the suite that files are read for. Their paths start from its file.
type home struct {
	*source.File
	suite *spec.Suite
	size  int // of what the suite has expanded to
}

// fields holds a map's values by key. An absent key gives the absent value.
type fields map[string]node.Value

func (d *decoder) fail(line int, format string, args ...any) {
	d.problems = append(d.problems, d.Errorf(line, format, args...))
}

func (d *decoder) warn(line int, format string, args ...any) {
	d.problems = append(d.problems, d.Warnf(line, format, args...))
}

func (d *decoder) ok(line int, err error) bool {
	if err != nil {
		d.fail(line, "%v", err)
	}
	return err == nil
}

// parse returns the file's top map, which is absent after an error.
func (d *decoder) parse() node.Value {
	root, errs := node.ParseYAML(d.Text)
	d.problems = append(d.problems, d.SyntaxProblems(errs)...)
	if top := (node.Value{Node: root}); root == nil || top.IsMap() {
		return top
	}
	d.fail(1, `the file must be "key: value" lines`)
	return node.Value{}
}

// fields reads a map. Any key but the known ones, which spaces part, is an
// error unless it holds nothing.
func (d *decoder) fields(v node.Value, what, known string) fields {
	if !v.IsNull() && !v.IsMap() {
		d.fail(v.Line, "%s takes keys and values", what)
	}
	found, names := fields{}, strings.Fields(known)
	for key, value := range v.Pairs() {
		switch {
		case value.IsNull():
		case slices.Contains(names, key.Value):
			found[key.Value] = value
		case value.IsText() || len(value.Content) > 0:
			d.fail(key.Line, "%s in %s is not supported%s", plain.Word(key.Value), what, suggest.Hint(key.Value, names))
		}
	}
	return found
}

func (d *decoder) text(v node.Value) string {
	if !v.IsNull() && !v.IsText() {
		d.fail(v.Line, "this takes text; put it in quotes")
	}
	return v.Text()
}

// texts returns the items of a list of texts, none of which may be empty.
func (d *decoder) texts(list node.Value) (items []node.Value) {
	for item := range list.Items() {
		if item.Text() == "" {
			d.fail(item.Line, "this item is empty or is not text; put it in quotes")
			continue
		}
		items = append(items, item)
	}
	return items
}

// count reads a whole number. It is zero if absent.
func (d *decoder) count(v node.Value) int {
	n, ok := v.Number()
	if !v.IsNull() && (!ok || n < 0 || n > math.MaxInt32 || n != math.Trunc(n)) {
		d.fail(v.Line, "this takes a whole number from 0 to %d", math.MaxInt32)
		return 0
	}
	return int(n)
}

// flag reads a boolean, in the older spellings that waza's parser takes too.
func (d *decoder) flag(v node.Value, absent bool) bool {
	set := absent
	if !v.IsNull() && v.Decode(&set) != nil {
		d.fail(v.Line, "this takes true or false")
	}
	return set
}

// read returns the bytes of a file that the suite needs, or nil after an error.
func (d *decoder) read(noun string, name node.Value, folders []string) (path string, data []byte) {
	path, err := d.home.Locate(noun, d.text(name), folders)
	if !d.ok(name.Line, err) {
		return "", nil
	}
	file, err := d.home.open(noun, path)
	if !d.ok(name.Line, err) {
		return "", nil
	}
	d.home.suite.Uses = append(d.home.suite.Uses, path)
	return path, file.Data
}

// maxSize is how many bytes a suite may expand to, with the files that it reads.
const maxSize = 256 << 20

// grow counts n more bytes against [maxSize].
func (h *home) grow(n int) error {
	if h.size += n; h.size > maxSize {
		return fmt.Errorf("the suite expands past the limit of %d MiB; split it", maxSize>>20)
	}
	return nil
}

// open reads one of the catalog's files, unless it is private or leads outside.
func (h *home) open(noun, path string) (*source.File, error) {
	if err := h.grow(0); err != nil {
		return nil, err
	}
	file, err := h.Open(path)
	if err != nil {
		return nil, fmt.Errorf("cannot read the %s %s: %s", noun, plain.Quote(path, 200), textfile.Cause(err))
	}
	return file, h.grow(len(file.Data))
}

func (h *home) folder() string { return h.Catalog.FolderOf(h.Path) }

func (h *home) fixtures() string { return filepath.Join(h.folder(), "fixtures") }

// folders lists where a path may start. In waza, that is wherever it was run
// from, unless a context_dir says.
func (d *decoder) folders(contextDir node.Value) []string {
	if contextDir.Word() == "" {
		return append(d.home.Folders(), d.home.fixtures())
	}
	dir, err := d.home.Locate("context_dir", contextDir.Word(), d.home.Folders())
	if !d.ok(contextDir.Line, err) {
		return d.home.Folders()
	}
	return []string{d.Catalog.Abs(dir)}
}
