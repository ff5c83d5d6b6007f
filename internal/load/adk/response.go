package adk

import (
	"context"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/evals/evals/assert"
	"github.com/evals/evals/internal/text/excerpt"
	"github.com/evals/evals/internal/text/lexical"
	"github.com/evals/evals/judge"
)

// agrees has the judge hold a reply against the reference.
func agrees(reference string) assert.Matcher {
	return judge.Criteria("The agent's reply gives the user the same answer as the reference answer below: it has the facts and figures that were asked for, " +
		"and contradicts none. Wording, layout and added detail do not matter.\nReference answer: " + reference)
}

// rouge is [assert.Rouge1], stemmed, on ADK's [words].
func rouge(reference string) assert.Scorer {
	m := assert.Func("rouge-1 "+excerpt.Quote(reference), func(_ context.Context, out assert.Output) (assert.Result, error) {
		return assert.Result{Score: lexical.RougeN(1, words(reference), words(out.Reply)), Metric: "rouge-1", Found: excerpt.Quote(out.Reply)}, nil
	})
	return assert.Score(assert.Keyed(m, reference))
}

// The blocks in which ADK takes each character for a word.
var (
	// Kana, Chinese and Korean.
	cjk = &unicode.RangeTable{R16: []unicode.Range16{{Lo: 0x3040, Hi: 0x30ff, Stride: 1}, {Lo: 0x4e00, Hi: 0x9fff, Stride: 1}, {Lo: 0xac00, Hi: 0xd7af, Stride: 1}}}
	// Thai and Lao, Burmese and Khmer, where marks stay with their letter.
	clustered = &unicode.RangeTable{R16: []unicode.Range16{{Lo: 0x0e00, Hi: 0x0eff, Stride: 1}, {Lo: 0x1000, Hi: 0x109f, Stride: 1}, {Lo: 0x1780, Hi: 0x17ff, Stride: 1}}}
)

// words returns the stems in text. They differ from [assert.Rouge1]'s only
// outside ASCII: "m²" is "m2", "ß" is not "ss", and an invisible character ends a word.
func words(text string) []string {
	var spaced strings.Builder
	for _, r := range strings.ToLower(norm.NFKC.String(text)) {
		switch {
		case unicode.Is(cjk, r):
			spaced.WriteString(" " + string(r) + " ")
		case unicode.Is(clustered, r) && !unicode.IsMark(r):
			spaced.WriteString(" " + string(r))
		case unicode.In(r, unicode.Letter, unicode.Number, unicode.Mark):
			spaced.WriteRune(r)
		default:
			spaced.WriteByte(' ')
		}
	}
	all := strings.Fields(spaced.String())
	for i, word := range all {
		all[i] = lexical.Porter(word)
	}
	return all
}
