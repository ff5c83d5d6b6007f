package check

import (
	"math"
	"unicode"
	"unicode/utf8"
)

// A class is a sort of character. Tokenizers cut text where the sort changes.
type class int

const (
	letter class = iota
	digit
	space
	mark     // ASCII punctuation
	syllable // Chinese, Japanese and Korean
	symbol
)

// EstimateTokens estimates how many tokens a model sees in text.
// docs/free-checks.md gives its measured error.
//
// The constants were fitted to o200k_base (github.com/tiktoken-go/tokenizer v0.10.0)
// on skills from 29 repositories. The 95th percentile of the error was 8.2%, and the
// median 4.6% for the five with over a tenth in Chinese or Korean.
func EstimateTokens(text string) int {
	total, start, current, previous := 0.0, 0, space, space
	for i, r := range text {
		if c := classOf(r); c != current {
			total += cost(text[start:i], current, previous)
			start, current, previous = i, c, current
		}
	}
	return int(math.Ceil(total + cost(text[start:], current, previous)))
}

func classOf(r rune) class {
	switch {
	case r >= utf8.RuneSelf && isSyllabic(r):
		return syllable
	case unicode.IsLetter(r), unicode.IsMark(r):
		return letter
	case unicode.IsDigit(r):
		return digit
	case unicode.IsSpace(r):
		return space
	case r < utf8.RuneSelf:
		return mark
	}
	return symbol
}

// cost returns the tokens in a run of characters of one class.
func cost(run string, c, previous class) float64 {
	per := func(bytes int) float64 { return float64((len(run) + bytes - 1) / bytes) }
	switch c {
	case letter:
		return per(9)
	case digit:
		return per(3)
	case mark:
		return per(16)
	case syllable:
		return 0.85 * float64(utf8.RuneCountInString(run))
	case symbol:
		return float64(utf8.RuneCountInString(run))
	}
	// A lone space joins the next word, and a line's end joins its punctuation.
	if run == " " || previous == mark && (run == "\n" || run == "\n\n") {
		return 0
	}
	return per(32)
}
