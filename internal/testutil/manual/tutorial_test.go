//go:build unix

package manual

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/evals/evals/internal/testutil/scripted"
	"github.com/evals/evals/internal/testutil/testenv"
)

func TestGoTutorial(t *testing.T) {
	testenv.Slow(t)
	t.Parallel()
	model := func(req scripted.Request) scripted.Reply {
		if strings.Contains(req.System(), "$34") {
			return scripted.Text("It costs $34.")
		}
		return scripted.Text("I do not know that price.")
	}
	dir, _ := follow(t, "docs/tutorial-go.md", model)
	ci := newGitHub(t, dir, read(t, filepath.Join(dir, ".github/workflows/evals.yml")))

	job := ci.push()
	require.False(t, job.failed, job.log)
	assert.Contains(t, job.summary(), "1 passed")

	// The nightly run has more shards than the tutorial has cases.
	endpoint := scripted.Start(t, model)
	for _, shard := range []string{"1", "2"} {
		job = ci.start("live", map[string]string{
			"matrix.shard": shard, "strategy.job-total": "2",
			"vars.EVALS_MODEL": "scripted", "vars.OPENAI_BASE_URL": endpoint.URL, "secrets.OPENAI_API_KEY": "dummy",
		})
		require.False(t, job.failed, job.log)
	}
	assert.Len(t, endpoint.Requests(), 1)
	job = ci.start("report", nil)
	require.False(t, job.failed, job.log)
	assert.Contains(t, job.summary(), "1 passed")

	testenv.Write(t, dir, testenv.Files{"shop_test.go": "package shop\n"})
	testenv.Git(t, dir, "commit", "--all", "--message=Save no results, like tests that only use Context")
	job = ci.push()
	assert.False(t, job.failed, job.log)
}

func TestSkillTutorial(t *testing.T) {
	testenv.Slow(t)
	t.Parallel()
	dir, bin := follow(t, "docs/tutorial-skill.md", func(req scripted.Request) scripted.Reply {
		switch {
		case req.IsJudge():
			return req.PassAll()
		case strings.Contains(req.Prompt(), "Peru"):
			return scripted.Text("Lima.")
		case slices.Contains(req.Tools, "load_skill") && len(req.Results()) == 0:
			return scripted.LoadSkills("changelog")
		}
		return scripted.Text("Added: dark mode. Fixed: a crash.")
	})
	ci := newGitHub(t, dir, read(t, filepath.Join(dir, ".github/workflows/skills.yml")))
	ci.built = bin // TestAction builds it

	job := ci.push()
	require.False(t, job.failed, job.log)
	assert.Contains(t, job.summary(), "passed")
	assert.Empty(t, ci.comments())

	if _, err := exec.LookPath("jq"); err != nil {
		t.Skip("the stub of gh needs jq")
	}
	testenv.Git(t, dir, "commit", "--allow-empty", "--message=Change nothing")
	job = ci.pullRequest("a/fork")
	require.False(t, job.failed, job.log)
	assert.Contains(t, job.summary(), "unchanged")
	assert.Empty(t, ci.comments())

	job = ci.pullRequest(repository)
	require.False(t, job.failed, job.log)
	require.Len(t, ci.comments(), 1)
	assert.Contains(t, ci.comments()[0], "unchanged")

	const skill = "skills/changelog/SKILL.md"
	testenv.Write(t, dir, testenv.Files{skill: testenv.Read(t, dir)[skill] + "Be brief.\n"})
	testenv.Git(t, dir, "commit", "--all", "--message=Edit the skill, and record nothing")
	job = ci.pullRequest(repository)
	assert.True(t, job.failed, job.log)
	require.Len(t, ci.comments(), 1)
	assert.Contains(t, ci.comments()[0], "stale")

	testenv.Git(t, dir, "rm", "-r", "skills/changelog/evals/.recordings")
	testenv.Git(t, dir, "commit", "--message=Lose the recordings")
	job = ci.push()
	assert.True(t, job.failed, job.log)

	testenv.Git(t, dir, "rm", "-r", "skills/changelog/evals")
	testenv.Git(t, dir, "commit", "--message=Lose the evals")
	job = ci.push()
	assert.True(t, job.failed, job.log)

	testenv.Git(t, dir, "checkout", "HEAD~3", "--", "skills")
	testenv.Git(t, dir, "commit", "--message=Add evals to a base that has none")
	job = ci.pullRequest(repository)
	assert.False(t, job.failed, job.log)
	assert.Contains(t, ci.comments()[0], "\n\nNothing could be compared")
}

// offline stands this checkout in for the clone. Each new vendor/ would be compiled
// from scratch, so it makes none: TestVendored does.
var offline = strings.NewReplacer(
	"git clone", ": git clone",
	"../evals", `"$CHECKOUT"`,
	"go mod vendor", ": go mod vendor",
	"go mod tidy", "go mod tidy -e", // what the dependencies' own tests import may not be cached
)

// follow does what a tutorial says, and returns the folder that it ends in,
// and the one that it installs programs in.
func follow(t *testing.T, name string, model scripted.Script) (dir, bin string) {
	dependOnSource(t)
	dir, bin = testenv.Dir(t, nil), t.TempDir()
	env := slices.Concat(environ(bin), scripted.Start(t, model).Env(), []string{"CHECKOUT=" + root, "GOBIN=" + bin})
	var printed string
	for _, b := range readPage(t, name).blocks {
		switch {
		case b.mark == "fragment":
		case b.file() != "":
			testenv.Write(t, dir, testenv.Files{b.file(): b.text})
		case b.language == "sh":
			var err error
			printed, err = bash(t, dir, env, offline.Replace(b.text)+`pwd >"$GOBIN/pwd"`)
			t.Logf("%s\n%s%s", b, b.text, printed)
			require.Equal(t, b.mark == "fails", err != nil, "%s: %v", b, err)
			dir = strings.TrimSpace(read(t, filepath.Join(bin, "pwd")))
		case b.language == "text":
			rest := printed
			for line := range strings.Lines(b.text) {
				if line = strings.TrimSpace(line); line != "..." {
					var found bool
					_, rest, found = strings.Cut(rest, line)
					require.True(t, found, "%s shows %q, which was not printed", b, line)
				}
			}
		default:
			t.Fatalf("%s is no file, command or output", b)
		}
	}
	return dir, bin
}

// environ is that of a machine with no network, no key and no settings of git's.
func environ(bin string) []string {
	return append(os.Environ(),
		"PATH="+bin+":"+os.Getenv("PATH"),
		"GOPROXY=off", "GOSUMDB=off", "GOWORK=off", "GOFLAGS=-buildvcs=false",
		"GIT_CONFIG_NOSYSTEM=1", "GIT_CONFIG_GLOBAL="+os.DevNull,
		"GIT_AUTHOR_NAME=test", "GIT_AUTHOR_EMAIL=test@localhost",
		"GIT_COMMITTER_NAME=test", "GIT_COMMITTER_EMAIL=test@localhost",
	)
}

func bash(t *testing.T, dir string, env []string, script string) (string, error) {
	cmd := exec.CommandContext(t.Context(), "bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", script)
	cmd.Dir, cmd.Env = dir, env
	out, err := cmd.CombinedOutput()
	return string(out), err
}

// read returns a file's text, or "" if there is no such file.
func read(t *testing.T, name string) string {
	data, err := os.ReadFile(name)
	if !os.IsNotExist(err) {
		require.NoError(t, err)
	}
	return string(data)
}
