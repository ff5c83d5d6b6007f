package textfile

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestDecode(t *testing.T) {
	for name, data := range map[string]string{
		"plain":    "é\nb",
		"BOM":      "\uFEFFé\nb",
		"CRLF":     "é\r\nb",
		"CR":       "é\rb",
		"UTF-16LE": "\xff\xfe\xe9\x00\r\x00\n\x00b\x00",
		"UTF-16BE": "\xfe\xff\x00\xe9\x00\n\x00b",
	} {
		assert.Equal(t, "é\nb", Decode([]byte(data)), name)
	}
}

func TestReadRefusesAFilePastTheLimit(t *testing.T) {
	path := filepath.Join(t.TempDir(), "big")
	require.NoError(t, os.WriteFile(path, nil, 0o644))
	require.NoError(t, os.Truncate(path, MaxSize+1))
	_, err := Read(path)
	assert.ErrorIs(t, err, ErrTooLarge)
}

func TestFrontmatter(t *testing.T) {
	for text, want := range map[string]struct {
		front, body string
		line        int
	}{
		"---\na: 1\n---\nbody":      {"\na: 1\n", "body", 4},
		"\n--- \na: 1\n---\t\nbody": {"\n\na: 1\n", "body", 5},
		"---\n---":                  {"\n", "", 3},
		"body\n---\na: 1\n---\n":    {"", "body\n---\na: 1\n---\n", 1},
	} {
		front, body, line, err := Frontmatter(text)
		require.NoError(t, err)
		assert.Equal(t, []any{want.front, want.body, want.line}, []any{front, body, line}, "%q", text)
	}
	_, _, _, err := Frontmatter("---\na: 1\n")
	assert.EqualError(t, err, `the frontmatter has no closing "---" line`)
}
