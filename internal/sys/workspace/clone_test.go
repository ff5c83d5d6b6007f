//go:build unix

package workspace

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/evals/evals/internal/testutil/testenv"
)

func TestNothingDoneInAWorktreeReachesTheRepository(t *testing.T) {
	dir := testenv.Repo(t, testenv.Files{"a.txt": "a", ".env": "left out"})
	testenv.Git(t, dir, "branch", "mine")
	testenv.Git(t, dir, "tag", "--annotate", "--message=One", "v1")
	before := testenv.Read(t, filepath.Join(dir, ".git"))

	_, root := made(t, Layout{Tree: must(HeadTree(t.Context(), dir))})
	testenv.Write(t, root, testenv.Files{"a.txt": "by the agent"})
	for _, args := range [][]string{
		{"stash"}, {"stash", "pop"}, {"commit", "--all", "--message=Theirs"}, {"branch", "--force", "mine"},
		{"tag", "--delete", "v1"}, {"config", "user.name", "agent"}, {"gc", "--quiet", "--prune=now"},
	} {
		testenv.Git(t, root, args...)
	}
	assert.Equal(t, "a.txt\n", testenv.Git(t, root, "show", "--name-only", "--format="))
	assert.Equal(t, before, testenv.Read(t, filepath.Join(dir, ".git")))
}

func TestAWorktreesHistoryLacksWhatIsLeftOut(t *testing.T) {
	dir := testenv.Repo(t, testenv.Files{"a.txt": "first", ".env": "SECRET 1", "gone.pem": "SECRET 2", "suite.md": "SECRET 3", ".env.example": "", "empty.key": ""})
	testenv.Write(t, dir, testenv.Files{"a.txt": "second", ".env": "SECRET 4"})
	testenv.Git(t, dir, "rm", "--quiet", "gone.pem")
	testenv.Git(t, dir, "commit", "--all", "--message=Second")
	shallow := filepath.Join(t.TempDir(), "shallow")
	testenv.Git(t, dir, "clone", "--quiet", "--depth=1", "file://"+dir, shallow)

	for _, dir := range []string{dir, shallow} {
		_, root := made(t, Layout{Tree: must(HeadTree(t.Context(), dir)).Without(func(name string) bool { return name == "suite.md" })})
		assert.Equal(t, testenv.Files{"a.txt": "second", ".env.example": ""}, testenv.Read(t, root))
		assert.Empty(t, testenv.Git(t, root, "status", "--porcelain"))
		assert.Equal(t, placeholder, testenv.Git(t, root, "show", "HEAD:.env"))
		assert.Contains(t, testenv.Git(t, root, "log", "--patch", "--stat"), "+second")
		assert.NotContains(t, testenv.Git(t, root, "cat-file", "--batch", "--batch-all-objects"), "SECRET")
	}
}

func TestAWorktreesHistoryLacksWhatGitIgnores(t *testing.T) {
	dir := testenv.Repo(t, testenv.Files{".gitignore": "*.cfg", "cfg/.gitignore": "own.txt", "cfg/plain.txt": "removed"})
	testenv.Write(t, dir, testenv.Files{
		".git/info/exclude": "*.mine", "kept.cfg": "tracked",
		"cfg/local.cfg": "SECRET 1", "cfg/own.txt": "SECRET 2", "a.mine": "SECRET 3", ":(odd.cfg": "SECRET 4",
	})
	testenv.Git(t, dir, "add", "--force", ".")
	testenv.Git(t, dir, "commit", "--message=Add")
	testenv.Git(t, dir, "rm", "-r", "cfg", "a.mine", "./:(odd.cfg")
	testenv.Write(t, dir, testenv.Files{"kept.cfg": "edited"})
	testenv.Git(t, dir, "commit", "--all", "--message=Remove")
	require.NoError(t, os.Symlink("elsewhere", filepath.Join(dir, "cfg")))

	_, root := made(t, Layout{Tree: must(HeadTree(t.Context(), dir))})
	assert.Equal(t, placeholder, testenv.Git(t, root, "show", "HEAD~:cfg/local.cfg"))
	assert.Equal(t, "removedtracked", testenv.Git(t, root, "show", "HEAD~:cfg/plain.txt", "HEAD~:kept.cfg"))
	assert.NotContains(t, testenv.Git(t, root, "cat-file", "--batch", "--batch-all-objects"), "SECRET")
}
