// Package toolserver offers a task's tools to another process, as an MCP server on loopback.
package toolserver

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/tidwall/gjson"

	"github.com/evals/evals/assert"
	"github.com/evals/evals/internal/agents"
	"github.com/evals/evals/internal/text/order"
	"github.com/evals/evals/internal/text/secret"
)

// Name is the server's name, and Host is where it listens.
const (
	Name = "evals"
	Host = "127.0.0.1"
)

// A Server answers whoever sends Authorization, in the header of that name, to URL.
type Server struct {
	URL, Authorization string

	tools  []tool // by name
	http   http.Server
	cancel context.CancelFunc

	calling  sync.Mutex // calls come one at a time, as they do from a loop
	mu       sync.Mutex
	activity Activity
}

// Activity is what clients have asked of a [Server].
type Activity struct {
	Listed bool
	Calls  []assert.ToolCall
	// Err is set if a tool panicked.
	Err error
}

// Start serves tools on a free port, with a new token. They are called with ctx,
// and without addedArg, a parameter of the client's, unless they declare it too.
func Start(ctx context.Context, tools []agents.Tool, addedArg string) (*Server, error) {
	s := &Server{tools: make([]tool, 0, len(tools))}
	for _, t := range tools {
		offered, err := newTool(t, addedArg)
		if err != nil {
			return nil, err
		}
		s.tools = append(s.tools, offered)
	}
	order.By(s.tools, func(t tool) string { return t.Name })
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", Host+":0")
	if err != nil {
		return nil, fmt.Errorf("serving the tools: %w", err)
	}
	ctx, s.cancel = context.WithCancel(ctx)
	token := rand.Text()
	secret.Add(token)
	s.URL, s.Authorization = "http://"+listener.Addr().String()+"/mcp", "Bearer "+token
	s.http.Handler, s.http.ReadHeaderTimeout = s.guard(s.handler(ctx)), time.Minute
	go func() { _ = s.http.Serve(listener) }() // a failure shows as tools that were never listed
	return s, nil
}

// Close stops the server. No tool is called after it.
func (s *Server) Close() {
	s.cancel()
	_ = s.http.Close() // nothing is left to send
}

// Listed reports whether the tools were listed since the last [Server.Take].
func (s *Server) Listed() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.activity.Listed
}

// Take returns what has happened since the last Take.
func (s *Server) Take() (a Activity) {
	s.mu.Lock()
	defer s.mu.Unlock()
	a, s.activity = s.activity, Activity{}
	return a
}

func (s *Server) guard(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if subtle.ConstantTimeCompare([]byte(r.Header.Get("Authorization")), []byte(s.Authorization)) != 1 {
			http.Error(w, "wrong token", http.StatusForbidden) // a 401 would start a sign-in
			return
		}
		next.ServeHTTP(w, r)
	})
}

// A tool is what the server lists, and how it is called.
type tool struct {
	Name        string          `json:"name"`
	Description string          `json:"description,omitempty"`
	Schema      json.RawMessage `json:"inputSchema"`

	call     func(context.Context, json.RawMessage) (string, error)
	addedArg string
}

func newTool(t agents.Tool, addedArg string) (tool, error) {
	schema := t.Parameters
	if len(schema) == 0 {
		schema = json.RawMessage(`{"type":"object","properties":{}}`)
	}
	if !json.Valid(schema) || gjson.GetBytes(schema, "type").Str != "object" {
		return tool{}, fmt.Errorf(`the parameters of the tool %q must be a JSON schema with "type": "object"`, t.Name)
	}
	if gjson.GetBytes(schema, "properties."+addedArg).Exists() {
		addedArg = ""
	}
	return tool{Name: t.Name, Description: t.Description, Schema: schema, call: t.Call, addedArg: addedArg}, nil
}

func (s *Server) list() []tool {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.activity.Listed = true
	return s.tools
}

// without returns an object with the other arguments, as they were written.
func without(args json.RawMessage, name string) json.RawMessage {
	var kept []string
	for key, value := range gjson.ParseBytes(args).ForEach {
		if key.Type == gjson.String && (name == "" || key.Str != name) {
			kept = append(kept, key.Raw+":"+value.Raw)
		}
	}
	return json.RawMessage("{" + strings.Join(kept, ",") + "}")
}

func (s *Server) call(ctx context.Context, t tool, args json.RawMessage) (call assert.ToolCall) {
	args = without(args, t.addedArg)
	s.calling.Lock()
	defer s.calling.Unlock()
	call = assert.ToolCall{Name: t.Name, Args: args, Failed: true}
	if ctx.Err() != nil {
		return call
	}
	defer func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.activity.Calls = append(s.activity.Calls, call)
		if cause := recover(); cause != nil { // on this goroutine it would end every test
			s.activity.Err = fmt.Errorf("the tool %s panicked: %v", t.Name, cause)
		}
	}()
	result, err := t.call(ctx, args)
	if err != nil {
		result = err.Error()
	}
	call.Result, call.Failed = result, err != nil
	return call
}
