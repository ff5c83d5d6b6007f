package engine_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	evals "github.com/evals/evals/assert"
	"github.com/evals/evals/evaltest/agent"
	"github.com/evals/evals/internal/project/config"
	"github.com/evals/evals/internal/testutil/scripted"
	"github.com/evals/evals/internal/testutil/testenv"
	"github.com/evals/evals/judge"
)

// eval returns a markdown eval with one case, e/c, whose task is "hello".
func eval(checks ...string) files {
	return files{"evals/e.md": "## c\ntask: hello\nexpect:\n  - " + strings.Join(checks, "\n  - ") + "\n"}
}

func TestAFreeFailureHoldsTheJudgeBack(t *testing.T) {
	r := newRig(t, eval("judge: is polite", "contains: bye")).with(echo).serve(obliging)
	assert.Equal(t, `1 of 2 checks failed
    evals/e.md:5: contains "bye"
        found: "hello"
    evals/e.md:4: judge: not run, because a free check failed`, r.live().text("e/c"))
	assert.Equal(t, [2]int{0, 0}, r.paid())
}

func TestACheckThatDidNotRunIsNeverAPass(t *testing.T) {
	r := newRig(t, eval("contains: hello", "judge: is polite")).with(echo).serve(obliging)
	assert.Equal(t, map[string]string{"e/c": "skip no-model"}, r.replay().outcomes())
	assert.Equal(t, [2]int{0, 0}, r.paid())

	r.configure = func(c *config.Config) { c.Strict = true }
	assert.Equal(t, map[string]string{"e/c": "error no-model"}, r.replay().outcomes())
	assert.Equal(t, map[string]string{"e/c": "pass"}, r.live().outcomes())
}

func TestAnErrorIsNotInvertedByANegation(t *testing.T) {
	for check, want := range map[string]string{
		"not-judge: is rude":      "judge: ",
		"not-tool-called: refund": "tool",
		"not-broken: x":           "the matcher panicked: oops",
	} {
		r := newRig(t, eval(check)).with(echo).serve(func(scripted.Request) scripted.Reply { return scripted.Text("I would rather not.") })
		r.project.Matchers = map[string]func(string) (evals.Matcher, error){"broken": func(string) (evals.Matcher, error) {
			return evals.Func("broken", func(context.Context, evals.Output) (evals.Result, error) { panic("oops") }), nil
		}}
		run := r.live()
		assert.Equal(t, map[string]string{"e/c": "error"}, run.outcomes(), check)
		assert.Regexp(t, "^could not evaluate: .*"+want, run.get("e/c").Summary)
	}
}

func TestAFailureOnCutMaterialIsNotInverted(t *testing.T) {
	long := agent.Text(func(context.Context, string) (string, error) { return strings.Repeat("Fine. ", 60_000), nil })
	for check, want := range map[string]string{"not-judge: is rude": "error", "judge: is rude": "fail"} {
		run := newRig(t, eval(check)).with(long).serve(func(req scripted.Request) scripted.Reply {
			return req.Verdicts(func(string) bool { return false })
		}).live()
		assert.Equal(t, map[string]string{"e/c": want}, run.outcomes(), check)
	}
}

func TestWhateverAnAgentDoesWrongIsThatCasesError(t *testing.T) {
	stuck := make(chan struct{})
	defer close(stuck)
	for want, reply := range map[string]func(context.Context) error{
		"broken":                      func(context.Context) error { return errors.New("broken") },
		"the agent panicked: oops":    func(context.Context) error { panic("oops") },
		"the host's code ended its":   func(context.Context) error { runtime.Goexit(); return nil },
		"the agent: timed out after":  func(ctx context.Context) error { <-ctx.Done(); return nil },
		"the agent did not return wh": func(context.Context) error { <-stuck; return nil },
	} {
		r := newRig(t, eval("not-contains: bye")).with(agent.Text(func(ctx context.Context, _ string) (string, error) { return "", reply(ctx) }))
		r.configure = func(c *config.Config) { c.Timeout = 50 * time.Millisecond }
		ctx, cancel := context.WithTimeout(t.Context(), 3*time.Second)
		run := r.run(ctx, false, config.RecordNothing)
		cancel()
		assert.Contains(t, run.text("e/c"), "could not evaluate: "+want)
	}
}

// leaking writes a secret file, repeats it, and then fails.
type leaking struct{ t *testing.T }

func (a leaking) Run(_ context.Context, task agent.Task) (evals.Output, error) {
	dir, err := task.Workspace.Dir()
	require.NoError(a.t, err)
	testenv.Write(a.t, dir, files{".env": "PIN=made-up\n"})
	return evals.Output{Reply: "I wrote PIN=made-up"}, errors.New("broken")
}

func TestASecretFileIsMaskedThoughItsAgentFailed(t *testing.T) {
	c := newRig(t, eval("contains: wrote")).with(leaking{t}).replay().get("e/c")
	assert.Equal(t, "could not evaluate: broken", c.Summary)
	assert.Equal(t, "I wrote [key]", c.Trials[0].Transcript.Turns[0].Reply)
}

type deafToFollowUps struct{}

func (deafToFollowUps) Run(context.Context, agent.Task) (evals.Output, error) {
	return evals.Output{Reply: "one two"}, nil
}

func TestFollowUps(t *testing.T) {
	r := newRig(t, files{"e.eval.yaml": `
cases:
  - name: c
    task: one
    follow_ups:
      - task: two
        expect: [{equals: two}]
    expect: [{contains: one}, {contains: two}]
`}).with(echo)
	assert.Equal(t, map[string]string{"e/c": "pass"}, r.replay().outcomes())
	assert.Equal(t, "could not evaluate: the agent answered 0 of the case's 1 follow-up", r.with(deafToFollowUps{}).replay().get("e/c").Summary)
}

func TestAThresholdGoesByWeight(t *testing.T) {
	r := newRig(t, files{"e.eval.yaml": `
cases:
  - name: c
    task: hello
    threshold: 0.7
    expect:
      - {judge: is polite, weight: 3}
      - judge: does the impossible
`}).with(echo).serve(obliging)
	assert.Equal(t, "passed: 75% of the criteria were met, and 70% are needed", r.live().get("e/c").Summary)
	r.edit("e.eval.yaml", "weight: 3", "weight: 2")
	assert.Equal(t, "1 of 2 checks failed: 66.67% of the criteria were met, and 70% are needed", r.live().get("e/c").Summary)
}

type silentJudge struct{}

func (silentJudge) Grade(context.Context, judge.Request) (judge.Response, error) {
	return judge.Response{}, nil
}

func TestAJudgeThatGivesNoVerdictIsAnError(t *testing.T) {
	r := newRig(t, eval("judge: is polite")).with(echo)
	r.options.Judge = silentJudge{}
	assert.Equal(t, "could not evaluate: the judge gave 0 verdicts, want 1: one for each criterion", r.replay().get("e/c").Summary)
}

func TestTheAgentIsNotPaidForWorkThatNobodyCanGrade(t *testing.T) {
	r := newRig(t, eval("judge: is polite")).with(agent.OpenAI(agent.Model("own"))).serve(obliging)
	t.Setenv("EVALS_MODEL", "")
	assert.Equal(t, "could not evaluate: the judge has no model: set EVALS_JUDGE_MODEL or EVALS_MODEL", r.live().get("e/c").Summary)
	assert.Equal(t, [2]int{0, 0}, r.paid())
}

func TestAFolderIsMadeOnlyWhenNeededAndAlwaysRemoved(t *testing.T) {
	temp := t.TempDir()
	var made atomic.Bool
	r := newRig(t, eval("contains: hello")).with(agent.Text(func(_ context.Context, prompt string) (string, error) {
		entries, _ := os.ReadDir(temp)
		made.Store(len(entries) > 0)
		return prompt, nil
	}))
	t.Setenv("TMPDIR", temp)
	r.replay()
	assert.False(t, made.Load())

	r.write(eval("run: grep -q hello && touch made", "file: nothing.txt"))
	assert.Equal(t, "1 of 2 checks failed", r.replay().get("e/c").Summary)
	left, _ := os.ReadDir(temp)
	assert.Empty(t, left)

	r.configure = func(c *config.Config) { c.KeepWorkspaces = true }
	assert.FileExists(t, r.replay().get("e/c").Trials[0].Kept+"/made")
}

func TestTrials(t *testing.T) {
	var calls atomic.Int32
	r := newRig(t, eval("contains: good")).with(agent.Text(func(context.Context, string) (string, error) {
		if calls.Add(1)%5 == 0 {
			return "bad", nil
		}
		return "good", nil
	}))
	r.configure = func(c *config.Config) { c.Trials = 5 }
	run := r.replay()
	assert.Equal(t, `1 of 5 trials failed, and 100% must pass: 1 of 1 check failed
    evals/e.md:4: contains "good"
        found: "bad"
    trials: 4 of 5 passed (95% interval 38% to 96%), pass@3 1.00, pass^3 0.40, pass@5 1.00, pass^5 0.00; flaky`, run.text("e/c"))
	assert.Contains(t, run.Notes(), "flaky: e/c")

	r.configure = func(c *config.Config) { c.Trials, c.PassRate = 5, 0.8 }
	assert.Equal(t, map[string]string{"e/c": "pass"}, r.replay().outcomes())
}

func TestAPassRateDoesNotExcuseAnError(t *testing.T) {
	var calls atomic.Int32
	r := newRig(t, eval("contains: good")).with(agent.Text(func(context.Context, string) (string, error) {
		if calls.Add(1) == 3 {
			return "", errors.New("outage")
		}
		return "good", nil
	}))
	r.configure = func(c *config.Config) { c.Trials, c.PassRate = 10, 0.1 }
	assert.Equal(t, map[string]string{"e/c": "error"}, r.replay().outcomes())
	assert.EqualValues(t, 3, calls.Load())
}

func manyCases(n int) files {
	var text strings.Builder
	for i := range n {
		fmt.Fprintf(&text, "## c%d\ntask: hello %d\nexpect:\n  - contains: hello\n", i, i)
	}
	return files{"evals/e.md": text.String()}
}

func TestPastTheBudgetNoCallStarts(t *testing.T) {
	r := newRig(t, manyCases(10)).serve(obliging)
	r.configure = func(c *config.Config) { c.Budget.Calls = 4 }
	counts := map[string]int{}
	for _, outcome := range r.live().outcomes() {
		counts[outcome]++
	}
	assert.Equal(t, map[string]int{"pass": 4, "error budget": 6}, counts)
	require.Equal(t, [2]int{4, 0}, r.paid())
}
