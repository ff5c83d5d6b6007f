//go:build unix

package workspace

import (
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	evals "github.com/evals/evals/assert"
	"github.com/evals/evals/internal/testutil/testenv"
)

// must is for calls whose error is not what a test is about.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func umask(t *testing.T, mask int) {
	was := syscall.Umask(mask)
	t.Cleanup(func() { syscall.Umask(was) })
}

func TestModesAreExactUnderAnyUmask(t *testing.T) {
	modes := map[string]fs.FileMode{
		"plain": 0o644, "private": 0o600, "shared": 0o664, "locked": 0o444, "laid": 0o600,
		"program": 0o755, "own": 0o700, "setuid": 0o755 | fs.ModeSetuid,
	}
	layout := Layout{Files: []File{{Path: "laid"}}}
	for _, masks := range [][2]int{{0o022, 0o077}, {0o077, 0o022}, {0o002, 0o022}} {
		umask(t, masks[0])
		w, root := made(t, layout)
		for name, mode := range modes {
			testenv.Write(t, root, testenv.Files{name: ""})
			require.NoError(t, os.Chmod(filepath.Join(root, name), mode))
		}
		changes := stored(t, must(w.Changes())...)
		assert.Empty(t, must(w.Gaps()))

		umask(t, masks[1])
		_, again := made(t, layout, changes...)
		for name, mode := range modes {
			assert.Equal(t, mode, must(os.Stat(filepath.Join(again, name))).Mode(), "%s, umasks %03o", name, masks)
		}
	}
}

func TestAProgramIsLaidAsOne(t *testing.T) {
	dir := testenv.Dir(t, testenv.Files{"run.sh": "", "a.txt": ""})
	require.NoError(t, os.Chmod(filepath.Join(dir, "run.sh"), 0o700))
	files := must(Lister{}.List(dir, "."))
	assert.False(t, files[0].Executable())
	assert.True(t, files[1].Executable())
	assert.False(t, File{Content: "#!/bin/sh"}.Executable())

	_, root := made(t, Layout{Files: files})
	assert.Equal(t, fs.FileMode(0o755), must(os.Stat(filepath.Join(root, "run.sh"))).Mode())
}

func TestTheRootMovesWithAReplay(t *testing.T) {
	w, root := made(t, Layout{})
	testenv.Write(t, root, testenv.Files{"run.sh": "cd " + root + "; echo $WORKSPACE\n"})
	require.NoError(t, os.Symlink(root+"/run.sh", filepath.Join(root, "link")))
	changes := must(w.Changes())
	for _, c := range changes {
		assert.NotContains(t, c.Diff+c.Link+string(c.Content), root)
	}

	rebuilt, again := made(t, Layout{}, stored(t, changes...)...)
	assert.Equal(t, "cd "+again+"; echo $WORKSPACE\n", testenv.Read(t, again)["run.sh"])
	assert.Equal(t, again+"/run.sh", must(os.Readlink(filepath.Join(again, "link"))))
	assert.Equal(t, changes, must(rebuilt.Changes()))
	assert.Equal(t, must(w.Digests()), must(rebuilt.Digests()))
}

func TestAReplayMakesNoFolder(t *testing.T) {
	temp := t.TempDir()
	t.Setenv("TMPDIR", temp)
	w := New(t.Context(), func() (Layout, error) { return Layout{}, nil })
	changes := []Change{{Path: "a", Kind: evals.Created, Content: []byte("x")}}
	require.NoError(t, w.Replay([]Change{{Path: "earlier", Kind: evals.Created}}, nil))
	require.NoError(t, w.Replay(changes, []string{"node_modules"}))
	assert.Equal(t, changes, must(w.Changes()))
	assert.Equal(t, []string{"node_modules"}, must(w.Gaps()))
	assert.Empty(t, must(os.ReadDir(temp)))

	assert.Equal(t, testenv.Files{"a": "x"}, testenv.Read(t, must(w.Root())))
	assert.Equal(t, []string{"node_modules"}, must(w.Gaps()))
	require.NoError(t, w.Close())
}

func TestEachReplayGivesTheFolderOfItsCall(t *testing.T) {
	layout := Layout{Files: []File{{Path: "a", Content: "old"}, {Path: "dir/b", Content: "b"}}}
	live, root := made(t, layout)
	replayed, again := made(t, layout)
	same := func() {
		t.Helper()
		changes := must(live.Changes())
		require.NoError(t, replayed.Replay(stored(t, changes...), must(live.Gaps())))
		assert.Equal(t, testenv.Read(t, root), testenv.Read(t, again))
		assert.Equal(t, changes, must(replayed.Changes()))
	}

	testenv.Write(t, root, testenv.Files{"a": "new", "tmp/draft": "x", "kept": "x"})
	require.NoError(t, os.Chmod(filepath.Join(root, "a"), 0o600))
	require.NoError(t, os.RemoveAll(filepath.Join(root, "dir")))
	same()

	// The second call takes back most of the first, so its changes do not name those files.
	testenv.Write(t, root, testenv.Files{"a": "old", "dir/b": "b"})
	for _, name := range []string{"a", "dir/b"} {
		require.NoError(t, os.Chmod(filepath.Join(root, name), 0o644))
	}
	require.NoError(t, os.RemoveAll(filepath.Join(root, "tmp")))
	same()
	assert.NoDirExists(t, filepath.Join(again, "tmp"))
}

func TestLiveWorkAddsToAReplay(t *testing.T) {
	kept := Change{Path: "a", Kind: evals.Created, Content: []byte("a"), Diff: "as recorded"}
	w, root := made(t, Layout{}, kept, Change{Path: "b", Kind: evals.Created}, Change{Path: "c", Kind: evals.Created})
	testenv.Write(t, root, testenv.Files{"b": "live"})
	require.NoError(t, os.Remove(filepath.Join(root, "c")))
	changes := must(w.Changes())
	require.Len(t, changes, 2)
	assert.Equal(t, kept, changes[0])
	assert.Equal(t, "live", string(changes[1].Content))
}

func TestHalfAReplayCannotBeGraded(t *testing.T) {
	w, _ := made(t, Layout{})
	const message = `a has the mode "rw"; want one such as "0644"`
	assert.ErrorContains(t, w.Replay([]Change{{Path: "a", Kind: evals.Created, Mode: "rw"}}, nil), message)
	_, err := w.Dir()
	assert.ErrorContains(t, err, message)
	_, err = w.Changes()
	assert.ErrorContains(t, err, message)
	_, err = w.Gaps()
	assert.ErrorContains(t, err, message)
}
