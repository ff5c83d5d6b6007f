package assert

import (
	"regexp"
	"strings"

	"github.com/evals/evals/internal/text/fold"
	"github.com/evals/evals/internal/text/lazyregexp"
)

// These are the insides of bracket classes.
const (
	wordClass    = `\p{L}\p{M}\p{Nd}\p{Pc}`
	nonWordClass = `\p{Pd}\p{Ps}\p{Pe}\p{Pi}\p{Pf}\p{Po}\p{Nl}\p{No}\p{S}\p{Z}\p{C}`
	spaceClass   = `\s\p{Z}`
	// unspaced scripts do not mark their words, so one may end anywhere.
	unspaced = `\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}`
)

const (
	// afterWord does not take the mark that styles an emoji for a letter.
	afterWord = `[\p{L}\p{Nd}\p{Pc}]\p{M}*`
	// Korean joins its particles to foreign words and numbers.
	boundary = `(?<=` + afterWord + `)(?![` + wordClass + `])|(?<!` + afterWord + `)(?=[` + wordClass + `])` +
		`|(?<=[` + unspaced + `])|(?=[` + unspaced + `])|(?<=\p{Hangul})(?!\p{Hangul})|(?<!\p{Hangul})(?=\p{Hangul})`
)

var (
	wideEscapes = map[string]string{
		`\w`: `[` + wordClass + `]`, `\W`: `[^` + wordClass + `]`,
		`\s`: `[` + spaceClass + `]`, `\S`: `[^` + spaceClass + `]`,
		`\b`: `(?-i:` + boundary + `)`, `\B`: `(?-i:(?!` + boundary + `))`,
	}
	wideInClass = strings.NewReplacer(`\\`, `\\`, `\w`, wordClass, `\W`, nonWordClass, `\s`, spaceClass)

	// patternPart is a quotation, an escape, a bracket class, a group's flags or
	// name, a count, a dollar, or a run of literal text.
	patternPart = lazyregexp.New(`(?s)\\Q.*?(?:\\E|$)|\\[pPx]\{.*?\}|\\.|\[\^?\]?(?:\[:\^?\w+:\]|\\.|[^\]])*\]|\(\?(?:P?<\w+>|[\w-]*)|\{[\d,]+\}|\$|[^\\\[(){|.*+?^$]+`)
	// byCode finds characters named by their code, their category or a range.
	byCode = lazyregexp.New(`\\[xu]|\\[pP]\{?\^?(?:[CPSZ][a-z]?\b|(?i:ascii))|:\^?(?:ascii|print|graph):|[ !]-~|[^\pL[:ascii:]]-[^\pL[:ascii:]]`)
)

// widen makes \w, \s and \b know every script, where RE2's know only ASCII.
func widen(pattern string) string {
	return patternPart.ReplaceAllStringFunc(pattern, func(part string) string {
		if wide, ok := wideEscapes[part]; ok {
			return wide
		}
		if part[0] == '[' {
			return wideInClass.Replace(part)
		}
		return part
	})
}

// prepare lets $ pass over the line break that ends a file or a program's
// output. It also writes out each \Q...\E, which only one of the engines reads.
func prepare(pattern string) string {
	return patternPart.ReplaceAllStringFunc(pattern, func(part string) string {
		if part == "$" {
			return "(?:[\r\n]*$)"
		}
		if text, ok := strings.CutPrefix(part, `\Q`); ok {
			return regexp.QuoteMeta(strings.TrimSuffix(text, `\E`))
		}
		return part
	})
}

// seeThrough returns a pattern that is blind to typography, and the form of a
// text that it is for. Characters that the pattern asks about stay as they are.
func seeThrough(pattern string) (string, func(string) string) {
	if byCode.MatchString(strings.ReplaceAll(pattern, `\\`, "")) {
		return pattern, fold.Accents
	}
	var keep []rune
	if strings.Contains(pattern, `\r`) {
		keep = append(keep, '\r')
	}
	pattern = patternPart.ReplaceAllStringFunc(pattern, func(part string) string {
		if fold.IsASCII(part) {
			return part
		}
		if strings.ContainsAny(part[:1], `\[`) || fold.Marks(part) != nil {
			keep = append(keep, []rune(part)...)
			return part
		}
		var either strings.Builder
		for _, r := range part {
			if plain := fold.Accents(fold.Plain(r)); plain != string(r) {
				either.WriteString("(?:" + string(r) + "|" + regexp.QuoteMeta(plain) + ")")
			} else {
				either.WriteRune(r)
			}
		}
		return either.String()
	})
	return pattern, func(text string) string { return fold.Typography(text, keep...) }
}
