package judge

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
)

// quotable holds the passages that evidence may come from.
type quotable struct {
	raw, folded []string
}

func (q *quotable) add(passage string) {
	if passage != "" {
		q.raw, q.folded = append(q.raw, passage), append(q.folded, fold(passage))
	}
}

var ellipsis = regexp.MustCompile(`\[?(\.{3,}|…)\]?`)

// holds reports whether quote is in the material, apart from case, spacing and
// markup. An ellipsis in it may stand for any text. An empty quote claims nothing.
func (m *material) holds(quote string) bool {
	var pieces []string
	for _, piece := range ellipsis.Split(quote, -1) {
		if piece = fold(piece); piece != "" {
			pieces = append(pieces, piece)
		}
	}
	if len(pieces) == 0 { // it is all markup, so the markup is the evidence
		quote = strings.Trim(quote, "\" \t\r\n")
		return quote == "" || slices.ContainsFunc(m.quotable.raw, func(passage string) bool { return strings.Contains(passage, quote) })
	}
	return slices.ContainsFunc(m.quotable.folded, func(passage string) bool { return inOrder(passage, pieces) })
}

func inOrder(passage string, pieces []string) bool {
	for _, piece := range pieces {
		var found bool
		if _, passage, found = strings.Cut(passage, piece); !found {
			return false
		}
	}
	return true
}

// Tool arguments are shown as JSON, and a model may quote them either way.
var unescape = strings.NewReplacer(`\n`, " ", `\t`, " ", `\r`, " ", `\u003c`, "<", `\u003e`, ">", `\u0026`, "&")

// fold reduces text to what a quote must get right: letters, digits, and the
// marks that change what a number says.
func fold(text string) string {
	runes := []rune(cases.Fold().String(norm.NFKC.String(unescape.Replace(text))))
	digitAt := func(i int) bool { return i >= 0 && i < len(runes) && unicode.IsDigit(runes[i]) }
	var b strings.Builder
	for i, r := range runes {
		inNumber := (r == '.' || r == ',') && digitAt(i-1) && digitAt(i+1)
		if inNumber || r == '%' || unicode.In(r, unicode.L, unicode.N, unicode.M, unicode.Sc, unicode.So) {
			b.WriteRune(r)
		}
	}
	return b.String()
}
