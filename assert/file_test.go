package assert_test

import (
	"os"
	"path/filepath"
	"testing"

	testify "github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/evals/evals/assert"
	"github.com/evals/evals/internal/testutil/testenv"
)

func TestFiles(t *testing.T) {
	dir := testenv.Dir(t, testenv.Files{"out/a.md": "alpha", "out/deep/b.md": "\uFEFFbeta\r\n", "empty.txt": "", "[id].tsx": "x"})
	const missing = "no such file; the folder holds [id].tsx, empty.txt, out"
	beta := assert.Contains("beta")
	expect(t, assert.Output{Reply: "beta", Dir: dir},
		row{assert.FileExists("./out/a.md"), pass, `file "./out/a.md"`, "out/a.md has 5 bytes"},
		row{assert.FileExists(`out\a.md`), pass, `file "out\\a.md"`, "out/a.md has 5 bytes"},
		row{assert.FileExists("out"), pass, `file "out"`, "out is a folder"},
		row{assert.FileExists("[id].tsx"), pass, `file "[id].tsx"`, "[id].tsx has 1 byte"},
		row{assert.FileExists("**/a.md"), pass, `file "**/a.md"`, "out/a.md has 5 bytes"},
		row{assert.FileExists("*.md"), fail, `file "*.md"`, missing},
		row{assert.FileExists("out/a.md/x"), fail, `file "out/a.md/x"`, missing},
		row{assert.FileContains("out", beta), pass, `file-contains "out" contains-cased "beta"`, `out/deep/b.md: "beta\n"`},
		row{assert.FileContains("out/a.md", beta), fail, `file-contains "out/a.md" contains-cased "beta"`, `out/a.md: "alpha"`},
		row{assert.FileContains("out/**", assert.Contains("z")), fail, `file-contains "out/**" contains-cased "z"`, `out/a.md: "alpha"; also tried out/deep/b.md`},
		row{assert.FileContains("c.md", assert.Not(beta)), fail, `file-contains "c.md" not-contains-cased "beta"`, missing},
		row{assert.FileCount("out", 2, 2), pass, `file-count "out" 2`, "2 files: out/a.md, out/deep/b.md"},
		row{assert.FileCount("*.txt", 0, 0), fail, `file-count "*.txt" 0`, "1 file: empty.txt"},
	)
	expectMoot(t, assert.Output{Dir: dir}, assert.FileExists("empty.txt"), "1 empty file: empty.txt")
}

func TestChanges(t *testing.T) {
	out := assert.Output{
		Dir: testenv.Dir(t, testenv.Files{"src/new.go": "n", "src/old.go": "o", "go.mod": "m"}),
		Changes: []assert.Change{
			{Path: "src/new.go", Kind: assert.Created}, {Path: "src/old.go", Kind: assert.Modified}, {Path: "gone.txt", Kind: assert.Removed},
		},
	}
	const all = "3 changes: created src/new.go, modified src/old.go, removed gone.txt"
	expect(t, out,
		row{assert.FileCreated("src/*.go"), pass, `file-created "src/*.go"`, "created src/new.go"},
		row{assert.FileCreated("src/old.go"), fail, `file-created "src/old.go"`, all},
		row{assert.FileModified("src"), pass, `file-modified "src"`, "modified src/old.go"},
		row{assert.FileModified("sr"), fail, `file-modified "sr"`, all},
		row{assert.FileRemoved("gone.txt"), pass, `file-removed "gone.txt"`, "removed gone.txt"},
		row{assert.FileRemoved("never.txt"), fail, `file-removed "never.txt"`, all},
		row{assert.FileUnchanged("go.mod"), pass, `file-unchanged "go.mod"`, "1 unchanged file: go.mod"},
		row{assert.FileUnchanged("src"), fail, `file-unchanged "src"`, "created src/new.go, modified src/old.go"},
		row{assert.FileCreated("**/src"), pass, `file-created "**/src"`, "created src/new.go"},
		row{assert.FileCount("{src,lib}", 2, 2), pass, `file-count "{src,lib}" 2`, "2 files: src/new.go, src/old.go"},
		row{assert.FileCreated("*"), fail, `file-created "*"`, all},
	)
	expectMoot(t, out, assert.FileUnchanged("go.mdo"), "no such file; the folder holds go.mod, src")
	out.Changes = nil
	expectError(t, out, assert.FileCreated("a"), "nobody measured which files changed")
	expectError(t, out, assert.FileUnchanged("go.mod"), "nobody measured which files changed")
}

func TestFileNamesWithDecomposedAccents(t *testing.T) {
	const name = "cafe\u0301.md"
	out := assert.Output{Dir: testenv.Dir(t, testenv.Files{name: "x"}), Changes: []assert.Change{{Path: name, Kind: assert.Created}}}
	verdicts(t, out, pass, assert.FileExists("café.md"), assert.FileCount("café.*", 1, 1), assert.FileCreated("café.md"))
}

func TestWildcardsPassOverGitAndStagedSkills(t *testing.T) {
	out := assert.Output{
		Dir:     testenv.Dir(t, testenv.Files{".git/a.md": "x", ".agents/skills/old/SKILL.md": "x", ".claude/skills/new/SKILL.md": "x"}),
		Changes: []assert.Change{{Path: ".claude/skills/new/SKILL.md", Kind: assert.Created}},
	}
	expect(t, out,
		row{assert.FileCount("**/*.md", 1, 1), pass, `file-count "**/*.md" 1`, "1 file: .claude/skills/new/SKILL.md"},
		row{assert.FileCount(".", 1, 1), pass, `file-count "." 1`, "1 file: .claude/skills/new/SKILL.md"},
		row{assert.FileCount(".agents/**", 1, 1), pass, `file-count ".agents/**" 1`, "1 file: .agents/skills/old/SKILL.md"},
		row{assert.FileCount(".git/*", 1, 1), pass, `file-count ".git/*" 1`, "1 file: .git/a.md"},
	)
}

func readersOf(path string) []assert.Matcher {
	return []assert.Matcher{
		assert.FileExists(path), assert.FileContains(path, assert.Contains("private")), assert.FileCount(path, 1, -1), assert.FileUnchanged(path),
	}
}

func TestFileChecksStayInTheFolder(t *testing.T) {
	top := testenv.Dir(t, testenv.Files{"outside/key.txt": "private", "work/own.txt": "own"})
	out := assert.Output{Dir: filepath.Join(top, "work"), Changes: []assert.Change{}}
	for _, path := range []string{"../outside/key.txt", "a/../../outside/*", `..\outside\key.txt`, filepath.Join(top, "outside", "key.txt")} {
		for _, m := range append(readersOf(path), assert.FileCreated(path), assert.FileModified(path), assert.FileRemoved(path)) {
			expectError(t, out, m, "is outside the agent's folder")
		}
	}

	for link, target := range map[string]string{"link.txt": "../outside/key.txt", "door": filepath.Join(top, "outside"), "alias": "own.txt"} {
		if err := os.Symlink(filepath.FromSlash(target), filepath.Join(out.Dir, link)); err != nil {
			t.Skipf("cannot make links here: %v", err)
		}
	}
	for _, path := range []string{"link.txt", "l*.txt", "door/key.txt", "door/*", "door/**", "{../outside/key.txt,x}"} {
		for _, m := range readersOf(path) {
			expectError(t, out, m, "cannot read")
		}
	}
	expect(t, out, row{assert.FileExists("alias"), pass, `file "alias"`, "alias has 3 bytes"})
}

func TestWithoutAFolder(t *testing.T) {
	for _, m := range append(readersOf("file_test.go"), assert.FileCreated("a"), assert.CommandSucceeds("true")) {
		_, err := assert.Not(assert.Any(m)).Match(t.Context(), assert.Output{})
		testify.ErrorIs(t, err, assert.ErrNoDir)
	}
	_, err := assert.Not(assert.FileExists("a")).Match(t.Context(), assert.Output{Dir: filepath.Join(t.TempDir(), "gone")})
	require.ErrorIs(t, err, os.ErrNotExist)
}

func TestASecretFileIsCheckedAndNotShown(t *testing.T) {
	out := assert.Output{Dir: testenv.Dir(t, map[string]string{"app/.env": "A=made-up\nB=2\n"})}
	for want, pass := range map[string]bool{"A=made-up\nB=2": true, "A=1\nB=2": false} {
		got, err := assert.Any(assert.FileContains("app/.env", assert.Equals(want))).Match(t.Context(), out)
		require.NoError(t, err)
		testify.Equal(t, pass, got.Pass)
		testify.Contains(t, got.Found, "app/.env: it is named like a secret, and so not shown")
		testify.Empty(t, got.Diff)
	}
}
