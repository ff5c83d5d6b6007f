//go:build unix

package workspace

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	evals "github.com/evals/evals/assert"
	"github.com/evals/evals/internal/testutil/testenv"
)

func made(t *testing.T, layout Layout, replay ...Change) (*Workspace, string) {
	t.Helper()
	w := New(t.Context(), func() (Layout, error) { return layout, nil })
	require.NoError(t, w.Replay(replay, nil))
	t.Cleanup(func() { assert.NoError(t, w.Close()) })
	root, err := w.Root()
	require.NoError(t, err)
	return w, root
}

func TestNothingIsMadeUntilAskedOrAfterClose(t *testing.T) {
	temp := t.TempDir()
	t.Setenv("TMPDIR", temp)
	w := New(t.Context(), func() (Layout, error) { return Layout{}, nil })
	require.NoError(t, w.Close())
	_, err := w.Dir()
	assert.ErrorIs(t, err, errClosed)
	left, _ := os.ReadDir(temp)
	assert.Empty(t, left)
}

func TestChangesRebuildTheFolder(t *testing.T) {
	layout := Layout{Files: []File{
		{Path: "same.txt", Content: "same\n"}, {Path: "edit.txt", Content: "old\n"},
		{Path: "gone/only.txt", Content: "bye\n"}, {Path: "swap", Content: "a file\n"}, {Path: "run.sh", Content: "true\n"},
	}}
	w, root := made(t, layout)
	require.NoError(t, os.RemoveAll(filepath.Join(root, "gone")))
	require.NoError(t, os.Remove(filepath.Join(root, "swap")))
	testenv.Write(t, root, testenv.Files{"edit.txt": "new\n", "swap/in.txt": "x\n", "data.bin": "\x00\xff", "node_modules/x.js": "litter"})
	require.NoError(t, os.Chmod(filepath.Join(root, "run.sh"), 0o755))
	require.NoError(t, os.Mkdir(filepath.Join(root, "empty"), 0o777))
	require.NoError(t, os.Symlink("same.txt", filepath.Join(root, "link")))

	changes, err := w.Changes()
	require.NoError(t, err)
	var got []string
	for _, c := range changes {
		got = append(got, string(c.Kind)+" "+c.Path)
	}
	assert.Equal(t, []string{
		"created data.bin", "modified edit.txt", "created empty", "removed gone/only.txt",
		"created link", "modified run.sh", "removed swap", "created swap/in.txt",
	}, got)
	assert.Equal(t, "--- a/edit.txt\n+++ b/edit.txt\n@@ -1 +1 @@\n-old\n+new\n", changes[1].Diff)

	rebuilt, again := made(t, layout, changes...)
	same, err := rebuilt.Changes()
	require.NoError(t, err)
	assert.Equal(t, changes, same)
	assert.NoDirExists(t, filepath.Join(again, "gone"))
}

func TestAPipeDoesNotHangTheMeasuring(t *testing.T) {
	w, root := made(t, Layout{})
	require.NoError(t, syscall.Mkfifo(filepath.Join(root, "pipe"), 0o644))
	changes, err := w.Changes()
	require.NoError(t, err)
	assert.Len(t, changes, 1)
}

func TestAReplayCannotWriteOutside(t *testing.T) {
	outside := testenv.Dir(t, testenv.Files{"keep.txt": "mine"})
	for name, changes := range map[string][]Change{
		"dots":     {{Path: "../x", Kind: evals.Created}},
		"absolute": {{Path: filepath.Join(outside, "x"), Kind: evals.Created}},
		"link":     {{Path: "l", Kind: evals.Created, Link: outside}, {Path: "l/x", Kind: evals.Created}},
		"removal":  {{Path: filepath.Join(outside, "keep.txt"), Kind: evals.Removed}},
	} {
		w := New(t.Context(), func() (Layout, error) { return Layout{}, nil })
		require.NoError(t, w.Replay(changes, nil))
		_, err := w.Root()
		assert.ErrorContains(t, err, "escapes", name)
		require.NoError(t, w.Close())
	}
	assert.Equal(t, testenv.Files{"keep.txt": "mine"}, testenv.Read(t, outside))
}

var project = testenv.Files{".gitignore": "*.log\n", "a.txt": "committed", "pkg/b.txt": "b", "old.txt": "", "pkg/.recordings/r.json": "{}"}

func edit(t *testing.T, dir string) {
	testenv.Write(t, dir, testenv.Files{"a.txt": "edited", "new.txt": "new", "debug.log": "ignored"})
	require.NoError(t, os.Remove(filepath.Join(dir, "old.txt")))
	require.NoError(t, os.Symlink("pkg/b.txt", filepath.Join(dir, "inner")))
	require.NoError(t, os.Symlink(filepath.Join(dir, "a.txt"), filepath.Join(dir, "absolute")))
	require.NoError(t, os.Symlink("../"+filepath.Base(dir)+"/a.txt", filepath.Join(dir, "around")))
}

func TestRepoCopyIsTheWorkingTree(t *testing.T) {
	for name, dir := range map[string]string{"in git": testenv.Repo(t, project), "outside git": testenv.Dir(t, project)} {
		t.Run(name, func(t *testing.T) {
			edit(t, dir)
			tree, err := WorkingTree(t.Context(), dir)
			require.NoError(t, err)
			assert.Equal(t, []string{".gitignore", "a.txt", "inner", "new.txt", "pkg/b.txt"}, tree.Paths("."))

			w, root := made(t, Layout{Tree: tree.Without(func(p string) bool { return p == "new.txt" }), StartDir: "pkg"})
			assert.Equal(t, testenv.Files{".gitignore": "*.log\n", "a.txt": "edited", "pkg/b.txt": "b"}, testenv.Read(t, root))
			assert.Empty(t, testenv.Git(t, root, "status", "--porcelain"))
			assert.Equal(t, "Start\n", testenv.Git(t, root, "log", "--format=%s"))
			start, _ := w.Dir()
			assert.Equal(t, filepath.Join(root, "pkg"), start)
		})
	}
}

func TestWorktreeHasHistoryAndLeavesNoTrace(t *testing.T) {
	dir := testenv.Repo(t, project)
	edit(t, dir)
	status := testenv.Git(t, dir, "status", "--porcelain")
	tree, err := HeadTree(t.Context(), dir)
	require.NoError(t, err)

	w, root := made(t, Layout{Tree: tree})
	assert.Equal(t, testenv.Git(t, dir, "rev-parse", "HEAD"), testenv.Git(t, root, "rev-parse", "HEAD"))
	assert.NoFileExists(t, filepath.Join(root, "pkg/.recordings/r.json"))
	testenv.Write(t, root, testenv.Files{"a.txt": "by the agent"})
	changes, err := w.Changes()
	require.NoError(t, err)
	require.Len(t, changes, 1)
	assert.Contains(t, changes[0].Diff, "-committed")

	require.NoError(t, w.Close())
	assert.Equal(t, 1, strings.Count(testenv.Git(t, dir, "worktree", "list"), "\n"))
	assert.Equal(t, status, testenv.Git(t, dir, "status", "--porcelain"))

	_, err = HeadTree(t.Context(), t.TempDir())
	assert.ErrorContains(t, err, "workspace: worktree needs a git repository")
}

func TestATemporaryFolderInsideTheRepositoryIsRefused(t *testing.T) {
	dir := testenv.Dir(t, testenv.Files{"tmp/x": ""})
	t.Setenv("TMPDIR", filepath.Join(dir, "tmp"))
	w := New(t.Context(), func() (Layout, error) { return Layout{}, nil })
	w.Outside = dir
	_, err := w.Root()
	assert.ErrorContains(t, err, "is inside the repository; point TMPDIR elsewhere")
}

func TestListerFollowsLinksOnlyWithin(t *testing.T) {
	dir := testenv.Dir(t, testenv.Files{"repo/data/a.txt": "a", "repo/shared.txt": "s", "outside.txt": "o"})
	data := filepath.Join(dir, "repo/data")
	require.NoError(t, os.Symlink("../shared.txt", filepath.Join(data, "b.txt")))
	require.NoError(t, os.Symlink(".", filepath.Join(data, "loop")))
	lister := Lister{Within: []string{filepath.Join(dir, "repo")}}
	files, err := lister.List(data, "in")
	require.NoError(t, err)
	assert.Equal(t, []File{{Path: "in/a.txt", Source: data + "/a.txt"}, {Path: "in/b.txt", Source: data + "/b.txt"}}, files)

	require.NoError(t, os.Symlink("../../outside.txt", filepath.Join(data, "c.txt")))
	_, err = lister.List(data, "in")
	assert.ErrorContains(t, err, "c.txt is a link that leads out of the repository")
}
