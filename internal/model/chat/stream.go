package chat

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/sashabaranov/go-openai"
	"github.com/tidwall/gjson"

	"github.com/evals/evals/internal/model/wire"
	"github.com/evals/evals/internal/text/lazyregexp"
)

// Some endpoints stream whether or not they are asked to.
var streamStart = lazyregexp.New(`^\s*(data|event|id|retry)?:`)

// unstream returns the answer or the error that server-sent events add up to,
// or nil if they broke off.
func unstream(body string, f format) json.RawMessage {
	var events []gjson.Result
	for name, text := range wire.ServerEvents(body) {
		text = strings.TrimSpace(text)
		switch _, failed := errorReport(text); {
		case failed:
			return json.RawMessage(text)
		case validJSON(text) && slices.Contains([]string{name, gjson.Get(text, "type").Str, gjson.Get(text, "object").Str}, "error"):
			return encode(fields{"error": json.RawMessage(text)})
		case name == "error":
			return nil
		case text == "": // a keep-alive
		case text == wire.StreamEnd:
			events = append(events, gjson.Result{Raw: text})
		case validJSON(text):
			events = append(events, gjson.Parse(text))
		default:
			return nil
		}
	}
	return f.join(events)
}

// A streamedMessage gathers the deltas of a chat completion.
type streamedMessage struct {
	texts   map[string]*strings.Builder
	details []json.RawMessage
	calls   []*streamedCall
	byIndex map[int64]*streamedCall
	rest    fields
}

type streamedCall struct {
	id, name string
	args     strings.Builder
	rest     fields
}

func (m *streamedMessage) add(delta gjson.Result) {
	for _, name := range []string{"content", "refusal", "reasoning", reasoningContent} {
		if text, ok := textOf(delta.Get(name)); ok {
			m.texts[name] = cmp.Or(m.texts[name], &strings.Builder{})
			m.texts[name].WriteString(text)
		}
	}
	for _, detail := range delta.Get(reasoningDetails).Array() {
		m.details = append(m.details, json.RawMessage(detail.Raw))
	}
	maps.Copy(m.rest, fieldsOf(delta).only(extraContent))
	for i, part := range delta.Get("tool_calls").Array() {
		index, id := cmp.Or(part.Get("index").Int(), int64(i)), part.Get("id").Str
		call, name := m.byIndex[index], part.Get("function.name").Str
		// Gemini gives every call one index, and some servers give every piece a new id.
		if call == nil || name != "" && call.name != "" && (name != call.name || id != "" && id != call.id) {
			call = &streamedCall{id: id, rest: fields{}}
			m.calls, m.byIndex[index] = append(m.calls, call), call
		}
		call.id, call.name = cmp.Or(call.id, id), cmp.Or(call.name, name)
		call.args.WriteString(part.Get("function.arguments").String())
		maps.Copy(call.rest, fieldsOf(part).only(extraContent))
	}
}

func (m *streamedMessage) empty() bool {
	for _, text := range m.texts {
		if text.Len() > 0 {
			return false
		}
	}
	return len(m.calls) == 0
}

func (m *streamedMessage) whole() fields {
	for name, text := range m.texts {
		m.rest.set(name, text.String())
	}
	var calls []fields
	for _, call := range m.calls {
		call.rest.set("id", call.id)
		call.rest.set("function", openai.FunctionCall{Name: call.name, Arguments: call.args.String()})
		calls = append(calls, call.rest)
	}
	m.rest.set("tool_calls", calls)
	m.rest.set(reasoningDetails, m.details)
	return m.rest
}
