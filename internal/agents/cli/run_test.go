//go:build unix

package cli_test

import (
	"context"
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	evals "github.com/evals/evals/assert"
	"github.com/evals/evals/evaltest/agent"
	"github.com/evals/evals/internal/sys/proc"
	"github.com/evals/evals/internal/tape"
)

// codexSessionFile is the script that writes what Codex keeps beside its stream.
func codexSessionFile(thread string) string {
	return `d=$CODEX_HOME/sessions/1/2/3; mkdir -p "$d"; ` + codex.play("session_file") + ` > "$d/rollout-` + thread + `.jsonl"; `
}

func TestTriggerHit(t *testing.T) {
	// Two end at their limit of one turn. Codex would go on.
	then := map[string]string{"claude": "; exit 1", "codex": "; sleep 60", "gemini": "; exit 53"}
	forEach(t, func(t *testing.T, s subject) {
		f := newFake(t, s, s.play("trigger_hit")+then[s.name])
		task := greetTask(t, "app")
		task.TriggerOnly, task.FollowUps = true, []string{"never sent"}
		out, err := f.agent().Run(live(t), task)
		require.NoError(t, err)
		assert.Equal(t, []string{"greet"}, out.Skills)
		assert.Equal(t, 1, f.started())
	})
}

func TestTriggerMiss(t *testing.T) {
	forEach(t, func(t *testing.T, s subject) {
		out, err := newFake(t, s, s.play("trigger_miss")).agent().Run(live(t), agent.Task{Skills: []agent.Skill{greet}, TriggerOnly: true})
		require.NoError(t, err)
		assert.Empty(t, out.Skills)
		assert.Equal(t, "Four.", out.Reply)
	})
}

func TestContent(t *testing.T) {
	want := map[string][]string{
		"claude": {
			`Skill {"skill":"greet"} Launching skill: greet`,
			`Read {"file_path":"../.agents/skills/greet/words.txt"} 1` + "\tsalve",
			`Write {"file_path":"out.txt","content":"Salve, Ada\n"} File created successfully at: out.txt `,
		},
		"codex": {
			`command_execution {"command":"/bin/bash -c 'sed -n 1,200p ~/.agents/skills/greet/SKILL.md'"} ---`,
			`command_execution {"command":"/bin/bash -c 'cat ../.agents/skills/greet/words.txt'"} salve`,
			`file_change {"changes":[{"path":"out.txt","kind":"add"}]}`,
		},
		"gemini": {
			"activate_skill {\"name\":\"greet\"} Skill **greet** activated. Resources loaded from `../.agents/skills/greet`",
			`read_file {"file_path":"../.agents/skills/greet/words.txt"}`,
			`write_file {"content":"Salve, Ada\n","file_path":"out.txt"}`,
		},
	}
	forEach(t, func(t *testing.T, s subject) {
		task := greetTask(t, "app")
		out, err := newFake(t, s, s.play("content")).agent().Run(live(t), task)
		require.NoError(t, err)
		assert.Equal(t, []string{"Greet Ada.", "Loading the skill.\n\nWritten."}, []string{out.Prompt, out.Reply})
		assert.Equal(t, []string{"greet"}, out.Skills)
		assert.Equal(t, task.Workspace.(workspace).dir, out.Dir)
		assert.Equal(t, 440, out.Usage.Tokens())
		require.Len(t, out.ToolCalls, 3)
		for i, call := range out.ToolCalls {
			assert.Contains(t, call.Name+" "+string(call.Args)+" "+call.Result, want[s.name][i])
			assert.False(t, call.Failed)
		}
	})
}

func TestFollowUps(t *testing.T) {
	resume := map[string]string{"claude": `--resume=[\w-]{36}\n`, "codex": `resume\n[\w-]{36}\n-\n$`, "gemini": `--resume=[\w-]{36}\n`}
	cost := map[string]float64{"claude": 0.000342}
	forEach(t, func(t *testing.T, s subject) {
		f := newFake(t, s, s.play("follow_up_1"), s.play("follow_up_2"))
		task, meter := greetTask(t, "."), new(tape.Meter)
		task.FollowUps = []string{"Now write it down."}
		out, err := f.agent().Run(tape.WithMeter(live(t), meter), task)
		require.NoError(t, err)
		assert.Equal(t, "First answer.", out.Reply)
		assert.Equal(t, []evals.Turn{{Prompt: "Now write it down.", Reply: "Second answer."}}, out.FollowUps)
		assert.Equal(t, []int{2, 300, 30}, []int{out.Usage.Calls, out.Usage.InputTokens, out.Usage.OutputTokens})
		assert.InDelta(t, cost[s.name], out.Usage.Cost, 1e-9)
		assert.Equal(t, out.Usage, meter.Spent())
		assert.NotContains(t, f.saw(1)["args"], "resume")
		assert.Regexp(t, resume[s.name], f.saw(2)["args"])
		assert.Equal(t, "Now write it down.", f.saw(2)["stdin"])
	})
}

func TestModelIsTheOneReported(t *testing.T) {
	const thread = `{"type":"thread.started","thread_id":"one"}`
	for name, test := range map[string]struct {
		subject
		script, want string
		tokens       int
	}{
		"claude":                      {claude, claude.play("trigger_miss"), "claude-haiku-4-5", 110},
		"gemini, not its router":      {gemini, gemini.play("default_model"), "gemini-3.8-flash", 220},
		"codex with no session file":  {codex, codex.play("trigger_miss"), "", 110},
		"codex from its session file": {codex, codexSessionFile("one") + emit(thread, `{"type":"turn.completed","usage":{"input_tokens":7}}`), "gpt-5.5", 7},
	} {
		t.Run(name, func(t *testing.T) {
			out, err := newFake(t, test.subject, test.script).agent(agent.Model("asked-for")).Run(live(t), agent.Task{})
			require.NoError(t, err)
			assert.Equal(t, test.want, out.Model)
			assert.Equal(t, test.tokens, out.Usage.Tokens())
		})
	}
}

func TestCodexChoiceThatItsSandboxHidIsAHit(t *testing.T) {
	f := newFake(t, codex, codexSessionFile("one")+emit(`{"type":"thread.started","thread_id":"one"}`, `{"type":"turn.completed"}`))
	out, err := f.agent().Run(live(t), agent.Task{Skills: []agent.Skill{greet}, TriggerOnly: true})
	require.NoError(t, err)
	assert.Equal(t, []string{"greet"}, out.Skills)
}

func TestBadKeyFailsAtOnceAndForGood(t *testing.T) {
	then := map[string]string{"claude": "; sleep 60", "codex": "; sleep 60", "gemini": "; exit 145"}
	forEach(t, func(t *testing.T, s subject) {
		f := newFake(t, s, s.play("bad_key")+then[s.name])
		t.Setenv(s.keyVar, dummyKey)
		a := s.new(f.program())
		for range 2 {
			_, err := a.Run(live(t), agent.Task{})
			require.ErrorContains(t, err, s.name+": the endpoint refused the key; check "+s.keyVar+": ")
			assert.NotContains(t, err.Error(), dummyKey)
		}
		assert.Equal(t, 1, f.started())
	})
}

func TestFailures(t *testing.T) {
	const claudeDone = `{"type":"result","subtype":"success"}`
	for name, test := range map[string]struct {
		subject
		script, want string
	}{
		"no final event": {claude, emit(`{"type":"system","subtype":"init"}`) + `; printf 'bad \033[1mflag in %s\n' "$HOME/x $ANTHROPIC_API_KEY" >&2; exit 2`,
			"claude ended (exit code 2) with no final event; stderr:\n    | bad \\x1b[1mflag in ~/x [key]"},
		"silence":     {codex, "true", "codex ended (exit code 0) with no final event and wrote nothing to stderr"},
		"a crash":     {gemini, "kill -9 $$", "gemini ended (killed by a signal) with no final event and wrote nothing to stderr"},
		"a late exit": {claude, emit(claudeDone) + "; exit 3", "claude answered, then failed (exit code 3) and wrote nothing to stderr"},
		"an error called success": {claude, emit(`{"type":"result","subtype":"success","is_error":true,"result":"API Error: 500"}`),
			`claude failed: "API Error: 500"`},
		"a failed turn":     {codex, emit(`{"type":"turn.failed","error":{"message":"high demand"}}`), `codex failed: "high demand"`},
		"a failed result":   {gemini, emit(`{"type":"result","status":"error"}`), `gemini failed: "it gave no reason"`},
		"claude's turn cap": {claude, claude.play("turn_limit") + "; exit 1", "claude reached its limit of turns before it finished; raise maxTurns in the settings (in Go, agent.MaxTurns)"},
		"gemini's turn cap": {gemini, gemini.play("turn_limit") + "; exit 53", "gemini reached its limit of turns before it finished; raise maxTurns in the settings (in Go, agent.MaxTurns)"},
		"no session":        {claude, emit(claudeDone), "follow-up 1: claude named no session, so it cannot be given a follow-up"},
		"a bad key as a 400": {gemini, emit(`{"type":"result","status":"error","error":{"message":"API key not valid"}}`) + "; exit 144",
			`gemini: the endpoint refused the key; check the key given to agent.Endpoint: "API key not valid"`},
	} {
		t.Run(name, func(t *testing.T) {
			_, err := newFake(t, test.subject, test.script).agent().Run(live(t), agent.Task{FollowUps: []string{"More."}})
			require.EqualError(t, err, test.want)
		})
	}
}

func TestRateLimitIsRetriedOnlyBeforeAnyWork(t *testing.T) {
	limited := emit(`{"type":"thread.started","thread_id":"one"}`,
		`{"type":"turn.failed","error":{"message":"exceeded retry limit, last status: 429 Too Many Requests"}}`)
	f := newFake(t, codex, limited, codex.play("trigger_miss"))
	out, err := f.agent().Run(live(t), agent.Task{})
	require.NoError(t, err)
	assert.Equal(t, 2, out.Usage.Calls)
	assert.NotContains(t, f.saw(2)["args"], "resume")

	f = newFake(t, codex, emit(`{"type":"item.completed","item":{"id":"1","type":"file_change"}}`)+";"+limited)
	_, err = f.agent().Run(live(t), agent.Task{})
	require.ErrorContains(t, err, "codex: the endpoint's rate limit is reached; lower EVALS_CONCURRENCY")
	assert.Equal(t, 1, f.started())

	ctx, cancel := context.WithTimeout(live(t), 300*time.Millisecond)
	defer cancel()
	_, err = f.agent().Run(ctx, agent.Task{})
	assert.ErrorContains(t, err, "no time is left to wait", "the limit holds other cases back too")
}

func TestTimeoutLeavesNothingBehind(t *testing.T) {
	f := newFake(t, gemini, "sleep 60")
	w := newWorkspace(t, ".")
	write(t, w.root, map[string]string{".gemini/settings.json": "{}"})
	before, tmp := contents(t, w.root), t.TempDir()
	t.Setenv("TMPDIR", tmp)
	ctx, cancel := context.WithTimeout(live(t), 200*time.Millisecond)
	defer cancel()

	_, err := f.agent().Run(ctx, agent.Task{Workspace: w})
	require.ErrorIs(t, err, context.DeadlineExceeded)
	assert.Equal(t, before, contents(t, w.root))
	left, err := os.ReadDir(tmp)
	require.NoError(t, err)
	assert.Empty(t, left)
}

func TestBudgetCountsEachProcess(t *testing.T) {
	f, ctx := newFake(t, claude, claude.play("follow_up_1")), live(t)
	tape.BudgetOf(ctx).Set(tape.Limits{Calls: 1}, nil)
	_, err := f.agent().Run(ctx, agent.Task{FollowUps: []string{"More."}})
	require.ErrorIs(t, err, tape.ErrBudget)
	assert.Equal(t, 1, f.started())
}

func TestRefusalsStartNothing(t *testing.T) {
	for name, test := range map[string]struct {
		subject
		option  agent.Option
		task    agent.Task
		sandbox []string
		want    string
	}{
		"no key": {subject: codex, option: agent.Endpoint("", ""),
			want: "codex has no key: set CODEX_API_KEY or OPENAI_API_KEY (it runs in a scratch HOME, so a stored login is not used)"},
		"a turn limit": {subject: codex, option: agent.MaxTurns(3),
			want: "codex cannot limit its turns: drop maxTurns (in Go, agent.MaxTurns), and bound the run with a timeout"},
		"a wrong path": {subject: gemini, option: agent.Program("./nowhere"),
			want: `agent.Program: exec: "./nowhere": stat ./nowhere: no such file or directory; to install gemini: npm install -g @google/gemini-cli`},
		"the host's sandbox": {subject: claude, task: agent.Task{Shell: true}, sandbox: []string{"confine"},
			want: "claude starts commands itself, so they would run outside the configured sandbox: " +
				"turn the shell off, or drop the sandbox and set program in the settings (in Go, agent.Program) to a script that confines claude"},
		"an unknown skill": {subject: claude, task: agent.Task{Follow: "greet"},
			want: `the task follows the skill "greet", which is not one of its Skills`},
		"a name that is a path": {subject: claude, task: agent.Task{Skills: []agent.Skill{{Name: "../up"}}},
			want: `preparing to run claude: the skill "../up" needs a name that can be a folder's, or a Path inside the workspace`},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFake(t, test.subject, "true")
			a := f.agent()
			if test.option != nil {
				a = f.agent(test.option)
			}
			_, err := a.Run(proc.WithPolicy(live(t), proc.Policy{Sandbox: test.sandbox}), test.task)
			require.EqualError(t, err, test.want)
			assert.Zero(t, f.started())
		})
	}
}

func TestAnEmptyReplyIsNoTriggerMiss(t *testing.T) {
	forEach(t, func(t *testing.T, s subject) {
		f := newFake(t, s, emit(`{"type":"result","subtype":"success","status":"success"}`, `{"type":"turn.completed"}`))
		task := greetTask(t, ".")
		_, err := f.agent().Run(live(t), task)
		require.NoError(t, err, "a content case leaves that to its checks")

		task.TriggerOnly = true
		_, err = f.agent().Run(live(t), task)
		require.ErrorContains(t, err, "gave an empty reply")
	})
}
