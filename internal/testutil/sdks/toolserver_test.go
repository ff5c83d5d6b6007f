package sdks

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/evals/evals/internal/agents"
	"github.com/evals/evals/internal/agents/toolserver"
)

type authorized string

func (a authorized) RoundTrip(r *http.Request) (*http.Response, error) {
	r = r.Clone(r.Context())
	r.Header.Set("Authorization", string(a))
	return (&http.Transport{DisableKeepAlives: true}).RoundTrip(r)
}

func TestTheOfficialClientCanUseTheToolServer(t *testing.T) {
	server, err := toolserver.Start(t.Context(), []agents.Tool{
		{Name: "fail", Call: func(context.Context, json.RawMessage) (string, error) { return "", errors.New("scripted") }},
		{Name: "echo", Description: "Echoes.", Call: func(_ context.Context, args json.RawMessage) (string, error) { return string(args), nil }},
	}, "")
	require.NoError(t, err)
	defer server.Close()
	session, err := mcp.NewClient(&mcp.Implementation{Name: "host"}, nil).Connect(t.Context(),
		&mcp.StreamableClientTransport{Endpoint: server.URL, HTTPClient: &http.Client{Transport: authorized(server.Authorization)}}, nil)
	require.NoError(t, err)
	defer session.Close()
	require.NoError(t, session.Ping(t.Context(), nil))

	list, err := session.ListTools(t.Context(), nil)
	require.NoError(t, err)
	require.Len(t, list.Tools, 2)
	assert.Equal(t, "Echoes.", list.Tools[0].Description)

	for name, want := range map[string]string{"echo": `{"text":"hi"}`, "fail": "Error: scripted"} {
		result, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: name, Arguments: map[string]string{"text": "hi"}})
		require.NoError(t, err)
		assert.Equal(t, []mcp.Content{&mcp.TextContent{Text: want}}, result.Content)
		assert.Equal(t, name == "fail", result.IsError)
	}
	_, err = session.CallTool(t.Context(), &mcp.CallToolParams{Name: "other"})
	assert.ErrorContains(t, err, `unknown tool "other"`)
}
