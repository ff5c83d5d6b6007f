package assert

import (
	"context"
	"fmt"
	"math"
	"strings"
	"unicode/utf8"

	"github.com/agext/levenshtein"

	"github.com/evals/evals/internal/text/excerpt"
	"github.com/evals/evals/internal/text/fold"
	"github.com/evals/evals/internal/text/lexical"
	"github.com/evals/evals/internal/text/plain"
)

// maxPairs bounds the product of two lengths, where each part of one text is
// held against each of the other.
const maxPairs = 400_000_000

// EditDistance scores how many characters must be inserted, deleted or replaced
// to make s of the reply (Levenshtein's distance). Characters are counted as by
// [Length]. It is an error if the two lengths multiply to over 400 million.
func EditDistance(s string) Scorer {
	want := fold.Accents(strings.TrimSpace(s))
	return comparing("edit-distance", want, nil, scale{0, math.Inf(1)}, func(text string) (float64, error) {
		got := fold.Accents(strings.TrimSpace(text))
		if err := affordable("character", utf8.RuneCountInString(got), utf8.RuneCountInString(want)); err != nil {
			return 0, err
		}
		return float64(levenshtein.Distance(got, want, nil)), nil
	})
}

// Rouge1 scores the words that the reply shares with reference, as an F-measure
// from 0 to 1. A word is a run of letters and digits, in any letter case; in
// Chinese, Japanese, Korean, Thai, Lao, Khmer and Burmese it is one character.
//
// On ASCII text, the ROUGE scores are those of Google's rouge_score.
func Rouge1(reference string, opts ...RougeOption) Scorer { return rougeN(1, reference, opts) }

// Rouge2 is [Rouge1] for pairs of neighbouring words.
func Rouge2(reference string, opts ...RougeOption) Scorer { return rougeN(2, reference, opts) }

// RougeL is [Rouge1] for the longest sequence of words that both texts have in
// the same order. It is an error if their counts of words multiply to over 400 million.
func RougeL(reference string, opts ...RougeOption) Scorer {
	return rouge("rouge-l", 1, reference, opts, func(want, got []string) (float64, error) {
		if err := affordable("word", len(got), len(want)); err != nil {
			return 0, err
		}
		return lexical.RougeL(want, got), nil
	})
}

// A RougeOption adjusts [Rouge1], [Rouge2] or [RougeL].
type RougeOption func(*rougeOptions)

type rougeOptions struct{ stem bool }

// Stemmed takes the endings off English words by Porter's rules, so that
// "refunds" matches "refunded". It adds "-stemmed" to the metric.
func Stemmed() RougeOption { return func(o *rougeOptions) { o.stem = true } }

func (o rougeOptions) words(text string) []string {
	words := lexical.Words(fold.Caseless(text))
	if o.stem {
		for i, word := range words {
			words[i] = lexical.Porter(word)
		}
	}
	return words
}

func rougeN(n int, reference string, opts []RougeOption) Scorer {
	return rouge(fmt.Sprint("rouge-", n), n, reference, opts, func(want, got []string) (float64, error) {
		return lexical.RougeN(n, want, got), nil
	})
}

func rouge(metric string, fewest int, reference string, opts []RougeOption, score func(want, got []string) (float64, error)) Scorer {
	var o rougeOptions
	for _, opt := range opts {
		opt(&o)
	}
	if o.stem {
		metric += "-stemmed"
	}
	var invalid error
	want := o.words(reference)
	if len(want) < fewest {
		invalid = fmt.Errorf("the reference needs at least %s, or every reply scores 0", plain.Count(fewest, "word"))
	}
	return comparing(metric, reference, invalid, scale{1, 0}, func(text string) (float64, error) { return score(want, o.words(text)) })
}

// comparing makes a scorer of a free comparison of the reply with reference.
func comparing(metric, reference string, invalid error, on scale, score func(text string) (float64, error)) Scorer {
	c := &check{wanted: metric + " " + excerpt.Quote(reference), argument: reference, invalid: invalid, scores: true}
	c.match = func(_ context.Context, out Output) (Result, error) {
		text := out.Text()
		got, err := score(text)
		return Result{Score: got, Metric: metric, Found: excerpt.Quote(text)}, err
	}
	return Scorer{inner: c, scale: &on}
}

func affordable(unit string, reply, reference int) error {
	if int64(reply)*int64(reference) <= maxPairs {
		return nil
	}
	return fmt.Errorf("the texts are too long to compare: the reply's %s times the reference's %d is past the limit of %d million; rouge-1 has none",
		plain.Count(reply, unit), reference, maxPairs/1_000_000)
}
