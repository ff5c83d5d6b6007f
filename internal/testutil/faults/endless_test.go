//go:build unix

package faults

import (
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/evals/evals/evaltest/agent"
	"github.com/evals/evals/internal/engine"
	"github.com/evals/evals/internal/project/config"
	"github.com/evals/evals/internal/result"
	"github.com/evals/evals/internal/testutil/scripted"
	"github.com/evals/evals/internal/testutil/testenv"
)

// endlessEndpoint answers every request with status, and text that never ends.
func endlessEndpoint(t *testing.T, status int) string {
	chunk := strings.Repeat("data: {\"choices\":[{\"delta\":{\"content\":\"right\"}}]}\n\n", 1000)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(status)
		for err := error(nil); err == nil; {
			_, err = io.WriteString(w, chunk)
		}
	}))
	t.Cleanup(server.Close)
	return server.URL + "/v1"
}

// endlessCLI is a script in the place of an agent CLI. It prints line for ever.
func endlessCLI(t *testing.T, cli func(...agent.Option) agent.Agent, line string) agent.Agent {
	script := filepath.Join(t.TempDir(), "cli")
	require.NoError(t, os.WriteFile(script, []byte("#!/bin/sh\nexec yes '"+line+"'\n"), 0o755))
	return cli(agent.Program(script), agent.Endpoint(scripted.Start(t, obliging).URL, scripted.Key))
}

func TestEndlessOutputStopsAtAStatedLimit(t *testing.T) {
	testenv.Slow(t)
	const harmless = "{not-contains: wrong}"
	quiet, text := agent.Command("echo", "right"), strings.Repeat("right ", 2000)
	for name, tt := range map[string]struct {
		agent         agent.Agent
		header, check string
		status        int
		limit, page   string
	}{
		"a command":          {agent: agent.Command("yes"), check: harmless, limit: "16 MiB", page: "agents.md"},
		"a command's stderr": {agent: agent.Command("sh", "-c", "cat /dev/zero >&2"), check: harmless, limit: "16 MiB", page: "agents.md"},
		"a check":            {agent: quiet, check: "{not-run: cat /dev/zero}", limit: "16 MiB", page: "running.md"},
		"Claude Code": {
			agent: endlessCLI(t, agent.Claude, `{"type":"assistant","message":{"content":[{"type":"text","text":"`+text+`"}]}}`),
			check: harmless, limit: "16 MiB", page: "running.md",
		},
		"Codex": {
			agent: endlessCLI(t, agent.Codex, `{"type":"item.completed","item":{"type":"agent_message","text":"`+text+`"}}`),
			check: harmless, limit: "16 MiB", page: "running.md",
		},
		"Gemini CLI": {
			agent: endlessCLI(t, agent.Gemini, `{"type":"message","role":"assistant","delta":true,"content":"`+text[:60]+`"}`),
			check: harmless, limit: "16 MiB", page: "running.md",
		},
		"the agent's endpoint": {check: harmless, status: http.StatusOK, limit: "16 MiB", page: "endpoints.md"},
		"an endpoint's error":  {check: harmless, status: http.StatusBadGateway, limit: "16 MiB", page: "endpoints.md"},
		"the judge's endpoint": {agent: quiet, check: "{not-judge: is wrong}", status: http.StatusOK, limit: "16 MiB", page: "endpoints.md"},
		"a host's own call":    {header: "agent: app\n", check: harmless, status: http.StatusOK, limit: "32 MiB", page: "running.md"},
	} {
		t.Run(name, func(t *testing.T) {
			dir := testenv.Dir(t, testenv.Files{"evals/e.eval.yaml": tt.header + "cases: [{name: c, task: Go., timeout: 1m, expect: [" + tt.check + "]}]"})
			temp := t.TempDir()
			t.Setenv("TMPDIR", temp)
			t.Setenv("OPENAI_BASE_URL", endlessEndpoint(t, tt.status))

			c := evaluate(t, dir, true, engine.Options{Agent: tt.agent}, func(c *config.Config) { c.Model, c.Record = scripted.Model, config.RecordMissing })["e/c"]
			assert.Equal(t, result.Error, c.Outcome)
			assert.Contains(t, c.Summary, "passed the limit of "+tt.limit)
			assert.Less(t, len(c.Describe(func(file string) string { return file })), 16<<10, "the flood is not printed")
			assert.Len(t, testenv.Read(t, dir), 1, "nor recorded")
			assertNoProcessIn(t, temp)

			page, err := os.ReadFile(filepath.Join("..", "..", "..", "docs", tt.page))
			require.NoError(t, err)
			assert.True(t, strings.Contains(string(page), tt.limit), "docs/%s states the limit", tt.page)
		})
	}
}
