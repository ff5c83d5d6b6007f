package toolloop_test

import (
	"context"
	"net/http"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/evals/evals/assert"
	"github.com/evals/evals/evaltest/agent"
	"github.com/evals/evals/internal/agents"
	"github.com/evals/evals/internal/tape"
	"github.com/evals/evals/internal/testutil/scripted"
)

var twoSkills = []agent.Skill{
	{Name: "pdf", Description: "Merge and\n  split PDF files.", Body: "PDF BODY", Path: ".agents/skills/pdf"},
	{Name: "sql", Description: "Tune SQL queries.", Body: "SQL BODY", Path: ".agents/skills/sql"},
}

// scriptedRun gives task to agent.OpenAI, whose model says the replies in order.
func scriptedRun(ctx context.Context, t *testing.T, task agent.Task, replies ...scripted.Reply) (assert.Output, []scripted.Request, error) {
	server := scripted.Start(t, scripted.Sequence(replies...))
	out, err := agent.OpenAI(agent.Endpoint(server.URL, ""), agent.Model("m")).Run(tape.WithLive(ctx, true), task)
	return out, server.Requests(), err
}

// An unwantedWorkspace fails the test if it is made.
type unwantedWorkspace struct{ t *testing.T }

func (w unwantedWorkspace) Root() (string, error) { return w.Dir() }
func (w unwantedWorkspace) Dir() (string, error) {
	w.t.Error("the workspace was made")
	return w.t.TempDir(), nil
}

func TestOpenAIConversation(t *testing.T) {
	task := agent.Task{Instructions: "Be brief.", FollowUps: []string{"and?"}, Skills: twoSkills}
	loading := scripted.LoadSkills("sql", "sql")
	loading.Text = "one"
	out, requests, err := scriptedRun(t.Context(), t, task, loading, scripted.Text("two"), scripted.Text(""))
	require.NoError(t, err)
	call := assert.ToolCall{Name: "load_skill", Args: []byte(`{"name":"sql"}`), Result: "SQL BODY", Turn: 1}
	require.Equal(t, assert.Output{
		Tools: []string{"load_skill", "read_file", "list_files", "write_file"},
		Reply: "one\n\ntwo", LastMessage: "two", FollowUps: []assert.Turn{{Prompt: "and?"}},
		ToolCalls: []assert.ToolCall{call, call}, Skills: []string{"sql"},
		Model: scripted.Model, Usage: assert.Usage{Calls: 3, InputTokens: 30, OutputTokens: 15},
	}, out)

	require.Regexp(t, `(?s)^Be brief\.\n\n.*\n\n- pdf: Merge and split PDF files\.\n- sql: Tune SQL queries\.$`, requests[0].System())
	require.Equal(t, `{"content":"","role":"user"}`, gjson.Get(requests[0].Body, "messages.1").Raw, "an empty prompt is sent as it is")
	require.Equal(t, `["system","user","assistant","tool","tool","assistant","user"]`, gjson.Get(requests[2].Body, "messages.#.role").Raw)
}

func TestOpenAISendsTheHistory(t *testing.T) {
	task := agent.Task{Prompt: "and now?", History: []assert.Turn{{Prompt: "before", Reply: "answered"}}}
	_, requests, err := scriptedRun(t.Context(), t, task, scripted.Text("ok"))
	require.NoError(t, err)
	require.JSONEq(t, `["before", "answered", "and now?"]`, gjson.Get(requests[0].Body, "messages.#.content").Raw)
}

func TestOpenAIFollowsASkill(t *testing.T) {
	workspace := newToolWorkspace(t, nil)
	out, requests, err := scriptedRun(t.Context(), t, agent.Task{Skills: twoSkills, Follow: "pdf", Workspace: workspace}, scripted.Text("ok"))
	require.NoError(t, err)
	require.Equal(t, []string{"pdf"}, out.Skills)
	require.Regexp(t, `(?s)Follow it.* files are in \.\./\.agents/skills/pdf,.*PDF BODY$`, requests[0].System())
	require.NotContains(t, requests[0].Body, "SQL BODY")
	require.NotContains(t, requests[0].System(), workspace.root)

	_, requests, err = scriptedRun(t.Context(), t, agent.Task{Skills: twoSkills, Follow: "pfd"})
	require.EqualError(t, err, `the task names a skill to follow, but there is no skill "pfd"; did you mean "pdf"?`)
	require.Empty(t, requests)
}

func TestOpenAIOffersTools(t *testing.T) {
	workspace := unwantedWorkspace{t}
	for _, tt := range []struct {
		task agent.Task
		want []string
	}{
		{agent.Task{Shell: true}, nil},
		{agent.Task{Workspace: workspace}, []string{"read_file", "list_files", "write_file"}},
		{agent.Task{Workspace: workspace, Shell: true, ReadOnly: true}, []string{"read_file", "list_files"}},
		{agent.Task{Workspace: workspace, Shell: true, Skills: twoSkills}, []string{"load_skill", "read_file", "list_files", "write_file", "run_command"}},
		{agent.Task{Workspace: workspace, Shell: true, Skills: twoSkills, TriggerOnly: true}, []string{"load_skill"}},
	} {
		_, requests, err := scriptedRun(t.Context(), t, tt.task, scripted.Text("ok"))
		require.NoError(t, err)
		require.Equal(t, tt.want, requests[0].Tools)
	}
}

func TestOpenAITriggers(t *testing.T) {
	const called = "the model called load_skill, but "
	for name, tt := range map[string]struct {
		reply  scripted.Reply
		skills []string
		err    string
	}{
		"none":          {reply: scripted.Text("Paris.")},
		"two":           {reply: scripted.LoadSkills("sql", "pdf", "sql"), skills: []string{"sql", "pdf"}},
		"another tool":  {reply: scripted.Calls(scripted.Tool("write_file", "path", "a", "content", "b"))},
		"empty":         {reply: scripted.Text(" \n"), err: "the model's reply is empty"},
		"refused":       {reply: scripted.Reply{Refusal: "no"}, err: `it refused: "no"`},
		"cut off":       {reply: scripted.Reply{Text: "I", Finish: "length"}, err: "it was cut off"},
		"outage":        {reply: scripted.Error(http.StatusBadRequest, "no tools"), err: `400 Bad Request: "no tools"`},
		"unknown":       {reply: scripted.LoadSkills("PDF"), err: called + `there is no skill "PDF"; did you mean "pdf"?`},
		"unreadable":    {reply: scripted.Calls(scripted.Call{Name: "load_skill", Args: "pdf"}), err: called + `the arguments are not a JSON object: "pdf"`},
		"bare text":     {reply: scripted.Text(`{"name": "load_skill", "arguments": {"name": "pdf"}}`), err: "its call to load_skill came as text"},
		"in a sentence": {reply: scripted.Text("I will use load_skill name=pdf now."), err: "its call to load_skill came as text"},
		"garbled":       {reply: scripted.Calls(scripted.Tool("functions.load_skill", "name", "pdf")), err: "may be a garbled load_skill"},
		"mentioned":     {reply: scripted.Text("I need not call load_skill. pdf does not fit.")},
		"nameless":      {reply: scripted.Calls(scripted.Tool("load_skill")), err: called + `the argument "name" must be given, as a string`},
	} {
		t.Run(name, func(t *testing.T) {
			task := agent.Task{Prompt: " hi ", Skills: twoSkills, TriggerOnly: true, Workspace: unwantedWorkspace{t}}
			out, requests, err := scriptedRun(t.Context(), t, task, tt.reply)
			if tt.err == "" {
				require.NoError(t, err)
			} else {
				require.ErrorContains(t, err, tt.err)
			}
			require.Equal(t, tt.skills, out.Skills)
			require.Equal(t, 1, out.Usage.Calls)
			require.Len(t, requests, 1)
			require.Equal(t, " hi ", requests[0].Prompt())
			require.NotContains(t, requests[0].Body, "BODY")
		})
	}
}

func TestOpenAILimits(t *testing.T) {
	task := agent.Task{Skills: twoSkills}
	out, requests, err := scriptedRun(t.Context(), t, task, scripted.LoadSkills("pdf"))
	require.EqualError(t, err, "the model was still calling tools after 25 turns; raise maxTurns in the settings (in Go, agent.MaxTurns)")
	require.Len(t, requests, 25)
	require.Equal(t, assert.Usage{Calls: 25, InputTokens: 250, OutputTokens: 125}, out.Usage)
	require.Equal(t, scripted.Model, out.Model)

	_, _, err = scriptedRun(t.Context(), t, task, scripted.LoadSkills(slices.Repeat([]string{"pdf"}, 101)...))
	require.EqualError(t, err, "the model made 101 tool calls in one turn; the limit is 100")
}

func TestOpenAISettings(t *testing.T) {
	server := scripted.Start(t, scripted.Sequence(scripted.Text("ok")))
	own := agent.OpenAI(agent.Model("own"), agent.Temperature(0), agent.MaxTokens(9), agent.MaxTurns(1))
	server.Setenv(t)
	for i, tt := range []struct {
		agent agent.Agent
		task  agent.Task
		want  string
	}{
		{agent.OpenAI(), agent.Task{}, `{"model":"scripted"}`},
		{agent.OpenAI(), agent.Task{Model: "asked", Effort: "deep"}, `{"model":"asked","reasoning_effort":"high"}`},
		{own, agent.Task{Model: "asked"}, `{"model":"own","temperature":0,"max_tokens":9}`},
	} {
		_, err := tt.agent.Run(tape.WithLive(t.Context(), true), tt.task)
		require.NoError(t, err)
		require.JSONEq(t, tt.want, gjson.Get(server.Requests()[i].Body, "{model,reasoning_effort,temperature,max_tokens}").Raw)
	}
	require.Equal(t, map[string]string{"MaxTurns": "1", "MaxTokens": "9", "Temperature": "0"}, agents.SpecOf(own).Settings)

	_, err := agent.OpenAI(agent.Args("-x")).Run(t.Context(), agent.Task{})
	require.EqualError(t, err, "agent.OpenAI does not take the option agent.Args")
}

func TestOpenAIBehindAClosedGate(t *testing.T) {
	task := agent.Task{Skills: twoSkills, Follow: "pdf", Workspace: unwantedWorkspace{t}}
	_, err := agent.OpenAI().Run(tape.WithLive(t.Context(), false), task)
	require.ErrorIs(t, err, tape.ErrClosed)
}

func TestOpenAIReadsTheEffort(t *testing.T) {
	t.Setenv("EVALS_EFFORT", "Deep")
	for _, api := range []string{"chat", "responses"} {
		t.Setenv("EVALS_API", api)
		for asked, want := range map[string]string{"": "high", "low": "low"} {
			_, requests, err := scriptedRun(t.Context(), t, agent.Task{Effort: asked}, scripted.Text("ok"))
			require.NoError(t, err)
			require.Equal(t, want, requests[0].Effort)
		}
	}
}

func TestOpenAISendsAHeaderThatIsNoSetting(t *testing.T) {
	server := scripted.Start(t, scripted.Sequence(scripted.Text("ok")))
	server.Setenv(t)
	a := agent.OpenAI(agent.Header("X-Team", "search"))
	_, err := a.Run(tape.WithLive(t.Context(), true), agent.Task{})
	require.NoError(t, err)
	require.Equal(t, "search", server.Requests()[0].Header.Get("X-Team"))
	require.Empty(t, agents.SpecOf(a).Settings)
}
