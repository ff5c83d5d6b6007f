package main

import (
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"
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
		stdout, _ := cli(t, min(1, len(want)), "run --format json "+flag) // nothing is recorded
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

func TestChangedRunsWhatAnEditCanAffect(t *testing.T) {
	const csv = "skills/csv/SKILL.md"
	for name, tt := range map[string]struct {
		eval string
		edit testenv.Files
		runs bool
	}{
		"an input":               {"inputs: [src/**]\ncases: [{task: Hi., workspace: repo, expect: [contains: x]}]", testenv.Files{"src/a.txt": "b"}, true},
		"a copied file":          {"cases: [{task: Hi., workspace: repo, expect: [contains: x]}]", testenv.Files{"src/a.txt": "b"}, true},
		"a file that it names":   {"cases: [{task: Hi., expect: [contains: x]}]", testenv.Files{"shared/rules.md": "b"}, true},
		"another's description":  {"cases: [{task: Hi., should_trigger: true}]", testenv.Files{csv: "---\nname: csv\ndescription: Read PDF files too.\n---\nRead.\n"}, true},
		"a new skill":            {"cases: [{task: Hi., should_trigger: true}]", testenv.Files{"skills/xls/SKILL.md": skillText("xls", "Read.")}, true},
		"another's instructions": {"cases: [{task: Hi., should_trigger: true}]", testenv.Files{csv: skillText("csv", "More.")}, false},
		"a file that none reads": {"cases: [{task: Hi., expect: [contains: x]}]", testenv.Files{"src/a.txt": "b"}, false},
	} {
		t.Run(name, func(t *testing.T) {
			t.Chdir(testenv.Repo(t, testenv.Files{
				"src/a.txt": "a", "shared/rules.md": "a", csv: skillText("csv", "Read."),
				"skills/pdf/SKILL.md": skillText("pdf", "Follow ../../shared/rules.md."), "skills/pdf/evals/a.eval.yaml": tt.eval,
			}))
			cli(t, 0, "check")
			testenv.Write(t, ".", tt.edit)
			stdout, _ := cli(t, 0, "run --changed --dry-run")
			assert.Equal(t, tt.runs, strings.Contains(stdout, "skip   pdf/"), stdout)
		})
	}
}

func TestChangedPicksASuiteWhoseCodeMayImportTheFile(t *testing.T) {
	const config = "prompts: [hi]\nproviders: [echo]\ntests: [{assert: [%s]}]"
	t.Chdir(testenv.Repo(t, testenv.Files{
		"lib/want.js": "", "a/evals/check.js": "module.exports = require('../../lib/want.js')",
		"a/evals/promptfooconfig.yaml": fmt.Sprintf(config, "{type: javascript, value: 'file://check.js'}"),
		"b/evals/promptfooconfig.yaml": fmt.Sprintf(config, "{type: equals, value: hi}"),
	}))
	testenv.Write(t, ".", testenv.Files{"lib/want.js": "module.exports = () => false"})
	stdout, _ := cli(t, 0, "run --changed --dry-run")
	assert.Contains(t, stdout, "0 free, 1 to skip")
}

func TestADryRunRunsNoCode(t *testing.T) {
	t.Chdir(testenv.Repo(t, testenv.Files{
		".evals/config.yml": "shell: true", "f.js": "require('fs').writeFileSync('ran', ''); module.exports = () => 'hi'",
		"promptfooconfig.yaml": "prompts: [hi, 'file://f.js']\nproviders: [echo]\ntests: [{assert: [{type: equals, value: 'file://f.js'}]}]",
	}))
	stdout, _ := cli(t, 0, "run --live --dry-run")
	assert.Contains(t, stdout, "1 to call, 0 to replay, 1 free")
	assert.NoFileExists(t, "ran")
}
