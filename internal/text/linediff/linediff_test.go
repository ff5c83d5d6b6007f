package linediff

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/evals/evals/internal/text/secret"
)

func TestOf(t *testing.T) {
	assert.Equal(t, "@@ -1,2 +1,2 @@\n a\n-b\n+c\n", Of("a\nb", "a\nc"))
	assert.Equal(t, "@@ -1 +1 @@\n-a\n+a\n\\ No newline at end of file\n", Of("a\n", "a"))
	assert.Empty(t, Of("a", "a"))
	assert.Empty(t, Of("a", strings.Repeat("b", maxBytes+1)))
}

func TestOfMasksAKeyThatItWouldSplit(t *testing.T) {
	secret.Add("made up\nin two lines")
	assert.Equal(t, "@@ -1 +1 @@\n-made up\n+[key]\n", Of("made up", "made up\nin two lines"))
}
