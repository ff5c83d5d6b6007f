package engine_test

import (
	"context"
	"maps"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/evals/evals/evaltest/agent"
	"github.com/evals/evals/internal/project/config"
	"github.com/evals/evals/internal/result"
)

const passing = "task: hello\nexpect:\n  - contains: hello\n"

func TestNamesAreUniqueAndOneLevel(t *testing.T) {
	var text strings.Builder
	for _, name := range []string{"a b", "a_b", "a_b~2", "x/y", "x\x1b[0m", "##[error]"} {
		text.WriteString("## " + name + "\n" + passing)
	}
	r := newRig(t, files{"evals/e.md": text.String(), "evals/other.md": "---\nname: e\n---\n## c\n" + passing}).with(echo)
	var ids []string
	for _, c := range r.replay().Cases {
		ids = append(ids, c.ID)
	}
	assert.Equal(t, []string{"e/a_b", "e/a_b~2", "e/a_b~2~2", "e/x-y", "e/x_[0m", "e/#_[error]", "e~2/c"}, ids)
}

func TestAMistakeFailsOnlyWhatItTouches(t *testing.T) {
	r := newRig(t, files{
		"evals/e.md":           "## good\n" + passing + "## typo\ntask: hello\nexpect:\n  - contians: hello\n",
		"evals/bad.eval.yaml":  "cases: [",
		"skills/big/SKILL.md":  skillFile("big", "Large.", "") + strings.Repeat("word ", 9000),
		"skills/tiny/SKILL.md": skillFile("tiny", "Small.", ""),
	}).with(echo)
	run := r.replay()
	assert.Equal(t, map[string]string{
		"e/good": "pass", "e/typo": "error invalid", "evals-bad.eval.yaml": "error invalid", "big/budget": "fail",
	}, run.outcomes())
	assert.Contains(t, run.text("e/typo"), `evals/e.md:8: unknown check "contians"; did you mean "contains"?`)
	assert.Contains(t, run.text("big/budget"), "tokenBudget")
}

func TestNothingToRunIsAFailure(t *testing.T) {
	r := newRig(t, files{"skills/a/SKILL.md": skillFile("a", "A.", ""), "evals/README.md": "## Notes\n"}).with(echo)
	assert.Equal(t, map[string]string{"no_evals": "error invalid"}, r.replay().outcomes())

	r.write(eval("contains: hello"))
	r.options.Tags = []string{"absent"}
	assert.Equal(t, map[string]string{"no_cases": "error invalid"}, r.replay().outcomes())
}

func TestManualEvalsRunOnRequest(t *testing.T) {
	r := newRig(t, files{"evals/e.md": "---\ntrigger: manual\n---\n## c\n" + passing}).with(echo)
	assert.Equal(t, map[string]string{"e/c": "skip on-request"}, r.replay().outcomes())
	r.configure = func(c *config.Config) { c.All = true }
	assert.Equal(t, map[string]string{"e/c": "pass"}, r.replay().outcomes())
	r.configure, r.dir = nil, filepath.Join(r.dir, "evals", "e.md")
	assert.Equal(t, map[string]string{"e/c": "pass"}, r.replay().outcomes())
	assert.Equal(t, "filtered", r.replay().Partial, "one file is not its whole folder")
}

func TestEachCaseIsInExactlyOneShard(t *testing.T) {
	r := newRig(t, manyCases(60)).with(echo)
	whole, merged, total := r.replay().outcomes(), map[string]string{}, 0
	for i := 1; i <= 4; i++ {
		r.configure = func(c *config.Config) { c.Shard = config.Shard{Index: i, Count: 4} }
		run := r.replay()
		assert.NotEmpty(t, run.Cases)
		assert.Empty(t, run.Partial)
		total += len(run.Cases)
		maps.Copy(merged, run.outcomes())
	}
	assert.Equal(t, whole, merged)
	assert.Equal(t, 60, total)
}

func TestThePoolFillsUpAndNoFurther(t *testing.T) {
	const size = 5
	content := manyCases(2)
	for _, name := range []string{"f", "g", "h", "i", "j", "k"} {
		content["evals/"+name+".md"] = content["evals/e.md"]
	}
	var inFlight, over atomic.Int32
	full := make(chan struct{})
	markFull := sync.OnceFunc(func() { close(full) })
	r := newRig(t, content).with(agent.Text(func(ctx context.Context, prompt string) (string, error) {
		defer inFlight.Add(-1)
		if n := inFlight.Add(1); n == size {
			markFull()
		} else if n > size {
			over.Add(1)
		}
		select {
		case <-full:
		case <-ctx.Done():
		}
		return prompt, nil
	}))
	r.configure = func(c *config.Config) { c.Concurrency = size }
	assert.Equal(t, 14, result.Total(r.replay().Cases).Passed)
	assert.Zero(t, over.Load())
}

func TestANameResolvesToARegisteredAgentThenAFile(t *testing.T) {
	saying := func(text string) agent.Agent {
		return agent.Text(func(ctx context.Context, _ string) (string, error) {
			task, _ := agent.TaskFrom(ctx)
			return text + " " + task.Instructions, nil
		})
	}
	of := func(name, want string) string {
		return "---\nagent: " + name + "\n---\n## c\ntask: hi\nexpect:\n  - contains: " + want + "\n"
	}
	r := newRig(t, files{
		"evals/a.md": of("writer", "registered"), "agents/writer/agent.md": "Write.",
		"evals/b.md": of("editor", "host Edit."), "agents/editor/agent.md": "Edit.",
		"evals/c.md": of("editr", "host"),
	}).with(saying("host"))
	r.options.Named = map[string]agent.Agent{"writer": saying("registered")}
	assert.Equal(t, map[string]string{"a/c": "pass", "b/c": "pass", "c/c": "error invalid"}, r.replay().outcomes())

	assert.Contains(t, r.replay().text("c/c"), `evals/c.md:2: there is no agent named "editr": `+
		`it has no file under agents/ and is not under agents in the settings (in Go, evaltest.WithNamedAgent); did you mean "editor"?`)
}

func TestAFlowThatFailsItsVerifyFailsLiveAndInReplay(t *testing.T) {
	r := newRig(t, files{
		"agents/writer/agent.md": "Write.",
		"flows/publish.md":       "1. [[writer]] - Draft it.\n   verify: contains: a missing word\n",
		"evals/e.md":             "---\nflow: publish\n---\n## c\n" + passing,
	}).serve(obliging)
	assert.Equal(t, map[string]string{"e/c": "fail"}, r.record().outcomes())
	assert.Contains(t, r.replay().text("e/c"), "a missing word")
	assert.Equal(t, map[string]string{"e/c": "fail"}, r.replay().outcomes())

	r.edit("flows/publish.md", "a missing word", "hello")
	assert.Contains(t, r.replay().text("e/c"), "stale: the project's file flows/publish.md changed")
	assert.Equal(t, map[string]string{"e/c": "pass"}, r.record().outcomes())
}

func TestAFlowOfRegisteredAgentsIsFree(t *testing.T) {
	r := newRig(t, files{"flows/publish.md": "1. [[writer]] - Draft it.\n", "evals/e.md": "---\nflow: publish\n---\n## c\n" + passing})
	r.options.Named = map[string]agent.Agent{"writer": echo, "unrelated": agent.Paid(echo)}
	assert.Equal(t, map[string]string{"e/c": "pass"}, r.replay().outcomes())
}
