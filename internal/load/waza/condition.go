package waza

import (
	"cmp"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/language"

	"github.com/evals/evals/internal/sys/script"
	"github.com/evals/evals/internal/text/lazyregexp"
)

// A condition is an assertion on the reply that needs no interpreter.
type condition func(output string) bool

const (
	comparison    = ` *(<=|>=|==|!=|<|>) *(0|[1-9]\d{0,8})\b`
	pythonOutput  = `output((?:\.(?:lower|strip)\(\))*)`
	longestParsed = 2000 // which bounds the recursion
)

var (
	jsLength     = lazyregexp.New(`^output\.length` + comparison + `$`)
	pythonLength = lazyregexp.New(`^len\(` + pythonOutput + `\)` + comparison)
	pythonIn     = lazyregexp.New(`^(?:'([^'\\\pC]*)'|"([^"\\\pC]*)") *(not +)?in +` + pythonOutput)
	pythonWord   = lazyregexp.New(`^ *(and\b|or\b|not\b|[()]) *`)
)

// parseCondition knows the reply's length against a number and, in Python, text
// in the reply, joined by and, or and not. It returns nil for anything else.
func parseCondition(lang script.Language, expression string) condition {
	if lang == script.JavaScript {
		if m := jsLength.FindStringSubmatch(expression); m != nil {
			return func(output string) bool { return compare(len(utf16.Encode([]rune(output))), m[1], m[2]) }
		}
		return nil
	}
	if len(expression) > longestParsed {
		return nil
	}
	p := parser{expression}
	if c := p.or(); p.rest == "" {
		return c
	}
	return nil
}

// A parser reads Python. Its methods return nil for what they do not know.
type parser struct{ rest string }

func (p *parser) take(word string) bool {
	m := pythonWord.FindStringSubmatch(p.rest)
	if m == nil || m[1] != word {
		return false
	}
	p.rest = p.rest[len(m[0]):]
	return true
}

func (p *parser) or() condition  { return p.joined("or", true, p.and) }
func (p *parser) and() condition { return p.joined("and", false, p.operand) }

// joined reads operands, of which any one that is decisive decides.
func (p *parser) joined(word string, decisive bool, operand func() condition) condition {
	left := operand()
	if left == nil || !p.take(word) {
		return left
	}
	right := p.joined(word, decisive, operand)
	if right == nil {
		return nil
	}
	return func(output string) bool {
		if left(output) == decisive {
			return decisive
		}
		return right(output)
	}
}

func (p *parser) operand() condition {
	if p.take("not") {
		if c := p.operand(); c != nil {
			return func(output string) bool { return !c(output) }
		}
		return nil
	}
	if p.take("(") {
		if c := p.or(); p.take(")") {
			return c
		}
		return nil
	}
	if m := pythonLength.FindStringSubmatch(p.rest); m != nil {
		p.rest = p.rest[len(m[0]):]
		return func(output string) bool { return compare(utf8.RuneCountInString(applied(m[1], output)), m[2], m[3]) }
	}
	// Without its space, a keyword would be part of the name output.
	if m := pythonIn.FindStringSubmatch(p.rest); m != nil && strings.IndexFunc(p.rest[len(m[0]):], unicode.IsLetter) != 0 {
		p.rest = p.rest[len(m[0]):]
		return func(output string) bool { return strings.Contains(applied(m[4], output), m[1]+m[2]) == (m[3] == "") }
	}
	return nil
}

// applied calls Python's methods on text.
func applied(methods, text string) string {
	if strings.Contains(methods, "strip") {
		text = strings.TrimFunc(text, func(r rune) bool { return unicode.IsSpace(r) || '\x1c' <= r && r <= '\x1f' })
	}
	if strings.Contains(methods, "lower") {
		text = cases.Lower(language.Und).String(text)
	}
	return text
}

func compare(n int, operator, digits string) bool {
	bound, _ := strconv.Atoi(digits)
	sign := "<=>"[1+cmp.Compare(n, bound)]
	if operator == "!=" {
		return sign != '='
	}
	return strings.IndexByte(operator, sign) >= 0
}
