// Package overview fits what a command has to say on a screen. Output that is
// short stays whole. In longer output a repeated cause is shown once with its
// count, and what still does not fit is counted.
package overview

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/evals/evals/internal/text/lazyregexp"
	"github.com/evals/evals/internal/text/plain"
)

const (
	screen = 24 // lines
	// A cause with more entries than this is shown once, even where they would all fit.
	mostRepeats = 10
	// A list's share of the screen is between these, unless it needs less or there is room to spare.
	leastShare, mostShare = 2, 7
)

// A Page is lines and lists, in the order in which they were added. Later lists
// have the first claim to the room, so errors go last. Its zero value is ready for use.
type Page struct {
	// Verbose shows everything.
	Verbose bool
	// Room is how many lines it may have. The default is a screen.
	Room int
	// Hint ends a page that was shortened. The default names -v.
	Hint string

	parts     []*List
	shortened bool
}

// A List is the part of a page that can be shortened.
type List struct {
	// Terse shows a repeated cause once, even where every entry would fit.
	Terse bool

	noun    string // empty for lines that are always shown
	entries []Entry
}

// An Entry is one item of a list. Its Text and Brief must be safe to print.
type Entry struct {
	Text  string // one or more lines
	Brief string // the line that stands for Text where room is short; by default, its first
	// Entries with the same Cause, unless that is empty, are shown as the first
	// of them, their count, and the Place of the last.
	Cause, Place string
	// Bad entries are the last to be left out.
	Bad bool
}

// Linef adds a line that is always shown, and that no text can break out of.
func (p *Page) Linef(format string, args ...any) { p.Keep(plain.Line(fmt.Sprintf(format, args...))) }

// Keep adds lines that are always shown. They must be safe to print.
func (p *Page) Keep(text string) { p.parts = append(p.parts, &List{entries: []Entry{{Text: text}}}) }

// List returns the list of noun, such as "warning", which the first call adds.
func (p *Page) List(noun string) *List {
	if i := slices.IndexFunc(p.parts, func(l *List) bool { return l.noun == noun }); i >= 0 {
		return p.parts[i]
	}
	return p.NewList(noun)
}

// NewList adds a list of noun, though the page may have one.
func (p *Page) NewList(noun string) *List {
	p.parts = append(p.parts, &List{noun: noun})
	return p.parts[len(p.parts)-1]
}

// Add adds an entry.
func (l *List) Add(e Entry) { l.entries = append(l.entries, e) }

// AddMessages adds lines such as "file:1: warning: text" or "place: text", which must be safe to print.
func (l *List) AddMessages(lines []string) {
	seen := map[string]bool{}
	for _, line := range lines {
		place, text, found := strings.Cut(line, ": warning: ")
		if !found {
			place, text, found = strings.Cut(line, ": ")
		}
		if !found {
			place, text = "", line
		}
		if !seen[line] {
			l.Add(Entry{Text: line, Cause: Gist(text), Place: place})
		}
		seen[line] = true
	}
}

// Few returns messages in the few lines that they may take beside other output.
func Few(noun string, messages []string, verbose bool) []string {
	page := &Page{Verbose: verbose, Room: 5}
	page.List(noun).AddMessages(messages)
	return page.Lines()
}

// Whole reports whether the page will leave nothing out.
func (p *Page) Whole() bool {
	lines, repeats := 0, false
	for _, part := range p.parts {
		lines, repeats = lines+part.height(), repeats || part.repeats()
	}
	room := cmp.Or(p.Room, screen)
	return p.Verbose || !repeats && lines <= room+room/8 // a few lines over are not worth a second command
}

// Restart empties the page for a shorter account of the same things.
func (p *Page) Restart() { p.parts, p.shortened = nil, true }

// Shortened notes that the caller left something out, so that the page ends with its hint.
func (p *Page) Shortened() { p.shortened = true }

// String returns the page, with a line end after each line.
func (p *Page) String() string { return strings.Join(append(p.Lines(), ""), "\n") }

// Lines returns the page's lines.
func (p *Page) Lines() []string {
	shown, shortened := make([][]string, len(p.parts)), p.shortened
	room, lists := cmp.Or(p.Room, screen)-1, 0 // less the hint
	for i, part := range p.parts {
		if shown[i] = part.whole(); part.noun == "" {
			room -= len(shown[i])
		} else if len(shown[i]) > 0 {
			lists++
		}
	}
	if !p.Whole() && lists > 0 {
		share := min(max(room/lists, leastShare), mostShare)
		for _, part := range p.parts {
			room -= part.claim(share)
		}
		for i, part := range slices.Backward(p.parts) {
			if part.noun == "" {
				continue
			}
			room = max(room, 0) + part.claim(share)
			if len(shown[i]) > room || part.repeats() {
				shown[i], shortened = part.fit(room), true
			}
			room -= len(shown[i])
		}
	}
	if shortened {
		shown = append(shown, []string{cmp.Or(p.Hint, "-v shows everything")})
	}
	return slices.Concat(shown...)
}

func (e Entry) lines() []string { return strings.Split(strings.TrimSuffix(e.Text, "\n"), "\n") }

func (l *List) whole() (lines []string) {
	for _, e := range l.entries {
		lines = append(lines, e.lines()...)
	}
	return lines
}

func (l *List) height() int { return len(l.whole()) }

func (l *List) repeats() bool {
	return slices.ContainsFunc(l.causes(), func(c *cause) bool { return c.count > mostRepeats || l.Terse && c.count > 1 })
}

// claim returns how much of its share the list can use.
func (l *List) claim(share int) int {
	if l.noun == "" {
		return 0
	}
	return min(share, l.height())
}

// fit gives each cause a line, and then more of them to the first, as room allows.
func (l *List) fit(room int) (lines []string) {
	causes, left := l.causes(), 0
	if len(causes) > room {
		for _, c := range causes[room-1:] {
			left += c.count
		}
		causes = causes[:room-1]
	}
	spare := room - len(causes) - min(left, 1)
	for _, c := range causes {
		text := c.full()
		if len(text)-1 > spare {
			text = []string{c.brief()}
		}
		lines, spare = append(lines, text...), spare-(len(text)-1)
	}
	if left > 0 {
		lines = append(lines, "and "+plain.Count(left, "more "+l.noun))
	}
	return lines
}

// A cause is the first of the entries that share one.
type cause struct {
	Entry
	count int
	last  string
}

// causes returns the bad ones first, and otherwise the commonest.
func (l *List) causes() (all []*cause) {
	known := map[string]*cause{}
	for _, e := range l.entries {
		c := known[e.Cause]
		if c == nil || e.Cause == "" {
			c = &cause{Entry: e}
			known[e.Cause], all = c, append(all, c)
		}
		c.count, c.last, c.Bad = c.count+1, e.Place, c.Bad || e.Bad
	}
	rank := map[bool]int{true: 1}
	slices.SortStableFunc(all, func(a, b *cause) int { return cmp.Or(rank[b.Bad]-rank[a.Bad], b.count-a.count) })
	return all
}

func (c *cause) full() []string {
	if c.count == 1 {
		return c.lines()
	}
	more := fmt.Sprintf("    and %d more like it", c.count-1)
	if c.last != "" {
		more += "; the last is " + plain.Line(c.last)
	}
	return append(c.lines(), more)
}

func (c *cause) brief() string {
	line := cmp.Or(c.Brief, c.lines()[0])
	if c.count > 1 {
		line += fmt.Sprintf(" (and %d more like it)", c.count-1)
	}
	return line
}

var particulars = lazyregexp.New(`"(?:[^"\\]|\\.)*"|\b\d+\b`)

// Gist returns message without its quotations, its numbers and the given names,
// so that messages about the same thing in different places have one cause.
func Gist(message string, names ...string) string {
	for _, name := range names {
		if name != "" {
			message = strings.ReplaceAll(message, name, "_")
		}
	}
	return particulars.ReplaceAllString(message, "_")
}

// Align returns a line for each row, with the cells made safe and in columns.
func Align(rows [][]string) []string {
	var b strings.Builder
	table := tabwriter.NewWriter(&b, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		for _, cell := range row {
			fmt.Fprint(table, plain.Line(strings.ToValidUTF8(cell, "\uFFFD")), "\t")
		}
		fmt.Fprintln(table)
	}
	_ = table.Flush() // a Builder never fails
	var lines []string
	for line := range strings.Lines(b.String()) {
		lines = append(lines, strings.TrimRight(line, " \n"))
	}
	return lines
}
