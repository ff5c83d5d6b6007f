package native

import (
	"maps"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/evals/evals/assert"
	"github.com/evals/evals/internal/load/dataset"
	"github.com/evals/evals/internal/load/node"
	"github.com/evals/evals/internal/load/spec"
	"github.com/evals/evals/internal/text/plain"
	"github.com/evals/evals/internal/text/suggest"
	"github.com/evals/evals/internal/text/textfile"
)

const (
	// maxExpansion is how many bytes a file's templates may expand to.
	maxExpansion = 256 << 20
	// Beside its text, each of these counts for about the memory that it takes.
	caseBytes, itemBytes = maxExpansion / dataset.MaxRows, 48
)

// A Form is a case as it is written, which may stand for many.
type Form struct {
	Name string
	Line int
	// Dataset is nil if the case has none.
	Dataset *yaml.Node
	// Vars are maps, of which later ones win. Any may be nil.
	Vars []*yaml.Node
	// Nodes hold all that Read reads. Only a Dataset needs them.
	Nodes []*yaml.Node
	// Read reads the case. It is called once for each row.
	Read func() spec.Case
}

// IsTemplate reports whether {{name}} means something in the case.
func (f *Form) IsTemplate() bool {
	return f.Dataset != nil || slices.ContainsFunc(f.Vars, func(n *yaml.Node) bool { return n != nil })
}

// AddCases adds to suite the case, or one for each row of its dataset. A case
// that is wrong in itself, or by the problems noted so far, is added once.
func (r *Decoder) AddCases(suite *spec.Suite, form *Form) {
	whole := spec.Case{Name: form.Name, Line: form.Line}
	if form.IsTemplate() {
		r.scope = &scope{
			vars: r.variables(form.Vars), use: inTask, used: map[string]use{},
			templates: map[string]template{}, scripts: map[string]string{}, constant: map[placedCheck]assert.Matcher{},
		}
		defer func() { r.scope = nil }()
	}
	if form.Dataset == nil {
		whole = r.readOnce(form)
	} else if r.openDataset(suite, form) {
		if rows := r.readRows(form); rows != nil {
			suite.Cases = append(suite.Cases, rows...)
			return
		}
	}
	whole.Problems = r.Take()
	suite.Cases = append(suite.Cases, whole)
}

func (r *Decoder) variables(lists []*yaml.Node) map[string]cell {
	vars := map[string]cell{}
	for _, list := range lists {
		if !isLeftOut(list) && list.Kind != yaml.MappingNode {
			r.Errorf(list.Line, "vars takes names and values, as in vars: {city: Oslo}")
		}
		own := map[string]bool{}
		for key, value := range (node.Value{Node: list}).Pairs() {
			c, folded := cell{name: r.typed("vars", key.Node)}, suggest.Fold(key.Value)
			if c.text, c.kind = dataset.CellOf(value); value.Kind == yaml.ScalarNode {
				r.typed(c.name, value.Node)
			}
			if own[folded] {
				r.Errorf(key.Line, "vars has %s twice; keep one", plain.Word(c.name))
			}
			vars[folded], own[folded] = c, true
		}
	}
	return vars
}

// openDataset reports whether the scope now has a table.
func (r *Decoder) openDataset(suite *spec.Suite, form *Form) bool {
	s, n := r.scope, form.Dataset
	written := r.typed("dataset", n)
	path, err := r.Source.Locate("dataset", written, r.Source.Folders())
	if err != nil {
		r.Errorf(n.Line, "%v", err)
		return false
	}
	if !slices.Contains(suite.Datasets, path) {
		suite.Datasets = append(suite.Datasets, path)
	}
	file, err := r.Source.Open(path)
	if err != nil {
		r.Errorf(n.Line, "cannot read the dataset %s: %s", plain.Word(written), textfile.Cause(err))
		return false
	}
	table, mistake := dataset.Parse(path, file.Data, namesIn(form.Nodes))
	if mistake != nil {
		r.Problems = append(r.Problems, spec.Errorf(path, mistake.Line, "%s", mistake.Message))
	}
	s.table, s.path = table, path
	return mistake == nil
}

// namesIn lists the placeholders in nodes, which may be nil.
func namesIn(nodes []*yaml.Node) (names []string) {
	for _, n := range nodes {
		if n != nil {
			t, _ := parseTemplate(n.Value) // reported when the value is read
			names = append(append(names, t.names...), namesIn(n.Content)...)
		}
	}
	return names
}

// spend counts bytes against the file's limit, and reports whether it still holds.
func (r *Decoder) spend(bytes int) bool {
	r.expanded += bytes
	return r.expanded <= maxExpansion
}

// readOnce reads the case with the scope as it is.
func (r *Decoder) readOnce(form *Form) spec.Case {
	c := form.Read()
	c.Name = form.Name
	s := r.scope
	if s == nil {
		return c
	}
	if c.Vars = s.row.Cells; len(s.vars) > 0 {
		c.Vars = make(map[string]string, len(s.vars)+len(s.row.Cells))
		for _, v := range s.vars {
			if column, ok := s.column(v.name); ok {
				v.name = column
			}
			c.Vars[v.name] = v.text
		}
		maps.Copy(c.Vars, s.row.Cells)
	}
	items := len(s.vars) + len(c.Checks) + len(c.Criteria) + len(c.Tags) + len(c.FollowUps) + len(c.Fixtures)
	if !r.spend(caseBytes + items*itemBytes) {
		r.Problems = nil
		r.caseErrorf(form.Line, "the file's cases expand past the limit of %d MiB; split it, or shorten what each row repeats", maxExpansion>>20)
	}
	return c
}

// readRows returns nil, and leaves the problems noted, if the case itself is wrong.
func (r *Decoder) readRows(form *Form) []spec.Case {
	s, earlier := r.scope, r.Take()
	s.broken = spec.HasError(earlier)
	cases, places := make([]spec.Case, 0, len(s.table.Rows)), make([]spec.Row, len(s.table.Rows))
	var common []spec.Problem // in the suite's file, on a line at which every row so far went wrong
	for i, row := range s.table.Rows {
		s.row, places[i] = row, spec.Row{Of: form.Name, Path: s.path, Line: row.Line}
		c := r.readOnce(form)
		c.Row, c.Problems = &places[i], r.Take()
		if i == 0 || s.broken {
			common = r.ownProblems(c.Problems)
		}
		common = slices.DeleteFunc(common, func(p spec.Problem) bool {
			return !slices.ContainsFunc(c.Problems, func(q spec.Problem) bool { return q.Path == p.Path && q.Line == p.Line })
		})
		if cases = append(cases, c); s.broken {
			break
		}
	}
	if s.broken || len(common) > 0 {
		r.Problems = slices.Concat(earlier, common)
		return nil
	}
	names, clashes := s.table.Names(s.asked())
	for i := range cases {
		c := &cases[i]
		c.Name, s.row = names[i], s.table.Rows[i]
		for j, p := range c.Problems {
			if p.Path != s.path {
				c.Problems[j] = r.atRow(p.Line, p.Message)
			}
		}
		if clash := clashes[i]; clash != nil {
			c.Problems = append(c.Problems, spec.Errorf(s.path, clash.Line, "%s", clash.Message))
		}
	}
	cases[0].Problems = slices.Concat(earlier, cases[0].Problems)
	return cases
}

// ownProblems returns those that are in the suite's file.
func (r *Decoder) ownProblems(problems []spec.Problem) []spec.Problem {
	return slices.DeleteFunc(slices.Clone(problems), func(p spec.Problem) bool { return p.Path != r.Source.Path })
}

// asked returns the columns that make a row's question: those in its task, else
// all that no check, tag or setting reads.
func (s *scope) asked() []string {
	where := func(keep func(use) bool) []string {
		return slices.DeleteFunc(slices.Clone(s.table.Columns), func(column string) bool { return !keep(s.used[column]) })
	}
	if columns := where(func(u use) bool { return u&inTask != 0 }); len(columns) > 0 {
		return columns
	}
	return where(func(u use) bool { return u == 0 })
}

// label returns the text of a check that is an equals, filled from the row.
func (r *Decoder) label(key, value *yaml.Node) string {
	if r.Turn > 0 || suggest.Fold(key.Value) != "equals" || !r.readsRow(key.Value, value) {
		return ""
	}
	return strings.TrimSpace(r.Text(key.Value, value))
}
