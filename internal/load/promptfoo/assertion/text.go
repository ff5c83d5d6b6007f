package assertion

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"unicode/utf16"

	"github.com/agext/levenshtein"
	"golang.org/x/text/cases"
	"golang.org/x/text/language"

	"github.com/evals/evals/assert"
	"github.com/evals/evals/internal/load/node"
	"github.com/evals/evals/internal/load/promptfoo/nunjucks"
	"github.com/evals/evals/internal/text/excerpt"
	"github.com/evals/evals/internal/text/jsregexp"
	"github.com/evals/evals/internal/text/plain"
)

// Package assert's checks on text forgive white space, typography or the
// encoding of accents. promptfoo's forgive nothing, so these are their own.

func onText(match func(text string) (pass bool, found string)) test {
	return func(_ context.Context, s subject) (assert.Result, error) {
		pass, found := match(s.Reply)
		return assert.Result{Pass: pass, Found: found}, nil
	}
}

func equals(value node.Value) (test, error) {
	switch {
	case value.IsNull():
		return nil, errors.New("there is no value")
	case !value.IsText():
		return equalsJSON(value)
	}
	want, err := stringOf(value)
	return onText(func(text string) (bool, string) {
		same := 0
		for same < min(len(text), len(want)) && text[same] == want[same] {
			same++
		}
		return text == want, excerpt.Around(text, same)
	}), err
}

func startsWith(value node.Value) (test, error) {
	prefix, err := someText(value)
	return onText(func(text string) (bool, string) { return strings.HasPrefix(text, prefix), excerpt.Quote(text) }), err
}

// A search is one of the contains types.
type search struct{ all, fold bool }

func (s search) one(value node.Value) (test, error) {
	if !isString(value) && !isNumber(value) {
		return nil, errors.New("the value must be text or a number")
	}
	return s.of([]node.Value{value})
}

func (s search) list(value node.Value) (test, error) {
	switch {
	case value.IsList():
		return s.of(slices.Collect(value.Items()))
	case !isString(value):
		return nil, errors.New("the value must be a list, or text with commas")
	}
	items, err := splitAtCommas(value.Value)
	if err != nil {
		return nil, err
	}
	return s.of(items)
}

func (s search) form(text string) string {
	if s.fold {
		return cases.Lower(language.Und).String(text)
	}
	return text
}

func (s search) of(items []node.Value) (test, error) {
	if len(items) == 0 {
		return nil, errEmpty
	}
	needles := make([]string, len(items))
	for i, item := range items {
		if !item.IsText() {
			return nil, fmt.Errorf("the item %s is neither text nor a number", shown(item))
		}
		needle, err := stringOf(item)
		switch needles[i] = s.form(needle); {
		case err != nil:
			return nil, err
		case needle == "":
			return nil, errors.New("the text to look for is empty, so every reply has it")
		}
	}
	return onText(func(text string) (bool, string) { return s.find(needles, text) }), nil
}

func (s search) find(needles []string, text string) (pass bool, found string) {
	formed := s.form(text)
	var missing []string
	for _, needle := range needles {
		switch hit := strings.Index(formed, needle); {
		case hit < 0:
			missing = append(missing, excerpt.Quote(needle))
		case len(needles) == 1:
			return true, excerpt.Around(text, hit)
		case !s.all:
			return true, excerpt.Quote(needle) + " in " + excerpt.Around(text, hit)
		}
	}
	if s.all && len(missing) > 0 && len(needles) > 1 {
		return false, "no " + verbatim(strings.Join(missing, " or ")) + " in " + excerpt.Quote(text)
	}
	return len(missing) == 0, excerpt.Quote(text)
}

func regex(value node.Value) (test, error) {
	source, err := someText(value)
	if err != nil {
		return nil, err
	}
	pattern, err := jsregexp.Compile(source, "")
	if err != nil {
		return nil, err
	}
	return func(_ context.Context, s subject) (assert.Result, error) {
		hits, err := pattern.Find(s.Reply, 1)
		if len(hits) == 0 {
			return assert.Result{Found: excerpt.Quote(s.Reply)}, err
		}
		return assert.Result{Pass: true, Found: excerpt.Around(s.Reply, hits[0][0])}, err
	}, nil
}

func wordCount(value node.Value) (test, error) {
	least, ok := value.Number()
	most := least
	if value.IsMap() {
		least, most = 0, math.Inf(1)
		bounds := map[string]*float64{"min": &least, "max": &most}
		for key, bound := range value.Pairs() {
			if ok = bounds[key.Value] != nil; ok {
				*bounds[key.Value], ok = bound.Number()
			}
			if !ok {
				break
			}
		}
	}
	switch {
	case !ok:
		return nil, errors.New("the value must be a number, or have a min or a max")
	case max(math.Ceil(least), 0) > most:
		return nil, errors.New("no count is in this range")
	case least <= 0 && math.IsInf(most, 1):
		return nil, errors.New("every count is in this range")
	}
	return onText(func(text string) (bool, string) {
		n := len(strings.FieldsFunc(text, nunjucks.IsSpace))
		return float64(n) >= least && float64(n) <= most, plain.Count(n, "word") + ": " + excerpt.Quote(text)
	}), nil
}

func (a assertion) levenshtein() error {
	const maxPairs = 400_000_000
	most := a.limit(5)
	if most < 0 {
		return errors.New("the threshold is negative")
	}
	err := a.from(func(value node.Value) (test, error) {
		if !isString(value) {
			return nil, errNeedsText
		}
		want := codeUnits(value.Value)
		return func(_ context.Context, s subject) (assert.Result, error) {
			got := codeUnits(s.Reply)
			if int64(len(got))*int64(len(want)) > maxPairs {
				return assert.Result{}, fmt.Errorf("the texts are too long to compare: their lengths multiply to over %d million", maxPairs/1_000_000)
			}
			distance, _, _ := levenshtein.Calculate(got, want, 0, 1, 1, 1)
			return assert.Result{Pass: float64(distance) <= most, Found: fmt.Sprintf("a distance of %d: %s", distance, excerpt.Quote(s.Reply))}, nil
		}, nil
	})
	a.rule.wanted += fmt.Sprintf(", at most %g", most)
	return err
}

// codeUnits returns text as JavaScript counts it, where an emoji is two.
func codeUnits(text string) (units []rune) {
	for _, unit := range utf16.Encode([]rune(text)) {
		units = append(units, rune(unit))
	}
	return units
}
