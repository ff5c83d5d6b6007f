package httptape

import (
	"context"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/evals/evals/internal/model/pause"
	"github.com/evals/evals/internal/tape"
)

// canned is a transport that gives a scripted answer without leaving memory.
type canned struct {
	status            int
	contentType, body string
}

func (c canned) RoundTrip(*http.Request) (*http.Response, error) {
	header := http.Header{"Content-Type": {c.contentType}, "Retry-After": {"7"}}
	return &http.Response{StatusCode: max(c.status, http.StatusOK), Header: header, Body: io.NopCloser(strings.NewReader(c.body))}, nil
}

// ask returns the body that the host gets.
func ask(ctx context.Context, c canned, path, body string) (string, error) {
	resp, err := Transport{c}.RoundTrip(httptest.NewRequestWithContext(ctx, http.MethodPost, "http://localhost"+path, strings.NewReader(body)))
	if err != nil {
		return "", err
	}
	defer resp.Body.Close()
	answer, err := io.ReadAll(resp.Body)
	return string(answer), err
}

func live(t *testing.T) (context.Context, *Session) {
	s := &Session{}
	return WithSession(tape.WithBudget(tape.WithLive(t.Context(), true), &tape.Budget{}), s), s
}

// Each API's answer, and the end that makes it whole.
var answers = map[string]struct{ contentType, start, end string }{
	"JSON":             {"application/json", "{\n  \"choices\": [\n    1", "]}\n"},
	"nothing":          {"application/json; charset=utf-8", "", "{}"},
	"OpenAI":           {"text/event-stream", `data: {"choices":[{"delta":{"content":"a"},"finish_reason":null}]}` + "\n\n", "data: [DONE]\n\n"},
	"OpenAI, no DONE":  {"text/event-stream", `data: {"choices":[{"delta":{}}]}` + "\n\n", `data: {"choices":[{"finish_reason":"stop"}]}` + "\n\n" + `data: {"choices":[{"delta":{}}]}`},
	"half an event":    {"text/event-stream", `data: {"a":1}` + "\n\n" + `data: {"a`, `":2}`},
	"OpenAI responses": {"text/event-stream", `data: {"type":"response.created"}` + "\n\n", `data: {"type":"response.completed"}`},
	"Anthropic":        {"text/event-stream", "event: message_start\r\n" + `data: {"type":"message_start"}` + "\r\n\r\n", `data: {"type":"message_stop"}`},
	"Gemini":           {"text/event-stream", `data: {"candidates":[{}]}` + "\n\n", `data: {"candidates":[{"finishReason":"STOP"}]}`},
	"Ollama":           {"application/x-ndjson", "{\"done\":false}\n{\"done\":false}\n", "{\"done\":true}\n"},
}

func TestAnAnswerThatBreaksOffIsAFailure(t *testing.T) {
	for name, tt := range answers {
		t.Run(name, func(t *testing.T) {
			ctx, session := live(t)
			_, _ = ask(ctx, canned{contentType: tt.contentType, body: tt.start}, "/", "{}")
			assert.ErrorContains(t, session.Err(), "broke off")
			assert.Empty(t, session.Seen().Made)

			_, _ = ask(ctx, canned{contentType: tt.contentType, body: tt.start + tt.end}, "/", "{}")
			assert.NoError(t, session.Err())
		})
	}
}

func TestAnEndpointsPrefixIsNoPartOfARequest(t *testing.T) {
	for _, tt := range []struct {
		recorded, now string
		same          bool
	}{
		{"/api/v1/chat/completions", "/v1/chat/completions", true},
		{"/openai/deployments/a/chat/completions", "/openai/deployments/b/chat/completions", false},
		{"/models/a:generateContent", "/models/b:generateContent", false},
	} {
		ctx, session := live(t)
		_, _ = ask(ctx, canned{body: "{}"}, tt.recorded, `{"model":"m"}`)
		ctx, _ = replaying(t, session.Seen().Made)
		_, err := ask(ctx, canned{}, tt.now, `{"model":"m"}`)
		assert.Equal(t, tt.same, err == nil, tt.now)
	}
}

func TestA429PausesOtherCases(t *testing.T) {
	t.Cleanup(pause.Forget)
	synctest.Test(t, func(t *testing.T) {
		one, _ := live(t)
		other, _ := live(t)
		start := time.Now()
		_, _ = ask(one, canned{status: http.StatusTooManyRequests}, "/", "{}")
		_, err := ask(other, canned{body: "{}"}, "/", "{}")
		require.NoError(t, err)
		assert.Equal(t, 7*time.Second, time.Since(start))
	})
}

func TestAnAnswerWithNoUsageCannotSlipPastABudget(t *testing.T) {
	for limits, refused := range map[tape.Limits]bool{{Tokens: 1000}: true, {Dollars: 1}: true, {Calls: 9}: false} {
		ctx, _ := live(t)
		tape.BudgetOf(ctx).Set(limits, map[string]tape.Price{"scripted": {Input: 1, Output: 1}})
		stream := canned{body: "data: {\"model\":\"scripted\"}\n\ndata: [DONE]\n"}
		_, err := ask(ctx, stream, "/chat", "{}")
		require.NoError(t, err)
		if _, err = ask(ctx, stream, "/chat", "{}"); refused {
			assert.ErrorIs(t, err, tape.ErrBudget)
			assert.ErrorContains(t, err, "the answer to POST /chat reported no tokens")
		} else {
			assert.NoError(t, err)
		}
	}
}

// Whatever is kept must match its own request, and give the host the same bytes again.
func FuzzExchange(f *testing.F) {
	for _, tt := range answers {
		f.Add(`{"text": "a\r\n<b>", "n": 1e400}`, tt.start+tt.end)
	}
	f.Add("\xff\x00", `{"usage":{"prompt_tokens":-1,"completion_tokens":1e30}}`)
	f.Add("null", " null\n")
	f.Fuzz(func(t *testing.T, request, answer string) {
		ctx, session := live(t)
		got, err := ask(ctx, canned{body: answer}, "/chat/completions", request)
		require.NoError(t, err)
		made := session.Seen().Made
		require.Equal(t, len(made) == 0, session.Err() != nil)
		if len(made) == 0 || made[0].HeldKey {
			return
		}
		require.GreaterOrEqual(t, made[0].InputTokens+made[0].OutputTokens, 0)

		var file strings.Builder
		encoder := json.NewEncoder(&file)
		encoder.SetEscapeHTML(false)
		encoder.SetIndent("", " ")
		require.NoError(t, encoder.Encode(made))
		var stored source
		require.NoError(t, json.Unmarshal([]byte(file.String()), &stored))
		ctx, _ = replaying(t, stored)
		again, err := ask(ctx, canned{}, "/chat/completions", request)
		require.NoError(t, err)
		require.Equal(t, got, again)
	})
}
