package chat

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net/http"
	"strings"

	"github.com/sashabaranov/go-openai"
)

// maxResponse is the most that is read of one response.
const maxResponse = 16 << 20

// An exchange is one attempt at a request. It is go-openai's HTTPDoer, where it
// adds what the library cannot send and keeps what the library would drop.
type exchange struct {
	client     *http.Client
	endpoint   *endpoint
	req        Request
	limitField string

	body string // of the response, as it came
}

func (x *exchange) run(ctx context.Context) (completion, *failure) {
	config := openai.DefaultConfig(x.endpoint.key.value)
	if x.endpoint.vendor == azure {
		config.APIType = openai.APITypeAzure
	}
	config.HTTPClient = x

	response, err := openai.NewClientWithConfig(config).CreateChatCompletion(ctx, libraryRequest(x.req))
	var failed *failure
	switch {
	case errors.As(err, &failed):
		return completion{}, failed
	case err != nil:
		return completion{}, failf(permanent, "cannot read the completion from %s: %v", x.endpoint, err)
	}
	return x.completion(response), nil
}

// Do sends go-openai's request to the endpoint. Its errors are a *failure.
func (x *exchange) Do(built *http.Request) (*http.Response, error) {
	req, err := x.httpRequest(built)
	if err != nil {
		return nil, failf(permanent, "cannot build the request: %v", err)
	}
	resp, err := x.client.Do(req)
	if err != nil {
		return nil, connectionFailure(x.endpoint, err)
	}
	defer resp.Body.Close()

	data, err := io.ReadAll(io.LimitReader(resp.Body, maxResponse+1))
	switch {
	case len(data) > maxResponse:
		return nil, failf(permanent, "the response from %s passed the limit of %d MiB", x.endpoint, maxResponse>>20)
	case err != nil && resp.StatusCode == http.StatusOK: // any other status says enough by itself
		return nil, connectionFailure(x.endpoint, err)
	}
	x.body = string(data)
	if failed := responseFailure(x.endpoint, resp.StatusCode, x.body); failed != nil {
		failed.header = resp.Header
		return nil, failed
	}
	return &http.Response{StatusCode: resp.StatusCode, Body: io.NopCloser(strings.NewReader(quoteArguments(x.body)))}, nil
}

func (x *exchange) httpRequest(built *http.Request) (*http.Request, error) {
	body, err := x.amend(built.Body)
	if err != nil {
		return nil, err
	}
	req, err := http.NewRequestWithContext(built.Context(), built.Method, x.endpoint.url(x.req.Model).String(), bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	req.Header = built.Header
	return req, nil
}
