// Package dataset reads rows from CSV, TSV and JSONL, as people and
// spreadsheets save them.
package dataset

import (
	"bytes"
	"fmt"
	"path"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/evals/evals/internal/load/node"
	"github.com/evals/evals/internal/text/plain"
	"github.com/evals/evals/internal/text/suggest"
	"github.com/evals/evals/internal/text/textfile"
)

// The limits on one dataset, beside that on any file's size.
const (
	MaxRows    = 500_000
	maxColumns = 1_000
	maxCells   = 5_000_000
)

// A Table is a dataset with at least one row.
type Table struct {
	Columns []string
	Rows    []Row

	byFold map[string]string
	cells  int
	exact  bool // its columns are named as they are written
}

// A Row holds cells by their column. One from JSONL may lack some.
type Row struct {
	Line  int
	Cells map[string]string
	// Kinds is nil for a sheet's row, whose cells are all [Untyped].
	Kinds map[string]Kind
}

// A Kind is what a file says of a cell's type.
type Kind uint8

// The kinds of cell.
const (
	Untyped Kind = iota
	String
	JSON // any other value, as its JSON text; null is the empty text
)

// CellOf returns a JSON or YAML value as a cell.
func CellOf(v node.Value) (string, Kind) {
	switch {
	case v.IsNull():
		return "", JSON
	case v.IsText() && v.JSON()[0] == '"':
		return v.Value, String
	}
	return v.JSON(), JSON
}

// Column returns the column that name stands for, in any letter case and with
// spaces, - or _.
func (t *Table) Column(name string) (string, bool) {
	column, ok := t.byFold[t.fold(name)]
	return column, ok
}

func (t *Table) fold(name string) string {
	if t.exact {
		return name
	}
	return suggest.Fold(name)
}

// Parse reads a file's content, in the format that its name's ending gives.
// wanted holds names that may be columns, which tell a header from a title.
func Parse(name string, data []byte, wanted []string) (*Table, *node.Error) {
	return parse(&Table{}, name, data, wanted)
}

// ParseExact is [Parse] for a format in which a heading's letter case and spaces count.
func ParseExact(name string, data []byte, wanted []string) (*Table, *node.Error) {
	return parse(&Table{exact: true}, name, data, wanted)
}

func parse(t *Table, name string, data []byte, wanted []string) (*Table, *node.Error) {
	ending := strings.ToLower(path.Ext(name))
	text, err := decode(data, ending)
	if err != nil {
		return nil, err
	}
	t.byFold = map[string]string{}
	switch ending {
	case ".jsonl", ".ndjson":
		err = t.readLines(text)
	case ".csv":
		err = t.readSheet(text, ",;\t|", wanted)
	case ".tsv", ".txt":
		err = t.readSheet(text, "\t,;|", wanted)
	default:
		err = errorf(1, "a dataset is a .csv, .tsv or .jsonl file")
	}
	switch {
	case err != nil:
		return nil, err
	case len(t.Rows) == 0:
		return nil, errorf(1, "the dataset has no rows")
	}
	return t, nil
}

func errorf(line int, format string, args ...any) *node.Error {
	return &node.Error{Line: line, Message: fmt.Sprintf(format, args...)}
}

// decode refuses what it could only misread.
func decode(data []byte, ending string) (string, *node.Error) {
	const saveAs = `save it as "CSV UTF-8"`
	starts := func(mark string) bool { return bytes.HasPrefix(data, []byte(mark)) }
	if starts("PK\x03\x04") || starts("\xd0\xcf\x11\xe0") || strings.HasPrefix(ending, ".xls") {
		return "", errorf(1, "the dataset is a workbook, not text; %s", saveAs)
	}
	text := textfile.Decode(data)
	at := strings.IndexByte(text, 0)
	if !starts("\xff\xfe") && !starts("\xfe\xff") && !utf8.Valid(data) {
		at = max(strings.IndexRune(text, utf8.RuneError), 0)
	}
	if at >= 0 {
		return "", errorf(1+strings.Count(text[:at], "\n"), "the dataset is not text in UTF-8; %s", saveAs)
	}
	return text, nil
}

// addColumn returns the column for a heading, which it adds if it is new.
func (t *Table) addColumn(heading string, line int) (string, *node.Error) {
	name := heading
	if !t.exact {
		name = columnName(heading)
	}
	if column, ok := t.Column(name); ok {
		return column, nil
	}
	if len(t.Columns) == maxColumns {
		return "", errorf(line, "the dataset has more than the limit of %d columns", maxColumns)
	}
	t.Columns, t.byFold[t.fold(name)] = append(t.Columns, name), name
	return name, nil
}

// columnName makes order_id of "Order ID", and leaves orderId as it is.
func columnName(heading string) string {
	name := strings.Join(strings.Fields(heading), "_")
	var previous rune
	for _, r := range name {
		if unicode.IsLower(previous) && unicode.IsUpper(r) {
			return name
		}
		previous = r
	}
	return strings.ToLower(name)
}

func repeatedColumn(line int, column string) *node.Error {
	return errorf(line, "two columns are named %s; rename one", plain.Word(column))
}

func (t *Table) addRow(row Row) *node.Error {
	if t.cells += len(row.Cells); t.cells > maxCells || len(t.Rows) == MaxRows {
		return errorf(row.Line, "the dataset has more than the limit of %d rows or %d cells; split it", MaxRows, maxCells)
	}
	t.Rows = append(t.Rows, row)
	return nil
}
