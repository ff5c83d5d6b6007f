//go:build unix

package workspace

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/evals/evals/internal/testutil/testenv"
)

func TestTheFirstCommitIsWhatGitWouldMake(t *testing.T) {
	dir := testenv.Dir(t, testenv.Files{
		".gitattributes": "* text=auto ident\n", "crlf.txt": "a\r\n", "id.txt": "$Id: old $\n", "empty": "", "a.b": "same", "a/b": "same", "a-é": "x",
		"run.sh": "true\n", "binary": "\x00", "long": strings.Repeat("line\n", 30_000), "longer": strings.Repeat("line\n", 90_000), "answer.txt": "solved",
	})
	require.NoError(t, os.Chmod(filepath.Join(dir, "run.sh"), 0o700))
	require.NoError(t, os.Symlink("a/b", filepath.Join(dir, "link")))
	_, root := made(t, Layout{Tree: must(WorkingTree(t.Context(), dir)), Files: []File{{Path: "answer.txt", Content: "to do"}}})

	assert.Empty(t, testenv.Git(t, root, "diff-index", "HEAD"))
	assert.Empty(t, testenv.Git(t, root, "fsck", "--strict", "--full", "--unreachable"))
	assert.NotContains(t, testenv.Git(t, root, "cat-file", "--batch", "--batch-all-objects"), "solved")
	ours := testenv.Git(t, root, "rev-parse", "HEAD^{tree}")
	require.NoError(t, os.RemoveAll(filepath.Join(root, ".git")))
	testenv.Git(t, root, "init", "--quiet")
	testenv.Git(t, root, "add", "--all")
	assert.Equal(t, testenv.Git(t, root, "write-tree"), ours)
}

func TestAChangeOfTheSameSizeAndTimeIsSeen(t *testing.T) {
	for _, pause := range []time.Duration{0, 20 * time.Millisecond} {
		dir := testenv.Dir(t, testenv.Files{"mapped": "old", "written": "old"})
		w, root := made(t, Layout{Tree: must(WorkingTree(t.Context(), dir)), Files: []File{{Path: "z-fixture", Content: "old"}}})
		time.Sleep(pause)
		for _, name := range []string{"z-fixture", "written", "mapped"} {
			file := must(os.OpenFile(filepath.Join(root, name), os.O_RDWR, 0))
			was := must(file.Stat()).ModTime()
			if name == "mapped" {
				memory := must(syscall.Mmap(int(file.Fd()), 0, 3, syscall.PROT_READ|syscall.PROT_WRITE, syscall.MAP_SHARED))
				memory[0]++
				require.NoError(t, syscall.Munmap(memory))
			} else {
				must(file.WriteString("new"))
				require.NoError(t, os.Chtimes(file.Name(), was, was))
			}
			require.NoError(t, file.Close())
		}
		assert.Len(t, must(w.Changes()), 3)
		assert.Equal(t, testenv.Files{"mapped": "old", "written": "old"}, testenv.Read(t, dir))
	}
}

func sparse(t *testing.T, size int64) File {
	name := filepath.Join(testenv.Dir(t, testenv.Files{"data": ""}), "data")
	require.NoError(t, os.Truncate(name, size))
	return File{Path: "data", Source: name}
}

func TestALargeFileIsNeverHeld(t *testing.T) {
	file := sparse(t, 30<<20)
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	must(file.Digest())
	w, root := made(t, Layout{Files: []File{file}, Prepare: func(string) error { return nil }})
	assert.Empty(t, must(w.Changes()))
	require.NoError(t, os.Remove(filepath.Join(root, "data")))
	assert.Contains(t, must(w.Changes())[0].Diff, "31457280 bytes before and 0 after")
	runtime.ReadMemStats(&after)
	assert.Less(t, after.TotalAlloc-before.TotalAlloc, uint64(10<<20))
}

func TestFilesPastTheLimitAreRefused(t *testing.T) {
	_, err := unmade(t, Layout{Files: []File{sparse(t, 5e9)}}).Root()
	assert.ErrorContains(t, err, "data takes the case's files past the limit of 1 GiB")
}

func TestAnEditOfTheUsersIsNotTakenForWhatWasCopied(t *testing.T) {
	files := testenv.Files{"small": "old\n", "crlf": "old\r\n", "large": strings.Repeat("old\n", maxHeldBytes), "empty": ""}
	dir := testenv.Dir(t, files)
	require.NoError(t, os.Symlink("small", filepath.Join(dir, "link")))
	want := must(must(WorkingTree(t.Context(), dir)).DigestUnder("."))
	w, root := made(t, Layout{Tree: must(WorkingTree(t.Context(), dir))})
	for name := range files {
		testenv.Write(t, dir, testenv.Files{name: "the user's\n"})
	}
	assert.Equal(t, want, must(w.Copied().DigestUnder(".")))

	testenv.Write(t, root, testenv.Files{"small": "the agent's\n"})
	assert.Equal(t, "small was modified; "+notRead, must(w.Changes())[0].Diff)
	assert.ErrorIs(t, w.Replay(nil, nil), errSourceChanged)
}

func TestWhatTookATrackedPathsPlaceLeaksNothing(t *testing.T) {
	dir := testenv.Repo(t, testenv.Files{".gitignore": "*.local\n", "data": "a file", "config/deep/app.json": "{}", "old/a": "", "new/a": ""})
	for _, name := range []string{"data", "config", "old"} {
		require.NoError(t, os.RemoveAll(filepath.Join(dir, name)))
	}
	testenv.Write(t, dir, testenv.Files{"data/keys.local": "ignored", "data/rows": ""})
	require.NoError(t, os.Symlink(testenv.Dir(t, testenv.Files{"deep/app.json": "outside"}), filepath.Join(dir, "config")))
	require.NoError(t, os.Symlink("new", filepath.Join(dir, "old")))
	assert.Equal(t, []string{".gitignore", "data/rows", "new/a", "old"}, must(WorkingTree(t.Context(), dir)).Paths("."))
}

func TestAnEditOfLitterWithItsTimeRestoredIsAGap(t *testing.T) {
	dir := testenv.Dir(t, testenv.Files{"node_modules/a.js": "old"})
	name, old := filepath.Join(dir, "node_modules", "a.js"), time.Now().Add(-time.Hour)
	require.NoError(t, os.Chtimes(name, old, old))
	w := must(Adopt(dir))
	defer w.Close()
	time.Sleep(20 * time.Millisecond) // a tick of the clock
	require.NoError(t, os.WriteFile(name, []byte("new"), 0o644))
	require.NoError(t, os.Chtimes(name, old, old))
	assert.Equal(t, []string{"node_modules"}, must(w.Gaps()))
}
