package engine_test

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/evals/evals/evaltest/agent"
	"github.com/evals/evals/internal/project/config"
	"github.com/evals/evals/internal/result"
	"github.com/evals/evals/internal/tape"
	"github.com/evals/evals/internal/testutil/scripted"
	"github.com/evals/evals/internal/testutil/testenv"
)

var pass = map[string]string{"e/c": "pass"}

func (r results) why(id string) string {
	r.t.Helper()
	return r.get(id).Changed
}

func TestTheAgentAndTheJudgeArePaidApart(t *testing.T) {
	r := newRig(t, eval("contains: hello", "judge: is polite")).serve(obliging)
	assert.Equal(t, pass, r.live().outcomes())
	assert.Empty(t, r.recordings(), "a live run saves nothing unless told to")

	assert.Equal(t, pass, r.record().outcomes())
	assert.Equal(t, [2]int{1, 1}, r.paid())
	stored := testenv.Read(t, r.dir)

	assert.Regexp(t, `^passed\n    replayed: scripted, recorded \d{4}-\d\d-\d\d$`, r.replay().text("e/c"))
	assert.Equal(t, pass, r.record().outcomes())
	assert.Equal(t, [2]int{0, 0}, r.paid())
	assert.Equal(t, stored, testenv.Read(t, r.dir))

	r.edit("evals/e.md", "contains: hello", "contains: bye")
	assert.Equal(t, map[string]string{"e/c": "fail"}, r.record().outcomes())
	r.edit("evals/e.md", "contains: bye", "contains: hell")
	assert.Equal(t, pass, r.replay().outcomes(), "a new free check costs nothing")

	r.edit("evals/e.md", "is polite", "is impossible")
	assert.Equal(t, "the list of criteria changed", r.replay().why("e/c"))
	r.record()
	assert.Equal(t, [2]int{0, 1}, r.paid())
	assert.Equal(t, map[string]string{"e/c": "fail"}, r.replay().outcomes(), "a failure replays as one")
	assert.NotContains(t, testenv.Read(t, r.dir)[r.recordings()[0]], "is polite")

	r.run(t.Context(), true, config.RecordAll)
	assert.Equal(t, [2]int{1, 1}, r.paid())
}

const skillSuite = `
cases:
  - name: c
    task: Go.
    fixtures: [{path: in.txt, from: data.txt}]
    expect: [{contains: Go}, {judge: is polite}]
`

func recordedSkills(t *testing.T) *rig {
	content := triggerCases("t positive load pdf")
	content["skills/pdf/evals/c.eval.yaml"], content["skills/pdf/evals/data.txt"] = skillSuite, "one\ntwo\n"
	content["skills/csv/evals/evals.json"] = strings.Replace(oneContentCase, "pdf", "csv", 1)
	r := newRig(t, content).serve(routing)
	require.False(t, r.record().Failed())
	return r
}

func TestAChangeStalesWhatSawItAndSaysSo(t *testing.T) {
	const trigger, content, other = "pdf/triggers/t", "pdf/content/c", "csv/content/1"
	setting := func(edit func(*config.Config)) func(*rig) { return func(r *rig) { r.configure = edit } }
	for name, tt := range map[string]struct {
		change func(*rig)
		want   map[string]string
	}{
		"a body": {
			func(r *rig) { r.edit("skills/pdf/SKILL.md", "The body", "A body") },
			map[string]string{content: "the skill's file pdf/SKILL.md changed"},
		},
		"a file of the skill": {
			func(r *rig) { r.write(files{"skills/pdf/notes.md": "new"}) },
			map[string]string{content: "the skill's file pdf/notes.md is new"},
		},
		"a neighbour's description": {
			func(r *rig) { r.edit("skills/csv/SKILL.md", "spreadsheets", "sheets") },
			map[string]string{trigger: "the description of skill csv changed", other: "the description of skill csv changed; the skill's file csv/SKILL.md changed"},
		},
		"a fixture": {
			func(r *rig) { r.edit("skills/pdf/evals/data.txt", "one", "1") },
			map[string]string{content: "the fixture in.txt changed"},
		},
		"a prompt": {
			func(r *rig) { r.edit("skills/pdf/evals/c.eval.yaml", "Go.", "Go on.") },
			map[string]string{content: "the prompt changed"},
		},
		"the shell": {
			setting(func(c *config.Config) { c.Shell = true }),
			map[string]string{content: "leave to use the shell is new", other: "leave to use the shell is new"},
		},
		"the judge's model": {
			setting(func(c *config.Config) { c.JudgeModel = "other" }),
			map[string]string{content: "the judge's model is other, and was scripted", other: "the judge's model is other, and was scripted"},
		},
		"more trials": {
			func(r *rig) { r.edit("skills/pdf/evals/c.eval.yaml", "task:", "trials: 2\n    task:") },
			map[string]string{content: "trial 2 was not recorded"},
		},
		"no model named": {setting(func(c *config.Config) { c.Model = "" }), map[string]string{}},
		"another clone, with CRLF": {
			func(r *rig) {
				clone := testenv.Read(r.t, r.dir)
				for name, text := range clone {
					clone[name] = strings.ReplaceAll(text, "\n", "\r\n")
				}
				r.dir = testenv.Dir(r.t, clone)
			},
			map[string]string{},
		},
	} {
		t.Run(name, func(t *testing.T) {
			r := recordedSkills(t)
			tt.change(r)
			run, stale := r.replay(), map[string]string{}
			for id, outcome := range run.outcomes() {
				if outcome != "pass" {
					assert.Equal(t, "error stale", outcome)
					stale[id] = run.why(id)
				}
			}
			assert.Equal(t, tt.want, stale)
		})
	}
}

func TestAStaleCaseSkipsOnlyOnRequest(t *testing.T) {
	r := newRig(t, eval("contains: hello")).serve(obliging)
	r.record()
	r.configure = func(c *config.Config) { c.Model, c.Agent = "other", "claude" }
	assert.Equal(t, "the agent is claude, and was openai; the agent's model is other, and was scripted", r.replay().why("e/c"))
	r.configure = func(c *config.Config) { c.Model, c.SkipStale = "other", true }
	assert.Equal(t, map[string]string{"e/c": "skip stale"}, r.replay().outcomes())
	r.configure = func(c *config.Config) { c.Model, c.SkipStale, c.Strict = "other", true, true }
	assert.Equal(t, map[string]string{"e/c": "error stale"}, r.replay().outcomes())
}

func TestCasesOfOneNameKeepTheirRecordingsInAnyOrder(t *testing.T) {
	a, b := "## c\ntask: one\nexpect:\n  - equals: one\n", "## c\ntask: two\nexpect:\n  - equals: two\n"
	r := newRig(t, files{"evals/e.md": a + b}).serve(obliging)
	r.record()
	r.write(files{"evals/e.md": b + a})
	assert.Equal(t, map[string]string{"e/c": "pass", "e/c~2": "pass"}, r.replay().outcomes())
}

func TestAnErrorIsNotRecordedAndWhatWasPaidIsKept(t *testing.T) {
	r := newRig(t, eval("judge: is polite")).serve(scripted.Sequence(scripted.Error(400, "scripted refusal")))
	assert.Equal(t, map[string]string{"e/c": "error"}, r.record().outcomes())
	assert.Empty(t, r.recordings())

	r.serve(scripted.Sequence(scripted.Text("hello"), scripted.Error(400, "scripted refusal")))
	assert.Equal(t, map[string]string{"e/c": "error"}, r.record().outcomes())
	assert.Equal(t, "the judge's verdicts were not recorded", r.replay().why("e/c"))

	assert.Equal(t, pass, r.serve(obliging).record().outcomes())
	assert.Equal(t, [2]int{0, 1}, r.paid())
}

func TestAReplayRebuildsTheFolderForItsChecks(t *testing.T) {
	r := newRig(t, eval("file: out/a.txt", "run: grep -q written out/a.txt", "file-created: out/a.txt"))
	r.serve(using(scripted.Tool("write_file", "path", "out/a.txt", "content", "written\n")))
	r.record()
	assert.Equal(t, pass, r.replay().outcomes())
	r.edit("evals/e.md", "written", "other")
	assert.Equal(t, map[string]string{"e/c": "fail"}, r.replay().outcomes())
}

func TestARecordingThatCannotBeReadIsThatCasesError(t *testing.T) {
	r := newRig(t, manyCases(2)).serve(obliging)
	r.record()
	name := r.recordings()[0]
	for content, want := range map[string]string{
		"<<<<<<< ours": "is damaged (not JSON: invalid character '<' looking for beginning of value); restore it, or delete it and record the case again",
		`{"version": 1, "takes": {"trial 1": {"run": {}}}}`: `is damaged ("trial 1" has no turns)`,
		`{"version": 3, "runs": 7}`:                         "has format version 3, and this release reads up to 2; upgrade evaltest to read it",
	} {
		r.write(files{name: content})
		for _, run := range []results{r.replay(), r.record()} {
			assert.Equal(t, map[string]string{"e/c0": "error", "e/c1": "pass"}, run.outcomes())
			assert.Contains(t, run.get("e/c0").Summary, filepath.Base(name)+" "+want)
		}
		assert.Equal(t, content, testenv.Read(t, r.dir)[name])
	}
}

func TestARecordingHoldsNoKeyAndNoPathAndHidesNoLeak(t *testing.T) {
	r := newRig(t, eval("not-contains: sk-")).with(agent.Paid(agent.Command("sh", "-c", "pwd; echo $OPENAI_API_KEY | tee key.txt"))).serve(obliging)
	run := r.record()
	assert.Equal(t, map[string]string{"e/c": "fail"}, run.outcomes())
	stored := testenv.Read(t, r.dir)[r.recordings()[0]]
	assert.Contains(t, stored, "$WORKSPACE")
	for _, text := range []string{scripted.Key, os.TempDir(), "127.0.0.1"} {
		assert.NotContains(t, stored+run.text("e/c"), text)
	}
	assert.Equal(t, map[string]string{"e/c": "fail"}, r.replay().outcomes())
}

func TestARunOnTheRepositoryDependsOnWhatItCouldSee(t *testing.T) {
	read := using(scripted.Tool("read_file", "path", "a.txt"), scripted.Tool("read_file", "path", "later.txt"), scripted.Tool("list_files", "path", "docs"))
	shell := using(scripted.Tool("run_command", "command", "ls"))
	for name, tt := range map[string]struct {
		script scripted.Script
		inputs string
		want   map[string]string // by the file that is then written
	}{
		"our tools": {read, "", map[string]string{
			"b.txt": "", "docs/x.md": "", "a.txt": "the repository's file a.txt changed",
			"later.txt": "the repository's file later.txt changed", "docs/new.md": "the list of files in docs changed",
		}},
		"the shell": {shell, "", map[string]string{
			"debug.log": "", "b.txt": "the repository's file b.txt changed", "docs/new.md": "the repository's file docs/new.md is new",
		}},
		"named inputs": {shell, "inputs: [docs]\n", map[string]string{"b.txt": "", "docs/x.md": "the repository's file docs/x.md changed"}},
	} {
		t.Run(name, func(t *testing.T) {
			r := &rig{t: t, dir: testenv.Repo(t, files{
				".gitignore": "*.log", "a.txt": "a", "b.txt": "b", "docs/x.md": "x",
				"evals/e.eval.yaml": tt.inputs + "cases: [{name: c, task: Go., workspace: repo, expect: [{contains: done}]}]",
			})}
			r.serve(tt.script).configure = func(c *config.Config) { c.Shell = true }
			require.Equal(t, pass, r.record().outcomes())
			r.edit("evals/e.eval.yaml", "contains: done", "contains: don")
			recorded := testenv.Read(t, r.dir)
			for file, want := range tt.want {
				r.dir = testenv.Repo(t, recorded)
				r.write(files{file: "edited"})
				run := r.replay()
				assert.Equal(t, want, run.why("e/c"), file)
				assert.Equal(t, want != "", run.Failed(), file)
			}
		})
	}
}

func TestPaidDependsOnTheFilesThatItNames(t *testing.T) {
	content := eval("contains: hello")
	content["prompt.txt"] = "Be brief."
	r := newRig(t, content)
	t.Chdir(r.dir)
	r.with(agent.Paid(echo, "**/*"))
	assert.Equal(t, map[string]string{"e/c": "skip no-model"}, r.replay().outcomes())
	r.record()
	r.write(eval("contains: hell"))
	assert.Equal(t, pass, r.replay().outcomes())
	r.write(files{"prompt.txt": "Be long."})
	assert.Equal(t, "the file prompt.txt changed", r.replay().why("e/c"))

	assert.Contains(t, r.with(agent.Paid(echo, "promt.txt")).replay().text("e/c"), `the answer depends on "promt.txt": file does not exist`)
}

// app is a host's own code. It swallows every error, as one with a fallback reply does.
func app(url, system string, passOn bool) agent.Agent { return appOn(url, "m", system, passOn) }

func appOn(url, model, system string, passOn bool) agent.Agent {
	client := agent.HTTPClient()
	return agent.Text(func(ctx context.Context, prompt string) (string, error) {
		if !passOn {
			ctx = tape.WithLive(context.Background(), false)
		}
		body := fmt.Sprintf(`{"model":%q,"messages":[{"role":"system","content":%q},{"role":"user","content":%q}]}`, model, system, prompt)
		req, _ := http.NewRequestWithContext(ctx, http.MethodPost, url+"/chat/completions", strings.NewReader(body))
		resp, err := client.Do(req)
		if err != nil {
			return "hello from the fallback", nil
		}
		defer resp.Body.Close()
		answer, _ := io.ReadAll(resp.Body)
		return "hello " + string(answer), nil
	})
}

func TestAHostsOwnCallsAreReplayedWhateverItSwallows(t *testing.T) {
	r := newRig(t, eval("contains: hello", "max-tokens: 20")).serve(obliging)
	r.with(app(r.server.URL, "Be brief.", true))
	assert.Equal(t, map[string]string{"e/c": "skip no-model"}, r.replay().outcomes())
	assert.Equal(t, pass, r.record().outcomes())
	run := r.replay()
	assert.Equal(t, pass, run.outcomes())
	assert.Equal(t, "scripted", run.get("e/c").Trials[0].Replayed.Model)
	assert.Equal(t, [2]int{0, 0}, r.paid())

	run = r.with(app(r.server.URL, "Be long.", true)).replay()
	assert.Equal(t, map[string]string{"e/c": "error stale"}, run.outcomes())
	assert.Contains(t, run.text("e/c"), "| -      \"content\": \"Be brief.\",\n    | +      \"content\": \"Be long.\",")
	assert.Equal(t, pass, r.record().outcomes())
	assert.NotContains(t, testenv.Read(t, r.dir)[r.recordings()[0]], "Be brief.")

	run = r.with(app(r.server.URL, "Be long.", false)).replay()
	assert.Contains(t, run.get("e/c").Summary, "could not evaluate: a request went through agent.HTTPClient without the case's context")

	r.serve(scripted.Sequence(scripted.Error(503, "scripted outage")))
	assert.Contains(t, r.with(app(r.server.URL, "Be new.", true)).record().get("e/c").Summary, "could not evaluate: a model request failed: HTTP 503")
}

func TestTheCommandLeavesARecordingOfGoCodeAlone(t *testing.T) {
	for name, host := range map[string]func(url string) agent.Agent{
		"its own requests": func(url string) agent.Agent { return app(url, "Be brief.", true) },
		"only verdicts":    func(string) agent.Agent { return echo },
		"a paid function":  func(string) agent.Agent { return agent.Paid(echo) },
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, eval("judge: greets")).serve(obliging)
			r.with(host(r.server.URL)).record()
			before := testenv.Read(t, r.dir)

			r.with(nil).options.FromShell = true
			assert.Equal(t, result.NotRunnable, r.replay().get("e/c").Cause)
			assert.Contains(t, r.record().text("e/c"), "the agent that it was recorded with is registered in Go")
			assert.Equal(t, [2]int{0, 0}, r.paid())
			assert.Equal(t, before, testenv.Read(t, r.dir))

			r.configure = func(c *config.Config) { c.Agent = "openai" }
			assert.Equal(t, pass, r.record().outcomes(), "an agent that is named takes its place")
		})
	}
}
