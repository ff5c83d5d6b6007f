//go:build unix

package workspace

import (
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/evals/evals/internal/testutil/testenv"
)

func adopted(t *testing.T, dir string) *Workspace {
	t.Helper()
	w, err := Adopt(dir)
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, w.Close()) })
	return w
}

func TestAnAdoptedFolderIsMeasuredAndReplayed(t *testing.T) {
	start := testenv.Files{"edit": "old\n", "gone": "x", "same": "x"}
	dir, other := testenv.Dir(t, start), testenv.Dir(t, start)
	w := adopted(t, dir)
	assert.Empty(t, must(w.Changes()))

	testenv.Write(t, dir, testenv.Files{"edit": "new\n", "node_modules/x": "", ".recordings/r.json": "by another case"})
	require.NoError(t, os.Remove(filepath.Join(dir, "gone")))
	changes := must(w.Changes())
	require.Len(t, changes, 2)
	assert.Contains(t, changes[0].Diff, "-old\n+new\n")
	assert.Equal(t, []string{"node_modules"}, must(w.Gaps()))

	require.NoError(t, adopted(t, other).Replay(stored(t, changes...), nil))
	assert.Equal(t, testenv.Files{"edit": "new\n", "same": "x"}, testenv.Read(t, other))
}

func TestUndoingAReplayRestoresTheHostsMode(t *testing.T) {
	dir := testenv.Dir(t, testenv.Files{"key": "old"})
	require.NoError(t, os.Chmod(filepath.Join(dir, "key"), 0o600))
	w := adopted(t, dir)
	require.NoError(t, w.Replay([]Change{{Path: "key", Kind: "modified"}}, nil))
	require.NoError(t, w.Replay(nil, nil))
	assert.Equal(t, fs.FileMode(0o600), must(os.Stat(filepath.Join(dir, "key"))).Mode())
	assert.Empty(t, must(w.Changes()))
}

func TestCloseLeavesAnAdoptedFolderAndNothingElse(t *testing.T) {
	dir, temp := testenv.Dir(t, testenv.Files{"a": "x"}), t.TempDir()
	t.Setenv("TMPDIR", temp)
	w := must(Adopt(dir))
	w.Keep = true
	require.NoError(t, w.Close())
	assert.Equal(t, testenv.Files{"a": "x"}, testenv.Read(t, dir))

	_, err := Adopt(filepath.Join(dir, "missing"))
	assert.ErrorIs(t, err, fs.ErrNotExist)
	assert.Empty(t, must(os.ReadDir(temp)))
}

func TestDigestsAreOfThePresentState(t *testing.T) {
	dir := testenv.Dir(t, testenv.Files{"a": "old", "node_modules/x": "", ".git/HEAD": ""})
	w := adopted(t, dir)
	assert.Equal(t, map[string]string{"a": must(File{Content: "old"}.Digest())}, must(w.Digests()))

	testenv.Write(t, dir, testenv.Files{"a": "new"})
	require.NoError(t, os.Symlink("a", filepath.Join(dir, "link")))
	edited := map[string]string{"a": must(File{Content: "new"}.Digest()), "link": must(File{Link: "a"}.Digest())}
	assert.Equal(t, edited, must(w.Digests()))

	require.NoError(t, os.Chmod(filepath.Join(dir, "a"), 0o755))
	assert.NotEqual(t, edited, must(w.Digests()))
}

func TestAChangeToAHostsSecretIsOnlyAGap(t *testing.T) {
	dir := testenv.Dir(t, testenv.Files{"app/.env": "TOKEN=mine\n"})
	w := must(Adopt(dir))
	defer w.Close()
	testenv.Write(t, dir, testenv.Files{"app/.env": "TOKEN=mine\nDEBUG=1\n"})
	assert.Empty(t, must(w.Changes()))
	assert.Equal(t, []string{"app/.env"}, must(w.Gaps()))
}
