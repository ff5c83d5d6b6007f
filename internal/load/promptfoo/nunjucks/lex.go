package nunjucks

import (
	"strings"

	"github.com/evals/evals/internal/text/lazyregexp"
)

// A token is a word, a number, a quoted string or a mark. A quoted string keeps its
// quotes, so it is never taken for a keyword.
type token = string

const (
	blanks = " \n\t\r\u00a0"
	marks  = "()[]{}%*+-~/#,:|.<>=!"
)

var (
	tokenPattern = lazyregexp.New(`^(?s:-?[}%]\}|[=!]==?|[<>]=|//|\*\*|\d+\.\d*|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*')`)
	escaped      = lazyregexp.New(`(?s)\\.`)
	rawTags      = map[string]*lazyregexp.Regexp{
		"raw":      lazyregexp.New(`\{%\s*(end)?raw\s*%\}`),
		"verbatim": lazyregexp.New(`\{%\s*(end)?verbatim\s*%\}`),
	}
)

type lexer struct {
	rest   string
	size   int
	at     *int    // the offset of the current tag
	tokens []token // what is left of the current tag
}

// tagStart returns the offset of the first tag or comment in s, or -1.
func tagStart(s string) int {
	for i := 0; ; {
		n := strings.IndexByte(s[i:], '{')
		if i += n + 1; n < 0 || i == len(s) {
			return -1
		}
		if s[i] == '{' || s[i] == '%' || s[i] == '#' {
			return i - 1
		}
	}
}

// advance returns the text before the next tag and the tag's opening mark, which is
// empty at the end of the template.
func (l *lexer) advance() (before, open string) {
	i := tagStart(l.rest)
	if i < 0 {
		before, l.rest = l.rest, ""
		return before, ""
	}
	*l.at = l.size - len(l.rest) + i
	before, open, l.rest = l.rest[:i], l.rest[i:i+2], l.rest[i+2:]
	var trimAfter bool
	if strings.HasPrefix(l.rest, "-") {
		before, l.rest = strings.TrimRightFunc(before, IsSpace), l.rest[1:]
	}
	switch open {
	case "{#":
		comment, rest, ok := strings.Cut(l.rest, "#}")
		if !ok {
			panic(failure("{# has no #}"))
		}
		l.rest, trimAfter = rest, strings.HasSuffix(comment, "-")
	case "{{":
		trimAfter = l.scan(open, "}}")
	default:
		trimAfter = l.scan(open, "%}") && rawTags[l.peek()] == nil
	}
	if trimAfter {
		l.rest = strings.TrimLeftFunc(l.rest, IsSpace)
	}
	return before, open
}

// scan reads a tag's tokens and reports whether a dash comes before its end.
func (l *lexer) scan(open, end string) bool {
	for l.tokens = nil; len(l.tokens) <= maxTokens; {
		if l.rest = strings.TrimLeft(l.rest, blanks); l.rest == "" {
			panic(failf("%s has no %s", open, end))
		}
		t := tokenPattern.FindString(l.rest)
		if t == "" {
			if isQuoted(l.rest) {
				panic(failf("a string has no closing %c", l.rest[0]))
			}
			t = l.rest
			if n := strings.IndexAny(t, blanks+marks); n >= 0 {
				t = t[:max(n, 1)]
			}
		}
		l.rest = l.rest[len(t):]
		if strings.TrimPrefix(t, "-") == end {
			return t != end
		}
		l.tokens = append(l.tokens, t)
	}
	panic(failf("a tag is longer than the limit of %d tokens", maxTokens))
}

// raw returns the text up to the end of a raw or verbatim block. They nest.
func (l *lexer) raw(name string) string {
	for depth, i := 1, 0; ; {
		m := rawTags[name].FindStringSubmatchIndex(l.rest[i:])
		if m == nil {
			panic(failf("{%% %s %%} has no {%% end%[1]s %%}", name))
		}
		if m[2] < 0 {
			depth++
		} else if depth--; depth == 0 {
			body := l.rest[:i+m[0]]
			l.rest = l.rest[i+m[1]:]
			return body
		}
		i += m[1]
	}
}

func (l *lexer) peek() token {
	if len(l.tokens) == 0 {
		return ""
	}
	return l.tokens[0]
}

func (l *lexer) next() token {
	t := l.peek()
	if t == "" {
		panic(failure("the tag ends too soon"))
	}
	l.tokens = l.tokens[1:]
	return t
}

func (l *lexer) skip(t token) bool { return l.peek() == t && l.next() == t }

func (l *lexer) expect(want token) {
	if got := l.next(); got != want {
		panic(failf("the tag has %.40q where %q belongs", got, want))
	}
}

func (l *lexer) name() string {
	t := l.next()
	if isQuoted(t) || isNumeral(t) || strings.ContainsAny(t, marks) {
		panic(failf("the tag has %.40q where a name belongs", t))
	}
	return t
}

func (l *lexer) endTag() {
	if t := l.peek(); t != "" {
		panic(failf("the tag has %.40q where it should end", t))
	}
}

func isQuoted(t token) bool { return t[0] == '"' || t[0] == '\'' }

func isNumeral(t token) bool { return t != "." && strings.Trim(t, "0123456789.") == "" }

func unquote(t token) string {
	return escaped.ReplaceAllStringFunc(t[1:len(t)-1], func(s string) string {
		if i := strings.Index("ntr", s[1:]); i >= 0 {
			return "\n\t\r"[i : i+1]
		}
		return s[1:]
	})
}
