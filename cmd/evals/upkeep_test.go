package main

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/evals/evals/internal/testutil/scripted"
	"github.com/evals/evals/internal/testutil/testenv"
)

func skillText(name, body string) string {
	return "---\nname: " + name + "\ndescription: Work on " + name + " files.\n---\n" + body + "\n"
}

// upkeepModel proposes cases about the last word of a skill, and passes them.
func upkeepModel(t *testing.T) *scripted.Server {
	server := scripted.Start(t, func(req scripted.Request) scripted.Reply {
		switch {
		case req.Analysed() != "":
			return req.Proposal(regexp.MustCompile(`(\w+)\.\n=====`).FindStringSubmatch(req.Prompt())[1])
		case req.IsJudge():
			return req.PassAll()
		case len(req.Tools) == 1 && strings.HasPrefix(req.Prompt(), "Please"):
			return scripted.LoadSkills("pdf")
		}
		return scripted.Text("Done.")
	})
	server.Setenv(t)
	return server
}

func TestTheLifeOfASkill(t *testing.T) {
	const file, mine = "skills/pdf/evals/evals.json", "{ \"id\":1, \"prompt\":\"Count the pages.\",\r\n\t\"expectations\":[\"It counts.\"] }"
	server := upkeepModel(t)
	t.Chdir(testenv.Repo(t, nil))
	says := func(status int, line, want string) string {
		t.Helper()
		stdout, stderr := cli(t, status, line)
		assert.Contains(t, stdout+stderr, want, "evals %s", line)
		return stdout
	}
	says(1, "update --check", "evals init writes one")
	says(0, "init", "created evals/starter.md")
	require.NoError(t, os.RemoveAll("evals"))

	testenv.Write(t, ".", testenv.Files{"skills/pdf/SKILL.md": skillText("pdf", "Read the pages.")})
	says(2, "update --check", "skills/pdf/SKILL.md:1: critical: skill:pdf: it is new, and has no evals")
	testenv.Write(t, ".", testenv.Files{file: `{"skill_name": "pdf", "evals": [` + mine + `]}`})

	says(1, "generate pdf --apply", "pass --live")
	says(0, "generate pdf --live", "would rewrite "+file+": 2 generated cases added; 1 case of yours kept")
	assert.NotContains(t, testenv.Read(t, ".")[file], "generated")
	says(0, "generate pdf --apply", "created skills/pdf/evals/trigger-evals.json")
	assert.Len(t, server.Requests(), 1)
	says(0, "check --require-coverage", "0 errors, 0 warnings")
	says(0, "update --check", "1 checked, 0 changed, 0 critical")
	says(0, "run --live --record", "8 passed")
	says(0, "run", "drift: none")

	testenv.Write(t, ".", testenv.Files{"skills/pdf/SKILL.md": skillText("pdf", "Read the tables.")})
	says(2, "update --check", "critical: skill:pdf: its instructions changed")
	says(0, "run triggers", "drift: critical in skill:pdf")
	calls := len(server.Requests())
	says(2, "update --apply", "no analysis of its current text is cached")
	says(2, "update --apply --live --no-analyser", "1 left as before")
	says(2, "update --check --format json", `"critical_count": 1`)
	says(0, "update --apply --with-analyser", "rewrote "+file)
	assert.Len(t, server.Requests(), calls+1)
	assert.Contains(t, testenv.Read(t, ".")[file], "Do all of tables.")
	assert.NotContains(t, testenv.Read(t, ".")[file], "Do all of pages.")
	says(0, "update --check", "0 changed")
	says(0, "prune --check", "nothing to prune")

	require.NoError(t, os.Remove("skills/pdf/SKILL.md"))
	says(2, "update --check", "it is gone, and still has cases")
	says(2, "update --apply", "evals prune removes them")
	says(1, "prune --apply", "needs the --token")
	plan := says(2, "prune --check", "would delete skills/pdf/evals/trigger-evals.json: skill:pdf is gone")
	_, command, _ := strings.Cut(plan, "run: evals ")
	says(0, command, "9 files pruned")
	says(0, "prune --check", "nothing to prune")

	assert.Equal(t, `{"skill_name": "pdf", "evals": [`+mine+`]}`, testenv.Read(t, ".")[file])
	assert.Len(t, testenv.Read(t, "skills"), 2, "the person's case and its recording")
	history := says(0, "update --history", "target skill:pdf modified")
	assert.Equal(t, []string{"init", "generate", "update", "prune"}, regexp.MustCompile(`\b(init|generate|update|prune)\b`).FindAllString(history, -1))
}

func TestTheCapOnCalls(t *testing.T) {
	server := upkeepModel(t)
	files := testenv.Files{".evals/config.yml": "analyser: {maxCallsPerInvocation: 2}"}
	for _, name := range []string{"a", "b", "c"} {
		files["skills/"+name+"/SKILL.md"] = skillText(name, "Do it.")
	}
	t.Chdir(testenv.Dir(t, files))
	stdout, _ := cli(t, 2, "generate --live --apply")
	assert.Contains(t, stdout, "2 targets done, 1 left as before; 2 model calls")
	assert.Contains(t, stdout, "analyser.maxCallsPerInvocation is 2")
	cli(t, 0, "generate --live --apply")
	assert.Len(t, server.Requests(), 3)

	cli(t, 0, "generate a --live --model another")
	assert.Len(t, server.Requests(), 4, "an analysis belongs to its model")
}

func TestUpdateWithNoGeneratedCases(t *testing.T) {
	t.Chdir(testenv.Dir(t, testenv.Files{
		"skills/pdf/SKILL.md": skillText("pdf", "Old."), "skills/csv/SKILL.md": skillText("csv", "Old."),
		".evals/config.yml": "update: {failOnNoAnalyserInCI: true}",
	}))
	cli(t, 0, "init")
	testenv.Write(t, "skills", testenv.Files{"pdf/SKILL.md": skillText("pdf", "New."), "csv/SKILL.md": skillText("csv", "New.")})
	before := testenv.Read(t, ".")
	cli(t, 0, "update")
	t.Setenv("CI", "true")
	cli(t, 5, "update --apply")
	cli(t, 2, "update --check")
	assert.Equal(t, before, testenv.Read(t, "."))

	t.Setenv("CI", "")
	cli(t, 0, "update --apply --target skill:p*")
	cli(t, 0, "update --check --target skills/pdf/**")
	cli(t, 0, "update --check skills/pdf")
	cli(t, 2, "update --check skills/csv")
	_, stderr := cli(t, 1, "update --check --target cvs")
	assert.Contains(t, stderr, `"cvs" matches no target`)
}

func TestInit(t *testing.T) {
	t.Chdir(testenv.Dir(t, testenv.Files{
		"go.mod": "module shop\n", "shop.go": "package shop\n", "skills/pdf/SKILL.md": skillText("pdf", "Read."), "drafts/SKILL.md": "Draft.",
		".zoto/eval-system/config.yml":   "hostLayout: plugin\nignore: [drafts]\nanalyser: {concurrency: 2}\n",
		".zoto/eval-system/manifest.yml": "schema_version: 1\ntargets:\n- {id: 'skill:pdf', kind: skill, path: skills/pdf/SKILL.md, content_hash: older}\n",
	}))
	stdout, _ := cli(t, 0, "init")
	assert.Contains(t, stdout, "took over .zoto/eval-system/manifest.yml\nnext:\n  go mod edit")
	assert.Contains(t, stdout, "\n  evals generate --live", "the skill has no evals")
	files := testenv.Read(t, ".")
	assert.Contains(t, files[".evals/config.yml"], "ignore:\n  - drafts\nanalyser:\n  concurrency: 2\n")
	assert.Contains(t, files["evals_test.go"], "package shop_test\n")
	stdout, _ = cli(t, 2, "update --check")
	assert.Contains(t, stdout, "1 checked, 1 changed, 1 critical")

	stdout, _ = cli(t, 0, "init")
	assert.NotContains(t, stdout, "created")
	assert.Equal(t, files, testenv.Read(t, "."))
}

func TestInitRefusesToPutAPersonsCasesAtRisk(t *testing.T) {
	for _, key := range []string{"preserveUserAuthoredCases", "writeMetaMarker"} {
		files := testenv.Files{".zoto/eval-system/config.yml": "update:\n  " + key + ": false\n"}
		t.Chdir(testenv.Dir(t, files))
		_, stderr := cli(t, 1, "init")
		assert.Contains(t, stderr, "config.yml:2: error: update."+key)
		assert.Equal(t, files, testenv.Read(t, "."))
	}
}
