package assert

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"regexp/syntax"
	"strings"
	"sync"
	"time"
	"unicode"

	"github.com/dlclark/regexp2/v2"

	"github.com/evals/evals/internal/text/excerpt"
	"github.com/evals/evals/internal/text/fold"
	"github.com/evals/evals/internal/text/lazyregexp"
)

// backtrackLimit is how long a pattern that RE2 refuses may take on one text.
const backtrackLimit = time.Second

// Matches wants a regular expression to match somewhere in the reply. Letter
// case and typography count, as for [Contains], unless the pattern starts with
// (?i), which the files' matches adds and their matches-cased does not.
//
// The syntax is RE2's, plus lookaround and backreferences, and \w, \s and \b know
// every script. A pattern that needs to backtrack has a second to finish, and is
// an error after that.
//
// ^ and $ mean the whole text, final line breaks aside, unless it says (?m). A
// pattern that names characters by code, as \x{2014} does, sees typography as it
// is. In a script without spaces, a word may end anywhere.
func Matches(pattern string) Matcher {
	p := &patternMatcher{source: pattern, form: fold.Accents}
	if strings.TrimPrefix(pattern, ignoreCase) == "" {
		p.invalid = errors.New("the pattern is empty")
		return p
	}
	pattern = prepare(fold.Accents(pattern))
	if caseless.MatchString(pattern) {
		pattern, p.form = seeThrough(pattern)
	}
	p.ascii, p.invalid = compile(pattern)
	p.wide = sync.OnceValues(func() (expression, error) { return compile(widen(pattern)) })
	return p
}

const ignoreCase = "(?i)"

var caseless = lazyregexp.New(`^(?:\(\?[msU]+\))*\(\?[msU]*i`)

type patternMatcher struct {
	source  string
	invalid error
	form    func(text string) string
	// The two agree on ASCII text, where the first is much the faster.
	ascii expression
	wide  func() (expression, error)
}

func (p *patternMatcher) Validate() error { return p.invalid }

func (p *patternMatcher) String() string {
	if rest, ok := strings.CutPrefix(p.source, ignoreCase); ok {
		return `matches "` + excerpt.Verbatim(rest) + `"`
	}
	return `matches-cased "` + excerpt.Verbatim(p.source) + `"`
}

func (p *patternMatcher) Match(_ context.Context, out Output) (Result, error) {
	if p.invalid != nil {
		return Result{}, p.invalid
	}
	text := out.Text()
	hit, err := p.index(p.form(text))
	if err != nil {
		return Result{}, err
	}
	return Result{Pass: hit >= 0, Found: excerpt.Around(text, unfoldOffset(text, hit, p.form))}, nil
}

func (p *patternMatcher) index(text string) (int, error) {
	if !strings.ContainsFunc(text, widened) {
		return p.ascii.index(text)
	}
	wide, err := p.wide()
	if err != nil {
		return -1, err
	}
	return wide.index(text)
}

// widened reports whether [widen] changes what a pattern makes of r.
func widened(r rune) bool {
	return r > unicode.MaxASCII && unicode.In(r, unicode.L, unicode.M, unicode.Nd, unicode.Pc, unicode.Z)
}

// An expression is a compiled pattern, in one engine or the other.
type expression struct {
	linear       *regexp.Regexp
	backtracking *regexp2.Regexp
}

func compile(pattern string) (expression, error) {
	linear, err := regexp.Compile(pattern)
	if err == nil {
		return expression{linear: linear}, nil
	}
	backtracking, other := regexp2.Compile(pattern, regexp2.RE2)
	if other == nil {
		backtracking.MatchTimeout = backtrackLimit
		return expression{backtracking: backtracking}, nil
	}
	// RE2 words its errors better, but would blame a lookaround that is fine.
	cause := strings.TrimPrefix(other.Error(), "error parsing regexp: ")
	cause, _, _ = strings.Cut(cause, " in `")
	var bad *syntax.Error
	if errors.As(err, &bad) && bad.Code != syntax.ErrInvalidPerlOp && bad.Code != syntax.ErrInvalidNamedCapture && bad.Code != syntax.ErrInvalidEscape {
		cause = bad.Code.String()
	}
	return expression{}, fmt.Errorf("the pattern is not a regular expression: %s", excerpt.Verbatim(cause))
}

// index returns the offset of the first match in text, or -1.
func (e expression) index(text string) (int, error) {
	if e.linear != nil {
		if at := e.linear.FindStringIndex(text); at != nil {
			return at[0], nil
		}
		return -1, nil
	}
	at, err := e.backtracking.FindAllStringIndex(text, 1)
	switch {
	case err != nil: // its message repeats the whole text
		return -1, fmt.Errorf("the pattern backtracks too much (the limit is %v); remove nested repeats, or the lookaround and backreferences", backtrackLimit)
	case len(at) == 0:
		return -1, nil
	}
	return at[0][0], nil
}
