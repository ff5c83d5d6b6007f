package toolserver

import (
	"context"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/evals/evals/internal/agents"
)

func send(t *testing.T, method, body string) *httptest.ResponseRecorder {
	echo, err := newTool(agents.Tool{Name: "echo", Call: func(_ context.Context, args json.RawMessage) (string, error) {
		assert.True(t, json.Valid(args), "%s", args)
		return string(args), nil
	}}, "added")
	require.NoError(t, err)
	w := httptest.NewRecorder()
	(&Server{tools: []tool{echo}}).handler(t.Context())(w, httptest.NewRequest(method, "/mcp", strings.NewReader(body)))
	return w
}

var exchanges = []struct {
	request    string
	status     int
	path, want string
}{
	{`{"id":1,"method":"initialize","params":{"protocolVersion":"2025-03-26"}}`, 200, "result.protocolVersion", `"2025-03-26"`},
	{`{"id":1,"method":"initialize","params":{"protocolVersion":"2999-01-01"}}`, 200, "result.protocolVersion", `"2025-11-25"`},
	{`{"method":"notifications/initialized"}`, 202, "@this", ""},
	{`{"id":"a","method":"ping"}`, 200, "@ugly", `{"jsonrpc":"2.0","id":"a","result":{}}`},
	{`{"id":9007199254740993,"method":"ping"}`, 200, "id", "9007199254740993"},
	{`{"id":0,"method":"tools/list"}`, 200, "result.tools", `[{"name":"echo","inputSchema":{"type":"object","properties":{}}}]`},
	{`{"id":1,"method":"tools/call","params":{"name":"echo","arguments":{"n":1.0,"added":true}}}`, 200, "result", `{"content":[{"type":"text","text":"{\"n\":1.0}"}]}`},
	{`{"id":1,"method":"tools/call","params":{"name":"echo"}}`, 200, "result.content.0.text", `"{}"`},
	{`{"id":1,"method":"tools/call","params":{"name":"other"}}`, 200, "error.code", "-32602"},
	{`{"id":1,"method":"resources/list"}`, 200, "error.code", "-32601"},
	{`{"id":1}`, 400, "error.code", "-32600"},
	{`{"id":1`, 400, "error.code", "-32700"},
}

func TestAnswers(t *testing.T) {
	for _, tt := range exchanges {
		w := send(t, http.MethodPost, tt.request)
		assert.Equal(t, tt.status, w.Code, tt.request)
		assert.Equal(t, tt.want, gjson.Get(w.Body.String(), tt.path).Raw, tt.request)
	}
	assert.Equal(t, http.StatusMethodNotAllowed, send(t, http.MethodGet, "").Code)
	assert.Equal(t, http.StatusRequestEntityTooLarge, send(t, http.MethodPost, strings.Repeat(" ", maxRequest+1)).Code)
}

func FuzzRequest(f *testing.F) {
	for _, tt := range exchanges {
		f.Add(tt.request)
	}
	f.Fuzz(func(t *testing.T, request string) {
		if w := send(t, http.MethodPost, request); w.Code != http.StatusAccepted {
			answer := gjson.Parse(w.Body.String())
			assert.NotEqual(t, answer.Get("result").Exists(), answer.Get("error").Exists(), "%s", w.Body)
		}
	})
}
