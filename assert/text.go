package assert

import (
	"context"
	"errors"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/evals/evals/internal/text/excerpt"
	"github.com/evals/evals/internal/text/fold"
	"github.com/evals/evals/internal/text/linediff"
	"github.com/evals/evals/internal/text/plain"
)

var errEmptyNeedle = errors.New("the text to look for is empty")

// Contains wants s in the reply exactly, however its accents are encoded. Files
// spell it contains-cased.
func Contains(s string) Matcher { return containsCased(s) }

// ContainsFold wants s in the reply, whatever its letter case and typography:
// curly quotes, dashes, full-width letters, odd spaces and invisible characters.
// Such a mark with no word around it is looked for as it is. Files spell it contains.
func ContainsFold(s string) Matcher { return containsFolded(s) }

// These two are bare strings because a suite may hold a great many.
type (
	containsCased  string
	containsFolded string
)

func (c containsCased) String() string  { return "contains-cased " + excerpt.Quote(string(c)) }
func (c containsFolded) String() string { return "contains " + excerpt.Quote(string(c)) }

func (c containsFolded) Validate() error { return containsCased(c).Validate() }

func (c containsCased) Validate() error {
	if c == "" {
		return errEmptyNeedle
	}
	return nil
}

func (c containsCased) Match(_ context.Context, out Output) (Result, error) {
	if err := c.Validate(); err != nil {
		return Result{}, err
	}
	text := fold.Accents(out.Text())
	hit := strings.Index(text, fold.Accents(string(c)))
	return Result{Pass: hit >= 0, Found: excerpt.Around(text, hit)}, nil
}

func (c containsFolded) Match(_ context.Context, out Output) (Result, error) {
	if err := c.Validate(); err != nil {
		return Result{}, err
	}
	text, keep := out.Text(), fold.Marks(string(c))
	form := func(s string) string { return fold.Caseless(s, keep...) }
	hit := strings.Index(form(text), form(string(c)))
	return Result{Pass: hit >= 0, Found: excerpt.Around(text, unfoldOffset(text, hit, form))}, nil
}

// unfoldOffset turns an offset in form(text) into one at, or just before, the
// same place in text.
func unfoldOffset(text string, folded int, form func(string) string) int {
	if len(text) <= excerpt.Size || folded < 0 || fold.IsASCII(text) {
		return folded
	}
	const step = 32
	offset := 0
	for offset+step < len(text) {
		end := len(text)
		if next := norm.NFC.FirstBoundaryInString(text[offset+step:]); next >= 0 {
			end = offset + step + next
		}
		if folded -= len(form(text[offset:end])); folded < 0 {
			break
		}
		offset = end
	}
	return offset
}

// Equals wants the reply to be s, white space at either end aside.
func Equals(s string) Matcher {
	want := fold.Accents(strings.TrimSpace(s))
	return &check{wanted: "equals " + excerpt.Quote(want), argument: want, match: func(_ context.Context, out Output) (Result, error) {
		got := fold.Accents(strings.TrimSpace(out.Text()))
		if got == want {
			return Result{Pass: true, Found: excerpt.Quote(got)}, nil
		}
		same := 0
		for same < min(len(got), len(want)) && got[same] == want[same] {
			same++
		}
		result := Result{Found: excerpt.Around(got, same)}
		if strings.Contains(want, "\n") {
			result.Diff = linediff.Of(want, got)
		}
		return result, nil
	}}
}

// Length wants a reply of least to most characters (Unicode code points, with
// accents composed), white space at either end aside. A negative most sets no upper limit.
func Length(least, most int) Matcher {
	want := span{least, most}
	return &check{wanted: "length " + want.String(), invalid: want.validate(), match: func(_ context.Context, out Output) (Result, error) {
		text := fold.Accents(strings.TrimSpace(out.Text()))
		n := utf8.RuneCountInString(text)
		return Result{Pass: want.holds(n), Found: plain.Count(n, "character") + ": " + excerpt.Quote(text)}, nil
	}}
}
