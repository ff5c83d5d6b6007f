package agent_test

import (
	"context"
	"errors"
	"os/exec"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	evals "github.com/evals/evals/assert"
	"github.com/evals/evals/evaltest/agent"
	"github.com/evals/evals/internal/agents"
	"github.com/evals/evals/internal/tape"
	"github.com/evals/evals/internal/testutil/testenv"
)

func TestTextIsCalledOnceATurnAndCanSeeTheHistory(t *testing.T) {
	var histories [][]evals.Turn
	out, err := agent.Text(func(ctx context.Context, prompt string) (string, error) {
		task, _ := agent.TaskFrom(ctx)
		histories = append(histories, task.History)
		return "re: " + prompt, nil
	}).Run(t.Context(), agent.Task{Prompt: "a", FollowUps: []string{"b", "c"}})
	require.NoError(t, err)
	a, b, c := evals.Turn{Prompt: "a", Reply: "re: a"}, evals.Turn{Prompt: "b", Reply: "re: b"}, evals.Turn{Prompt: "c", Reply: "re: c"}
	assert.Equal(t, evals.Output{Prompt: "a", Reply: "re: a", FollowUps: []evals.Turn{b, c}, TextOnly: true}, out)
	assert.Equal(t, [][]evals.Turn{nil, {a}, {a, b}}, histories)
}

func TestFuncAddsUpItsTurnsAndStopsAtAnError(t *testing.T) {
	out, err := agent.Func(func(_ context.Context, task agent.Task) (evals.Output, error) {
		if task.Prompt == "c" {
			return evals.Output{}, errors.New("broken")
		}
		return evals.Output{ToolCalls: []evals.ToolCall{{Name: task.Prompt}}, Usage: evals.Usage{InputTokens: 2}}, nil
	}).Run(t.Context(), agent.Task{Prompt: "a", FollowUps: []string{"b", "c", "d"}})
	assert.EqualError(t, err, "follow-up 2: broken")
	assert.Equal(t, []evals.ToolCall{{Name: "a", Turn: 1}, {Name: "b", Turn: 2}}, out.ToolCalls)
	assert.Equal(t, 4, out.Usage.Tokens())
}

func TestPaidAsksTheGateAndBooksWhatIsReported(t *testing.T) {
	calls := 0
	paid := agent.Paid(agent.Func(func(context.Context, agent.Task) (evals.Output, error) {
		calls++
		return evals.Output{Model: "scripted", Usage: evals.Usage{InputTokens: 3, Cost: 0.5}}, nil
	}))
	_, err := paid.Run(tape.WithLive(t.Context(), false), agent.Task{})
	assert.ErrorIs(t, err, tape.ErrClosed)
	assert.Zero(t, calls)

	var meter tape.Meter
	_, err = agent.Paid(paid).Run(tape.WithMeter(tape.WithLive(t.Context(), true), &meter), agent.Task{})
	require.NoError(t, err)
	assert.Equal(t, tape.Usage{Calls: 1, InputTokens: 3, Cost: 0.5}, meter.Spent())
}

func needShell(t *testing.T) {
	t.Helper()
	if _, err := exec.LookPath("sh"); err != nil {
		t.Skip("no sh")
	}
}

func TestCommandFindsItsScriptAndLeavesTheTestsFolderAlone(t *testing.T) {
	needShell(t)
	files := testenv.Files{"bot.sh": "echo x > litter; printf 'you said: '; cat; echo"}
	dir := testenv.Dir(t, files)
	t.Chdir(dir)
	bot := agent.Command("sh", "bot.sh")
	out, err := bot.Run(t.Context(), agent.Task{Prompt: "$(exit 1) 'hi'"})
	require.NoError(t, err)
	assert.Equal(t, "you said: $(exit 1) 'hi'", out.Reply)
	assert.Equal(t, files, testenv.Read(t, dir))
	assert.Equal(t, []string{"bot.sh"}, agents.SpecOf(agent.Paid(bot)).Files)
}

func TestCommandJSON(t *testing.T) {
	needShell(t)
	answer := func(stdout string) (evals.Output, error) {
		return agent.CommandJSON("sh", "-c", `printf %s "$0"`, stdout).Run(t.Context(), agent.Task{Prompt: "hi"})
	}
	out, err := answer(`{"reply":"ok","context":["a page"],"tool_calls":[{"name":"look","args":{"id":1}}],"skills":["pdf"],"usage":{"input_tokens":2}}`)
	require.NoError(t, err)
	assert.Equal(t, evals.Output{
		Prompt: "hi", Reply: "ok", Context: []string{"a page"}, Skills: []string{"pdf"}, Usage: evals.Usage{InputTokens: 2},
		ToolCalls: []evals.ToolCall{{Name: "look", Args: []byte(`{"id":1}`)}},
	}, out)

	for stdout, want := range map[string]string{
		`{"reply":"","toolcalls":[]}`: `unknown field "toolcalls"`,
		`{}`:                          `the JSON object has no "reply"`,
		`{"reply":""} more`:           "stdout goes on after the JSON object",
	} {
		_, err := answer(stdout)
		assert.ErrorContains(t, err, want)
	}

	_, err = agent.CommandJSON("sh", "-c", `grep '"history":.{' >&2 && exit 3; echo '{"reply":"one"}'`).
		Run(t.Context(), agent.Task{Prompt: "a", FollowUps: []string{"b"}})
	assert.ErrorContains(t, err, "follow-up 1: sh: exit status 3\n"+`{"prompt":"b","history":[{"prompt":"a","reply":"one"}],`)
}
