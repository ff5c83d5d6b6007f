package chat

import (
	"context"
	"encoding/json"
	"strings"

	"github.com/sashabaranov/go-openai"
	"github.com/tidwall/gjson"
)

// An api is a way to ask an endpoint for something.
type api struct {
	name string // as EVALS_API has it
	path string
	format
}

var (
	chatAPI      = api{"chat", "/chat/completions", completions{}}
	responsesAPI = api{"responses", "/responses", responses{}}
	apis         = []api{chatAPI, responsesAPI}
)

func (a api) other() api {
	if a == chatAPI {
		return responsesAPI
	}
	return chatAPI
}

// A format is how an API's requests and answers look on the wire.
type format interface {
	// send has go-openai make the request.
	send(context.Context, *openai.Client, outgoing) error
	// amend adds what go-openai cannot send to the body that it built.
	amend(body fields, req outgoing) error
	// join returns the answer that a stream's events add up to, or nil if it broke off.
	join(events []gjson.Result) json.RawMessage
	// read returns the message in an answer, or false if there is none.
	read(answer gjson.Result, req Request) (completion, bool)
}

// An outgoing request is one as a particular endpoint takes it.
type outgoing struct {
	Request
	quirks quirk
}

// schemaName is required by both APIs, and means nothing.
const schemaName = "answer"

func (t Tool) definition() openai.FunctionDefinition {
	if t.Parameters == nil {
		t.Parameters = Object() // null is refused
	}
	return openai.FunctionDefinition{Name: t.Name, Description: t.Description, Parameters: t.Parameters, Strict: t.Strict}
}

// sendableArgs replaces broken arguments: servers parse those of earlier calls,
// and refuse the conversation.
func (c Call) sendableArgs() string {
	if !validJSON(c.Args) || !strings.HasPrefix(strings.TrimSpace(c.Args), "{") {
		return "{}"
	}
	return c.Args
}
