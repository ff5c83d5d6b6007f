package toolserver

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
)

// This file is as much of MCP's streamable HTTP transport as a fixed list of
// tools needs: no sessions, streams or requests to the client. The official SDK
// would add megabytes to every test binary; internal/testutil/sdks has it as a client.

// versions of the protocol, newest first. Clients of later ones fall back to these.
var versions = []string{"2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05"}

const maxRequest = 4 << 20

// JSON-RPC's error codes.
const (
	parseError     = -32700
	invalidRequest = -32600
	methodNotFound = -32601
	invalidParams  = -32602
)

type request struct {
	ID     json.RawMessage `json:"id"` // none in a notification
	Method string          `json:"method"`
	Params struct {
		ProtocolVersion string          `json:"protocolVersion"`
		Name            string          `json:"name"`
		Arguments       json.RawMessage `json:"arguments"`
	} `json:"params"`
}

type response struct {
	JSONRPC string          `json:"jsonrpc"`
	ID      json.RawMessage `json:"id"`
	Result  *result         `json:"result,omitempty"`
	Error   *failure        `json:"error,omitempty"`
}

// A result has the fields of one method, or none for a ping.
type result struct {
	ProtocolVersion string          `json:"protocolVersion,omitempty"`
	ServerInfo      json.RawMessage `json:"serverInfo,omitempty"`
	Capabilities    json.RawMessage `json:"capabilities,omitempty"`

	Tools []tool `json:"tools,omitzero"`

	Content []content `json:"content,omitempty"`
	IsError bool      `json:"isError,omitempty"`
}

type content struct {
	Type string `json:"type"`
	Text string `json:"text"`
}

type failure struct {
	Code    int    `json:"code"`
	Message string `json:"message"`
}

// handler answers requests. Tools are called with ctx, and not with the request's.
func (s *Server) handler(ctx context.Context) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if r.Method != http.MethodPost {
			w.Header().Set("Allow", http.MethodPost)
			http.Error(w, "there are no streams or sessions", http.StatusMethodNotAllowed)
			return
		}
		var req request
		body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxRequest))
		switch tooLarge := new(http.MaxBytesError); {
		case errors.As(err, &tooLarge):
			http.Error(w, fmt.Sprintf("the request is larger than %d MiB", maxRequest>>20), http.StatusRequestEntityTooLarge)
		case err != nil || !json.Valid(body):
			respond(w, http.StatusBadRequest, response{Error: &failure{parseError, "the request is not JSON"}})
		case json.Unmarshal(body, &req) != nil || req.Method == "":
			respond(w, http.StatusBadRequest, response{ID: req.ID, Error: &failure{invalidRequest, "expected one JSON-RPC request"}})
		case req.ID == nil:
			w.WriteHeader(http.StatusAccepted)
		default:
			result, failure := s.answer(ctx, req)
			respond(w, http.StatusOK, response{ID: req.ID, Result: result, Error: failure})
		}
	}
}

func respond(w http.ResponseWriter, status int, r response) {
	r.JSONRPC = "2.0"
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(r) // the client has gone
}

func (s *Server) answer(ctx context.Context, req request) (*result, *failure) {
	switch req.Method {
	case "initialize":
		return &result{
			ProtocolVersion: versions[max(0, slices.Index(versions, req.Params.ProtocolVersion))],
			ServerInfo:      json.RawMessage(`{"name":"` + Name + `","version":"1"}`),
			Capabilities:    json.RawMessage(`{"tools":{}}`),
		}, nil
	case "ping":
		return &result{}, nil
	case "tools/list":
		return &result{Tools: s.list()}, nil
	case "tools/call":
		i := slices.IndexFunc(s.tools, func(t tool) bool { return t.Name == req.Params.Name })
		if i < 0 {
			return nil, &failure{invalidParams, fmt.Sprintf("unknown tool %q", req.Params.Name)}
		}
		call := s.call(ctx, s.tools[i], req.Params.Arguments)
		if call.Failed {
			call.Result = "Error: " + call.Result // Codex does not pass isError on
		}
		return &result{Content: []content{{"text", call.Result}}, IsError: call.Failed}, nil
	}
	return nil, &failure{methodNotFound, fmt.Sprintf("unknown method %q", req.Method)}
}
