package engine_test

import (
	"context"
	"fmt"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"

	check "github.com/evals/evals/assert"
	"github.com/evals/evals/evaltest/agent"
	"github.com/evals/evals/internal/project/config"
	"github.com/evals/evals/internal/testutil/scripted"
	"github.com/evals/evals/internal/testutil/testenv"
	"github.com/evals/evals/judge"
)

// judging is a paid judge of the host's that gives one verdict on everything.
func judging(verdict bool) judge.Judge {
	return judge.Paid(judge.Func(func(context.Context, judge.Request) ([]judge.Verdict, error) {
		return []judge.Verdict{{Pass: verdict}}, nil
	}))
}

func TestAFlowIsNotSharedBetweenTheHostsJudges(t *testing.T) {
	r := newRig(t, files{
		"agents/w/agent.md": "---\nname: w\n---\nWrite.\n",
		"flows/f.md":        "1. [[w]] - Draft.\n   verify: judge: is good\n",
		"evals/e.md":        "---\nflow: f\n---\n## c\ntask: hello\nexpect:\n  - not-contains: zzz\n",
	}).serve(obliging)
	for _, run := range []func() results{r.record, r.replay} {
		r.options.Test, r.options.Judge = "TestTrials/lenient", judging(true)
		assert.Equal(t, pass, run().outcomes())
		r.options.Test, r.options.Judge = "TestTrials/strict", judging(false)
		assert.Equal(t, fail, run().outcomes())
	}
}

func TestRenamedCasesWithOnePromptTakeNeitherAnswer(t *testing.T) {
	const one = "task: same\nexpect:\n  - contains: good\n"
	r := newRig(t, files{"evals/e.md": "## a\n" + one + "## b\n" + one}).serve(scripted.Sequence(scripted.Text("good"), scripted.Text("bad")))
	r.record()
	r.write(files{"evals/e.md": "## c\n" + one + "## d\n" + one})
	assert.Equal(t, map[string]string{"e/c": "error stale", "e/d": "error stale"}, r.replay().outcomes())
}

func TestRenumberedCasesFindTheirAnswers(t *testing.T) {
	numbered := func(prompts ...string) files {
		text := ""
		for i, prompt := range prompts {
			text += fmt.Sprintf("## %d\ntask: %s\nexpect:\n  - contains: %[2]s\n", i, prompt)
		}
		return files{"evals/e.md": text}
	}
	r := newRig(t, numbered("one", "two", "three")).serve(obliging)
	r.record()
	r.write(numbered("two", "three"))
	assert.False(t, r.replay().Failed())
	assert.False(t, r.record().Failed())
	assert.Equal(t, [2]int{0, 0}, r.paid())
	assert.False(t, r.replay().Failed())
}

func TestTheCommandAndATestSeeTheLastAnswer(t *testing.T) {
	good, bad := scripted.Text("good"), scripted.Text("bad")
	r := newRig(t, eval("contains: good")).serve(scripted.Sequence(good, bad, good))
	tests := []string{"TestTrials", ""}
	for i, want := range []map[string]string{pass, fail, pass} {
		r.options.Test = tests[i%2]
		r.run(t.Context(), true, config.RecordAll)
		for _, r.options.Test = range tests {
			assert.Equal(t, want, r.replay().outcomes(), "recording %d, replayed by %q", i, r.options.Test)
		}
	}
}

func TestATestThatNamesNoModelDoesNotTakeAnothersChoice(t *testing.T) {
	r := newRig(t, eval("contains: hello")).serve(obliging)
	r.as("big", agent.OpenAI(agent.Model("big"))).record()
	r.configure = func(c *config.Config) { c.Model = "" }
	t.Setenv("EVALS_MODEL", "")
	assert.Equal(t, stale, r.as("default", nil).replay().outcomes())
}

func TestAnInterruptedRenewalIsFinished(t *testing.T) {
	good, bad := scripted.Text("good"), scripted.Text("bad")
	replies, down := scripted.Sequence(good, bad), false
	r := newRig(t, eval("judge: is good")).serve(func(req scripted.Request) scripted.Reply {
		switch {
		case !req.IsJudge():
			return replies(req)
		case down:
			return scripted.Error(400, "scripted outage")
		}
		return req.Verdicts(func(string) bool { return !strings.Contains(req.Material(), "bad") })
	})
	r.record()
	down = true
	r.run(t.Context(), true, config.RecordAll)
	down = false
	assert.Equal(t, fail, r.record().outcomes())
	assert.Equal(t, [2]int{0, 1}, r.paid())
}

func TestAVerdictOnAFolderBelongsToTheRunThatLeftIt(t *testing.T) {
	installing := func(name string) agent.Agent {
		return agent.Paid(agent.Func(func(_ context.Context, task agent.Task) (check.Output, error) {
			dir, _ := task.Workspace.Dir()
			testenv.Write(t, dir, files{"node_modules/" + name: "x"})
			return check.Output{Reply: "done"}, nil
		}))
	}
	r := newRig(t, eval("contains: done"))
	r.as("good", installing("right")).record()
	r.as("broken", installing("wrong")).record()
	r.write(eval("file: node_modules/right"))
	assert.Equal(t, pass, r.as("good", installing("right")).record().outcomes())
	assert.Equal(t, stale, r.as("broken", installing("wrong")).replay().outcomes())
	assert.Equal(t, fail, r.record().outcomes())
}

func TestAPaidMatcherDependsOnItsValue(t *testing.T) {
	var calls atomic.Int32
	r := newRig(t, eval("fine: one")).with(echo)
	r.project.Matchers = map[string]func(string) (check.Matcher, error){
		"fine": func(value string) (check.Matcher, error) { return check.Keyed(paidMatcher{&calls}, value), nil },
	}
	r.record()
	assert.Equal(t, pass, r.replay().outcomes())
	r.write(eval("fine: two"))
	assert.Equal(t, "the check changed", r.replay().why("e/c"))
}
