package promptfoo

import (
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/evals/evals/internal/load/dataset"
	"github.com/evals/evals/internal/load/node"
	"github.com/evals/evals/internal/load/promptfoo/assertion"
	"github.com/evals/evals/internal/load/spec"
	"github.com/evals/evals/internal/text/lazyregexp"
	"github.com/evals/evals/internal/text/plain"
	"github.com/evals/evals/internal/text/suggest"
)

var (
	specialColumns = strings.Fields("__expected __expected1 __description __prefix __suffix __providerOutput __metric __threshold")
	specialColumn  = lazyregexp.New(`^__(expected.*|description|prefix|suffix|providerOutput|metric|threshold|metadata:.+)$`)
	configColumn   = lazyregexp.New(`^__config:__expected([1-9]\d{0,3})?:threshold$`)
	likeSpecial    = lazyregexp.New(`(?i)^_+(expected|description|prefix|suffix|provider.?output|metric|threshold|metadata|config)`)
	plainName      = lazyregexp.New(`^\w+$`)
)

func isCSV(name string) bool { return strings.EqualFold(path.Ext(name), ".csv") }

// readSheet reads a test from each row of a CSV file.
func (c *config) readSheet(at place, from written) []test {
	file, err := c.files.open(at, answers)
	if err != nil {
		c.lost = append(c.lost, errorAt(from, "%v", err))
		return nil
	}
	used := c.promptVariables()
	// Without these, a row could be taken for the header of a sheet that only code reads.
	top, _, _ := strings.Cut(file.Text, "\n")
	headings := slices.DeleteFunc(strings.Split(top, ","), func(cell string) bool { return !plainName.MatchString(cell) })
	table, wrong := dataset.ParseExact(file.Path, file.Data, slices.Concat(specialColumns, used, headings))
	if wrong != nil {
		c.lost = append(c.lost, file.Errorf(wrong.Line, "%s", wrong.Message))
		return nil
	}
	var problems []spec.Problem
	for _, column := range table.Columns {
		switch i := suggest.Index(used, column); {
		case specialColumn.MatchString(column), configColumn.MatchString(column), slices.Contains(used, column):
		case likeSpecial.MatchString(column):
			problems = append(problems, file.Errorf(1, "the column %s is not one of promptfoo's%s", plain.Word(column), suggest.Hint(column, specialColumns)))
		case i >= 0 && !slices.Contains(table.Columns, used[i]) && !has(c.defaults.vars, used[i]):
			problems = append(problems, file.Errorf(1, "the column %s would not fill in {{%s}}; spell the two alike", plain.Word(column), used[i]))
		}
	}
	tests := make([]test, 0, len(table.Rows))
	for _, row := range table.Rows {
		if !c.spend(itemBytes * len(table.Columns)) {
			return nil
		}
		t := readRow(file.Path, table.Columns, row)
		t.problems = append(t.problems, problems[:min(len(problems), 5)]...)
		tests = append(tests, t)
	}
	return tests
}

// promptVariables returns the variables that the prompts name.
func (c *config) promptVariables() (names []string) {
	for _, p := range c.prompts {
		names = append(names, variablesIn(p.raw)...)
	}
	return names
}

func readRow(file string, columns []string, row dataset.Row) test {
	t := test{at: written{Path: file, Value: text("", row.Line)}, vars: newMap(row.Line), metadata: newMap(row.Line)}
	options, thresholds := newMap(row.Line), map[int]node.Value{}
	number := func(column string) node.Value {
		v := text(strings.TrimSpace(row.Cells[column]), row.Line)
		if _, ok := v.Number(); !ok {
			t.problems = append(t.problems, errorAt(t.at, "%s takes a number such as 0.5, and has %s", column, plain.Quote(v.Value, 80)))
			return node.Value{}
		}
		v.Tag = "!!float"
		return v
	}
	for _, column := range columns {
		cell := text(row.Cells[column], row.Line)
		switch key, isMetadata := strings.CutPrefix(column, "__metadata:"); {
		case !strings.HasPrefix(column, "__") || !specialColumn.MatchString(column) && !configColumn.MatchString(column):
			add(t.vars, column, cell)
		case column == "__prefix", column == "__suffix":
			add(options, column[2:], cell)
		case column == "__providerOutput":
			t.output = within(t.at, cell)
		case cell.Word() == "", column == "__metric":
		case column == "__description":
			t.description = cell.Word()
		case column == "__threshold":
			t.threshold = within(t.at, number(column))
		case isMetadata && strings.HasSuffix(key, "[]"):
			add(t.metadata, strings.TrimSuffix(key, "[]"), splitList(cell))
		case isMetadata:
			add(t.metadata, key, cell)
		case strings.HasPrefix(column, "__expected"):
			t.asserts = append(t.asserts, within(t.at, assertion.FromCell(cell.Word(), row.Line)))
		default:
			n, _ := strconv.Atoi(configColumn.FindStringSubmatch(column)[1]) // none is the first
			thresholds[max(n, 1)-1] = number(column)
		}
	}
	t.options = within(t.at, options)
	for i, a := range t.asserts {
		more := newMap(row.Line)
		if metric := row.Cells["__metric"]; metric != "" {
			add(more, "metric", text(metric, row.Line))
		}
		if add(more, "threshold", thresholds[i]); len(more.Content) > 0 {
			t.asserts[i].Value = merge(a.Value, more)
		}
	}
	return t
}

// splitList cuts a cell at each comma that has no backslash before it.
func splitList(cell node.Value) node.Value {
	var items []node.Value
	for item := range strings.SplitSeq(strings.ReplaceAll(cell.Value, `\,`, "\x00"), ",") { // a dataset has no NUL
		items = append(items, text(strings.ReplaceAll(strings.TrimSpace(item), "\x00", ","), cell.Line))
	}
	return newList(cell.Line, items...)
}
