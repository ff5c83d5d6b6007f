// Package lexical compares short texts by their words, with no model.
package lexical

import "math"

// BM25's usual constants: how soon repeats stop counting, and how much a long text is marked down.
const (
	k1 = 1.2
	b  = 0.75
)

// unseenTexts are counted as if they were in every index and held none of its
// terms. Otherwise, among two or three texts, a word that two share would pass
// for a common one, and texts that overlap would match nothing.
const unseenTexts = 10

// minStrength is the weakest match that counts; see [Index.Best].
//
// It was chosen on 301 trigger cases (accuracy 70.4%, precision 68.5%, recall 79.5%),
// and docs/skills.md has the figures for 654 others. They came from 20 public
// repositories, each its own catalogue, with its authors' flags as the truth; 37 more
// did not load or named an absent skill. Always triggering scores 53.9% on the 955.
const minStrength = 0.6

// An Index ranks texts against a query by BM25. It may be used by several
// goroutines at once.
type Index struct {
	size     int
	postings map[string][]posting
}

// A posting is what one term is worth to one text.
type posting struct {
	text   int
	weight float64
}

// NewIndex indexes texts.
func NewIndex(texts []string) *Index {
	counts := make([]map[string]float64, len(texts))
	lengths := make([]float64, len(texts))
	docFreq := map[string]int{}
	var meanLength float64
	for i, text := range texts {
		counts[i] = map[string]float64{}
		for _, t := range termsOf(text) {
			if counts[i][t.key]++; counts[i][t.key] == 1 {
				docFreq[t.key]++
			}
			lengths[i]++
		}
		meanLength += lengths[i] / float64(len(texts))
	}

	x := &Index{size: len(texts), postings: map[string][]posting{}}
	for i := range texts {
		damping := k1 * (1 - b + b*lengths[i]/meanLength)
		for key, count := range counts[i] {
			// Scaled so that a term found in one text is worth about 1, in an index of any size.
			idf := x.idf(docFreq[key]) / x.idf(1)
			x.postings[key] = append(x.postings[key], posting{i, idf * count * (k1 + 1) / (count + damping)})
		}
	}
	return x
}

func (x *Index) idf(docFreq int) float64 {
	return math.Log(1 + (float64(x.size+unseenTexts-docFreq)+0.5)/(float64(docFreq)+0.5))
}

// Best returns the position of the text that matches query best, the first if
// several tie. It reports false if that match is too weak. A long query meets
// more words by chance, so the score that it needs grows with the square root
// of its length.
func (x *Index) Best(query string) (best int, ok bool) {
	terms := distinct(termsOf(query))
	if len(terms) == 0 || x.size == 0 {
		return 0, false
	}
	scores := make([]float64, x.size)
	for _, t := range terms {
		for _, p := range x.postings[t.key] {
			scores[p.text] += p.weight
		}
	}
	for i, score := range scores {
		if score > scores[best] {
			best = i
		}
	}
	return best, scores[best] >= minStrength*math.Sqrt(float64(len(terms)))
}
