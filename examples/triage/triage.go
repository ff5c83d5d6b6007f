// Package triage sorts support tickets with a model. It takes its HTTP client
// as an argument, and that is all it needs to do for its evals to be recorded.
package triage

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"os"

	openai "github.com/sashabaranov/go-openai"
)

const instructions = `You sort support tickets.
Answer with one JSON object: {"queue": ..., "urgent": ..., "summary": ...}.
The queue is "billing", "shipping" or "other".
A ticket is urgent only if the customer has lost money.`

// A Sorter sorts tickets.
type Sorter struct {
	client *openai.Client
}

// New returns a Sorter that reaches its model through client.
func New(client *http.Client) *Sorter {
	config := openai.DefaultConfig(os.Getenv("OPENAI_API_KEY"))
	config.BaseURL = cmp.Or(os.Getenv("OPENAI_BASE_URL"), config.BaseURL)
	config.HTTPClient = client
	return &Sorter{openai.NewClientWithConfig(config)}
}

// Sort returns the model's JSON for a ticket.
func (s *Sorter) Sort(ctx context.Context, ticket string) (string, error) {
	resp, err := s.client.CreateChatCompletion(ctx, openai.ChatCompletionRequest{
		Model: "scripted", // a real application names a real model here
		Messages: []openai.ChatCompletionMessage{
			{Role: openai.ChatMessageRoleSystem, Content: instructions},
			{Role: openai.ChatMessageRoleUser, Content: ticket},
		},
	})
	if err != nil {
		return "", err
	}
	if len(resp.Choices) == 0 {
		return "", errors.New("the model gave no answer")
	}
	return resp.Choices[0].Message.Content, nil
}
