package httptape

import (
	"context"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/evals/evals/internal/tape"
	"github.com/evals/evals/internal/testutil/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

type source []Exchange

func (s source) Recorded() ([]Exchange, bool, error) { return s, s != nil, nil }
func (source) Folder() string                        { return "" }
func (source) MaySave() error                        { return nil }
func (source) Save() error                           { return nil }

const key = "made-up-key-for-httptape"

func post(ctx context.Context, url, body string) (contentType, answer string, err error) {
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, url, strings.NewReader(body))
	if err != nil {
		return "", "", err
	}
	req.Header.Set("Authorization", "Bearer "+key)
	resp, err := (&http.Client{Transport: Transport{http.DefaultTransport}}).Do(req)
	if err != nil {
		return "", "", err
	}
	defer resp.Body.Close()
	data, err := io.ReadAll(resp.Body)
	return resp.Header.Get("Content-Type"), string(data), err
}

// record makes one request to a scripted server, which is then stopped. It
// returns the exchanges as they come back from a file.
func record(t *testing.T, path, body, answer string) (url string, stored source, text string) {
	t.Helper()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, answer) }))
	defer server.Close()
	var live Session
	_, got, err := post(WithSession(tape.WithLive(t.Context(), true), &live), server.URL+path, body)
	require.NoError(t, err)
	require.Equal(t, answer, got)
	data, err := json.MarshalIndent(live.Seen().Made, "", " ")
	require.NoError(t, err)
	require.NoError(t, json.Unmarshal(data, &stored))
	return server.URL, stored, string(data)
}

func replaying(t *testing.T, recorded source) (context.Context, *Session) {
	s := &Session{Source: recorded}
	return WithSession(tape.WithLive(t.Context(), false), s), s
}

func TestReplayGivesTheSameAnswerAndReadsItsUsage(t *testing.T) {
	for name, tt := range map[string]struct{ answer, contentType string }{
		"JSON": {`{"model":"scripted","usage":{"prompt_tokens":3,"completion_tokens":4}}`, "application/json"},
		"events": {"event: message_start\r\ndata: {\"message\":{\"model\":\"scripted\",\"usage\":{\"input_tokens\":3}}}\r\n\r\n" +
			"data: {\"usage\":{\"output_tokens\":4}}\n\ndata: [DONE]\n\n", "text/event-stream"},
		"lines": {"{\"model\":\"scripted\"}\n{\"prompt_eval_count\":3,\"eval_count\":4}\n", "text/plain; charset=utf-8"},
	} {
		t.Run(name, func(t *testing.T) {
			url, stored, _ := record(t, "/chat", `{"a":1,"text":"one\ntwo"}`, tt.answer)
			assert.Equal(t, []any{"scripted", 3, 4}, []any{stored[0].Model, stored[0].InputTokens, stored[0].OutputTokens})

			ctx, session := replaying(t, stored)
			contentType, answer, err := post(ctx, url+"/chat", `{"text": "one\r\ntwo", "a": 1}`)
			require.NoError(t, err)
			assert.Equal(t, tt.answer, answer)
			assert.Equal(t, tt.contentType, contentType)
			assert.NoError(t, session.Err())
		})
	}
}

func TestNoKeyOrAddressIsStored(t *testing.T) {
	url, stored, text := record(t, "/chat?key=another-made-up-key&alt=sse", `{"echo":"`+key+`"}`, "your keys are "+key+" another-made-up-key")
	assert.NotContains(t, text, "made-up")
	assert.NotContains(t, text, "127.0.0.1")

	ctx, _ := replaying(t, stored)
	_, answer, err := post(ctx, url+"/chat?alt=sse&key=", `{"echo":"`+key+`"}`)
	require.NoError(t, err)
	assert.Equal(t, "your keys are [key] [key]", answer)
}

func TestAnUnmatchedRequest(t *testing.T) {
	url, stored, _ := record(t, "/chat", `{"system":"Be brief.\nBe kind."}`, "{}")

	ctx, session := replaying(t, stored)
	_, _, err := post(ctx, url+"/chat", `{"system":"Be brief.\nBe blunt."}`)
	var mismatch *Mismatch
	require.ErrorAs(t, err, &mismatch)
	assert.Contains(t, mismatch.Diff, "\n-Be kind.\"\n+Be blunt.\"\n")
	assert.Same(t, mismatch, session.Err())

	ctx, session = replaying(t, nil)
	_, _, _ = post(ctx, url+"/chat", "{}")
	assert.ErrorIs(t, session.Err(), tape.ErrClosed, "with no recording it is a skip")
}

func TestAFailureCountsUntilARetrySucceeds(t *testing.T) {
	answers := []func(http.ResponseWriter){
		func(w http.ResponseWriter) { http.Error(w, "busy", http.StatusTooManyRequests) },
		func(w http.ResponseWriter) { _, _ = io.WriteString(w, `{"error":{"message":"overloaded"}}`) },
		func(w http.ResponseWriter) { _, _ = io.WriteString(w, `{"error":null}`) },
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		answers[0](w)
		answers = answers[1:]
	}))
	defer server.Close()
	var session Session
	ctx := WithSession(tape.WithLive(t.Context(), true), &session)
	for _, want := range []string{`HTTP 429 Too Many Requests: "busy\n"`, `the endpoint answered with an error: "overloaded"`} {
		_, _, _ = post(ctx, server.URL, "{}")
		assert.EqualError(t, session.Err(), "a model request failed: "+want)
		assert.Empty(t, session.Seen().Made)
	}
	_, _, _ = post(ctx, server.URL, "{}")
	assert.NoError(t, session.Err())
	assert.Len(t, session.Seen().Made, 1)
}
