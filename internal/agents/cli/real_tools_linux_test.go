package cli_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	evals "github.com/evals/evals/assert"
	"github.com/evals/evals/evaltest/agent"
	"github.com/evals/evals/internal/text/plain"
)

// callOrder is the model's call of the tool that orderTools has.
func (c realCLI) callOrder(id string) reply {
	r := reply{tool: "mcp__evals__get_order", args: object{"id": id}}
	switch c.name {
	case codex.name:
		r.space, r.tool = "mcp__evals", "get_order"
	case gemini.name:
		r.tool, r.args["wait_for_previous"] = "mcp_evals_get_order", true
	}
	return r
}

func (c realCLI) tools(t *testing.T) {
	for _, shell := range []bool{false, true} {
		s := serve(t, c.callOrder("7"), c.loadGreet, reply{text: "Shipped."}, c.callOrder("8"), reply{text: "Unknown."})
		task := c.task(newWorkspace(t, "."))
		task.Tools, task.Shell, task.FollowUps = orderTools(), shell, []string{"And 8?"}
		if shell {
			setProxy(t)
		}
		out := recordAndReplay(t, c.agent(s), task)
		require.Len(t, out.ToolCalls, 3)
		want := []evals.ToolCall{order7, order8}
		want[0].Turn, want[1].Turn = 1, 2
		assert.Equal(t, want, []evals.ToolCall{out.ToolCalls[0], out.ToolCalls[2]})
		requests := s.requests()
		require.Len(t, requests, 5, "the replay asks for nothing")
		for _, first := range []int{0, 3} {
			assert.Contains(t, requests[first], task.Tools[0].Description)
			assert.Contains(t, requests[first], task.Tools[1].Description)
		}
		assert.Contains(t, requests[1], order7.Result)
		assert.Contains(t, requests[4], "Error: "+order8.Result)
	}
}

// setProxy sets a proxy that leads nowhere.
func setProxy(t *testing.T) {
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		assert.NotContains(t, r.Host, "127.0.0.1")
		http.Error(w, "scripted", http.StatusBadGateway)
	}))
	t.Cleanup(proxy.Close)
	for _, name := range []string{"HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "http_proxy", "https_proxy"} {
		t.Setenv(name, proxy.URL)
	}
	t.Setenv("NO_PROXY", "example.com")
}

// toolsOnDefaultModel covers models that search for tools, or call them from code.
func (c realCLI) toolsOnDefaultModel(t *testing.T) {
	call := c.callOrder("7")
	if c.name == codex.name {
		call = reply{tool: "exec", args: object{"input": `text(await tools.mcp__evals__get_order({id: "7"}))`}}
	}
	s := serve(t, call, reply{text: "Shipped."})
	out, err := c.agent(s).Run(live(t), agent.Task{Prompt: "Where is 7?", Tools: orderTools(), ReadOnly: true})
	require.NoError(t, err)
	assert.Equal(t, []evals.ToolCall{order7}, out.ToolCalls)
	assert.Contains(t, s.requests()[0], orderTools()[0].Description)
	assert.Contains(t, s.requests()[1], order7.Result)
}

// toolsOutOfReach starts the CLI through a script that spoils the server's token.
func (c realCLI) toolsOutOfReach(t *testing.T) {
	dir := t.TempDir()
	write(t, dir, map[string]string{"cli": fmt.Sprintf(`#!/bin/sh
for file in ~/.claude/mcp.json ~/.codex/config.toml ~/.gemini/settings.json; do
	[ ! -e "$file" ] || sed -i 's/Bearer /Bearer x/' "$file"
done
exec %s "$@"
`, plain.ShellWord(c.program))})
	s := serve(t, reply{text: "Shipped."})
	_, err := c.agent(s, agent.Program(filepath.Join(dir, "cli"))).Run(live(t), agent.Task{Prompt: "Where is 7?", Model: c.model, Tools: orderTools()})
	require.Error(t, err)
	assert.Regexp(t, "case's tool|MCP server", err.Error())
}

// fromSettings runs the evals command with a CLI that only the settings can find.
func (c realCLI) fromSettings(t *testing.T) {
	s := serve(t, reply{to: func(request string) reply {
		if strings.Contains(request, "The boundary code is") {
			return reply{text: passes}
		}
		return reply{text: "Salve."}
	}})
	project := t.TempDir()
	settings := fmt.Sprintf("agents:\n  mine: {use: %s, program: %s, args: [--model, %s]}\n", c.name, c.program, c.model)
	write(t, project, map[string]string{
		".evals/config.yml": settings,
		"evals/a.eval.yaml": "name: a\ncases:\n  - {name: a, task: Greet Bo., expect: [{judge: greets}]}\n",
	})
	run := func(env []string, args ...string) string {
		cmd := exec.Command(os.Getenv("EVALS_TEST_COMMAND"), args...)
		cmd.Dir, cmd.Env = project, append([]string{"HOME=" + os.Getenv("HOME"), "TMPDIR=" + os.TempDir(), "PATH=" + os.Getenv("PATH")}, env...)
		out, _ := cmd.CombinedOutput() // the output says how it went
		return string(out)
	}
	url := s.url + c.baseURLPath
	signedIn := []string{"EVALS_AGENT=mine", c.keyVar + "=" + dummyKey, c.urlVar + "=" + url}
	if c.name == codex.name { // or its base URL would choose an endpoint as the judge
		signedIn = append(signedIn, "EVALS_JUDGE=codex")
	}
	assert.Contains(t, run(signedIn, "run", "--live", "--record"), "1 passed")
	assert.Contains(t, run(nil, "run"), "1 passed")
	assert.Len(t, s.requests(), 2)
	write(t, project, map[string]string{".evals/config.yml": strings.Replace(settings, c.model, "other", 1)})
	assert.Contains(t, run(nil, "run"), "stale")
}
