package secret

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestMask(t *testing.T) {
	Add("made-up-key")
	Add("made-up-key-longer")
	Add("ollama")
	t.Setenv("SHOP_API_KEY", "made-up-value-of-a-variable")
	t.Setenv("CACHE_KEY", "production")
	AddEnv()
	assert.Equal(t, "[key] [key] [key] ollama production", Mask("made-up-key made-up-key-longer made-up-value-of-a-variable ollama production"))
}
