package chat

import (
	"cmp"
	"encoding/json"
	"fmt"
	"regexp"
	"strings"

	"github.com/sashabaranov/go-openai"
	"github.com/tidwall/gjson"

	"github.com/evals/evals/internal/tape"
)

// A completion is a reply that was paid for, whether or not it can be used.
type completion struct {
	Reply
	flaw error
}

// validJSON asks encoding/json, which unlike gjson limits how deep it goes.
func validJSON(text string) bool { return json.Valid([]byte(text)) }

// quoteArguments turns tool arguments that came as an object into the string
// that go-openai insists on.
func quoteArguments(body string) string {
	var out strings.Builder
	done := 0
	gjson.Get(body, "choices.0.message.tool_calls").ForEach(func(_, call gjson.Result) bool {
		if args := call.Get("function.arguments"); args.Type == gjson.JSON && args.Index >= done {
			out.WriteString(body[done:args.Index])
			out.Write(gjson.AppendJSONString(nil, args.Raw))
			done = args.Index + len(args.Raw)
		}
		return true
	})
	return out.String() + body[done:]
}

func (x *exchange) completion(response openai.ChatCompletionResponse) completion {
	got := completion{Reply: Reply{Model: response.Model, Usage: x.usage(response.Usage)}}
	raw := gjson.Get(x.body, "choices.0.message")
	if len(response.Choices) == 0 || !raw.IsObject() {
		got.flaw = fmt.Errorf("%w: %s sent no message: %s", ErrIncomplete, x.endpoint, quote(x.body))
		return got
	}
	choice := response.Choices[0]
	got.Message = x.message(choice.Message, raw)
	got.Reasoning = cmp.Or(choice.Message.ReasoningContent, raw.Get("reasoning").Str)
	refusal := cmp.Or(choice.Message.Refusal, raw.Get(`content.#(type=="refusal").refusal`).Str)
	got.flaw = flawOf(string(choice.FinishReason), refusal)
	return got
}

func (x *exchange) usage(reported openai.Usage) tape.Usage {
	used := tape.Usage{InputTokens: max(0, reported.PromptTokens)}
	// Some endpoints count reasoning tokens only in the total.
	used.OutputTokens = max(0, reported.CompletionTokens, reported.TotalTokens-used.InputTokens)
	if x.endpoint.vendor == openRouter {
		used.Cost = max(0, gjson.Get(x.body, "usage.cost").Num)
	}
	return used
}

func (x *exchange) message(decoded openai.ChatCompletionMessage, raw gjson.Result) Message {
	m := Message{role: openai.ChatMessageRoleAssistant, Text: decoded.Content, echo: pick(raw, "extra_content", "reasoning_details")}
	var parts strings.Builder
	for _, part := range decoded.MultiContent {
		if part.Type == openai.ChatMessagePartTypeText {
			parts.WriteString(part.Text)
		}
	}
	m.Text += parts.String()

	rawCalls := raw.Get("tool_calls").Array()
	for i, decodedCall := range decoded.ToolCalls {
		call := Call{
			Name: decodedCall.Function.Name, Args: decodedCall.Function.Arguments,
			id: cmp.Or(decodedCall.ID, fmt.Sprintf("call_%d_%d", len(x.req.Messages), i)),
		}
		if i < len(rawCalls) {
			call.echo = pick(rawCalls[i], "extra_content")
		}
		m.Calls = append(m.Calls, call)
	}
	return m
}

// pick returns the named members of object, byte for byte.
func pick(object gjson.Result, names ...string) fields {
	picked := fields{}
	for _, name := range names {
		if member := object.Get(name); member.Type != gjson.Null {
			picked[name] = json.RawMessage(member.Raw)
		}
	}
	return picked
}

// Endpoints have many words for a normal end, so these list the others.
var (
	cutOffReasons  = regexp.MustCompile(`(?i)length|max_tokens|context`)
	stoppedReasons = regexp.MustCompile(`(?i)filter|refusal|safety|recitation|malformed|error|abort|insufficient`)
)

func flawOf(finishReason, refusal string) error {
	switch {
	case refusal != "":
		return fmt.Errorf("%w: it refused: %s", ErrIncomplete, quote(refusal))
	case cutOffReasons.MatchString(finishReason):
		return fmt.Errorf("%w: it was cut off at the token limit (MaxTokens, or the endpoint's own)", ErrIncomplete)
	case stoppedReasons.MatchString(finishReason):
		return fmt.Errorf("%w: the endpoint stopped it with the reason %s", ErrIncomplete, quote(finishReason))
	}
	return nil
}
