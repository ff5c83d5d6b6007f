package lexical

import (
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// A term is a unit of meaning in a text.
type term struct {
	key        string // what is compared
	start, end int    // where it is written
}

// Shared returns the meaningful words that a and b have in common, once each,
// as they are written in a and in that order.
func Shared(a, b string) []string {
	inB := map[string]bool{}
	for _, t := range termsOf(b) {
		inB[t.key] = true
	}
	var spans []term
	for _, t := range distinct(termsOf(a)) {
		switch last := len(spans) - 1; {
		case !inB[t.key]:
		case last >= 0 && t.start < spans[last].end: // overlapping pairs of characters are one word
			spans[last].end = t.end
		default:
			spans = append(spans, t)
		}
	}
	var words []string
	for _, span := range spans {
		words = append(words, a[span.start:span.end])
	}
	return words
}

func distinct(terms []term) []term {
	seen := map[string]bool{}
	return slices.DeleteFunc(terms, func(t term) bool {
		repeat := seen[t.key]
		seen[t.key] = true
		return repeat
	})
}

// A class says how a character takes part in words.
type class int

const (
	separator class = iota
	spaced          // its script puts spaces between words
	unspaced
)

// Korean has spaces, but joins particles to its words, so it is treated alike.
var unspacedScripts = []*unicode.RangeTable{
	unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul, unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar,
}

func classOf(r rune, previous class) class {
	switch {
	case unicode.In(r, unicode.Mark, unicode.Lm): // accents and length marks stay with their letter
		return previous
	case !unicode.IsLetter(r) && !unicode.IsDigit(r):
		return separator
	case r > unicode.MaxLatin1 && unicode.In(r, unspacedScripts...):
		return unspaced
	}
	return spaced
}

func termsOf(text string) []term {
	var terms []term
	start, current := 0, separator
	for i, r := range text + " " {
		next := classOf(r, current)
		if next == current {
			continue
		}
		switch current {
		case spaced:
			if word := fold(text[start:i]); len(word) > 1 && !stopWords[word] {
				terms = append(terms, term{stem(word), start, i})
			}
		case unspaced:
			terms = append(terms, pairs(text, start, i)...)
		}
		start, current = i, next
	}
	return terms
}

// pairs returns each two neighbouring characters of text[start:end], or the only one.
func pairs(text string, start, end int) []term {
	var edges []int
	for at := start; at < end; at += norm.NFKC.NextBoundaryInString(text[at:end], true) {
		edges = append(edges, at)
	}
	edges = append(edges, end)
	var terms []term
	for i := range max(1, len(edges)-2) {
		from, to := edges[i], edges[min(i+2, len(edges)-1)]
		terms = append(terms, term{fold(text[from:to]), from, to})
	}
	return terms
}

func fold(word string) string { return strings.ToLower(norm.NFKC.String(word)) }
