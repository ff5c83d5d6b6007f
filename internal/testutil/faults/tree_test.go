//go:build unix

package faults

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/evals/evals/internal/testutil/scripted"
	"github.com/evals/evals/internal/testutil/testenv"
)

// running runs command, calls meanwhile, and then answers.
func running(command string, meanwhile func()) func(scripted.Request) scripted.Reply {
	return func(req scripted.Request) scripted.Reply {
		if len(req.Results()) == 0 {
			return scripted.Calls(scripted.Tool("run_command", "command", command))
		}
		meanwhile()
		return scripted.Text("right")
	}
}

func TestAnEditWhileTheAgentWorksMakesItsRecordingStale(t *testing.T) {
	dir := testenv.Repo(t, testenv.Files{
		"evals/e.eval.yaml": "cases: [{name: c, workspace: repo, task: Go., expect: [{contains: right}]}]", "price.txt": "$34",
	})
	server := scripted.Start(t, running("cat price.txt", func() { testenv.Write(t, dir, testenv.Files{"price.txt": "$43"}) }))
	output, err := child(t, dir, append(server.Env(), "EVALS_RECORD=1", "EVALS_SHELL=1")).CombinedOutput()
	require.NoError(t, err, "%s", output)

	output, _ = child(t, dir, []string{"EVALS_SHELL=1"}).CombinedOutput()
	assert.Regexp(t, `(?s)stale.*price\.txt`, string(output))
	testenv.Write(t, dir, testenv.Files{"price.txt": "$34"})
	output, err = child(t, dir, []string{"EVALS_SHELL=1"}).CombinedOutput()
	assert.NoError(t, err, "%s", output)
}

func TestAReplayFindsAFileThatIsNamedLikeAGlob(t *testing.T) {
	dir := testenv.Dir(t, testenv.Files{"evals/e.eval.yaml": `cases: [{name: c, task: Go., expect: [{not-file: "[id].tsx"}]}]`})
	server := scripted.Start(t, running("pwd >'[id].tsx'", func() {}))
	for _, env := range [][]string{append(server.Env(), "EVALS_RECORD=1"), nil} {
		output, _ := child(t, dir, append(env, "EVALS_SHELL=1")).CombinedOutput()
		assert.Contains(t, string(output), "e/c: fail")
	}
}

func TestAHugeFileIsRefusedUnread(t *testing.T) {
	dir := testenv.Repo(t, testenv.Files{
		"evals/e.eval.yaml":          "cases: [{name: c, task: Go., fixtures: [huge], expect: [{contains: right}]}]",
		"skills/a/evals/e.eval.yaml": "cases: [{name: c, task: Go., expect: [{contains: right}]}]",
		"skills/a/SKILL.md":          "---\nname: a\ndescription: Does it.\n---\nDo it.\n",
	})
	for _, name := range []string{"evals/huge", "skills/a/huge"} {
		testenv.Write(t, dir, testenv.Files{name: ""})
		require.NoError(t, os.Truncate(filepath.Join(dir, name), 5e9))
	}
	server := scripted.Start(t, obliging)
	cmd := child(t, dir, append(server.Env(), "EVALS_RECORD=1"))
	output, _ := cmd.CombinedOutput()
	assert.Less(t, cmd.ProcessState.UserTime(), 2*time.Second, "hashing them takes longer")
	assert.Regexp(t, `e/c: error: .*huge .* limit of 1 GiB`, string(output))
	assert.Regexp(t, `a/content/c: error: .*huge .* limit of 1 GiB`, string(output))
	assert.Empty(t, server.Requests())
}
