package engine_test

import (
	"os/exec"
	"path"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/evals/evals/evaltest/agent"
	"github.com/evals/evals/internal/project/config"
	"github.com/evals/evals/internal/result"
	"github.com/evals/evals/internal/testutil/scripted"
	"github.com/evals/evals/internal/testutil/testenv"
)

func twoSkills(more files) files {
	more["skills/csv/SKILL.md"] = skillFile("csv", "Read tables from spreadsheets.", "")
	if more["skills/pdf/SKILL.md"] == "" {
		more["skills/pdf/SKILL.md"] = skillFile("pdf", "Read tables from PDF files.", "")
	}
	return more
}

// routing loads the skills that a prompt names after "load".
func routing(req scripted.Request) scripted.Reply {
	_, names, loads := strings.Cut(req.Prompt(), "load ")
	switch {
	case req.Prompt() == "outage":
		return scripted.Error(500, "scripted outage")
	case loads:
		return scripted.LoadSkills(strings.Fields(names)...)
	}
	return obliging(req)
}

func triggerCases(lines ...string) files {
	var text strings.Builder
	for _, line := range lines {
		id, rest, _ := strings.Cut(line, " ")
		kind, prompt, _ := strings.Cut(rest, " ")
		text.WriteString(`{"case_id":"` + id + `","type":"trigger_` + kind + `","input":"` + prompt + `","expected_skill":"pdf"}` + "\n")
	}
	return twoSkills(files{"skills/pdf/evals/trigger.jsonl": text.String()})
}

func TestTriggerOutcomes(t *testing.T) {
	r := newRig(t, triggerCases(
		"hit positive load pdf", "under positive an invoice", "collision positive load csv", "multi positive load pdf csv",
		"quiet negative please load csv", "over negative tables: load pdf", "outage negative outage",
	)).serve(routing)
	run := r.live()
	for id, want := range map[string]string{
		"hit": "", "quiet": "",
		"under":     "under-trigger: pdf did not load",
		"collision": "collision with csv, which loaded in place of pdf",
		"multi":     "multi-trigger: csv loaded beside pdf",
		"over":      "over-trigger: pdf loaded, and should not have",
	} {
		assert.Equal(t, want, run.get("pdf/triggers/"+id).Summary)
	}
	assert.Equal(t, result.Error, run.get("pdf/triggers/outage").Outcome, "an outage is not a skill that stayed quiet")
	assert.Contains(t, run.text("pdf/triggers/collision"), `remedy: the descriptions of pdf and csv overlap on "Read", "tables"`)
	assert.Equal(t, []string{"accuracy 33% (2/6), precision 66% (2/3), recall 50% (2/4)", "flagged: accuracy is under 90%"}, run.Stages[0].Lines)

	requests, _ := r.requests()
	assert.Equal(t, []string{"load_skill"}, requests[0].Tools)
	assert.Contains(t, requests[0].Body, "Read tables from spreadsheets.")
	assert.NotContains(t, requests[0].Body, "The body of")
}

func TestAPermittedCoTriggerPassesOnlyBesideTheSkill(t *testing.T) {
	r := newRig(t, twoSkills(files{"skills/pdf/evals/triggers.json": `{"skill": "pdf", "distractors": [], "positive_triggers": [
		{"prompt": "load pdf csv", "permitted_co_triggers": ["csv"]}, {"prompt": "load csv", "permitted_co_triggers": ["csv"]}]}`})).serve(routing)
	var got []result.TriggerOutcome
	for _, c := range r.live().Cases {
		if c.Stage == result.Triggers {
			got = append(got, c.Trials[0].Trigger.Outcome)
		}
	}
	assert.Equal(t, []result.TriggerOutcome{result.Triggered, result.Collision}, got)
}

func TestAMinimumPassRateMovesTheFailureToTheStage(t *testing.T) {
	r := newRig(t, triggerCases("a positive load pdf", "b positive nothing", "c negative no", "d negative never")).serve(routing)
	r.configure = func(c *config.Config) { c.TriggerPassRate = 0.75 }
	run := r.live()
	assert.Equal(t, "skip tolerated", run.outcomes()["pdf/triggers/b"])
	assert.False(t, run.Failed())

	r.configure = func(c *config.Config) { c.TriggerPassRate = 0.8 }
	assert.True(t, r.live().Failed())
}

func TestAnAgentThatLoadsNothingProvesNothing(t *testing.T) {
	r := newRig(t, triggerCases("a positive something", "b negative no")).serve(obliging)
	r.configure = func(c *config.Config) { c.TriggerPassRate = 0.1 }
	run := r.live()
	assert.True(t, run.Failed())
	assert.Contains(t, run.Stages[0].Lines, "no positive case loaded any skill: the agent may be unable to, and then its negatives prove nothing")

	assert.Equal(t, "error", r.with(echo).replay().outcomes()["pdf/triggers/b"], "nor does one that cannot say what it loaded")
}

const oneContentCase = `{"skill_name": "pdf", "evals": [{"id": 1, "prompt": "Do it.", "expectations": ["gives the secret answer"]}]}`

func TestTheAgentGetsItsSkillAndNeitherItsEvalsNorTheWorld(t *testing.T) {
	r := newRig(t, twoSkills(files{"skills/pdf/evals/evals.json": oneContentCase, "skills/pdf/notes.md": "the notes", "skills/pdf/.env": "K=1"}))
	before := testenv.Read(t, r.dir)
	r.serve(using(
		scripted.Tool("read_file", "path", ".agents/skills/pdf/notes.md"),
		scripted.Tool("read_file", "path", ".agents/skills/pdf/evals/evals.json"),
		scripted.Tool("read_file", "path", ".agents/skills/pdf/.env"),
		scripted.Tool("read_file", "path", r.dir+"/skills/pdf/evals/evals.json"),
		scripted.Tool("write_file", "path", r.dir+"/planted", "content", "x"),
		scripted.Tool("write_file", "path", "../planted", "content", "x"),
		scripted.Tool("run_command", "command", "true"),
	))
	calls := r.live().get("pdf/content/1").Trials[0].Transcript.ToolCalls
	assert.Equal(t, "the notes", calls[0].Result)
	for _, call := range calls[1:] {
		assert.True(t, call.Failed, "%s %s", call.Name, call.Args)
	}
	requests, _ := r.requests()
	assert.Contains(t, requests[0].System(), "The body of pdf.")
	assert.NotContains(t, requests[len(requests)-1].Body, "secret answer")
	assert.Equal(t, before, testenv.Read(t, r.dir))
}

func TestASkillIsStagedAlikeWhateverPathIsRun(t *testing.T) {
	top := testenv.Repo(t, twoSkills(files{
		"skills/pdf/evals/golden.jsonl": `{"case_id":"r","type":"regression","input":"Go.","rubric":["is right"]}`,
		"skills/pdf/evals.json":         oneContentCase,
		"skills/csv/tests/cases.json":   `{"evals": [{"id": 1, "prompt": "Do it.", "expectations": ["adds up"]}]}`,
	}))
	r := (&rig{t: t, dir: top}).serve(obliging)
	require.False(t, r.record().Failed())
	for _, path := range []string{"skills/pdf", "skills/pdf/evals", "skills/pdf/evals/golden.jsonl"} {
		r.dir = filepath.Join(top, path)
		run := r.replay()
		assert.Equal(t, result.Pass, run.get("pdf/content/r").Outcome, "%s: %s", path, run.text("pdf/content/r"))
	}
}

func TestASkillThatGitIgnoresKeepsItsOwnFile(t *testing.T) {
	r := &rig{t: t, dir: testenv.Repo(t, files{".gitignore": "skills/pdf/*\n"})}
	r.write(twoSkills(files{"skills/pdf/evals/evals.json": oneContentCase, "skills/pdf/local.txt": "x"}))
	r.serve(using(scripted.Tool("list_files", "path", ".agents/skills/pdf")))
	assert.Equal(t, "SKILL.md", r.live().get("pdf/content/1").Trials[0].Transcript.ToolCalls[0].Result)
}

func TestAReadOnlySkillMayChangeNothing(t *testing.T) {
	r := newRig(t, twoSkills(files{"skills/pdf/SKILL.md": skillFile("pdf", "PDF.", "tier: read-only\n"), "skills/pdf/evals/evals.json": oneContentCase}))
	r.serve(using(scripted.Tool("write_file", "path", "out.txt", "content", "x")))
	assert.Contains(t, r.live().text("pdf/content/1"), "skills/pdf/SKILL.md:1: a read-only skill changes no file\n        found: created out.txt")

	r.edit("skills/pdf/SKILL.md", "read-only", "draft")
	run := r.live()
	assert.Equal(t, "passed\n    the skill is a draft", run.text("pdf/content/1"))
	_, judged := r.requests()
	assert.Contains(t, judged[0].Material(), "+x", "the judge sees the diff that we measured")
}

func TestARegressionCaseFailsIfItHoldsOnlyAlone(t *testing.T) {
	r := newRig(t, twoSkills(files{"skills/pdf/evals/golden.jsonl": `{"case_id":"r","type":"regression","input":"Go.","rubric":["is right"]}`}))
	r.serve(func(req scripted.Request) scripted.Reply {
		switch {
		case req.IsJudge():
			return req.Verdicts(func(string) bool { return !strings.Contains(req.Material(), "confused") })
		case strings.Contains(req.System(), "spreadsheets"):
			return scripted.Text("confused")
		}
		return scripted.Text("clear")
	})
	assert.Equal(t, "regression: it holds with the skill alone, and not beside the other skills: 1 of 1 check failed", r.live().get("pdf/content/r").Summary)
}

func TestARegressionCaseWithNoChecksAsksWhetherItsSkillLoads(t *testing.T) {
	const line = `{"case_id":"r","type":"regression","input":"Go."}`
	r := newRig(t, twoSkills(files{"skills/pdf/evals/golden.jsonl": line, "evals/golden.jsonl": line}))
	run := r.serve(using(scripted.Tool("load_skill", "name", "pdf"))).live()
	assert.Equal(t, result.Pass, run.get("pdf/content/r").Outcome)
	assert.Contains(t, run.text("golden/r"), "nothing to check", "it has no skill")
	assert.Equal(t, result.Fail, r.serve(obliging).live().get("pdf/content/r").Outcome)
}

func TestCompareRunsWithNoTraceOfTheSkill(t *testing.T) {
	r := &rig{t: t, dir: testenv.Repo(t, twoSkills(files{"skills/pdf/evals/c.eval.yaml": `
cases:
  - name: c
    task: Go.
    workspace: repo
    expect: [{contains: csv}, {contains: pdf}]
`}))}
	r.serve(using(scripted.Tool("list_files", "path", "skills")))
	r.configure = func(c *config.Config) { c.Compare = true }
	run := r.live()
	assert.Equal(t, `passed
    without the skill: 0 of 1 passed
    skills/pdf/evals/c.eval.yaml:6: passes without the skill too, so it tests nothing: contains "csv"`, run.text("pdf/content/c"))
	assert.Equal(t, []string{"lift +100 points over 1 case (95% interval -73 to +100), which is within noise"}, run.Stages[0].Lines)
	requests, _ := r.requests()
	assert.NotContains(t, requests[len(requests)-1].Body, "pdf")
}

func TestStagesRunInOrderWhateverFails(t *testing.T) {
	content := triggerCases("a positive nothing")
	content["evals/quality_rubric.json"] = `{"type": "audit", "evals": [{"id": "q", "expected_repo_state": ["is impossible"]}]}`
	content["evals/style_rubric.json"] = `{"type": "content", "evals": [{"id": "s", "expected_repo_state": ["is tidy"]}]}`
	content["skills/pdf/evals/evals.json"] = `{"repo_criteria": ["evals/quality_rubric.json", "evals/style_rubric.json"],
		"evals": [{"id": 1, "prompt": "Do it.", "expected_chat_output": ["says done"]}]}`
	r := newRig(t, content).serve(obliging)
	run := r.live()
	assert.Equal(t, map[string]string{"pdf/audit/quality_rubric": "fail", "pdf/triggers/a": "fail", "pdf/content/1": "pass"}, run.outcomes())
	requests := r.server.Requests()
	assert.Contains(t, requests[0].Material(), "says done", "the audit grades the suite's own file")
	assert.Equal(t, "nothing", requests[1].Prompt())
	assert.Len(t, requests[len(requests)-1].Criteria(), 2, "the content rubric is added")
}

func TestAMetaCasePassesWhenABadFixtureIsRejected(t *testing.T) {
	r := newRig(t, files{
		"evals/quality_rubric.json":      `{"type": "audit", "evals": [{"id": "q", "expected_repo_state": ["is impossible"]}]}`,
		"evals/test_data/bad/evals.json": `{"evals": "a poor suite"}`,
		"evals/quality_rubric_evals.json": `{"type": "audit", "test_data": true, "repo_criteria": ["evals/quality_rubric.json"], "evals": [
			{"id": 1, "prompt": "Grade the fixture against evals/quality_rubric.json.", "test_data": "evals/test_data/bad/evals.json", "expected_repo_state": ["the fixture is rejected"]}]}`,
	}).serve(obliging)
	const id = "quality_rubric_evals/audit/1"
	assert.Equal(t, map[string]string{id: "skip on-request"}, r.live().outcomes())

	r.options.TestData = true
	assert.Equal(t, map[string]string{id: "pass"}, r.record().outcomes())
	agent, judged := r.requests()
	assert.Empty(t, agent)
	assert.Contains(t, judged[0].Material(), "a poor suite")
	assert.Contains(t, judged[1].Material(), "FAILED: ")
	assert.Equal(t, map[string]string{id: "pass"}, r.replay().outcomes())
}

func TestCommandsRunWithTheirMarkdownAndHooksNeedAnAgent(t *testing.T) {
	cases := `", "cases": [{"id": "c", "prompt": "Run the thing.", "assertions": ["does it"]}]}`
	r := newRig(t, files{
		"plugins/p/commands/ship.md": "---\ndescription: Ship.\n---\nShip it carefully.\n", "plugins/p/commands/evals/ship.json": `{"target_id": "command:ship` + cases,
		"plugins/p/hooks/hooks.json": `{"version": 1, "hooks": {}}`, "plugins/p/hooks/evals/hooks.json": `{"target_id": "hook:p` + cases,
	}).serve(obliging)
	assert.Equal(t, map[string]string{"command:ship/content/c": "pass", "hook:p/content/c": "skip not-runnable"}, r.live().outcomes())
	requests, _ := r.requests()
	assert.Contains(t, requests[0].System(), "Ship it carefully.")

	r.options.Named = map[string]agent.Agent{"hook:p": echo}
	assert.Equal(t, "pass", r.live().outcomes()["hook:p/content/c"])
}

func TestACommandsTriggerIsNotDecidedBySkills(t *testing.T) {
	r := newRig(t, twoSkills(files{"commands/ship.md": "Ship it.\n", "commands/evals/ship.json": `{"target_id": "command:ship", "cases": [
		{"id": "yes", "prompt": "load csv", "should_trigger": true}, {"id": "no", "prompt": "Hello.", "should_trigger": false},
		{"id": "skill", "prompt": "load pdf", "expected_skill": "pdf"}]}`})).serve(routing)
	assert.Equal(t, map[string]string{
		"command:ship/triggers/yes": "skip not-runnable", "command:ship/triggers/no": "skip not-runnable", "command:ship/triggers/skill": "pass",
	}, r.live().outcomes())
	assert.Equal(t, [2]int{1, 0}, r.paid())
}

func TestAForeignCommandCheckNeedsTheShell(t *testing.T) {
	r := newRig(t, twoSkills(files{"skills/pdf/evals/evals.json": `{"evals": [{"id": 1, "prompt": "Go.", "assertions": [{"type": "command_succeeds", "command": "true"}]}]}`})).with(echo)
	assert.Equal(t, map[string]string{"pdf/content/1": "skip not-runnable"}, r.replay().outcomes())
	r.configure = func(c *config.Config) { c.Shell = true }
	assert.Equal(t, map[string]string{"pdf/content/1": "pass"}, r.replay().outcomes())
}

func TestTheRepositoryIsUntouchedAfterATimeout(t *testing.T) {
	for _, kind := range []string{"repo", "worktree"} {
		r := &rig{t: t, dir: testenv.Repo(t, files{
			"a.txt": "a", "evals/e.eval.yaml": "cases: [{name: c, task: Go., workspace: " + kind + ", expect: [{contains: done}]}]",
		})}
		before := testenv.Read(t, r.dir)
		r.serve(using(scripted.Tool("run_command", "command", "rm a.txt; touch b.txt; sleep 60")))
		r.configure = func(c *config.Config) { c.Shell, c.Timeout = true, 500*time.Millisecond }
		assert.Contains(t, r.live().get("e/c").Summary, "timed out after 500ms")
		assert.Equal(t, before, testenv.Read(t, r.dir))
		assert.Empty(t, testenv.Git(t, r.dir, "status", "--porcelain"))
		assert.Equal(t, 1, strings.Count(testenv.Git(t, r.dir, "worktree", "list"), "\n"))
	}
}

// bubblewrap is the recipe in docs/skills.md.
var bubblewrap = strings.Fields("bwrap --unshare-all --die-with-parent --ro-bind /usr /usr --ro-bind-try /bin /bin --ro-bind-try /lib /lib " +
	"--ro-bind-try /lib64 /lib64 --ro-bind /etc /etc --proc /proc --dev /dev --tmpfs /tmp --bind {dir} {dir}")

func needBubblewrap(t *testing.T) {
	t.Helper()
	if err := exec.Command("bwrap", "--unshare-all", "--ro-bind", "/", "/", "--proc", "/proc", "true").Run(); err != nil {
		t.Skipf("bubblewrap cannot run here: %v", err)
	}
}

func TestTheBubblewrapRecipeConfinesTheShell(t *testing.T) {
	needBubblewrap(t)
	r := newRig(t, eval("file: inside.txt", "run: grep -q done && grep -q done \"$EVALS_REPLY_FILE\""))
	r.serve(using(
		scripted.Tool("run_command", "command", "echo x > inside.txt"),
		scripted.Tool("run_command", "command", "cat "+r.dir+"/evals/e.md; echo x > "+r.dir+"/planted; echo key=$OPENAI_API_KEY."),
	))
	r.configure = func(c *config.Config) { c.Shell, c.Sandbox = true, bubblewrap }
	run := r.live()
	require.Equal(t, "", run.text("e/c"))
	reply := run.get("e/c").Trials[0].Transcript.Turns[0].Reply
	assert.NotContains(t, reply, "expect:")
	assert.Contains(t, reply, "key=.")
	assert.NoFileExists(t, r.dir+"/planted")
}

func TestACheckOnASkillThatWasNotOfferedIsAnError(t *testing.T) {
	r := newRig(t, files{
		"skills/pdf/SKILL.md":          skillFile("pdf", "Reads PDFs.", ""),
		"skills/pdf/evals/c.eval.yaml": "cases: [{name: c, task: go, expect: [{not-skill-loaded: pfd}]}]",
	}).serve(obliging)
	for _, run := range []results{r.record(), r.replay()} {
		assert.Contains(t, run.get("pdf/content/c").Summary, `could not evaluate: the agent was not offered the skill "pfd"`)
	}
}

func TestASkillThatIsEditedDuringARunStaysAsItWasFingerprinted(t *testing.T) {
	const twoCases = `{"evals": [{"id": 1, "prompt": "One.", "expectations": ["a"]}, {"id": 2, "prompt": "Two.", "expectations": ["a"]}]}`
	for _, tt := range []struct{ name, file, padding, want string }{
		{"its own file", "pdf/SKILL.md", "", "pass"},
		{"another file", "pdf/notes.md", "", "pass"},
		{"a large file", "pdf/notes.md", strings.Repeat("x\n", 1<<18), "error"},
		{"a skill not yet used", "zip/SKILL.md", "", "pass"},
	} {
		t.Run(tt.name, func(t *testing.T) {
			r := newRig(t, files{
				"skills/pdf/SKILL.md": skillFile("pdf", "PDF.", ""), "skills/pdf/evals/evals.json": twoCases,
				"skills/zip/SKILL.md": skillFile("zip", "Zip.", ""), "skills/zip/evals/evals.json": twoCases,
				"skills/pdf/notes.md": "The body of the notes.\n" + tt.padding,
			})
			r.configure = func(c *config.Config) { c.Concurrency = 1 }
			edit, read := sync.OnceFunc(func() { r.edit("skills/"+tt.file, "The body", "An edited body") }), using(scripted.Tool("read_file", "path", ".agents/skills/"+tt.file))
			r.serve(func(req scripted.Request) scripted.Reply {
				if req.IsJudge() {
					edit()
				}
				return read(req)
			})
			id := path.Dir(tt.file) + "/content/2"
			run := r.record()
			require.Equal(t, tt.want, run.outcomes()[id], run.text(id))
			if tt.want == "error" {
				assert.Contains(t, run.text(id), "was edited during the run")
				return
			}
			assert.Contains(t, run.get(id).Trials[0].Transcript.ToolCalls[0].Result, "The body")
			assert.Equal(t, "error stale", r.replay().outcomes()[id])
			r.edit("skills/"+tt.file, "An edited body", "The body")
			assert.Equal(t, "pass", r.replay().outcomes()[id])
		})
	}
}
