package repo

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/evals/evals/internal/testutil/testenv"
)

func TestRoot(t *testing.T) {
	dir := testenv.Dir(t, testenv.Files{
		"git/.git/HEAD": "", "git/module/go.mod": "", "git/module/evals/a.md": "",
		"module/go.mod": "", "module/evals/a.md": "", "bare/skills/a.md": "",
	})
	at := func(path string) string { return filepath.Join(dir, path) }
	assert.Equal(t, at("git"), Root(at("git/module/evals")))
	assert.Equal(t, at("module"), Root(at("module/evals")))
	assert.Equal(t, at("bare/skills"), Root(at("bare/skills")))
	t.Chdir(at("bare"))
	assert.Equal(t, at("bare"), Root(at("bare/skills")))
}
