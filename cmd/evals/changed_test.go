package main

import (
	"encoding/json"
	"os"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/evals/evals/internal/result"
	"github.com/evals/evals/internal/testutil/testenv"
)

func TestChanged(t *testing.T) {
	const task = "cases: [{task: Hi., expect: [judge: It greets.], fixtures: [../../../data/sample.txt]}]"
	t.Chdir(testenv.Repo(t, testenv.Files{
		"README.md": "", "data/sample.txt": "",
		"skills/pdf/SKILL.md": skillText("pdf", "Read."), "skills/pdf/evals/a.eval.yaml": task,
		"skills/csv/SKILL.md": skillText("csv", "Read."), "skills/csv/evals/evals.json": `{"evals": [{"prompt": "Sum it."}]}`,
		"app/evals/writer.md": "---\nagent: writer\n---\n## a\ntask: Hi.\nexpect:\n- judge: It greets.\n", "app/agents/writer/agent.md": "Write.",
	}))
	testenv.Git(t, ".", "tag", "start")
	picks := func(flag string, want ...string) {
		t.Helper()
		stdout, _ := cli(t, 0, "run --format json "+flag)
		var run result.Run
		require.NoError(t, json.Unmarshal([]byte(stdout), &run))
		var groups []string
		for _, c := range run.Cases {
			groups = append(groups, c.Group)
		}
		assert.Equal(t, want, slices.Compact(groups), flag)
	}
	commit := func() {
		testenv.Git(t, ".", "add", "--all")
		testenv.Git(t, ".", "commit", "--quiet", "--message=More")
	}
	testenv.Write(t, ".", testenv.Files{"README.md": "More."})
	picks("--changed")
	cli(t, 0, "check --changed")

	testenv.Write(t, ".", testenv.Files{"skills/pdf/scripts/néw one.sh": ""})
	picks("--changed", "pdf")
	picks("--changed skills", "pdf")
	commit()
	picks("--changed")
	picks("--changed start", "pdf")

	testenv.Write(t, ".", testenv.Files{"data/sample.txt": "More.", "app/agents/writer/agent.md": "Write more."})
	picks("--changed", "pdf", "writer")
	commit()

	testenv.Write(t, ".", testenv.Files{"skills/csv/SKILL.md": skillText("csv", "More.")})
	stdout, _ := cli(t, 1, "check --changed=HEAD")
	assert.Contains(t, stdout, "skills/csv/evals/evals.json:1: error")
	assert.NotContains(t, stdout, "pdf")

	_, stderr := cli(t, 1, "check --changed nowhere")
	assert.Contains(t, stderr, `git has no commit called "nowhere"`)
	require.NoError(t, os.RemoveAll(".git"))
	_, stderr = cli(t, 1, "run --changed")
	assert.Contains(t, stderr, "only git can say")
}
