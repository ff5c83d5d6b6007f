// Package needle reads what a check looks for, in every format. It refuses a
// value whose marks were probably not meant to be looked for, since that check
// would never match and its negation would always pass.
package needle

import (
	"fmt"
	"regexp"
	"strings"
	"unicode"

	"gopkg.in/yaml.v3"

	"github.com/evals/evals/internal/text/lazyregexp"
	"github.com/evals/evals/internal/text/plain"
)

// A Kind is a set of ways to use a value.
type Kind int

// The kinds of value.
const (
	Text    Kind = 1 << iota // part of a reply
	Whole                    // all of one
	Pattern                  // a regular expression
	Name                     // of a file, a tool or a skill

	anyKind = Text | Whole | Pattern | Name
)

// A Use says how a check uses its value.
type Use struct {
	Kind    Kind
	Negated bool
	// Quotable is set in our own formats, where quotes say that a value is exact.
	Quotable bool
}

// A reach says when a slip is refused.
type reach int

const (
	always   reach = iota // its advice gives each meaning
	inQuotes              // as negated, and in quotes too; so does its advice
	unquoted              // as negated, and any name in our own formats, since its count may be 0
	negated               // under a negation, unless it is in our quotes; other checks fail visibly
	bare                  // as negated, and only in our own formats
)

// A slip is a way to write a value that has a second, likelier meaning.
type slip struct {
	kinds  Kind
	reach  reach
	shape  *lazyregexp.Regexp
	advice string
}

const (
	quoted       = `("[^"]+"|'[^']+'|“[^”]+”|‘[^’]+’|` + "`[^`]+`)"
	oneEach      = "is one value, not a list; give each item a check of its own"
	dropComment  = "ends in what looks like a comment, which would be looked for too; remove it"
	dropSlashes  = "has slashes around it, which would be looked for too; remove them and write flags as (?i), or write the first slash as [/] to look for it"
	usePattern   = "looks like a pattern, and would be looked for as plain text; use matches"
	markedAround = " around it, which would be looked for too; remove them"
)

// Every slip has one of these, which spares most values the table.
const marks = "\a\b\v\f/\\\"'`“”„‘’‚«»[{,#<(*|"

// isMarked is strings.ContainsAny, which is slow with marks beyond ASCII.
func isMarked(text string) bool {
	return strings.ContainsFunc(text, func(r rune) bool {
		return r != ' ' && !unicode.IsLetter(r) && !unicode.IsDigit(r) && strings.ContainsRune(marks, r)
	})
}

var slips = []slip{
	{anyKind, always, lazyregexp.New(`[\x07\x08\x0b\x0c]`),
		`has a control character, since in double quotes \b is a backspace and \f a form feed; double the backslash, or in YAML use single quotes`},
	{Pattern, always, lazyregexp.New(`^/.+/[gmsuxy]*i[gmsuxy]*$|^/([^/\\]|\\.)+/[gmsuxy]{1,3}$`), dropSlashes},
	{Pattern, always, lazyregexp.New(`^(\(\?\w+\))?\\\\b|[^\\]\\\\b$|(^|[^\\])\\\\[dsw][+*{]`),
		`has a doubled backslash, which looks for a backslash; write one, or [\\] to look for it`},
	{Pattern, inQuotes, lazyregexp.New(`^/([^/\\]|\\.)+/$`), dropSlashes},
	{anyKind, unquoted, lazyregexp.New(`^` + quoted + `(\s*[,;|/]\s*|,?\s+(or|and)\s+|\s+)["'“‘` + "`]"), oneEach},
	{Text | Name, unquoted, lazyregexp.New(`^\[[^\[\]]*,[^\[\]]*\]$`), oneEach},
	{Pattern, unquoted, lazyregexp.New(`^\[["']?\pL{2,}[^\[\]]*,\s*["']?\pL{2,}[^\[\]]*\]$`), oneEach},
	{Name, unquoted, lazyregexp.New(`^[^{(\[]*, `), oneEach},
	{anyKind, unquoted, lazyregexp.New("^`[^`]+`[.,;]?$|^``[^`].*``$|^```[^`\n]+```$"), "has backticks" + markedAround},
	{anyKind, unquoted, lazyregexp.New(`^[“”„‘’‚«»].+[“”‘’«»][.,;]?$|^".+[“”]$|^[“”].+"$`), "has curly quotes" + markedAround},
	{anyKind, negated, lazyregexp.New(`^[^(\n].*[ \t](#[ \t].*|<!--.*-->)$`), dropComment},
	{Text, unquoted, lazyregexp.New(`^/[^/]+/[gms]*i[gms]*$`), usePattern},
	{Text, negated, lazyregexp.New(`^\(\?i\)|^\\b.+\\b$|\pL\.\*\pL|^\(?\pL[\pL' ]*\pL(\|\pL[\pL' ]*\pL)+\)?$`), usePattern},
	{anyKind, bare, lazyregexp.New(`\S[ \t]+(#\pL|//[ \t])`), dropComment},
	{anyKind, bare, lazyregexp.New(`^` + quoted + `([.,;]$|\s+[(–—-])`), "goes on after its closing quote, so the quotes would be looked for too; remove the rest"},
	{Name, bare, lazyregexp.New(`^\[[^\[\]]+\]$`), "has brackets" + markedAround},
	{Text, bare, lazyregexp.New(`^\[` + quoted + `\]$`), "has brackets" + markedAround},
	{Text, bare, lazyregexp.New(`^\{[^{}:]+,[^{}:]+\}$`), oneEach},
	{Text, bare, lazyregexp.New(`^/[^/]+/$|^\(?\pL[\pL'’ ]*(\| *\pL[\pL'’ ]*)+\pL\)?$`), usePattern},
	{Text | Whole, negated, lazyregexp.New(`^\*\*\p{Ll}[^*]*\*\*$`), "has asterisks" + markedAround}, // **Note** is a heading
	{Text | Whole, bare, lazyregexp.New(`^\*\*[^*]+\*\*$|^\*[^*]+\*$`), "has asterisks" + markedAround},
}

// literal holds the texts that are shaped like a slip and plainly meant: a
// well-known folder, and a pipe into a well-known command.
var literal = lazyregexp.New(`^/(tmp|etc|usr|var|bin|opt|dev|proc|sys|mnt|root|home|Users|src|docs|api|admin|v\d+|node_modules|\.\w+)/$|` +
	`^[\pL ]+ \| (sudo|(ba|z)?sh|iex|python|node|grep|xargs|tee|jq|sed|awk|wc)( [\pL ]+)?$`)

// Unwrap returns a scalar's text, without the line end that closes a block.
func Unwrap(value *yaml.Node) string {
	if value.Style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0 {
		return strings.TrimRight(value.Value, "\n")
	}
	return value.Value
}

// Read returns the text of a scalar, or an error that shows how to write each
// of its meanings.
func Read(value *yaml.Node, use Use) (string, error) {
	text := Unwrap(value)
	if !isMarked(text) || use.Kind == Text && literal.MatchString(text) {
		return text, nil
	}
	exact := use.Quotable && value.Style != 0
	for _, s := range slips {
		if s.kinds&use.Kind != 0 && s.applies(use, exact) && s.shape.MatchString(text) {
			return text, fmt.Errorf("%s %s%s", plain.Quote(text, 80), s.advice, s.escape(text, use))
		}
	}
	return text, nil
}

// A Memo holds what [Read] said of each value, since a file's cases repeat them.
type Memo map[usedValue]error

type usedValue struct {
	text  string
	style yaml.Style
	use   Use
}

// Check returns the error that [Read] would.
func (m Memo) Check(value *yaml.Node, use Use) error {
	if !isMarked(value.Value) {
		return nil
	}
	key := usedValue{value.Value, value.Style, use}
	err, ok := m[key]
	if !ok {
		_, err = Read(value, use)
		m[key] = err
	}
	return err
}

func (s slip) applies(use Use, exact bool) bool {
	switch s.reach {
	case always:
		return true
	case inQuotes:
		return use.Negated
	case unquoted:
		return !exact && (use.Negated || use.Quotable && use.Kind == Name)
	case negated:
		return !exact && use.Negated
	}
	return !exact && use.Negated && use.Quotable
}

// escape says how to ask for the text just as it is.
func (s slip) escape(text string, use Use) string {
	const or = ", or to mean just this, write "
	switch {
	case s.reach <= inQuotes, use.Kind == Name && !use.Quotable:
		return ""
	case use.Quotable && strings.Contains(text, `"`):
		return or + "'" + plain.Cut(text, 80) + "'"
	case use.Quotable:
		return or + `"` + plain.Cut(text, 80) + `"`
	case use.Kind != Pattern:
		text = regexp.QuoteMeta(text)
	}
	return or + "the pattern (?:" + plain.Cut(text, 80) + ")"
}
