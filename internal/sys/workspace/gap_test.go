//go:build unix

package workspace

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	evals "github.com/evals/evals/assert"
	"github.com/evals/evals/internal/testutil/testenv"
)

func TestGaps(t *testing.T) {
	umask(t, 0o022)
	layout := Layout{Files: []File{{Path: "src/a"}, {Path: "web/node_modules/x.js", Content: "1"}}}
	for script, want := range map[string][]string{
		"echo x >b; rm src/a; mkdir c; ln -s b d":                       nil,
		"mkdir -p new/node_modules/x; : >.DS_Store":                     {".DS_Store", "new/node_modules"},
		"printf 2 >web/node_modules/x.js":                               {"web/node_modules"},
		"rm -r web":                                                     {"web/node_modules"},
		"mkdir .git":                                                    {".git"},
		"mkfifo pipe":                                                   {"pipe"},
		"mkdir -m 700 new; chmod 700 src":                               {"new", "src"},
		`printf '\0%s' "$(pwd -P)" >program`:                            {"program"},
		"ln -s web/node_modules/x.js untouched":                         nil,
		"mkfifo src/p; ln -s src up; ln -s up/p in; ln -s src/a beside": {"in", "src/p", "up"},
		"ln -s web/node_modules/x.js dangling; rm -r web":               {"dangling", "web/node_modules"},
	} {
		t.Run(script, func(t *testing.T) {
			w, root := made(t, layout)
			sh := exec.CommandContext(t.Context(), "sh", "-ec", script)
			sh.Dir = root
			out, err := sh.CombinedOutput()
			require.NoError(t, err, "%s", out)
			assert.Equal(t, want, must(w.Gaps()))
		})
	}
}

func TestANameThatIsNotUTF8IsAGap(t *testing.T) {
	w, root := made(t, Layout{})
	if err := os.WriteFile(filepath.Join(root, "a\xff"), nil, 0o644); err != nil {
		t.Skip("the file system refuses such names")
	}
	assert.Equal(t, []string{"a\uFFFD"}, must(w.Gaps()))
}

func TestAFileTooLargeToKeepIsListedAndIsAGap(t *testing.T) {
	w, root := made(t, Layout{})
	testenv.Write(t, root, testenv.Files{"big": ""})
	require.NoError(t, os.Truncate(filepath.Join(root, "big"), maxChangedBytes+1))
	assert.Equal(t, []Change{{
		Path: "big", Kind: evals.Created, Diff: "big was created: 67108865 bytes, too long, and so not shown\n",
	}}, must(w.Changes()))
	assert.Equal(t, []string{"big"}, must(w.Gaps()))
}

func TestTooMuchChangeInAllIsAnError(t *testing.T) {
	w, root := made(t, Layout{})
	testenv.Write(t, root, testenv.Files{"a": "x", "b": ""})
	require.NoError(t, os.Truncate(filepath.Join(root, "b"), maxChangedBytes))
	_, err := w.Changes()
	assert.ErrorIs(t, err, errTooMuchChange)
}

func TestGitIsAGapOnlyOnceItsStateChanges(t *testing.T) {
	for kind, list := range map[string]func(string) (*Tree, error){
		"copy":     func(dir string) (*Tree, error) { return WorkingTree(t.Context(), dir) },
		"worktree": func(dir string) (*Tree, error) { return HeadTree(t.Context(), dir) },
	} {
		for _, args := range [][]string{{"add", "a.txt"}, {"commit", "--allow-empty", "-m", "x"}, {"branch", "x"}} {
			t.Run(kind+" "+args[0], func(t *testing.T) {
				w, root := made(t, Layout{Tree: must(list(testenv.Repo(t, project)))})
				testenv.Write(t, root, testenv.Files{"a.txt": "edited"})
				testenv.Git(t, root, "status")
				assert.Empty(t, must(w.Gaps()))
				testenv.Git(t, root, args...)
				assert.Equal(t, []string{".git"}, must(w.Gaps()))
			})
		}
	}
}
