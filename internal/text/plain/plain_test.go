package plain

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestTextCannotActOnATerminalOrARunner(t *testing.T) {
	const text = "é\x1b[2J\n--- PASS: x\n::error::y ##[error]z\u202e\x16"
	assert.Equal(t, `é\x1b[2J\n--- PASS: x\n::error::y ##\[error]z\u202e\x16`, Line(text))
	assert.Equal(t, "  | é\\x1b[2J\n  | --- PASS: x\n  | ::error::y ##\\[error]z\\u202e\\x16", Block(text, "  "))
}

func TestQuoteCutsBetweenCharacters(t *testing.T) {
	assert.Equal(t, `"aé"`, Quote("aé", 3))
	assert.Equal(t, `"a" (and 2 more bytes)`, Quote("aé", 2))
}

func TestShellWord(t *testing.T) {
	for word, want := range map[string]string{"./a/b": "./a/b", "": "''", "a b": "'a b'", "a$(x)b": "'a$(x)b'", "it's": `'it'\''s'`} {
		assert.Equal(t, want, ShellWord(word))
	}
}
