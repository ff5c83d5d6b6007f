package dataset

import (
	"cmp"
	"slices"
	"strings"

	"github.com/evals/evals/internal/load/node"
	"github.com/evals/evals/internal/text/lazyregexp"
	"github.com/evals/evals/internal/text/plain"
	"github.com/evals/evals/internal/text/suggest"
)

// The header is among this many rows from the top.
const headerWithin = 20

var separatorLine = lazyregexp.New(`^"?(?i:sep)=([,;|\t:])"?[,;\t]*\n`)

func (t *Table) readSheet(text, separators string, wanted []string) *node.Error {
	top := scanner{rest: text, line: 1}
	if match := separatorLine.FindStringSubmatch(text); match != nil {
		top, separators = scanner{rest: text[len(match[0]):], line: 2}, match[1]
	}
	h, err := findHeader(top, separators, wanted)
	if h.cells == nil {
		return err
	}
	columns, err := t.addColumns(h.record)
	fewest := 2 // filled cells that make a row, and not a title
	for err == nil {
		var r record
		if r, err = h.below.next(); err != nil || r.cells == nil {
			break
		}
		if slices.Equal(r.cells, h.cells) {
			return errorf(r.line, "the row repeats the header; remove it")
		}
		fewest, err = min(fewest, r.filled()), t.addRecord(r, columns)
	}
	// As when a sheet was sorted with its header.
	if err == nil && h.above.filled() >= fewest {
		return errorf(h.above.line, "the row is above the header, which is on line %d; move it below, or remove it if it is a title", h.line)
	}
	return err
}

// A header is a record that may name the columns, under one separator.
type header struct {
	record
	known int     // how many of its cells are wanted
	above record  // the fullest row above it
	below scanner // at the row after it
}

// findHeader returns the first row that names the most of wanted. Of rows that
// name none, a title has one cell and the header several.
func findHeader(top scanner, separators string, wanted []string) (best header, first *node.Error) {
	known := map[string]bool{idColumn: true}
	for _, name := range wanted {
		known[suggest.Fold(name)] = true
	}
	for i := range len(separators) {
		h := header{below: top}
		h.below.separator = separators[i]
		for range headerWithin {
			if h.filled() > h.above.filled() {
				h.above = h.record
			}
			var err *node.Error
			if h.record, err = h.below.next(); err != nil || h.cells == nil {
				first = cmp.Or(first, err)
				break
			}
			h.known = 0
			for _, cell := range h.cells {
				if known[suggest.Fold(unpadded(cell))] {
					h.known++
				}
			}
			if best.cells == nil || h.beats(best) {
				best = h
			}
		}
	}
	best.below.width = len(best.cells)
	best.below.padded = len(best.cells) > 1 && strings.HasPrefix(best.cells[1], " ") && !isBlank(best.cells[1])
	return best, first
}

func (h header) beats(other header) bool {
	several := func(h header) int {
		if h.known > 0 {
			return 0
		}
		return min(h.filled(), 2)
	}
	return cmp.Or(h.known-other.known, several(h)-several(other), other.line-h.line, h.filled()-other.filled()) > 0
}

// unpadded returns a heading without the spaces around it, or the quotes that those hid.
func unpadded(heading string) string { return strings.Trim(strings.TrimSpace(heading), `"`) }

// addColumns returns the column of each cell, up to the last that has a name.
func (t *Table) addColumns(h record) ([]string, *node.Error) {
	var columns []string
	for i, cell := range h.cells {
		if isBlank(cell) {
			continue
		}
		column, err := t.addColumn(unpadded(cell), h.line)
		if err != nil {
			return nil, err
		}
		if slices.Contains(columns, column) {
			return nil, repeatedColumn(h.line, column)
		}
		columns = append(append(columns, make([]string, i-len(columns))...), column)
	}
	return columns, nil
}

func (t *Table) addRecord(r record, columns []string) *node.Error {
	if len(r.cells) < len(columns) {
		return errorf(r.line, "the row has %s and the header %d; quote a cell that holds a line end", plain.Count(len(r.cells), "cell"), len(columns))
	}
	row := Row{Line: r.line, Cells: make(map[string]string, len(t.Columns))}
	for i, cell := range r.cells {
		switch {
		case i < len(columns) && columns[i] != "":
			row.Cells[columns[i]] = cell
		case !isBlank(cell) && i > 0: // pandas numbers its rows in a first column with no name
			return errorf(r.line, "the row's cell %d, %s, is under no heading; name its column, or quote a cell that holds the separator", i+1, plain.Word(cell))
		}
	}
	return t.addRow(row)
}
