// Package number finds the number in a text, as people and models write one.
package number

import (
	"encoding/json"
	"errors"
	"fmt"
	"math/big"
	"strconv"
	"strings"
	"unicode"

	"github.com/evals/evals/internal/text/fold"
	"github.com/evals/evals/internal/text/lazyregexp"
)

// longest bounds the digits of a number, whose arithmetic is exact.
const longest = 100

var (
	// token is a number with its sign and what follows it, or else a word, so
	// that the digits in a name such as RG-40 are passed over.
	token = lazyregexp.New(`(?i)^(?:(?P<sign>(?:minus |negative |-)(?:[a-z]{0,3}\p{Sc} ?)?)?` +
		`(?P<digits>\.?\d+(?:[.,']\d+)*)(?P<exponent>e[+-]?\d+)?` +
		`(?:[ -]?(?P<scale>hundred|thousand|million|billion|trillion)\b)?` +
		`(?P<unclear> ?(?:[\p{No}百千万萬亿億만억]|млн|млрд|тыс|(?:k|(?-i:[MB])|bn|mn|mio|mrd|lakhs?|crores?|dozen|thousand|[mb]ill?i?(?:on|ard)\w*)\b)|[mb]\b|[a-z^]+\d)?` +
		`|[a-z]+(?:-?\d+(?:\.\d+)*|[a-z]+)*[.-]*|\.\.+)`)

	plain        = lazyregexp.New(`^\d*\.?\d+$`)
	grouped      = lazyregexp.New(`^[1-9]\d{0,2}(?:(?:,\d\d)*(?:,\d{3})+|(?:'\d{3})+)(?:\.\d+)?$`)
	decimalComma = lazyregexp.New(`^[1-9]\d{0,2}(?:\.\d{3})+,\d+$`)

	scales = map[string]int64{"": 1, "hundred": 1e2, "thousand": 1e3, "million": 1e6, "billion": 1e9, "trillion": 1e12}
)

// Only returns the one number that text holds, however often. It is an error
// if there is none, or several, or one with more than one reading, as "1,5" and "5m" have.
func Only(text string) (*big.Rat, error) {
	var only *big.Rat
	var first string
	for rest := simplify(text); rest != ""; {
		parts := token.FindStringSubmatch(rest)
		if parts == nil {
			rest = rest[1:]
			continue
		}
		rest = rest[len(parts[0]):]
		part := func(name string) string { return parts[token.SubexpIndex(name)] }
		if part("digits") == "" {
			continue
		}
		switch n := read(part); {
		case n == nil:
			return nil, fmt.Errorf("an unclear number (%.20s)", parts[0])
		case only == nil:
			only, first = n, parts[0]
		case only.Cmp(n) != 0:
			return nil, fmt.Errorf("several numbers (%.20s and %.20s)", first, parts[0])
		}
	}
	if only == nil {
		return nil, errors.New("no number")
	}
	return only, nil
}

// read returns the value of a token, or nil if that is not clear.
func read(part func(name string) string) *big.Rat {
	digits, exponent := part("digits"), part("exponent")
	switch {
	case part("unclear") != "", len(digits) > longest, len(strings.TrimLeft(exponent, "eE+-")) > 3:
		return nil
	case grouped.MatchString(digits):
		digits = strings.NewReplacer(",", "", "'", "").Replace(digits)
	case decimalComma.MatchString(digits):
		digits = strings.NewReplacer(".", "", ",", ".").Replace(digits)
	case !plain.MatchString(digits):
		return nil
	}
	n, _ := new(big.Rat).SetString(digits + exponent)
	if part("sign") != "" {
		n.Neg(n)
	}
	return n.Mul(n, big.NewRat(scales[strings.ToLower(part("scale"))], 1))
}

// simplify writes the digits and signs of text in ASCII.
func simplify(text string) string {
	if json.Valid([]byte(text)) && !strings.Contains(text, `"`) { // [1,234] is a list
		text = strings.ReplaceAll(text, ",", " ")
	}
	text = strings.ReplaceAll(text, "− ", "-") // unlike a hyphen, it is never a bullet
	return fold.Typography(strings.Map(func(r rune) rune {
		switch {
		case r == '—': // punctuation, never a sign
			return ' '
		case r == '٫':
			return '.'
		case r == '٬':
			return ','
		case unicode.IsDigit(r):
			zero := r
			for unicode.IsDigit(zero - 1) {
				zero--
			}
			return '0' + (r-zero)%10
		}
		return r
	}, text))
}

// Decimal returns the finite f as it is written, so that 0.1 is one tenth.
func Decimal(f float64) *big.Rat {
	n, _ := new(big.Rat).SetString(strconv.FormatFloat(f, 'g', -1, 64))
	return n
}
