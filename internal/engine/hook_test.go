//go:build unix

package engine_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/evals/evals/evaltest/agent"
	"github.com/evals/evals/internal/project/config"
	"github.com/evals/evals/internal/testutil/scripted"
	"github.com/evals/evals/internal/testutil/testenv"
)

const commitAll = "echo x >> planted.txt && git add -A && git -c user.name=a -c user.email=a@localhost commit -qm planted"

func TestARunFromAGitHookLeavesTheCommitAlone(t *testing.T) {
	self, err := os.Executable()
	require.NoError(t, err)
	var suite strings.Builder
	suite.WriteString("cases:\n")
	for _, kind := range []string{"repo", "worktree"} {
		suite.WriteString("- {name: " + kind + ", task: Go., workspace: " + kind + ", expect: [{file: planted.txt}, {run: '" + commitAll + "'}]}\n")
	}
	for _, place := range []string{"main", "linked"} {
		t.Run(place, func(t *testing.T) {
			dir := testenv.Repo(t, files{"a.txt": "a", "evals/e.eval.yaml": suite.String()})
			hook := filepath.Join(dir, ".git/hooks/pre-commit")
			testenv.Write(t, dir, files{".git/hooks/pre-commit": "#!/bin/sh\nEVALS_TEST_IN_HOOK=1 exec '" + self + "' -test.v -test.run='^TestInsideAGitHook$'\n"})
			require.NoError(t, os.Chmod(hook, 0o755))
			if place == "linked" {
				linked := filepath.Join(t.TempDir(), "linked")
				testenv.Git(t, dir, "worktree", "add", "--quiet", "-b", "side", linked)
				dir = linked
			}
			testenv.Write(t, dir, files{"a.txt": "edited"})

			assert.Contains(t, testenv.Git(t, dir, "commit", "--all", "--message=Mine"), "--- PASS: TestInsideAGitHook")
			assert.Equal(t, "Mine\nStart\n", testenv.Git(t, dir, "log", "--all", "--topo-order", "--format=%s"))
			assert.Equal(t, "a.txt\n", testenv.Git(t, dir, "show", "--name-only", "--format="))
			assert.Empty(t, testenv.Git(t, dir, "status", "--porcelain"))
		})
	}
}

func TestInsideAGitHook(t *testing.T) {
	if os.Getenv("EVALS_TEST_IN_HOOK") == "" {
		t.Skip("a git hook of the test above runs it")
	}
	require.NotEmpty(t, os.Getenv("GIT_INDEX_FILE"))
	want := map[string]string{"e/repo": "pass", "e/worktree": "pass"}
	r := &rig{t: t, dir: "."}
	r.configure = func(c *config.Config) { c.Shell, c.PassEnv = true, []string{"GIT_DIR", "GIT_INDEX_FILE"} }
	assert.Equal(t, want, r.serve(using(scripted.Tool("run_command", "command", commitAll))).live().outcomes())
	assert.Equal(t, want, r.with(agent.Command("sh", "-c", commitAll)).live().outcomes())
}
