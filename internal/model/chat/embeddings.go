package chat

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/sashabaranov/go-openai"
	"github.com/tidwall/gjson"

	"github.com/evals/evals/internal/tape"
	"github.com/evals/evals/internal/text/order"
)

// embeddingsAPI takes the texts of a request's messages. No setting chooses it.
var embeddingsAPI = api{"embeddings", "/embeddings", embeddings{}}

// Embeddings holds a vector for each text, in order.
type Embeddings struct {
	Vectors [][]float64
	Model   string // as it was reported
	Usage   tape.Usage
}

// EmbeddingModel returns named or, if that is empty, the endpoint's default.
// The error says why no embedding could be had.
func (c *Client) EmbeddingModel(named string) (string, error) {
	e, err := c.endpoint()
	switch {
	case err != nil:
		return "", tape.SetupError(fmt.Errorf("similar-to needs an endpoint with embeddings: %w", err))
	case named != "":
		return named, nil
	case e.vendor == openAI:
		return string(openai.SmallEmbedding3), nil
	}
	return "", tape.SetupError(fmt.Errorf("similar-to has no model for %s: set EVALS_EMBEDDING_MODEL, or embeddingModel in the settings", e))
}

// MayTruncate reports whether the endpoint is not known to refuse a text that is too long to embed.
func (c *Client) MayTruncate() bool {
	e, err := c.endpoint()
	return err != nil || e.vendor != openAI && e.vendor != azure
}

// Embed makes one call, which is gated and budgeted. Vectors are large, so it
// leaves to the caller what to record.
func (c *Client) Embed(ctx context.Context, model string, texts []string) (Embeddings, error) {
	model, err := c.EmbeddingModel(model)
	if err != nil {
		return Embeddings{}, err
	}
	req := Request{Model: model}
	for _, text := range texts {
		req.Messages = append(req.Messages, User(text))
	}
	admitted, err := c.admit(ctx, req)
	if err != nil {
		return Embeddings{}, err
	}
	e := *admitted
	e.api, e.deployment = embeddingsAPI, ""
	if e.vendor == azure && strings.HasPrefix(e.base.Path, azureDeployments) { // which is the judge's
		e.base.Path = azureDeployments + model
	}
	got, err := c.send(ctx, &e, req)
	return Embeddings{got.vectors, got.Model, got.Usage}, cmp.Or(err, got.flaw)
}

type embeddings struct{}

func (embeddings) send(ctx context.Context, client *openai.Client, req outgoing) error {
	var texts []string
	for _, m := range req.Messages {
		texts = append(texts, m.Text)
	}
	_, err := client.CreateEmbeddings(ctx, openai.EmbeddingRequest{Input: texts, Model: openai.EmbeddingModel(req.Model)})
	return err
}

func (embeddings) amend(fields, outgoing) error { return nil }

func (embeddings) join([]gjson.Result) json.RawMessage { return nil }

func (embeddings) read(answer gjson.Result, req Request) (completion, bool) {
	items := answer.Get("data").Array()
	if len(items) != len(req.Messages) {
		return completion{flaw: flawf("it holds %d embeddings for %d texts", len(items), len(req.Messages))}, true
	}
	// Some servers leave the index out.
	order.By(items, func(r gjson.Result) int64 { return r.Get("index").Int() })
	got := completion{vectors: make([][]float64, len(items))}
	for i, item := range items {
		for _, value := range item.Get("embedding").Array() {
			if value.Type != gjson.Number {
				return completion{flaw: flawf("an embedding is not a list of numbers: %s", quote(item.Raw))}, true
			}
			got.vectors[i] = append(got.vectors[i], value.Num)
		}
	}
	return got, true
}
