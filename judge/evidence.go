package judge

import (
	"slices"
	"strings"

	"github.com/evals/evals/internal/text/fold"
	"github.com/evals/evals/internal/text/lazyregexp"
)

// quotable holds the passages that evidence may come from.
type quotable struct {
	raw   []string
	words [][]word
}

func (q *quotable) add(passage string) {
	if passage != "" {
		q.raw, q.words = append(q.raw, passage), append(q.words, wordsOf(passage))
	}
}

var ellipsis = lazyregexp.New(`\[?(\.{3,}|…)\]?`)

// What a judge gives as evidence to say why it has no quote.
const (
	// noFact is for a sentence, such as a greeting, that makes no claim.
	noFact = "(states no fact)"
	// textOnly is for a criterion that is not about the files that were not shown.
	textOnly = "(about the text only)"
)

// bearsOut reports whether evidence is good enough for a pass.
func (m *material) bearsOut(evidence string) bool {
	if m.grounding { // support is never an absence
		return strings.TrimSpace(evidence) == noFact || len(wordsOf(evidence)) > 0 && m.holds(evidence)
	}
	return m.textSuffices(evidence) || m.holds(evidence)
}

// textSuffices reports whether evidence is [textOnly], and all of the text was shown.
func (m *material) textSuffices(evidence string) bool {
	return strings.TrimSpace(evidence) == textOnly && len(m.unseen) > 0 && len(m.unseen) == len(m.omitted)
}

// holds reports whether quote is in the material, word for word. An ellipsis in
// it may stand for what [skipFrom] allows. An empty quote claims nothing.
func (m *material) holds(quote string) bool {
	if slices.ContainsFunc(m.quotable.raw, func(passage string) bool { return hasLine(passage, quote) }) {
		return true
	}
	var pieces [][]word
	for _, piece := range ellipsis.Split(quote, -1) {
		pieces = append(pieces, wordsOf(piece))
	}
	if len(slices.Concat(pieces...)) == 0 { // it is all markup, so the markup is the evidence
		quote = strings.Trim(quote, "\" \t\r\n")
		return quote == "" || slices.ContainsFunc(m.quotable.raw, func(passage string) bool { return strings.Contains(passage, quote) })
	}
	return slices.ContainsFunc(m.quotable.words, func(passage []word) bool { return inOrder(passage, pieces) })
}

// hasLine reports whether quote is a whole line, in which an ellipsis is the writer's own.
func hasLine(passage, quote string) bool {
	for line := range strings.Lines(passage) {
		if strings.TrimSpace(line) == quote {
			return true
		}
	}
	return false
}

// inOrder reports whether passage has the pieces, with no more between them than may be skipped.
// An empty first or last piece stands for the rest of its clause.
func inOrder(passage []word, pieces [][]word) bool {
	// may[i] says that the next piece may start at word i.
	may := make([]bool, len(passage)+1)
	for i := range may {
		may[i] = len(pieces[0]) > 0 || i == 0 || i < len(passage) && passage[i].opens || may[i-1] && !passage[i-1].negates()
	}
	var ends []int
	for _, piece := range pieces {
		if len(piece) == 0 {
			continue
		}
		next := make([]bool, len(may))
		ends = nil
		for i := range len(passage) - len(piece) + 1 {
			if may[i] && quotes(piece, passage[i:i+len(piece)]) {
				next[i+len(piece)], ends = true, append(ends, i+len(piece))
			}
		}
		may = skipFrom(passage, next)
	}
	return slices.ContainsFunc(ends, func(end int) bool { return len(pieces[len(pieces)-1]) > 0 || !negatedLater(passage[end:]) })
}

// longStretch is the fewest words that an ellipsis may take out of a clause.
// Fewer save nothing, and are how "failed to" or "almost" goes missing.
const longStretch = 6

// skipFrom returns where a quote may go on after an ellipsis at one of the ends:
// past whole clauses or a long stretch, but never past a negation.
func skipFrom(passage []word, ends []bool) []bool {
	may := make([]bool, len(ends))
	earliest, fromClause := -1, false // of the ends since the last negation
	for i, isEnd := range ends {
		opens := i == len(passage) || passage[i].opens
		if isEnd && earliest < 0 {
			earliest = i
		}
		fromClause = fromClause || isEnd && opens
		may[i] = isEnd || fromClause && opens || earliest >= 0 && i-earliest >= longStretch
		if i < len(passage) && passage[i].negates() {
			earliest, fromClause = -1, false
		}
	}
	return may
}

// quotes reports whether piece has the words of original, and their comparison signs.
func quotes(piece, original []word) bool {
	for i, w := range piece {
		o := original[i]
		if dropped := w.signs == "" && (i == 0 || o.markup); w.text != o.text || w.signs != o.signs && !dropped {
			return false
		}
	}
	return true
}

// negatedLater reports whether a negation comes before the next clause does.
func negatedLater(rest []word) bool {
	i := slices.IndexFunc(rest, func(w word) bool { return w.opens || w.negates() })
	return i >= 0 && !rest[i].opens
}

// A word is what a quote must get right: a word, a number with its sign, or a symbol.
type word struct {
	text   string
	opens  bool   // a clause
	signs  string // of comparison, just before it
	markup bool   // the signs are those of a block quote, an arrow or a tag
}

var negations = strings.Fields(`not no never none nor neither nothing nobody nowhere cannot without unable hardly barely
	refuse refuses refused ≠ != nicht nie kein keine keinen ohne ne pas jamais sans aucun non nunca sin não sem niet geen
	не нет ни без 不 没 沒 未 无 無 非 别`)

func (w word) negates() bool {
	return strings.HasSuffix(w.text, "n't") || slices.Contains(negations, w.text)
}

// Tool arguments are shown as JSON, and a model may quote them either way. An
// em dash must not fold into a minus sign.
var unescape = strings.NewReplacer(`\n`, "\n", `\t`, " ", `\r`, " ", `\u003c`, "<", `\u003e`, ">", `\u0026`, "&",
	"—", ",")

var (
	// Neither emphasis nor a currency's code may part a minus sign from its number.
	partedMinus = lazyregexp.New("-[*_`~]+")
	codedMinus  = lazyregexp.New("(^|[^\\pL\\pN-])-([a-z]{1,3}\\p{Sc}?)[ *_`]*(\\pN)")

	comparison = lazyregexp.New(`[<>]=?`)
	signMarkup = lazyregexp.New(`\n\s*>|[-=]>|</|/>|><`)
)

const (
	// Each character of a script with no spaces is a word.
	unspaced   = `\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}`
	spacedWord = `(?:[^\PL` + unspaced + `]\pM*)+`
)

var wordPattern = lazyregexp.New(`(-?)(\p{Sc}?)(-?\.?\pN+(?:[.,]\pN+)*)|` + spacedWord + `(?:'` + spacedWord + `)*|!=|[\pL\p{Sc}\p{So}%≠≤≥]\pM*`)

// wordsOf leaves out case, typography, spacing and markup.
func wordsOf(text string) []word {
	text = fold.Caseless(unescape.Replace(ellipsis.ReplaceAllString(text, " ")))
	text = codedMinus.ReplaceAllString(partedMinus.ReplaceAllString(text, "-"), "$1$2 -$3")
	var words []word
	end := 0
	for _, at := range wordPattern.FindAllStringSubmatchIndex(text, -1) {
		gap := text[end:at[0]]
		w := word{text: text[at[0]:at[1]], opens: strings.ContainsAny(gap, ".,;:!?\n。、")}
		if strings.ContainsAny(gap, "<>") {
			w.signs, w.markup = strings.Join(comparison.FindAllString(gap, -1), ""), signMarkup.MatchString(gap)
		}
		if at[2] >= 0 {
			sign, currency, number := text[at[2]:at[3]], text[at[4]:at[5]], text[at[6]:at[7]]
			if at[0] == end && end > 0 { // as in RG-40 and No.5, where the mark only joins
				if sign == "" && currency == "" {
					number = strings.TrimPrefix(number, ".")
				}
				sign = ""
			}
			if currency != "" {
				w.text = currency
				words, w = append(words, w), word{}
			}
			w.text = sign + number
		}
		words, end = append(words, w), at[1]
	}
	return words
}
