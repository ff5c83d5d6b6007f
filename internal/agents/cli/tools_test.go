//go:build unix

package cli_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	evals "github.com/evals/evals/assert"
	"github.com/evals/evals/evaltest/agent"
	"github.com/evals/evals/internal/agents"
	"github.com/evals/evals/internal/tape"
)

var (
	order7 = evals.ToolCall{Name: "get_order", Args: json.RawMessage(`{"id":"7"}`), Result: "order 7 has shipped"}
	order8 = evals.ToolCall{Name: "get_order", Args: json.RawMessage(`{"id":"8"}`), Result: "permission denied for order 8", Failed: true}
)

func orderTools() []agents.Tool {
	return []agents.Tool{{
		Name: "get_order", Description: "Looks up one order.",
		Parameters: json.RawMessage(`{"type":"object","properties":{"id":{"$ref":"#/$defs/id"},"note":{}},"required":["id"],"$defs":{"id":{"anyOf":[{"type":"string"},{"type":"null"}]}}}`),
		Call: func(_ context.Context, args json.RawMessage) (string, error) {
			if gjson.GetBytes(args, "id").Str != "7" {
				return "", errors.New(order8.Result)
			}
			return order7.Result, nil
		},
	}, {
		Name: "shut-shop", Description: "Takes no arguments.",
		Call: func(context.Context, json.RawMessage) (string, error) { panic("scripted") },
	}}
}

// recordAndReplay returns the output of a paid run, having seen that its replay has the same calls.
func recordAndReplay(t *testing.T, a agent.Agent, task agent.Task) evals.Output {
	dir := t.TempDir()
	run := func(ctx context.Context, mode tape.Mode) evals.Output {
		trial := (&tape.Recording{Store: &tape.Store{Mode: mode}, Dir: dir, Header: tape.Header{Eval: "scripted.eval.yaml", Case: "a"}}).Trial("", 1)
		out, err := a.Run(trial.Begin(ctx), task)
		require.NoError(t, err)
		require.NoError(t, trial.Close(tape.Ending{}))
		return out
	}
	paid, replayed := run(live(t), tape.RecordAll), run(tape.WithLive(t.Context(), false), tape.Replay)
	assert.JSONEq(t, encode(paid.ToolCalls), encode(replayed.ToolCalls))
	assert.NotRegexp(t, `Bearer \w|127\.0\.0\.1`, encode(contents(t, dir)))
	return paid
}

func encode(value any) string {
	text, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return string(text)
}

type bearer string

func (b bearer) RoundTrip(r *http.Request) (*http.Response, error) {
	r = r.Clone(r.Context())
	r.Header.Set("Authorization", string(b))
	return (&http.Transport{DisableKeepAlives: true}).RoundTrip(r)
}

// toolEvents prints a scripted turn with one call, of order 8.
func (s subject) toolEvents() string {
	return map[string]string{
		claude.name: emit(`{"type":"assistant","message":{"content":[{"type":"tool_use","id":"a","name":"mcp__evals__get_order","input":{"id": "8"}}]}}`,
			`{"type":"result","subtype":"success"}`),
		codex.name: emit(`{"type":"item.completed","item":{"id":"a","type":"mcp_tool_call","server":"evals","tool":"get_order","arguments":{"id": "8"}}}`,
			`{"type":"turn.completed"}`),
		gemini.name: emit(`{"type":"tool_use","tool_id":"a","tool_name":"mcp_evals_get_order","parameters":{"id": "8"}}`,
			`{"type":"result","status":"success"}`),
	}[s.name]
}

// newToolUser returns a fake that waits while use plays its MCP client, with what its settings say.
func newToolUser(t *testing.T, s subject, use func(url, authorization string)) *fake {
	f := newFake(t, s, `touch "$notes/1/ready"; until [ -e "$notes/1/done" ]; do sleep 0.02; done; `+s.toolEvents())
	ended := make(chan struct{})
	t.Cleanup(func() { <-ended })
	go func() {
		defer close(ended)
		defer os.WriteFile(filepath.Join(f.dir, "1", "done"), nil, 0o600) //nolint:errcheck // the test would time out
		if assert.Eventually(t, func() bool { _, err := os.Stat(filepath.Join(f.dir, "1", "ready")); return err == nil }, time.Minute, 10*time.Millisecond) {
			settings := encode(f.saw(1))
			use(regexp.MustCompile(`http://127\.0\.0\.1:\d+/mcp`).FindString(settings), regexp.MustCompile(`Bearer \w+`).FindString(settings))
		}
	}()
	return f
}

func callTools(t *testing.T, url, authorization string, calls ...evals.ToolCall) {
	ask := func(method, params string) gjson.Result {
		response, err := (&http.Client{Transport: bearer(authorization)}).Post(url, "application/json",
			strings.NewReader(fmt.Sprintf(`{"jsonrpc":"2.0","id":1,"method":%q,"params":%s}`, method, params)))
		if !assert.NoError(t, err) {
			return gjson.Result{}
		}
		defer response.Body.Close()
		body, err := io.ReadAll(response.Body)
		assert.NoError(t, err)
		return gjson.GetBytes(body, "result")
	}
	assert.NotEmpty(t, ask("tools/list", "{}").Get("tools").Array())
	for _, call := range calls {
		result := ask("tools/call", fmt.Sprintf(`{"name":%q,"arguments":%s}`, call.Name, call.Args))
		assert.True(t, result.Exists())
		assert.Equal(t, call.Failed, result.Get("isError").Bool())
	}
}

func TestToolsAreServedForOneSession(t *testing.T) {
	t.Setenv("no_proxy", "example.com")
	t.Setenv("NO_PROXY", "")
	forEach(t, func(t *testing.T, s subject) {
		served := make(chan [2]string, 1)
		status := func(url, authorization string) int {
			r, _ := http.NewRequestWithContext(t.Context(), http.MethodPost, url, http.NoBody)
			response, err := bearer(authorization).RoundTrip(r)
			if err != nil {
				return 0
			}
			defer response.Body.Close()
			return response.StatusCode
		}
		f := newToolUser(t, s, func(url, authorization string) {
			served <- [2]string{url, authorization}
			assert.Equal(t, http.StatusForbidden, status(url, "Bearer wrong"))
			callTools(t, url, authorization, order8, order7)
		})
		out := recordAndReplay(t, f.agent(), agent.Task{Prompt: "Where are 8 and 7?", Tools: orderTools()})
		assert.Equal(t, []evals.ToolCall{order8, order7}, out.ToolCalls, "once each, whether or not the stream shows it")
		assert.Equal(t, 1, f.started())
		assert.Equal(t, []string{"example.com,127.0.0.1", "example.com,127.0.0.1"}, []string{f.env(1)["NO_PROXY"], f.env(1)["no_proxy"]})
		at := <-served
		assert.Zero(t, status(at[0], at[1]), "it is closed")
		assert.NotContains(t, f.saw(1)["args"]+f.saw(1)["env"], at[1][len("Bearer "):])
	})
}

func TestAToolThatPanicsIsAnError(t *testing.T) {
	f := newToolUser(t, claude, func(url, authorization string) {
		callTools(t, url, authorization, evals.ToolCall{Name: "shut-shop", Args: json.RawMessage("{}"), Failed: true})
	})
	_, err := f.agent().Run(live(t), agent.Task{Tools: orderTools()})
	assert.ErrorContains(t, err, "the tool shut-shop panicked: scripted")
}

func TestARunWithoutItsToolsIsAnError(t *testing.T) {
	task := agent.Task{Prompt: "Where is 7?", Tools: orderTools()}
	forEach(t, func(t *testing.T, s subject) {
		_, err := newFake(t, s, s.toolEvents()).agent().Run(live(t), task)
		assert.ErrorContains(t, err, "did not get the case's tools")
	})
	_, err := newFake(t, claude, emit(`{"type":"system","subtype":"init","tools":["mcp__evals__get_order"]}`)).agent().Run(live(t), task)
	assert.ErrorContains(t, err, "does not offer the case's tool shut-shop")
}

func TestAToolThatCannotBeOfferedStartsNothing(t *testing.T) {
	f := newFake(t, claude, "exit 1")
	for want, tools := range map[string][]agents.Tool{
		`refuse the tool name "a b"`:     {{Name: "a b"}},
		`two tools are named "a"`:        {{Name: "a"}, {Name: "a"}},
		`the parameters of the tool "a"`: {{Name: "a", Parameters: json.RawMessage(`{"type":"string"}`)}},
	} {
		_, err := f.agent().Run(live(t), agent.Task{Tools: tools})
		assert.ErrorContains(t, err, want)
	}
	assert.Zero(t, f.started())
}

func TestATriggerRunHasNoTools(t *testing.T) {
	forEach(t, func(t *testing.T, s subject) {
		f, task := newFake(t, s, s.play("trigger_miss")), greetTask(t, ".")
		task.TriggerOnly, task.Tools = true, orderTools()
		_, err := f.agent().Run(live(t), task)
		require.NoError(t, err)
		assert.NotRegexp(t, "Bearer|get_order", encode(f.saw(1)))
	})
}
