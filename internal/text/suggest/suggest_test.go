package suggest

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestHint(t *testing.T) {
	known := []string{"contains", "not-contains", "judge"}
	assert.Equal(t, `; did you mean "contains"?`, Hint("contians", known))
	assert.Equal(t, `; did you mean "not-contains"?`, Hint("NOT_CONTAIN", known))
	assert.Equal(t, "; the choices are contains, not-contains, judge", Hint("xylophone", known))
	assert.Empty(t, Hint("word", nil))
}
