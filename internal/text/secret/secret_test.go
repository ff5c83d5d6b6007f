package secret

import (
	"encoding/base64"
	"net/url"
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

func TestAKeyIsMaskedInEverySpelling(t *testing.T) {
	const key = `made-up/key+with="odd"&signs`
	Add(key)
	for _, text := range []string{
		url.QueryEscape(key), `made-up\/key+with=\"odd\"&signs`,
		base64.StdEncoding.EncodeToString([]byte(key)), base64.StdEncoding.EncodeToString([]byte("user:" + key)),
	} {
		assert.Contains(t, Mask(text), Masked)
		assert.Less(t, len(Mask(text)), 24, Mask(text))
	}
}

func TestPasswordsInTheEnvironmentAreKeys(t *testing.T) {
	t.Setenv("DATABASE_URL", "postgres://app:made-up-42@localhost/app")
	t.Setenv("OTHER_URL", "postgres://postgres:postgres@localhost/app")
	t.Setenv("PGPASSWORD", "made-up-password-1")
	t.Setenv("GITHUB_PAT", "made-up-password-2")
	AddEnv()
	assert.Equal(t, "[key] postgres [key] [key]", Mask("made-up-42 postgres made-up-password-1 made-up-password-2"))
}

func TestAKeyOfSeveralLinesIsMaskedInADiff(t *testing.T) {
	Add("-----BEGIN MADE UP-----\nbWFkZS11cC1saW5lLW9uZQ\nend=\n-----END MADE UP-----\n")
	assert.Equal(t, "+[key]\n", Mask("+-----BEGIN MADE UP-----\n+bWFkZS11cC1saW5lLW9uZQ\n+end=\n+-----END MADE UP-----\n"))
	assert.Equal(t, " -----BEGIN MADE UP-----\n-[key]\n", Mask(" -----BEGIN MADE UP-----\n-bWFkZS11cC1saW5lLW9uZQ\n"))
}
