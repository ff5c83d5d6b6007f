package digest

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestOf(t *testing.T) {
	assert.Equal(t, Of("a\nb"), Of("a\r\nb"))
	assert.NotEqual(t, Of("\x00\n"), Of("\x00\r\n"), "binary data counts byte for byte")
	assert.NotEqual(t, Of("ab", "c"), Of("a", "bc"))
}
