package judge

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/evals/evals/internal/text/lazyregexp"
)

var (
	listMarker  = lazyregexp.New(`^\s*([-*+•]|\d{1,2}[.)])\s+(\pL|[*_"])`)
	sentenceEnd = lazyregexp.New(`[.!?]+["'”’)\]*_]*\s+|[。！？।]+[」』”]*`)
	// abbreviation matches a word whose full stop ends no sentence.
	abbreviation = lazyregexp.New(`^\W*(\pL|(\pL\.)+\pL|Mrs?|Ms|Dr|Prof|St|Mt|No|Fig|vs|approx|Jan|Feb|Aug|Sept?|Oct|Nov|Dec)\.$`)
)

// sentences splits text at line ends and sentence ends. It drops only list
// markers, what is all punctuation, and repeats, which would pad a score.
func sentences(text string) []string {
	var all []string
	seen := map[string]bool{}
	add := func(sentence string) {
		if sentence = strings.TrimSpace(sentence); !seen[sentence] && len(wordsOf(sentence)) > 0 {
			all, seen[sentence] = append(all, sentence), true
		}
	}
	for line := range strings.Lines(text) {
		line = listMarker.ReplaceAllString(line, "$2")
		start := 0
		for _, end := range sentenceEnd.FindAllStringIndex(line, -1) {
			sentence := strings.TrimSpace(line[start:end[1]])
			next, _ := utf8.DecodeRuneInString(line[end[1]:])
			if lastWord := sentence[strings.LastIndexAny(sentence, " \t")+1:]; !unicode.IsLower(next) && !abbreviation.MatchString(lastWord) {
				add(sentence)
				start = end[1]
			}
		}
		add(line[start:])
	}
	return all
}
