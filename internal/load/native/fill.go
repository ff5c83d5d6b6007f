package native

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
	"gopkg.in/yaml.v3"

	"github.com/evals/evals/assert"
	"github.com/evals/evals/internal/load/dataset"
	"github.com/evals/evals/internal/load/spec"
	"github.com/evals/evals/internal/text/plain"
	"github.com/evals/evals/internal/text/suggest"
)

// A scope holds what placeholders stand for, while a case that has a dataset or
// vars is read. The case's nodes are never changed: a value is filled in as it
// is read, by the reader that knows how to keep it data.
//
// A name matches in any letter case, with spaces, "-" or "_". In a pattern a
// cell is plain text, in a glob a name, and in a JSON path one key. In JSON it
// is a string, unless JSONL or vars gave it a type. In JSON text it is the JSON
// that it holds, else a string; between quotes it is escaped.
type scope struct {
	vars  map[string]cell // by folded name
	table *dataset.Table  // nil without a dataset
	path  string          // of the dataset
	row   dataset.Row

	use       use
	used      map[string]use // by column
	fromRow   int            // how many cells were read so far
	broken    bool           // the case has a mistake that no row can mend
	templates map[string]template
	scripts   map[string]string
	constant  map[placedCheck]assert.Matcher // the checks that read no cell
}

// A placedCheck is a check's key, and the turn that it is listed under.
type placedCheck struct {
	key  *yaml.Node
	turn int
}

// A use is a set of the things that a value is read for.
type use uint8

const (
	inTask use = 1 << iota // or in anything else that the agent is given
	inCheck
	inSetting // such as a tag, which a row may leave out
)

// A cell is the value of a column or of a variable.
type cell struct {
	name, text string
	kind       dataset.Kind
}

func (c cell) isCompound() bool { return c.kind == dataset.JSON && strings.IndexAny(c.text, "{[") == 0 }

// reading says what values are read for, until the function that it returns is called.
func (r *Decoder) reading(u use) (done func()) {
	if r.scope == nil {
		return func() {}
	}
	outer := r.scope.use
	r.scope.use = u
	return func() { r.scope.use = outer }
}

// template parses text that is in n. Outside a scope, braces are text.
func (r *Decoder) template(key string, n *yaml.Node, text string) template {
	if r.scope == nil || !strings.Contains(text, "{{") {
		return template{texts: []string{text}}
	}
	t, ok := r.scope.templates[text]
	if !ok {
		var err error
		if t, err = parseTemplate(text); err != nil {
			r.caseErrorf(n.Line, "%s: %v", key, err)
		}
		r.scope.templates[text] = t
	}
	return t
}

// HasPlaceholder reports whether n would be filled in.
func (r *Decoder) HasPlaceholder(key string, n *yaml.Node) bool {
	return len(r.template(key, n, n.Value).names) > 0
}

// fill puts each cell in its hole, as quote writes it.
func (r *Decoder) fill(key string, n *yaml.Node, t template, quote func(i int, c cell) string) string {
	if len(t.names) == 0 {
		return t.texts[0]
	}
	cells, size := make([]cell, len(t.names)), len(n.Value)
	for i, name := range t.names {
		cells[i] = r.cell(key, n, name)
		size += len(cells[i].text)
	}
	if !r.spend(size) {
		return ""
	}
	return t.join(func(i int) string { return quote(i, cells[i]) })
}

// fillSought is fill for what a check looks for. The JSON text of a list or a map
// would never be found, so its negation would always pass.
func (r *Decoder) fillSought(key string, n *yaml.Node, t template, quote func(i int, c cell) string) string {
	return r.fill(key, n, t, func(i int, c cell) string {
		if c.isCompound() {
			_, isColumn := r.scope.column(c.name)
			r.blame(isColumn)(n.Line, "%s takes one value, and %s is a list or a map; give each item a column, or use json-equals", key, plain.Word(c.name))
		}
		return quote(i, c)
	})
}

// spread returns the items of a list that n is the one placeholder for, or else its text.
func (r *Decoder) spread(key string, n *yaml.Node, t template) (texts []string) {
	isList := false
	text := r.fill(key, n, t, func(_ int, c cell) string {
		isList = t.isOneHole() && c.isCompound() && c.text[0] == '['
		return c.text
	})
	if !isList {
		return []string{text}
	}
	for _, item := range gjson.Parse(text).Array() {
		texts = append(texts, item.String())
	}
	return texts
}

func asIs(_ int, c cell) string { return c.text }

// cell returns the value for a placeholder. A column comes before a variable.
func (r *Decoder) cell(key string, n *yaml.Node, name string) cell {
	s := r.scope
	c, isVar := s.vars[suggest.Fold(name)]
	column, isColumn := s.column(name)
	text, inRow := s.row.Cells[column]
	switch {
	case isColumn && (inRow || !isVar):
		c = cell{column, text, s.row.Kinds[column]}
		s.fromRow++
		s.used[column] |= s.use
		if !inRow && s.use != inSetting {
			r.rowErrorf(n.Line, "%s needs %s, which the row does not have", key, plain.Word(column))
		}
	case isColumn:
		s.fromRow++
	case !isVar:
		r.caseErrorf(n.Line, "%s: %s", key, s.unknown(name))
		return cell{name: name, text: name}
	}
	if s.use == inTask {
		return c
	}
	// A space that a sheet does not show would keep a negated check from ever failing.
	if c.text = strings.TrimSpace(c.text); c.text == "" && s.use == inCheck && (c.kind != dataset.JSON || !r.inJSON) {
		r.blame(isColumn)(n.Line, "%s is empty, which leaves %s nothing to check", plain.Word(c.name), key)
	}
	return c
}

func (s *scope) column(name string) (string, bool) {
	if s.table == nil {
		return "", false
	}
	return s.table.Column(name)
}

func (s *scope) unknown(name string) string {
	var known []string
	for _, folded := range slices.Sorted(maps.Keys(s.vars)) {
		known = append(known, s.vars[folded].name)
	}
	if s.table == nil {
		return "unknown variable " + plain.Word(name) + suggest.Hint(name, known)
	}
	return fmt.Sprintf("unknown column %s in %s%s", plain.Word(name), s.path, suggest.Hint(name, slices.Concat(s.table.Columns, known)))
}

// caseErrorf notes a mistake that every row would repeat.
func (r *Decoder) caseErrorf(line int, format string, args ...any) {
	r.scope.broken = true
	r.Errorf(line, format, args...)
}

// rowErrorf notes a mistake in the row, which showed at a line of the case.
func (r *Decoder) rowErrorf(line int, format string, args ...any) {
	r.Problems = append(r.Problems, r.atRow(line, plain.Line(fmt.Sprintf(format, args...))))
}

func (r *Decoder) atRow(line int, message string) spec.Problem {
	return spec.Errorf(r.scope.path, r.scope.row.Line, "%s (used at %s:%d)", message, r.Source.Path, line)
}

// blame returns the way to note a mistake in the row, or else in the case.
func (r *Decoder) blame(row bool) func(line int, format string, args ...any) {
	if row {
		return r.rowErrorf
	}
	return r.Errorf
}

// readsRow reports whether n has a placeholder for a column.
func (r *Decoder) readsRow(key string, n *yaml.Node) bool {
	return slices.ContainsFunc(r.template(key, n, n.Value).names, func(name string) bool {
		_, ok := r.scope.column(name)
		return ok
	})
}
