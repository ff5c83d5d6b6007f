package chat

import (
	"encoding/json"
	"io"
	"strings"

	"github.com/sashabaranov/go-openai"
)

const (
	oldTokenLimit = "max_tokens"
	newTokenLimit = "max_completion_tokens"
)

// libraryRequest returns the part of req that go-openai sends faithfully. It
// names no model, since the library refuses requests by the model's name alone,
// whichever endpoint serves it.
func libraryRequest(req Request) openai.ChatCompletionRequest {
	out := openai.ChatCompletionRequest{ReasoningEffort: Effort(req.Effort)}
	for _, m := range req.Messages {
		out.Messages = append(out.Messages, libraryMessage(m))
	}
	for _, tool := range req.Tools {
		if tool.Parameters == nil {
			tool.Parameters = Object() // null is refused
		}
		out.Tools = append(out.Tools, openai.Tool{
			Type:     openai.ToolTypeFunction,
			Function: &openai.FunctionDefinition{Name: tool.Name, Description: tool.Description, Parameters: tool.Parameters},
		})
	}
	if req.Schema != nil {
		out.ResponseFormat = &openai.ChatCompletionResponseFormat{
			Type:       openai.ChatCompletionResponseFormatTypeJSONSchema,
			JSONSchema: &openai.ChatCompletionResponseFormatJSONSchema{Name: "answer", Schema: req.Schema, Strict: true},
		}
	}
	return out
}

func libraryMessage(m Message) openai.ChatCompletionMessage {
	out := openai.ChatCompletionMessage{Role: m.role, Content: m.Text, ToolCallID: m.callID}
	for _, call := range m.Calls {
		// Servers parse the arguments of earlier calls, and refuse a conversation with broken ones.
		if !validJSON(call.Args) || !strings.HasPrefix(strings.TrimSpace(call.Args), "{") {
			call.Args = "{}"
		}
		out.ToolCalls = append(out.ToolCalls, openai.ToolCall{
			ID: call.id, Type: openai.ToolTypeFunction,
			Function: openai.FunctionCall{Name: call.Name, Arguments: call.Args},
		})
	}
	return out
}

// amend adds the rest of the request to the body that go-openai built.
func (x *exchange) amend(built io.Reader) ([]byte, error) {
	var raw fields
	if err := json.NewDecoder(built).Decode(&raw); err != nil {
		return nil, err
	}
	var messages []map[string]any
	if err := json.Unmarshal(raw["messages"], &messages); err != nil {
		return nil, err
	}
	for i, m := range x.req.Messages {
		amendMessage(messages[i], m)
	}

	body := map[string]any{}
	raw.addTo(body) // raw, so that a schema keeps the order of its properties
	body["model"], body["messages"] = x.req.Model, messages
	if x.req.Temperature != nil {
		body["temperature"] = *x.req.Temperature // go-openai drops 0
	}
	if x.req.MaxTokens > 0 {
		body[x.limitField] = x.req.MaxTokens
	}
	if x.endpoint.vendor == openRouter {
		// Otherwise it may pick a provider that ignores the schema or the tools.
		body["provider"] = map[string]bool{"require_parameters": true}
	}
	return json.Marshal(body)
}

func amendMessage(built map[string]any, m Message) {
	if len(m.Calls) == 0 {
		built["content"] = m.Text // go-openai drops "", and servers want the field
	}
	m.echo.addTo(built)
	for i, call := range m.Calls {
		call.echo.addTo(built["tool_calls"].([]any)[i].(map[string]any))
	}
}

func (f fields) addTo(object map[string]any) {
	for name, value := range f {
		object[name] = value
	}
}
