// Package refunds answers requests for refunds with a model. Its prompt holds
// the time and a request id, so no two requests are the same.
package refunds

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/http"
	"os"
	"time"

	openai "github.com/sashabaranov/go-openai"
)

const instructions = `You handle refunds for a shop.
Refund an order that is at most 30 days old, and offer a repair for an older one.
If the customer gives no order number, ask for it.
It is %s. This is request %s.`

// A Bot answers customers.
type Bot struct {
	client *openai.Client
	now    func(context.Context) time.Time
}

// New returns a Bot that reaches its model through client, and asks now for the time.
func New(client *http.Client, now func(context.Context) time.Time) *Bot {
	config := openai.DefaultConfig(os.Getenv("OPENAI_API_KEY"))
	config.BaseURL = cmp.Or(os.Getenv("OPENAI_BASE_URL"), config.BaseURL)
	config.HTTPClient = client
	return &Bot{openai.NewClientWithConfig(config), now}
}

// Reply answers a customer's message.
func (b *Bot) Reply(ctx context.Context, message string) (string, error) {
	system := fmt.Sprintf(instructions, b.now(ctx).Format(time.RFC1123), requestID())
	resp, err := b.client.CreateChatCompletion(ctx, openai.ChatCompletionRequest{
		Model: "scripted", // a real application names a real model here
		Messages: []openai.ChatCompletionMessage{
			{Role: openai.ChatMessageRoleSystem, Content: system},
			{Role: openai.ChatMessageRoleUser, Content: message},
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

// requestID returns random bytes in the layout of a UUID.
func requestID() string {
	var b [16]byte
	rand.Read(b[:])
	return fmt.Sprintf("%x-%x-%x-%x-%x", b[:4], b[4:6], b[6:8], b[8:10], b[10:])
}
