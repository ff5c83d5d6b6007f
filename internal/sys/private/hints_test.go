package private

import (
	"regexp/syntax"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// shortest returns, for each way through re, a text that matches.
func shortest(re *syntax.Regexp) []string {
	texts := []string{""}
	switch re.Op {
	case syntax.OpLiteral:
		return []string{string(re.Rune)}
	case syntax.OpCharClass:
		return []string{string(re.Rune[0])}
	case syntax.OpAlternate, syntax.OpCapture, syntax.OpPlus, syntax.OpQuest:
		if re.Op != syntax.OpQuest {
			texts = nil
		}
		for _, sub := range re.Sub {
			texts = append(texts, shortest(sub)...)
		}
	case syntax.OpConcat:
		for _, sub := range re.Sub {
			starts := slices.Clone(texts)
			texts = nil
			for _, end := range shortest(sub) {
				for _, start := range starts {
					texts = append(texts, start+end)
				}
			}
		}
	default:
	}
	return texts
}

func TestEveryPatternHasAHint(t *testing.T) {
	re, err := syntax.Parse(secretName.String()+"|"+secretPath.String()+"|"+vault.String(), syntax.Perl)
	require.NoError(t, err)
	for _, name := range shortest(re) {
		assert.False(t, plainlyNot(name), name)
		// A pattern that starts with a wildcard cannot rely on the leading dot.
		assert.False(t, named("x"+name) && plainlyNot("x"+name), "x"+name)
	}
}
