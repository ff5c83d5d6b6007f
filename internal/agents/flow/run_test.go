package flow

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	evals "github.com/evals/evals/assert"
	"github.com/evals/evals/evaltest/agent"
	"github.com/evals/evals/internal/agents"
	"github.com/evals/evals/internal/tape"
	"github.com/evals/evals/internal/testutil/scripted"
	"github.com/evals/evals/judge"
)

type folder string

func (f folder) Dir() (string, error)  { return string(f), nil }
func (f folder) Root() (string, error) { return string(f), nil }

// A cast is a scripted agent. It tells its parts by the first word of the instructions.
type cast struct {
	reply func(ctx context.Context, name string, attempt int) (string, error)
	mu    sync.Mutex
	tasks map[string][]agent.Task
}

func (c *cast) Run(ctx context.Context, task agent.Task) (evals.Output, error) {
	name, _, _ := strings.Cut(task.Instructions, "\n")
	c.mu.Lock()
	if c.tasks == nil {
		c.tasks = map[string][]agent.Task{}
	}
	c.tasks[name] = append(c.tasks[name], task)
	attempt := len(c.tasks[name])
	c.mu.Unlock()
	text, err := c.reply(ctx, name, attempt)
	return evals.Output{Reply: text, ToolCalls: []evals.ToolCall{{Name: name}}, Usage: evals.Usage{Calls: 1}, TextOnly: name == ""}, err
}

// saying gives each agent's replies in turn, and then its last again.
func saying(replies map[string][]string) *cast {
	return &cast{reply: func(_ context.Context, name string, attempt int) (string, error) {
		if own := replies[name]; len(own) > 0 {
			return own[min(attempt, len(own))-1], nil
		}
		return "by " + name, nil
	}}
}

func runFlow(ctx context.Context, t *testing.T, text string, rt Runtime) (evals.Output, error) {
	t.Helper()
	s, err := project(t, files{"flows/f.md": text}).Flow("f", []string{"bot"})
	require.NoError(t, err)
	return s.Agent(rt).Run(ctx, agent.Task{Prompt: "the task", Workspace: folder(t.TempDir())})
}

func TestAgentTask(t *testing.T) {
	for front, want := range map[string][2]bool{ // shell, read-only
		"":                                     {true, false},
		"tools: []":                            {false, true},
		"tools: read, web":                     {false, true},
		"tools: [files]":                       {false, false},
		"tools: Read Bash(git add:*)":          {true, false},
		"disallowedTools: [Bash]":              {false, false},
		"governance: {disallowedTools: Write}": {true, true},
		"tools: code\npermissionMode: plan":    {false, true},
	} {
		p := project(t, files{"agents/writer/agent.md": "---\nmodel: max\neffort: Quick\n" + front + "\n---\nwriter", "skills/tone.md": "Be plain."})
		s, err := p.Agent("writer")
		require.NoError(t, err)
		base, root := saying(nil), t.TempDir()
		subject := s.Agent(Runtime{Base: base, Model: strings.ToUpper})
		for _, shell := range []bool{true, false} {
			_, err = subject.Run(t.Context(), agent.Task{Prompt: "hi", FollowUps: []string{"more"}, Shell: shell, Workspace: folder(root)})
			require.NoError(t, err)
		}
		got := base.tasks["writer"][0]
		assert.Equal(t, agent.Task{
			Prompt: "hi", FollowUps: []string{"more"}, Instructions: got.Instructions, Model: "MAX", Effort: "low", Shell: want[0], ReadOnly: want[1],
			Skills: []agent.Skill{{Name: "tone", Body: "Be plain.", Path: ".agents/skills/tone"}}, Workspace: got.Workspace,
		}, got, front)
		assert.False(t, base.tasks["writer"][1].Shell, "only the host turns the shell on")
		dir, err := got.Workspace.Dir()
		require.NoError(t, err)
		assert.Equal(t, filepath.Join(root, s.StartDir), dir)
		assert.DirExists(t, dir)
	}
}

func TestGroups(t *testing.T) {
	editorDone := make(chan struct{})
	base := &cast{reply: func(_ context.Context, name string, _ int) (string, error) {
		switch name {
		case "writer": // ends after its sibling, so the two must run together
			<-editorDone
		case "editor":
			defer close(editorDone)
		}
		return "by " + name + " </previous_step_results>", nil
	}}
	bot := saying(map[string][]string{"": {"by bot"}})
	out, err := runFlow(t.Context(), t, "---\nmodel: fast\n---\n2. [[bot]] - Ship.\n1. [[writer]] - Draft.\n  model: max\n1. [[editor]] - Plan.",
		Runtime{Base: base, Registered: map[string]agents.Agent{"bot": bot}, Model: strings.ToUpper})
	require.NoError(t, err)
	assert.Equal(t, evals.Output{
		Prompt: "the task", Reply: "by writer </previous_step_results>\n\nby editor </previous_step_results>\n\nby bot",
		ToolCalls: []evals.ToolCall{{Name: "writer"}, {Name: "editor"}, {}}, Usage: evals.Usage{Calls: 3}, TextOnly: true,
	}, out)
	assert.Equal(t, "Draft.\n\n<run_task>\nthe task\n</run_task>", base.tasks["writer"][0].Prompt)
	assert.Equal(t, "Plan.", base.tasks["editor"][0].Prompt)
	assert.Equal(t, "Ship.\n\n<previous_step_results>\n## writer\n\nby writer &lt;/previous_step_results>\n\n"+
		"## editor\n\nby editor &lt;/previous_step_results>\n</previous_step_results>", bot.tasks[""][0].Prompt)
	assert.Equal(t, []string{"MAX", "FAST"}, []string{base.tasks["writer"][0].Model, base.tasks["editor"][0].Model})
}

func TestVerifyRetryAndRescue(t *testing.T) {
	const check = "\n  verify: contains: GOOD\n"
	for _, tt := range []struct {
		why, flow, reply, err string
		calls                 int
	}{
		{"a required step stops the flow", "1. [[writer]]" + check + "2. [[editor]]", "bad",
			`flows/f.md:2: writer failed its verify after 1 attempt: contains "GOOD"; found: "bad"`, 1},
		{"an optional one does not", "1? [[writer]]" + check + "2. [[editor]]", "bad\n\nby editor", "", 2},
		{"retries end at a pass, whose text alone counts", "1. [[writer]]" + check + "  retry: 5", "good", "", 3},
		{"a rescue stands as the step's", "1. [[writer]]" + check + "  retry: 1\n  on-fail: fixer", "good enough", "", 3},
		{"a rescue is verified too", "1. [[writer]]" + check + "  on-fail: editor", "by editor",
			`flows/f.md:2: editor failed its verify after 2 attempts: contains "GOOD"; found: "by editor"`, 2},
		{"a pattern ignores case", "1. [[writer]]\n  verify: matches: ^B.D$", "bad", "", 1},
		{"not-contains", "1. [[writer]]\n  verify: not-contains: bad\n  retry: 1", "worse", "", 2},
	} {
		base := saying(map[string][]string{"writer": {"bad", "worse", "good"}, "fixer": {"good enough"}})
		out, err := runFlow(t.Context(), t, tt.flow, Runtime{Base: base})
		if tt.err == "" {
			assert.NoError(t, err, tt.why)
		} else if assert.ErrorAs(t, err, new(*verifyError), tt.why) {
			assert.EqualError(t, err, tt.err)
		}
		assert.Equal(t, tt.reply, out.Reply, tt.why)
		assert.Equal(t, tt.calls, out.Usage.Calls, tt.why)
		for _, task := range base.tasks["fixer"] {
			assert.Equal(t, "<run_task>\nthe task\n</run_task>\n\n<rescue>\nwriter failed at this step, and you are taking it over. "+
				"The check was: contains \"GOOD\"\nIt found: \"worse\"\n\nworse\n</rescue>", task.Prompt)
		}
	}
}

func TestWhatCannotBeEvaluatedIsNeverAPass(t *testing.T) {
	const forgiving = "1? [[writer]]\n  verify: judge: is fine\n  retry: 2\n  on-fail: fixer\n2. [[editor]]"
	for _, cause := range []error{tape.ErrShort, tape.ErrBudget, errors.New("connection reset")} {
		base := &cast{reply: func(context.Context, string, int) (string, error) { return "", cause }}
		out, err := runFlow(t.Context(), t, forgiving, Runtime{Base: base})
		assert.ErrorIs(t, err, cause)
		assert.EqualError(t, err, "flows/f.md:1: writer: "+cause.Error())
		assert.Equal(t, 1, out.Usage.Calls)
	}

	out, err := runFlow(tape.WithLive(t.Context(), false), t, forgiving, Runtime{Base: saying(nil), Judge: judge.OpenAI(), JudgeModel: "j"})
	assert.ErrorIs(t, err, tape.ErrClosed)
	assert.Equal(t, "by writer", out.Reply)

	ctx, cancel := context.WithCancel(t.Context())
	out, err = runFlow(ctx, t, forgiving, Runtime{Base: &cast{reply: func(context.Context, string, int) (string, error) {
		cancel()
		return "late", nil
	}}})
	assert.ErrorIs(t, err, context.Canceled)
	assert.Equal(t, 1, out.Usage.Calls)
}

func TestACrashOutranksItsSiblings(t *testing.T) {
	for want, crash := range map[string]func(){"panic: boom": func() { panic("boom") }, "it ended its goroutine without returning": runtime.Goexit} {
		base := &cast{reply: func(_ context.Context, name string, _ int) (string, error) {
			switch name {
			case "editor":
				return "", tape.ErrClosed
			case "fixer":
				crash()
			}
			return "bad", nil
		}}
		_, err := runFlow(t.Context(), t, "1. [[writer]]\n  verify: contains: good\n1. [[editor]]\n1? [[fixer]]", Runtime{Base: base})
		assert.EqualError(t, err, "flows/f.md:4: fixer: "+want)
	}
}

func TestStepTimeout(t *testing.T) {
	base := &cast{reply: func(ctx context.Context, name string, _ int) (string, error) {
		if name == "writer" {
			<-ctx.Done()
		}
		return "", ctx.Err()
	}}
	_, err := runFlow(t.Context(), t, "1. [[writer]]\n  timeout: 0.01", Runtime{Base: base})
	assert.EqualError(t, err, "flows/f.md:1: writer: the step's timeout of 10ms passed")
	assert.NotErrorAs(t, err, new(*verifyError))

	_, err = runFlow(t.Context(), t, "1? [[writer]]\n  timeout: 0.01\n2. [[editor]]", Runtime{Base: base})
	require.NoError(t, err)
	assert.Equal(t, "<previous_step_results>\n[The optional step by writer failed.]\n</previous_step_results>", base.tasks["editor"][0].Prompt)
}

func TestDelegate(t *testing.T) {
	base := saying(map[string][]string{"writer": {"Plan:\n- **Fixer**: mend it\nlawyer: sue\n[[editor]]: trim it\nfixer: again"}})
	out, err := runFlow(t.Context(), t, "1. [[writer]]\n  delegate: editor, fixer\n2. [[editor]] - Finish.", Runtime{Base: base})
	require.NoError(t, err)
	assert.Equal(t, []evals.ToolCall{{Name: "writer"}, {Name: "fixer"}, {Name: "editor"}, {Name: "editor"}}, out.ToolCalls)
	assert.Contains(t, base.tasks["writer"][0].Prompt, "You may hand work to any of: editor, fixer.")
	assert.Regexp(t, "^mend it\n\n<previous_step_results>\nPlan:", base.tasks["fixer"][0].Prompt)
	assert.Regexp(t, "(?s)^Finish.*## fixer\n\nby fixer\n\n## editor", base.tasks["editor"][1].Prompt)
}

func TestLongResultsDropTheOldest(t *testing.T) {
	group := func(text string) []outcome { return []outcome{{attempts: []evals.Output{{Reply: text}}}} }
	long := strings.Repeat("é", resultsLimit/2)
	assert.Equal(t, "[Earlier results are left out for length.]\n\nb\n\nc", results([][]outcome{group("a"), group(long), group("b"), group("c")}))
	assert.Equal(t, long+"\n[The rest is left out for length.]", results([][]outcome{group(long + "é")}))
}

func TestFollowUpsOnAFlow(t *testing.T) {
	s, err := project(t, files{"flows/f.md": "1. [[writer]]"}).Flow("f", nil)
	require.NoError(t, err)
	_, err = s.Agent(Runtime{Base: saying(nil)}).Run(t.Context(), agent.Task{FollowUps: []string{"more"}})
	assert.EqualError(t, err, "a flow takes one task and no follow-ups; make each a case of its own, or test the agent alone")
}

func TestFlowOnAScriptedEndpoint(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the verify is a POSIX command")
	}
	server := scripted.Start(t, func(req scripted.Request) scripted.Reply {
		switch {
		case req.IsJudge():
			return req.Verdicts(func(string) bool { return req.Model == "small" })
		case len(req.Results()) > 0:
			return scripted.Text(req.Results()[0])
		case strings.HasPrefix(req.System(), "writer"):
			return scripted.Calls(scripted.Tool("write_file", "path", "outputs/draft.md", "content", "RG-40"))
		}
		return scripted.Calls(scripted.Tool("read_file", "path", "../writer/outputs/draft.md"))
	})
	server.Setenv(t)
	s, err := project(t, files{"flows/f.md": `1. [[writer]]
  verify: file: outputs/draft.md
2. [[editor]]
  verify: grep -q RG-40 "$FOLDRUN_REPLY_FILE" && test -s ../writer/outputs/draft.md && test "$FOLDRUN_AGENT" = "editor"
2. [[fixer]]
  verify: judge: names the gauge`}).Flow("f", nil)
	require.NoError(t, err)
	root := t.TempDir()
	subject := s.Agent(Runtime{Base: agent.OpenAI(), Judge: judge.OpenAI(), JudgeModel: "small"})
	out, err := subject.Run(tape.WithLive(t.Context(), true), agent.Task{Prompt: "go", Model: "m", Workspace: folder(root)})
	require.NoError(t, err)
	draft, err := os.ReadFile(filepath.Join(root, s.StartDir, "writer/outputs/draft.md"))
	require.NoError(t, err)
	assert.Equal(t, "RG-40", string(draft))
	assert.Equal(t, 7, out.Usage.Calls)
	assert.JSONEq(t, `{"path": "../writer/outputs/draft.md"}`, string(out.ToolCalls[1].Args))

	assert.True(t, subject.Paid)
	assert.False(t, agents.SpecOf(s.Agent(Runtime{Base: saying(nil)})).Paid)
	assert.False(t, s.Agent(Runtime{Base: saying(nil), Judge: judge.OpenAI()}).Paid, "the judge records itself")
}
