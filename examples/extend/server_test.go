package extend_test

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"testing"

	openai "github.com/sashabaranov/go-openai"

	"github.com/evals/evals/examples/extend"
)

// live is set by the tag evals_live.
var live bool

// serve puts the scripted SDK behind a chat endpoint on loopback, and returns
// its URL. A plain run starts no server.
func serve(t *testing.T, sdk *extend.SDK) string {
	if !live {
		return "http://127.0.0.1:0"
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var req openai.ChatCompletionRequest
		if err := json.NewDecoder(r.Body).Decode(&req); err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
			return
		}
		reply, _ := sdk.Complete(r.Context(), req.Messages[len(req.Messages)-1].Content)
		_ = json.NewEncoder(w).Encode(openai.ChatCompletionResponse{
			Model: "scripted",
			Choices: []openai.ChatCompletionChoice{{
				Message:      openai.ChatCompletionMessage{Role: openai.ChatMessageRoleAssistant, Content: reply},
				FinishReason: openai.FinishReasonStop,
			}},
		})
	}))
	t.Cleanup(server.Close)
	return server.URL
}
