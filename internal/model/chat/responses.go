package chat

import (
	"cmp"
	"context"
	"encoding/json"
	"strings"

	"github.com/sashabaranov/go-openai"
	"github.com/tidwall/gjson"
)

// responses is the format of /responses. Nothing is stored on the server, so a
// request holds the whole conversation, with the model's reasoning encrypted.
type responses struct{}

// outputItems is where a message's echo keeps the items that it came as.
const outputItems = "output"

func (r responses) send(ctx context.Context, client *openai.Client, req outgoing) error {
	var input []json.RawMessage
	for _, m := range req.Messages {
		input = append(input, r.items(m, req.quirks)...)
	}
	out := openai.CreateResponseRequest{Model: req.Model, Input: input, Store: new(bool), MaxOutputTokens: max(0, req.MaxTokens)}
	if !req.quirks.has(noEncryption) {
		out.Include = []openai.ResponseInclude{openai.ResponseIncludeReasoningEncryptedContent}
	}
	if req.Effort != "" {
		out.Reasoning = &openai.ResponseReasoning{Effort: req.Effort}
	}
	if req.Temperature != nil {
		temperature := float32(*req.Temperature)
		out.Temperature = &temperature
	}
	for _, tool := range req.Tools {
		function := openai.NewResponseFunctionTool(tool.definition())
		function.Parameters["strict"] = tool.Strict // as in chat completions; here the default is true
		out.Tools = append(out.Tools, function)
	}
	switch {
	case req.Schema == nil || req.quirks.has(noJSONMode):
	case req.quirks.has(noSchema):
		out.Text = &openai.ResponseTextConfig{Format: &openai.ResponseTextFormat{Type: "json_object"}}
	default:
		out.Text = &openai.ResponseTextConfig{Format: &openai.ResponseTextFormat{Type: "json_schema", Name: schemaName, Schema: req.Schema, Strict: true}}
	}
	_, err := client.CreateResponse(ctx, out)
	return err
}

func (responses) amend(body fields, req outgoing) error {
	options := req.Options
	if options.ResponseFormat != nil {
		body.set("text", fields{"format": flattened(options.ResponseFormat, "json_schema")})
	}
	options.ResponseFormat, options.ToolChoice = nil, flattened(options.ToolChoice, "function")
	return options.addTo(body)
}

func (responses) items(m Message, quirks quirk) (items []json.RawMessage) {
	if m.role == toolRole {
		return append(items, encode(openai.ResponseFunctionCallOutput{Type: "function_call_output", CallID: m.callID, Output: m.Text}))
	}
	if len(m.Images) > 0 {
		content := m.parts("input_text", func(url string) any {
			return map[string]string{"type": "input_image", "image_url": url, "detail": "auto"}
		})
		return append(items, encode(openai.ResponseInputMessage{Type: "message", Role: m.role, Content: content}))
	}
	if !quirks.has(noEarlierItems) && json.Unmarshal(m.echo[outputItems], &items) == nil {
		return items
	}
	if m.Text != "" || len(m.Calls) == 0 {
		items = append(items, encode(openai.ResponseInputMessage{Type: "message", Role: m.role, Content: m.Text}))
	}
	for _, call := range m.Calls {
		items = append(items, encode(openai.ResponseOutputItem{Type: "function_call", CallID: call.id, Name: call.Name, Arguments: call.sendableArgs()}))
	}
	return items
}

func (responses) read(answer gjson.Result, req Request) (got completion, found bool) {
	var texts, thoughts []string
	var items []fields
	dropped := false
	for _, item := range answer.Get("output").Array() {
		back, content := fieldsOf(item), item.Get("content")
		switch item.Get("type").Str {
		case "message":
			// Commentary is said on the way, and is not held to a schema.
			if text, said := textOf(content); said && (req.Schema == nil || item.Get("phase").Str != "commentary") {
				texts = append(texts, text)
			}
			got.flaw = cmp.Or(got.flaw, refusalFlaw(refusalIn(content)))
		case "function_call":
			call := Call{Name: item.Get("name").Str, Args: item.Get("arguments").String(), id: cmp.Or(item.Get("call_id").Str, callID(req, len(got.Calls)))}
			got.Calls = append(got.Calls, call)
			back.set("call_id", call.id)
			back.set("arguments", call.sendableArgs())
		case "reasoning":
			for _, part := range append(item.Get("summary").Array(), content.Array()...) {
				thoughts = append(thoughts, part.Get("text").Str)
			}
			// Without its content, it refers to something that the server did not keep.
			if item.Get("encrypted_content").Str == "" && len(content.Array()) == 0 {
				dropped = true
				continue
			}
		default: // such as a gateway's own search, which we did not offer
			got.flaw = cmp.Or(got.flaw, strayCall(item.Get("name").Str, req.Tools))
			dropped = true
			continue
		}
		items = append(items, back)
	}
	if dropped { // an item's id ties it to the ones that came with it
		for _, item := range items {
			if string(item["type"]) != `"reasoning"` {
				delete(item, "id")
			}
		}
	}
	got.Message = Message{role: assistantRole, Text: strings.Join(texts, "\n\n"), Calls: got.Calls, echo: fields{outputItems: encode(items)}}
	got.Reasoning = strings.Join(thoughts, "\n\n")
	unfinished := answer.Get(`output.#(status=="incomplete").status`).Str
	got.flaw = cmp.Or(got.flaw, endFlaw(answer.Get("incomplete_details.reason").Str), endFlaw(answer.Get("status").Str), endFlaw(unfinished))
	if req.MaxTokens > 0 && answer.Get("usage.output_tokens").Int() == int64(req.MaxTokens) { // which llama.cpp calls completed
		got.flaw = cmp.Or(got.flaw, errCutOff)
	}
	return got, len(texts)+len(got.Calls) > 0 || got.flaw != nil
}

func (responses) join(events []gjson.Result) json.RawMessage {
	var items []json.RawMessage
	for _, event := range events {
		switch event.Get("type").Str {
		case "response.output_item.done":
			items = append(items, encode(fieldsOf(event.Get("item"))))
		case "response.completed", "response.incomplete", "response.failed":
			answer := fieldsOf(event.Get("response"))
			if !event.Get("response.output.0").Exists() { // not every server repeats them
				answer.set("output", items)
			}
			return encode(answer)
		}
	}
	return nil
}
