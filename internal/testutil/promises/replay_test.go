package promises

import (
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"
	"pgregory.net/rapid"

	"github.com/evals/evals/assert"
	"github.com/evals/evals/evaltest/agent"
	"github.com/evals/evals/internal/engine"
	"github.com/evals/evals/internal/result"
	"github.com/evals/evals/internal/tape"
	"github.com/evals/evals/internal/testutil/testenv"
	"github.com/evals/evals/internal/text/digest"
	"github.com/evals/evals/internal/text/jsonenc"
	"github.com/evals/evals/judge"
)

var (
	words = []string{"red", "green", "blue"}
	paths = []string{"a.txt", "out/b.txt", "node_modules/c.js", "__pycache__/d.pyc", "given.txt"}
)

// chance returns a source that depends on all of inputs, and on nothing else.
func chance(inputs ...string) *rand.Rand {
	var seed [32]byte
	copy(seed[:], digest.Of(inputs...))
	return rand.New(rand.NewChaCha8(seed))
}

func pick(r *rand.Rand, from []string) string { return from[r.IntN(len(from))] }

// A world is everything that a case's outcome depends on.
type world struct {
	Name, Prompt, FollowUp, Fixture, System, Rubric, Model, Agent string
	Checks                                                        []string
}

var (
	word  = rapid.SampledFrom(words)
	check = rapid.Custom(func(t *rapid.T) string {
		not := rapid.SampledFrom([]string{"", "not-"}).Draw(t, "not")
		path, w := rapid.SampledFrom(paths).Draw(t, "path"), word.Draw(t, "word")
		return not + rapid.SampledFrom([]string{
			"contains: " + w, "matches: ^" + w, "tool-called: " + w, "judge: is " + w, "max-tokens: 12",
			"file: " + path, "file-created: " + path, "file-unchanged: given.txt",
			"run: test -x " + path, "run: grep -qs " + w + " " + path + " || exit 1",
		}).Draw(t, "check")
	})
	edits = map[string]func(*rapid.T, *world){
		"name":      func(t *rapid.T, w *world) { w.Name = word.Draw(t, "name") },
		"prompt":    func(t *rapid.T, w *world) { w.Prompt = word.Draw(t, "prompt") },
		"follow-up": func(t *rapid.T, w *world) { w.FollowUp = rapid.SampledFrom([]string{"", "more"}).Draw(t, "follow-up") },
		"fixture":   func(t *rapid.T, w *world) { w.Fixture = word.Draw(t, "fixture") },
		"system":    func(t *rapid.T, w *world) { w.System = word.Draw(t, "system") },
		"rubric":    func(t *rapid.T, w *world) { w.Rubric = word.Draw(t, "rubric") },
		"model":     func(t *rapid.T, w *world) { w.Model = word.Draw(t, "model") },
		"agent": func(t *rapid.T, w *world) {
			w.Agent = rapid.SampledFrom([]string{"paid", "wrapped", "app"}).Draw(t, "agent")
		},
		"checks": func(t *rapid.T, w *world) { w.Checks = rapid.SliceOfNDistinct(check, 1, 2, kindOf).Draw(t, "checks") },
	}
	editNames = []string{"name", "prompt", "follow-up", "fixture", "system", "rubric", "model", "agent", "checks"}
)

// kindOf keeps a check and its negation, which the loader refuses, out of one case.
func kindOf(check string) string { return strings.TrimPrefix(check, "not-") }

// act does what r says: it writes or removes files, calls a tool and replies.
func act(r *rand.Rand, task agent.Task) (assert.Output, error) {
	dir, err := task.Workspace.Dir()
	for range r.IntN(3) {
		path := filepath.Join(dir, pick(r, paths))
		if _ = os.Remove(path); err == nil && r.IntN(4) > 0 {
			_ = os.MkdirAll(filepath.Dir(path), 0o777)
			err = os.WriteFile(path, []byte(pick(r, words)), []os.FileMode{0o644, 0o755, 0o600}[r.IntN(3)])
		}
	}
	return assert.Output{
		Reply: pick(r, words), ToolCalls: []assert.ToolCall{{Name: pick(r, words)}}, Usage: assert.Usage{InputTokens: 1 + r.IntN(20)},
	}, err
}

// run writes w out and runs it. Each model is a pure function of what it is given.
func (w world) run(f folder, mode tape.Mode) *result.Case {
	eval := fmt.Sprintf("cases:\n- name: %s\n  task: %s\n  fixtures: [given.txt]\n  expect: [{%s}]\n", w.Name, w.Prompt, strings.Join(w.Checks, "}, {"))
	if w.FollowUp != "" {
		eval += "  follow_ups: [" + w.FollowUp + "]\n"
	}
	f.write("evals/e.eval.yaml", eval)
	f.write("evals/given.txt", w.Fixture)
	f.write("system.txt", w.System)
	f.write("rubric.txt", w.Rubric)

	paid := agent.Paid(agent.Func(func(_ context.Context, task agent.Task) (assert.Output, error) {
		require.NotEqual(f.t, tape.Replay, mode, "an agent was paid in a replay")
		return act(chance(task.Prompt, task.Model, w.Fixture, w.System, fmt.Sprint(task.History)), task)
	}), filepath.Join(f.dir, "system.txt"))
	transport := agent.Transport(endpoint(func(request string) (string, string) {
		require.NotEqual(f.t, tape.Replay, mode, "a request was sent in a replay")
		return "application/json", jsonenc.Compact(map[string]string{"model": w.Model, "text": digest.Of(request)})
	}))
	subject := map[string]agent.Agent{
		"paid":    paid,
		"wrapped": struct{ agent.Agent }{paid},
		"app": agent.Func(func(ctx context.Context, task agent.Task) (assert.Output, error) {
			answer, _ := post(ctx, transport, jsonenc.Compact(map[string]string{"model": task.Model, "system": w.System, "input": task.Prompt}))
			return act(chance(gjson.Get(answer, "text").Str), task)
		}),
	}[w.Agent]
	grader := judge.Paid(judge.Func(func(_ context.Context, req judge.Request) (verdicts []judge.Verdict, _ error) {
		require.NotEqual(f.t, tape.Replay, mode, "a judge was paid in a replay")
		for _, criterion := range req.Criteria {
			verdicts = append(verdicts, judge.Verdict{Pass: chance(criterion, req.Model, w.Rubric, req.Output.Text(), fmt.Sprint(req.Output.Changes)).IntN(2) == 0})
		}
		return verdicts, nil
	}), filepath.Join(f.dir, "rubric.txt"))
	return f.run(mode, w.Model, engine.Options{Agent: subject, Judge: grader}, false)
}

func TestAReplayGivesTheLiveOutcomeOrIsStale(t *testing.T) {
	testenv.Slow(t)
	t.Parallel()
	seen := map[string]int{}
	rapid.Check(t, func(t *rapid.T) {
		f := newFolder(t)
		var w world
		for _, name := range editNames {
			edits[name](t, &w)
		}
		for range rapid.IntRange(1, 2).Draw(t, "rounds") {
			live := w.run(f, tape.Off)
			recorded, replayed := w.run(f, tape.RecordMissing), w.run(f, tape.Replay)
			require.Equal(t, live.Outcome, recorded.Outcome, "recording: %s", describe(recorded))
			require.Equal(t, live.Outcome, replayed.Outcome, "replaying: %s", describe(replayed))

			edits[rapid.SampledFrom(editNames).Draw(t, "edit")](t, &w)
			if replayed = w.run(f, tape.Replay); replayed.Cause != result.Stale {
				require.Equal(t, w.run(f, tape.Off).Outcome, replayed.Outcome, "after the edit: %s", describe(replayed))
			}
			seen[string(replayed.Outcome)+string(replayed.Cause)]++
		}
	})
	for _, ending := range []string{"pass", "fail", "errorstale"} {
		require.NotZero(t, seen[ending], "the inputs should lead to every ending: %v", seen)
	}
}
