package chat

import (
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"strings"

	"github.com/sashabaranov/go-openai"
	"github.com/tidwall/gjson"

	"github.com/evals/evals/internal/model/wire"
)

// completions is the format of /chat/completions.
type completions struct{}

// The members of a message that go back as they came.
const (
	extraContent     = "extra_content" // Gemini's thought signatures
	reasoningDetails = "reasoning_details"
	reasoningContent = "reasoning_content"
)

// send names no model, since the library refuses requests by the model's name
// alone, whichever endpoint serves it.
func (completions) send(ctx context.Context, client *openai.Client, req outgoing) error {
	out := openai.ChatCompletionRequest{ReasoningEffort: req.Effort}
	if req.quirks.has(newTokenLimit) {
		out.MaxCompletionTokens = max(0, req.MaxTokens)
	} else {
		out.MaxTokens = max(0, req.MaxTokens) //nolint:staticcheck // the only limit that Ollama reads
	}
	for _, tool := range req.Tools {
		definition := tool.definition()
		out.Tools = append(out.Tools, openai.Tool{Type: openai.ToolTypeFunction, Function: &definition})
	}
	switch {
	case req.Schema == nil || req.quirks.has(noJSONMode):
	case req.quirks.has(noSchema):
		out.ResponseFormat = &openai.ChatCompletionResponseFormat{Type: openai.ChatCompletionResponseFormatTypeJSONObject}
	default:
		out.ResponseFormat = &openai.ChatCompletionResponseFormat{
			Type:       openai.ChatCompletionResponseFormatTypeJSONSchema,
			JSONSchema: &openai.ChatCompletionResponseFormatJSONSchema{Name: schemaName, Schema: req.Schema, Strict: true},
		}
	}
	_, err := client.CreateChatCompletion(ctx, out)
	return err
}

// amend writes the messages itself: the library drops empty content, which
// servers want, and the members that must go back.
func (c completions) amend(body fields, req outgoing) (err error) {
	messages := make([]fields, len(req.Messages))
	for i, m := range req.Messages {
		messages[i] = c.message(m, req.quirks)
	}
	body.set("model", req.Model)
	body.set("messages", messages)
	if req.quirks.has(onlyStreams) {
		body.set("stream_options", openai.StreamOptions{IncludeUsage: true})
	}
	if req.Temperature != nil {
		body["temperature"], err = json.Marshal(*req.Temperature) // the library drops 0
	}
	return cmp.Or(err, req.Options.addTo(body))
}

func (completions) message(m Message, quirks quirk) fields {
	out := m.echo.only(extraContent, reasoningDetails, reasoningContent)
	out.set("role", m.role)
	if m.Text != "" || len(m.Calls) == 0 {
		out.set("content", m.Text)
	}
	if len(m.Images) > 0 {
		out.set("content", m.parts("text", func(url string) any {
			return openai.ChatMessagePart{Type: openai.ChatMessagePartTypeImageURL, ImageURL: &openai.ChatMessageImageURL{URL: url}}
		}))
	}
	if m.callID != "" {
		out.set("tool_call_id", m.callID)
	}
	switch {
	case quirks.has(noReasoningContent):
		delete(out, reasoningContent)
	case quirks.has(alwaysReasoningContent) && m.role == assistantRole && out[reasoningContent] == nil:
		out.set(reasoningContent, " ") // some take an empty one for a missing one
	}
	var calls []fields
	for _, call := range m.Calls {
		sent := call.echo.only(extraContent)
		sent.set("id", call.id)
		sent.set("type", openai.ToolTypeFunction)
		sent.set("function", openai.FunctionCall{Name: call.Name, Arguments: call.sendableArgs()})
		calls = append(calls, sent)
	}
	if calls != nil {
		out.set("tool_calls", calls)
	}
	return out
}

func (completions) read(answer gjson.Result, req Request) (got completion, found bool) {
	choice := answer.Get("choices.0")
	message := choice.Get("message")
	if !message.IsObject() {
		return got, false
	}
	content := message.Get("content")
	text, said := textOf(content)
	got.Message = Message{role: assistantRole, Text: text, echo: fieldsOf(message).only(extraContent, reasoningDetails, reasoningContent)}
	got.Reasoning = cmp.Or(message.Get(reasoningContent).Str, message.Get("reasoning").Str)
	for i, call := range message.Get("tool_calls").Array() {
		got.Calls = append(got.Calls, Call{
			Name: call.Get("function.name").Str, Args: call.Get("function.arguments").String(), // which may come as an object
			id: cmp.Or(call.Get("id").Str, callID(req, i)), echo: fieldsOf(call).only(extraContent),
		})
	}
	got.flaw = refusalFlaw(cmp.Or(message.Get("refusal").Str, refusalIn(content)))
	if len(got.Calls) == 0 {
		got.flaw = cmp.Or(got.flaw, strayCall(message.Get("function_call.name").Str, req.Tools),
			strayCall(content.Get(`#(type=="tool_use").name`).Str, req.Tools))
	}
	for _, name := range []string{"finish_reason", "native_finish_reason"} { // OpenRouter gives both
		switch reason := choice.Get(name).Str; {
		case wire.EndOf(reason) != wire.ToCall:
			got.flaw = cmp.Or(got.flaw, endFlaw(reason))
		case len(got.Calls) == 0:
			got.flaw = cmp.Or(got.flaw, flawf("it ended to call a tool, and the endpoint sent no call"))
		}
	}
	return got, said || len(got.Calls) > 0 || got.flaw != nil
}

func (completions) join(events []gjson.Result) json.RawMessage {
	answer, choice := fields{}, fields{}
	message := streamedMessage{texts: map[string]*strings.Builder{}, byIndex: map[int64]*streamedCall{}, rest: fields{}}
	ended, inDeltas := false, false
	for _, event := range events {
		first := event.Get("choices.0")
		maps.Copy(answer, fieldsOf(event).only("model", "usage", "system_fingerprint"))
		if first.Get("finish_reason").Str != "" {
			maps.Copy(choice, fieldsOf(first).only("finish_reason", "native_finish_reason"))
			ended = true
		}
		ended = ended || event.Raw == wire.StreamEnd && !message.empty()
		if delta := first.Get("delta"); delta.IsObject() {
			message.add(delta)
			inDeltas = true
		} else if whole := first.Get("message"); whole.IsObject() && !inDeltas { // after deltas it would repeat them
			message.add(whole)
			ended = ended || len(events) == 1
		}
	}
	if !ended {
		return nil
	}
	choice.set("message", message.whole())
	answer.set("choices", []fields{choice})
	return encode(answer)
}
