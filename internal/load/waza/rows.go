package waza

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/evals/evals/internal/load/dataset"
	"github.com/evals/evals/internal/load/node"
	"github.com/evals/evals/internal/load/spec"
	"github.com/evals/evals/internal/text/lazyregexp"
	"github.com/evals/evals/internal/text/plain"
)

// rows adds a case for each row of the sheet that tasks_from names.
func (d *decoder) rows(top fields, shared *defaults) {
	suite, from := d.home.suite, top["tasks_from"]
	path, data := d.read("dataset", from, d.Folders()[:1])
	if path == "" {
		return
	}
	suite.Datasets = append(suite.Datasets, path)
	table, mistake := dataset.Parse(path, data, []string{"prompt", "id", "name"})
	if mistake != nil {
		d.problems = append(d.problems, spec.Errorf(path, mistake.Line, "%s", mistake.Message))
		return
	}
	inputs := map[string]string{}
	for key, value := range top["inputs"].Pairs() {
		inputs[key.Value] = d.text(value)
	}
	base := shared.Case
	shared.grading.giveTo(&base)
	for i, row := range d.inRange(table.Rows, top["range"]) {
		cell := func(name string) (string, bool) {
			column, ok := table.Column(name)
			return row.Cells[column], ok
		}
		id, _ := cell("id")
		name, _ := cell("name")
		prompt, _ := cell("prompt")
		name = cmp.Or(name, fmt.Sprint("row-", i+1))

		c := base
		c.ID, c.Name, c.Line, c.Row, c.Vars = id, cmp.Or(id, name), from.Line, &spec.Row{Path: path, Line: row.Line}, row.Cells
		var err error
		c.Prompt, err = d.home.render(prompt, name, func(name string) (string, bool) {
			if value, ok := cell(name); ok {
				return value, true
			}
			value, ok := inputs[name]
			return value, ok
		})
		if !d.ok(from.Line, d.home.grow(0)) {
			suite.Cases = nil
			return
		}
		if err != nil {
			c.Problems = []spec.Problem{spec.Errorf(path, row.Line, "%v", err)}
		}
		suite.Cases = append(suite.Cases, c)
	}
}

// inRange returns the rows from one number to another, counted from 1.
func (d *decoder) inRange(rows []dataset.Row, span node.Value) []dataset.Row {
	if span.IsNull() {
		return rows
	}
	var ends []int
	for end := range span.Items() {
		ends = append(ends, d.count(end))
	}
	if len(ends) != 2 || ends[0] < 1 || ends[0] > min(ends[1], len(rows)) {
		d.fail(span.Line, "range takes a first and a last row, as in [1, %d]", len(rows))
		return nil
	}
	return rows[ends[0]-1 : min(ends[1], len(rows))]
}

var (
	action   = lazyregexp.New(`(?s)\{\{.*?(\}\}|$)`)
	variable = lazyregexp.New(`^\{\{\s*(?:\.Vars\.([\pL\pN_]+)|index\s+\.Vars\s+"([^"\\]+)"|(\.TaskName))\s*\}\}$`)
)

// render fills in the variables of a Go template. The rest of that language is
// refused, since it has loops and the time of day.
func (h *home) render(template, taskName string, lookUp func(string) (string, bool)) (string, error) {
	var pieces []string
	for {
		at := action.FindStringIndex(template)
		if at == nil {
			break
		}
		written := template[at[0]:at[1]]
		parts := variable.FindStringSubmatch(written)
		if parts == nil {
			return "", fmt.Errorf("%s in a prompt is not supported; use {{.Vars.name}} or {{.TaskName}}", plain.Quote(written, 80))
		}
		value, ok := taskName, true
		if parts[3] == "" {
			value, ok = lookUp(parts[1] + parts[2])
		}
		if !ok {
			return "", fmt.Errorf("there is no column or input named %s", plain.Word(parts[1]+parts[2]))
		}
		if err := h.grow(len(value)); err != nil {
			return "", err
		}
		pieces, template = append(pieces, template[:at[0]], value), template[at[1]:]
	}
	prompt := strings.Join(append(pieces, template), "")
	if strings.TrimSpace(prompt) == "" {
		return "", errors.New("the row has no prompt; write one in a column of that name")
	}
	return prompt, nil
}
