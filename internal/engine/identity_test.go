package engine_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	check "github.com/evals/evals/assert"
	"github.com/evals/evals/evaltest/agent"
	"github.com/evals/evals/internal/project/config"
	"github.com/evals/evals/internal/result"
	"github.com/evals/evals/internal/testutil/scripted"
	"github.com/evals/evals/internal/testutil/testenv"
	"github.com/evals/evals/judge"
)

var (
	fail  = map[string]string{"e/c": "fail"}
	stale = map[string]string{"e/c": "error stale"}
)

func saying(reply string) agent.Agent {
	return agent.Paid(agent.Text(func(context.Context, string) (string, error) { return reply, nil }))
}

// as runs the rig from a test of this package.
func (r *rig) as(test string, a agent.Agent) *rig {
	r.options.Test = "TestTrials/" + test
	return r.with(a)
}

func TestTwoPaidAgentsEachHaveTheirOwnAnswer(t *testing.T) {
	r := newRig(t, eval("contains: hello"))
	assert.Equal(t, pass, r.as("good", saying("hello")).record().outcomes())
	assert.Equal(t, "the agent's answer was recorded for another test", r.as("broken", saying("oops")).replay().why("e/c"))
	assert.Equal(t, fail, r.record().outcomes())
	assert.Equal(t, fail, r.replay().outcomes())
	assert.Equal(t, pass, r.as("good", saying("hello")).replay().outcomes())
}

func TestARenamedTestKeepsItsAnswers(t *testing.T) {
	r := newRig(t, eval("contains: hello")).with(saying("hello"))
	r.options.Test = "TestThatIsNoLongerDeclared"
	r.record()
	assert.Equal(t, pass, r.as("renamed", saying("hello")).replay().outcomes())
	assert.Zero(t, result.Total(r.record().Cases).Spent.Calls)
	assert.NotContains(t, testenv.Read(t, r.dir)[r.recordings()[0]], "NoLonger")
}

func TestARenamedTestLosesNothingToAnother(t *testing.T) {
	r := newRig(t, eval("contains: hello"))
	r.as("other", saying("hello")).record()
	r.options.Test = "TestThatIsNoLongerDeclared"
	r.with(saying("oops")).record()
	r.as("other", saying("hello")).run(t.Context(), true, config.RecordAll)
	assert.Equal(t, fail, r.as("renamed", saying("oops")).replay().outcomes())
}

func TestTwoModelsAndTwoJudgesEvictNothing(t *testing.T) {
	r := newRig(t, eval("contains: hello", "judge: is polite")).serve(obliging)
	pairs := [][2]string{{"small", "strict"}, {"large", "strict"}, {"small", "lenient"}}
	use := func(pair [2]string) {
		r.configure = func(c *config.Config) { c.Model, c.JudgeModel = pair[0], pair[1] }
	}
	for i, want := range [][2]int{{1, 1}, {1, 0}, {0, 1}} {
		use(pairs[i])
		r.record()
		assert.Equal(t, want, r.paid(), "%v", pairs[i])
	}
	for _, pair := range pairs {
		use(pair)
		assert.Equal(t, pass, r.replay().outcomes(), "%v", pair)
	}
}

func TestAWrapperIsRecordedThroughAndRunsInEveryReplay(t *testing.T) {
	r := newRig(t, eval("contains: hello", "file: a.txt")).serve(using(scripted.Tool("write_file", "path", "a.txt", "content", "hello")))
	var suffix string
	inner := struct{ agent.Agent }{agent.OpenAI()}
	r.with(agent.Func(func(ctx context.Context, task agent.Task) (check.Output, error) {
		task.Prompt += suffix
		out, err := inner.Run(ctx, task)
		dir, _ := task.Workspace.Dir()
		text, _ := os.ReadFile(filepath.Join(dir, "a.txt"))
		out.Reply = string(text)
		return out, err
	}))
	assert.Equal(t, pass, r.record().outcomes())
	assert.Equal(t, pass, r.replay().outcomes())
	assert.Equal(t, [2]int{0, 0}, r.paid())
	suffix = " Be brief."
	assert.Equal(t, "the prompt changed", r.replay().why("e/c"))
}

func TestAWrapperCannotSwallowARefusal(t *testing.T) {
	r := newRig(t, eval("not-contains: refund")).with(agent.Func(func(ctx context.Context, task agent.Task) (check.Output, error) {
		out, _ := agent.OpenAI().Run(ctx, task)
		return out, nil
	}))
	assert.Equal(t, map[string]string{"e/c": "skip no-model"}, r.replay().outcomes())
}

func TestAWrapperMayRetryOrFallBack(t *testing.T) {
	for name, second := range map[string]string{"retry": "first", "fallback": "second"} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, eval("contains: hello")).serve(scripted.Sequence(scripted.Error(400, "scripted refusal"), scripted.Text("hello")))
			r.with(agent.Func(func(ctx context.Context, task agent.Task) (check.Output, error) {
				if out, err := agent.OpenAI(agent.Model("first")).Run(ctx, task); err == nil {
					return out, nil
				}
				return agent.OpenAI(agent.Model(second)).Run(ctx, task)
			}))
			assert.Equal(t, pass, r.record().outcomes())
			assert.Equal(t, pass, r.replay().outcomes())
		})
	}
}

type paidMatcher struct{ calls *atomic.Int32 }

func (paidMatcher) String() string { return "is fine" }
func (paidMatcher) Paid() bool     { return true }

func (m paidMatcher) Match(_ context.Context, out check.Output) (check.Result, error) {
	m.calls.Add(1)
	return check.Result{Pass: out.Reply == "hello", Score: 0.5}, nil
}

func TestTheHostsPaidMatcherAndJudgeAreGatedAndRecorded(t *testing.T) {
	var calls atomic.Int32
	r := newRig(t, eval("fine: yes", "judge: is polite")).with(echo)
	r.project.Matchers = map[string]func(string) (check.Matcher, error){"fine": func(string) (check.Matcher, error) { return paidMatcher{&calls}, nil }}
	r.options.Judge = judge.Paid(judge.Func(func(context.Context, judge.Request) ([]judge.Verdict, error) {
		calls.Add(1)
		return []judge.Verdict{{Pass: true}}, nil
	}))
	assert.Equal(t, map[string]string{"e/c": "skip no-model"}, r.replay().outcomes())
	assert.Zero(t, calls.Load())
	assert.Equal(t, 2, r.record().get("e/c").JudgeSpent.Calls)

	run := r.replay()
	assert.Equal(t, pass, run.outcomes())
	assert.InDelta(t, 0.5, run.get("e/c").Trials[0].Checks[0].Score, 0)
	assert.EqualValues(t, 2, calls.Load())

	r.edit("evals/e.md", "task: hello", "task: goodbye")
	assert.Equal(t, stale, r.replay().outcomes())
}

func TestARenamedCaseOrFileFindsItsAnswer(t *testing.T) {
	renames := map[string]func(*rig) string{
		"case": func(r *rig) string { r.edit("evals/e.md", "## c", "## d"); return "e/d" },
		"file": func(r *rig) string {
			require.NoError(r.t, os.Rename(filepath.Join(r.dir, "evals/e.md"), filepath.Join(r.dir, "evals/f.md")))
			return "f/c"
		},
	}
	for name, rename := range renames {
		for _, own := range []bool{false, true} {
			t.Run(fmt.Sprint(name, " ", own), func(t *testing.T) {
				r := newRig(t, eval("contains: goodbye")).serve(obliging)
				if r.configure = func(c *config.Config) { c.Trials, c.PassRate = 2, 0.5 }; own {
					r.with(app(r.server.URL, "Be brief.", true))
				}
				r.record()
				old, want := r.recordings(), map[string]string{rename(r): "fail"}
				assert.Equal(t, want, r.replay().outcomes())

				assert.Equal(t, want, r.record().outcomes())
				assert.Equal(t, [2]int{0, 0}, r.paid())
				assert.Len(t, r.recordings(), 1)
				assert.NotEqual(t, old, r.recordings(), "it has moved")
				assert.Equal(t, want, r.replay().outcomes())
			})
		}
	}
}

func TestACaseWithNoRecordingBesideOthersIsAnError(t *testing.T) {
	r := newRig(t, manyCases(1)).serve(obliging)
	r.record()
	r.write(manyCases(2))
	r.write(files{"evals/other.md": eval("contains: hello")["evals/e.md"]})
	assert.Equal(t, map[string]string{"e/c0": "pass", "e/c1": "error stale", "other/c": "skip no-model"}, r.replay().outcomes())

	r.write(files{"evals/e.md": "## renamed\ntask: and edited\nexpect:\n  - contains: x\n"})
	assert.Equal(t, "the case has no recording, and one beside it belongs to no case", r.replay().why("e/renamed"))
}

func TestAnswersAreKeptWhenTheHostThenFails(t *testing.T) {
	for name, wrap := range map[string]func(agent.Agent) agent.Agent{
		"free": func(a agent.Agent) agent.Agent { return a },
		"paid": func(a agent.Agent) agent.Agent { return agent.Paid(a) },
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, eval("contains: hello")).serve(obliging)
			locked := errors.New("database is locked")
			r.with(wrap(agent.Func(func(ctx context.Context, task agent.Task) (out check.Output, _ error) {
				for i := range 10 {
					out, _ = app(r.server.URL, fmt.Sprint("Step ", i), true).Run(ctx, task)
				}
				return out, locked
			})))
			assert.Equal(t, map[string]string{"e/c": "error"}, r.record().outcomes())
			locked = nil
			assert.Equal(t, pass, r.record().outcomes())
			assert.Equal(t, [2]int{0, 0}, r.paid())
			assert.Equal(t, pass, r.replay().outcomes())
			assert.NotContains(t, testenv.Read(t, r.dir)[r.recordings()[0]], "incomplete")
		})
	}
}

func TestAnOutageInTheToolLoopCostsOnlyWhatIsMissing(t *testing.T) {
	var down atomic.Bool
	calls := make([]scripted.Call, 5)
	for i := range calls {
		calls[i] = scripted.Tool("write_file", "path", fmt.Sprint(i, ".txt"), "content", "x")
	}
	r := newRig(t, eval("file: 4.txt")).serve(func(req scripted.Request) scripted.Reply {
		if down.Load() && len(req.Results()) == len(calls) {
			return scripted.Error(400, "scripted outage")
		}
		return using(calls...)(req)
	})
	down.Store(true)
	assert.Equal(t, map[string]string{"e/c": "error"}, r.record().outcomes())
	down.Store(false)
	run := r.record()
	assert.Equal(t, pass, run.outcomes())
	assert.Equal(t, [2]int{1, 0}, r.paid())
	assert.Equal(t, 6, run.get("e/c").Trials[0].Transcript.Usage.Calls)

	down.Store(true)
	assert.True(t, r.run(t.Context(), true, config.RecordAll).Failed())
	assert.Equal(t, pass, r.replay().outcomes(), "nothing is replaced by less")
}

func TestAModelInAVariableNamedLikeAKeyIsCompared(t *testing.T) {
	r := newRig(t, eval("contains: hello")).serve(obliging)
	for name, subject := range map[string]func(model string) agent.Agent{
		"request": func(model string) agent.Agent { return appOn(r.server.URL, model, "Be brief.", true) },
		"command": func(model string) agent.Agent {
			return agent.Paid(agent.Command("env", "MODEL_KEY="+model, "echo", "hello"))
		},
	} {
		run := func(model string, how func() results) map[string]string {
			t.Setenv("MODEL_KEY", model)
			r.as(name, subject(model))
			return how().outcomes()
		}
		assert.Equal(t, pass, run("a-small-model-of-2026", r.record), name)
		assert.Equal(t, pass, run("a-small-model-of-2026", r.replay), name)
		assert.Equal(t, stale, run("a-large-model-of-2026", r.replay), name)
	}
	for _, text := range testenv.Read(t, r.dir) {
		assert.NotContains(t, text, "a-small-model-of-2026", "it may be a key after all")
	}
}

func TestRecordingAgainWithTheSameAnswersChangesNothing(t *testing.T) {
	for _, own := range []bool{false, true} {
		r := newRig(t, eval("contains: hello", "judge: is polite")).serve(obliging)
		if own {
			r.with(app(r.server.URL, strings.Repeat("Be brief.\n", 50), true))
		}
		r.record()
		before := testenv.Read(t, r.dir)
		r.run(t.Context(), true, config.RecordAll)
		assert.Equal(t, [2]int{1, 1}, r.paid())
		assert.Equal(t, before, testenv.Read(t, r.dir))
	}
}

func TestTheSizeOfTriggerRecordingsIsLinearInSkills(t *testing.T) {
	size := func(skills int) (bytes int) {
		content := files{}
		for i := range skills {
			name := fmt.Sprint("s", i)
			content["skills/"+name+"/SKILL.md"] = skillFile(name, "Handles topic "+name+".", "")
			content["skills/"+name+"/evals/triggers.json"] = `[{"query": "about ` + name + `", "should_trigger": false}]`
		}
		r := newRig(t, content).serve(obliging)
		require.Equal(t, skills, result.Total(r.record().Cases).Spent.Calls)
		r.edit("skills/s7/SKILL.md", "Handles", "Deals with")
		assert.Equal(t, "the description of skill s7 changed", r.replay().why("s1/triggers/about-s1"))
		for name, text := range testenv.Read(t, r.dir) {
			if strings.Contains(name, ".recordings/") {
				bytes += len(text)
			}
		}
		return bytes
	}
	assert.Less(t, size(120), 5*size(30))
}
