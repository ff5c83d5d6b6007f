package lazyregexp_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	_ "github.com/evals/evals/evaltest"
	"github.com/evals/evals/internal/text/lazyregexp"
)

func TestEveryPatternOfTheLibraryCompiles(t *testing.T) {
	require.Greater(t, len(lazyregexp.All()), 100)
	for _, pattern := range lazyregexp.All() {
		require.NotPanics(t, func() { pattern.MatchString("") })
	}
}
