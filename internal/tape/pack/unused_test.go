package pack

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/evals/evals/internal/testutil/testenv"
)

func unused(t *testing.T, dir string, gone func(string) bool) []string {
	t.Helper()
	paths, err := Unused(dir, gone)
	require.NoError(t, err)
	return paths
}

func TestUnusedListsWhatOnlyGoneRecordingsUse(t *testing.T) {
	t.Chdir(t.TempDir())
	const dir = rootFolder
	assert.Empty(t, unused(t, dir, nil))
	a, b := filepath.Join(dir, "a.json"), filepath.Join(dir, "sub", "b.json")
	put(t, a, asking(prompt("a")))
	own := sharedFiles(dir)
	put(t, a, asking(prompt("a"), prompt("both")))
	put(t, b, asking(prompt("both")))
	testenv.Write(t, dir, testenv.Files{"old.json": `{"version":1}`, "README": "", ".shared/README": ""})

	assert.Empty(t, unused(t, dir, nil))
	assert.Equal(t, own, unused(t, dir, func(path string) bool { return path == a }))
	require.NoError(t, os.Remove(a))
	assert.Equal(t, own, unused(t, dir, nil))
}

func TestUnusedListsNothingWhenItCannotTell(t *testing.T) {
	for _, content := range []string{"<<<<<<< HEAD", `{"version":3}`, `{}`} {
		dir := newStore(t)
		testenv.Write(t, dir, testenv.Files{"a.json": content, ".shared/0123456789abcdef.json": `""`})
		assert.Empty(t, unused(t, dir, nil), content)
		assert.Len(t, unused(t, dir, func(string) bool { return true }), 1, content)
	}
}

func TestUnusedSparesWhatALinkedFolderUses(t *testing.T) {
	dir := newStore(t)
	require.NoError(t, os.Mkdir(dir, 0o777))
	if err := os.Symlink(t.TempDir(), filepath.Join(dir, "sub")); err != nil {
		t.Skip(err)
	}
	put(t, filepath.Join(dir, "sub", "a.json"), asking(prompt("a")))
	assert.Empty(t, unused(t, dir, nil))
}

func TestAFileThatUnusedWouldOverlookSharesNothing(t *testing.T) {
	dir := newStore(t)
	put(t, filepath.Join(dir, "a.txt"), asking(prompt("a")))
	assert.Empty(t, sharedFiles(dir))
}

func TestUnusedSparesWhatAnUpdateIsWriting(t *testing.T) {
	dir := newStore(t)
	done := make(chan struct{})
	go func() {
		defer close(done)
		for i := range 20 {
			assert.NoError(t, Update(filepath.Join(dir, "a.json"), func([]byte, error) ([]byte, error) {
				return []byte(asking(prompt(i), prompt(-i))), nil
			}))
		}
	}()
	for {
		assert.Empty(t, unused(t, dir, nil))
		select {
		case <-done:
			return
		default:
		}
	}
}

func TestIsShared(t *testing.T) {
	for path, want := range map[string]bool{
		"a/.recordings/.shared/0123456789abcdef.json": true,
		"a/.recordings/.shared/0123456789abcdeg.json": false,
		"a/.recordings/.shared/01234567-9abcdef.json": false,
		"a/.recordings/0123456789abcdef.json":         false,
		"a/.shared/0123456789abcdef.json":             false,
	} {
		assert.Equal(t, want, IsShared(filepath.FromSlash(path)), path)
	}
}
