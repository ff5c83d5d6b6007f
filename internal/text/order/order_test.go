package order

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestByIsStable(t *testing.T) {
	words := []string{"bb", "c", "aa", "a"}
	By(words, func(word string) int { return len(word) })
	assert.Equal(t, []string{"c", "a", "bb", "aa"}, words)
}
