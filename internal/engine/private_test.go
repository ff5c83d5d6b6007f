package engine_test

import (
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	evals "github.com/evals/evals/assert"
	"github.com/evals/evals/evaltest/agent"
	"github.com/evals/evals/internal/testutil/testenv"
)

// withPrivate adds to each of dirs one file of each private kind, and two that are not.
func withPrivate(content files, dirs ...string) files {
	content[".gitignore"] = "*.db\nlocal/\n"
	for _, dir := range dirs {
		for _, name := range []string{".env", ".env.local", "deploy.pem", ".npmrc", "users.db", "local/notes.txt", "a.mine"} {
			content[dir+name] = "PRIVATE"
		}
		content[dir+".env.example"], content[dir+"plain.txt"] = "example", "plain"
	}
	return content
}

// staged runs r with an agent that looks at its whole folder, and returns what that held.
func staged(r *rig) (files, results) {
	seen := files{}
	run := r.with(agent.Func(func(_ context.Context, task agent.Task) (evals.Output, error) {
		root, err := task.Workspace.Root()
		if err == nil {
			maps.Copy(seen, testenv.Read(r.t, root))
		}
		return evals.Output{Reply: "done"}, err
	})).replay()
	return seen, run
}

func TestPrivateFilesAreNeverStaged(t *testing.T) {
	t.Setenv("XDG_CONFIG_HOME", testenv.Dir(t, files{"git/ignore": "*.mine\n"}))
	t.Setenv("HOME", t.TempDir())
	yaml := func(field string) files {
		return files{"evals/e.eval.yaml": "cases: [{name: c, task: Go., " + field + ", expect: [{contains: done}]}]"}
	}
	ofSkill := func(field string) files {
		return files{"skills/pdf/SKILL.md": skillFile("pdf", "Reads PDFs.", ""),
			"skills/pdf/evals/evals.json": `{"evals": [{"id": 1, "prompt": "Go.", ` + field + `"assertions": [{"type": "contains", "value": "done"}]}]}`}
	}
	for name, test := range map[string]struct {
		content  files
		from, to string
	}{
		"fixture":         {yaml("fixtures: [data]"), "evals/data/", "data/"},
		"repo":            {yaml("workspace: repo"), "", ""},
		"worktree":        {yaml("workspace: worktree"), "", ""},
		"skill":           {ofSkill(""), "skills/pdf/", ".agents/skills/pdf/"},
		"files beside it": {ofSkill(`"copy_test_files": true, `), "skills/pdf/evals/", ""},
		"agent file": {files{"agents/w/agent.md": "Write.", "evals/e.eval.yaml": "agent: w\ncases: [{name: c, task: Go., expect: [{contains: done}]}]"},
			"knowledge/", "knowledge/"},
	} {
		for _, inGit := range []bool{true, false} {
			if name == "worktree" && !inGit {
				continue
			}
			t.Run(fmt.Sprint(name, ", in git: ", inGit), func(t *testing.T) {
				r := newRig(t, withPrivate(test.content, test.from))
				_ = os.Symlink(".env", filepath.Join(r.dir, test.from, "link.txt")) // where there are links
				if inGit {
					testenv.Git(t, r.dir, "init", "--quiet")
					testenv.Git(t, r.dir, "add", "--all", "--", ":!*.mine")
					testenv.Git(t, r.dir, "commit", "--quiet", "--message=Start")
				}
				seen, run := staged(r)
				assert.Equal(t, []string{"pass"}, slices.Collect(maps.Values(run.outcomes())))
				assert.NotContains(t, slices.Collect(maps.Values(seen)), "PRIVATE", seen)
				assert.Equal(t, []string{"example", "plain"}, []string{seen[test.to+".env.example"], seen[test.to+"plain.txt"]})
			})
		}
	}
}

func TestAFileThatACaseNamesIsStaged(t *testing.T) {
	seen, run := staged(newRig(t, withPrivate(files{
		"evals/e.eval.yaml": "cases: [{name: c, task: Go., fixtures: [.env, users.db, data], expect: [{contains: done}]}]", "evals/data/a.pem": "",
	}, "evals/")))
	assert.Equal(t, files{".env": "PRIVATE", "users.db": "PRIVATE"}, seen)
	assert.Contains(t, strings.Join(run.get("e/c").Trials[0].Notes, ""), "name a file by itself to stage it): evals/data/a.pem")
}

func TestNothingIsStagedWhereGitFails(t *testing.T) {
	r := &rig{t: t, dir: testenv.Repo(t, withPrivate(files{"evals/e.eval.yaml": "cases: [{name: c, task: Go., fixtures: [data], expect: [{contains: done}]}]"}, "evals/data/"))}
	r.write(files{".git/index": "damaged"})
	seen, run := staged(r)
	assert.Empty(t, seen)
	assert.Contains(t, run.text("e/c"), "git must say what it ignores")
}

func TestPrivateFilesAreNotAMetaCasesDocuments(t *testing.T) {
	r := newRig(t, withPrivate(files{
		"evals/quality_rubric.json": `{"type": "audit", "evals": [{"id": "q", "expected_repo_state": ["is sound"]}]}`,
		"evals/quality_rubric_evals.json": `{"type": "audit", "test_data": true, "repo_criteria": ["evals/quality_rubric.json"], "evals": [
			{"id": 1, "prompt": "Apply evals/quality_rubric.json.", "test_data": "evals/test_data", "expected_repo_state": ["it is accepted"]}]}`,
	}, "evals/test_data/")).serve(obliging)
	r.write(files{"evals/.gitignore": "*.mine\n"})
	r.options.TestData = true
	assert.Equal(t, map[string]string{"quality_rubric_evals/audit/1": "pass"}, r.live().outcomes())
	_, judged := r.requests()
	assert.Contains(t, judged[0].Material(), "plain.txt")
	assert.NotContains(t, judged[0].Material(), "PRIVATE")
}

// link makes name, in r's folder, a link to target.
func link(r *rig, name, target string) {
	name = filepath.Join(r.dir, name)
	_ = os.Remove(name) // there may be nothing to replace
	if err := os.Symlink(filepath.FromSlash(target), name); err != nil {
		r.t.Skip(err)
	}
}

func TestNamingALinkIsNotNamingWhatItLeadsTo(t *testing.T) {
	for _, test := range []struct {
		fixture, target string
		want            files // nil for an error
	}{
		{"in", "../.env", nil},
		{"in", "../users.db", nil},
		{"in", "../local", nil},
		{"in", "../.aws", nil},
		{"in/config", "../.aws", nil},
		{"in", "../plain.txt", files{"in": "plain"}},
		{"in", "../.docker", files{"in/daemon.json": "plain"}},
	} {
		t.Run(test.fixture+" to "+test.target, func(t *testing.T) {
			r := newRig(t, withPrivate(files{
				"evals/e.eval.yaml": "cases: [{name: c, task: Go., fixtures: [" + test.fixture + "], expect: [{contains: done}]}]",
				".aws/config":       "PRIVATE", ".docker/config.json": "PRIVATE", ".docker/daemon.json": "plain",
			}, ""))
			link(r, "evals/in", test.target)
			seen, run := staged(r)
			if test.want != nil {
				assert.Equal(t, test.want, seen)
				return
			}
			assert.Empty(t, seen)
			assert.Contains(t, run.text("e/c"), "a link leads from "+test.fixture+" to "+strings.TrimPrefix(test.target, "../"))
		})
	}
}

func TestInstructionsAreNotReadThroughALinkToAPrivateFile(t *testing.T) {
	for name, content := range map[string]files{
		"skills/xls/SKILL.md": {"skills/pdf/SKILL.md": skillFile("pdf", "Reads PDFs.", ""), "skills/pdf/evals/trigger-evals.json": `[{"query": "Go.", "should_trigger": true}]`},
		"agents/w/agent.md":   {"evals/e.eval.yaml": "agent: w\ncases: [{name: c, task: Go., expect: [{contains: done}]}]"},
	} {
		t.Run(name, func(t *testing.T) {
			content[".env"], content[name] = "---\ndescription: PRIVATE\n---\nPRIVATE", ""
			r := newRig(t, content)
			link(r, name, "../../.env")
			run := r.with(agent.Func(func(_ context.Context, task agent.Task) (evals.Output, error) {
				assert.NotContains(t, fmt.Sprint(task.Skills, task.Instructions), "PRIVATE")
				return evals.Output{Reply: "done"}, nil
			})).replay()
			var said string
			for id := range run.outcomes() {
				said += run.text(id)
			}
			assert.Contains(t, said, "a link leads from "+filepath.Base(name)+" to .env")
		})
	}
}
