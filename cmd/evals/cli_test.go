package main

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/evals/evals/internal/result"
	"github.com/evals/evals/internal/tape"
	"github.com/evals/evals/internal/testutil/scripted"
	"github.com/evals/evals/internal/testutil/testenv"
)

// library makes the working directory a repository of two skills.
func library(t *testing.T) *scripted.Server {
	t.Chdir(testenv.Dir(t, testenv.Files{
		"skills/pdf/SKILL.md":            "---\nname: pdf\ndescription: Read PDF files.\n---\nRead it.\n",
		"skills/pdf/evals/triggers.json": `[{"query": "Open this PDF.", "should_trigger": true}]`,
		"skills/pdf/evals/c.eval.yaml":   "cases: [{name: reads, tags: [quick], task: Read page one., expect: [{contains: page one}]}]",
		"skills/csv/SKILL.md":            "---\nname: csv\ndescription: Read spreadsheets.\n---\nRead it.\n",
		"skills/csv/evals/evals.json":    `{"test_data": true, "evals": [{"id": 1, "prompt": "Sum the rows.", "expectations": ["adds up"]}]}`,
	}))
	server := scripted.Start(t, func(req scripted.Request) scripted.Reply {
		switch {
		case req.IsJudge():
			return req.PassAll()
		case len(req.Tools) == 1:
			return scripted.LoadSkills("pdf")
		}
		return scripted.Text(req.Prompt())
	})
	server.Setenv(t)
	return server
}

// cli runs a command line that must end with status.
func cli(t *testing.T, status int, line string) (stdout, stderr string) {
	t.Helper()
	var out, errs strings.Builder
	got := execute(tape.WithBudget(t.Context(), &tape.Budget{}), strings.Fields(line), &out, &errs)
	require.Equal(t, status, got, "evals %s\n%s%s", line, &out, &errs)
	return out.String(), errs.String()
}

func TestRunSelects(t *testing.T) {
	library(t)
	for line, want := range map[string]string{
		"":                                    "csv/budget=pass csv/content/1=skip pdf/budget=pass pdf/triggers/open-this-pdf=pass pdf/content/reads=pass",
		"all csv":                             "csv/budget=pass csv/content/1=pass",
		"content all":                         "csv/content/1=pass pdf/content/reads=pass",
		"triggers skill:pdf":                  "pdf/triggers/open-this-pdf=pass",
		"triggers skills/pdf":                 "pdf/triggers/open-this-pdf=pass",
		"--tag QUICK":                         "pdf/content/reads=pass",
		"content skills/csv/evals/evals.json": "csv/content/1=pass",
	} {
		stdout, _ := cli(t, 0, "run --live --format json "+line)
		var run result.Run
		require.NoError(t, json.Unmarshal([]byte(stdout), &run))
		var got []string
		for _, c := range run.Cases {
			got = append(got, c.ID+"="+string(c.Outcome))
		}
		assert.Equal(t, want, strings.Join(got, " "), line)
	}
}

func TestRunPaysOnlyWhenToldAndOnlyOnce(t *testing.T) {
	server := library(t)
	stdout, _ := cli(t, 1, "run pdf")
	assert.Contains(t, stdout, "to call the model: evals run pdf --live")
	stdout, _ = cli(t, 0, "run pdf --live --record --dry-run")
	assert.Equal(t, "free   pdf/budget\ncall   pdf/triggers/open-this-pdf\ncall   pdf/content/reads\n"+
		"2 to call, 0 to replay, 1 free, 0 to skip, 0 stale, 0 with errors\n", stdout)
	assert.Empty(t, server.Requests())
	assert.Len(t, testenv.Read(t, "."), 5)

	cli(t, 0, "run pdf --live --record")
	testenv.Write(t, ".", testenv.Files{"skills/pdf/notes.md": "new"})
	stdout, _ = cli(t, 1, "run pdf")
	assert.Contains(t, stdout, "stale, 1 case: the skill's file pdf/notes.md is new\nrecord again: evals run pdf --live --record --model scripted\n")
	stdout, _ = cli(t, 0, "run pdf --live --record --dry-run")
	assert.Contains(t, stdout, "1 to call, 1 to replay")
	assert.Len(t, server.Requests(), 2)
}

func TestASpentBudgetExits2(t *testing.T) {
	library(t)
	t.Setenv("EVALS_MAX_CALLS", "1")
	stdout, _ := cli(t, 2, "run pdf --live")
	assert.Contains(t, stdout, "ERROR pdf/content/reads: could not evaluate: the budget is spent: the limit of 1 call is reached")
}

func TestMisuseIsNamed(t *testing.T) {
	library(t)
	for line, want := range map[string]string{
		"run trigers":           `"trigers" is no stage, path, target, eval or case in .; did you mean "triggers"?`,
		"run --record":          "--record calls models, so it needs --live too",
		"run --agent claud":     `--agent claud: no built-in agent has that name; did you mean "claude"?`,
		"check --format jsno":   `invalid argument "jsno" for "--format" flag: no such format; did you mean "json"?`,
		"discover --resolve go": "go belongs to no skill, command, agent or hook",
	} {
		_, stderr := cli(t, 1, line)
		assert.Equal(t, "evals: "+want+"\n", stderr)
	}
	stdout, _ := cli(t, 1, "run --format json --nope")
	assert.JSONEq(t, `{"error": "unknown flag: --nope", "code": 1}`, stdout)
}

func TestCheckAndCoverageGateOnErrors(t *testing.T) {
	library(t)
	cli(t, 0, "check")
	cli(t, 1, "check --require-coverage")
	stdout, _ := cli(t, 0, "coverage")
	assert.Contains(t, stdout, "0 full, 1 partial, 1 none, 2 in all\n")
	cli(t, 1, "coverage --require")

	testenv.Write(t, ".", testenv.Files{"skills/pdf/evals/c.eval.yaml": "cases:\n  - task: Hello there.\n    expect: [{shouts: loudly}]\n"})
	stdout, _ = cli(t, 1, "check skills")
	assert.Contains(t, stdout, `skills/pdf/evals/c.eval.yaml:3: error: unknown check "shouts"`)

	testenv.Write(t, ".", testenv.Files{".evals/config.yml": "registered: {matchers: [shouts]}\n"})
	cli(t, 0, "check skills")
	stdout, _ = cli(t, 1, "run content pdf --live")
	assert.Contains(t, stdout, `skipped 1: the matcher "shouts" is registered in Go, so only go test can run it`)
}

func TestDiscover(t *testing.T) {
	library(t)
	stdout, _ := cli(t, 0, "discover --resolve skills/pdf/scripts/tool.py")
	assert.Regexp(t, `^schema_version: 1
targets:
  - id: skill:pdf
    kind: skill
    path: skills/pdf/SKILL.md
    content_hash: [0-9a-f]{64}
    eval_files:
      - skills/pdf/evals/c.eval.yaml
      - skills/pdf/evals/triggers.json
$`, stdout)

	testenv.Write(t, ".", testenv.Files{"skills/pdf/evals/c.eval.yaml": "cases: ["})
	stdout, _ = cli(t, 0, "discover --all --format json skills")
	var found struct {
		Suites []struct {
			Path, Target string
			Cases        []struct {
				Should *bool `json:"should_trigger"`
			}
		}
		Problems []problemJSON
	}
	require.NoError(t, json.Unmarshal([]byte(stdout), &found))
	require.Len(t, found.Suites, 3)
	assert.Nil(t, found.Suites[0].Cases[0].Should)
	assert.Equal(t, []any{"pdf/evals/triggers.json", "skill:pdf", true}, []any{found.Suites[2].Path, found.Suites[2].Target, *found.Suites[2].Cases[0].Should})
	assert.Equal(t, "pdf/evals/c.eval.yaml", found.Problems[0].Path)
}
