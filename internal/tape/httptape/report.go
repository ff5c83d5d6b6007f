package httptape

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/evals/evals/internal/tape"
	"github.com/evals/evals/internal/text/plain"
	"github.com/evals/evals/internal/text/secret"
)

// A report is what an answer says about itself.
type report struct {
	model         string
	input, output int
	failure       string // an error sent under a successful status
	// said is set if the answer holds any JSON but a keep-alive.
	said bool
	// unfinished is set for a stream that began, and did not say that it ended.
	began, unfinished bool
}

// Where the OpenAI, Anthropic, Gemini, Bedrock and Ollama APIs put each figure.
var (
	modelPaths = []string{"model", "message.model", "response.model", "modelVersion"}
	usagePaths = []string{"usage", "message.usage", "response.usage", "usageMetadata", "amazon-bedrock-invocationMetrics", "@this"}
	// The counts in each list add up. A gateway may give them under two APIs' names.
	inputNames = [][]string{
		{"prompt_tokens"}, {"input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens"},
		{"promptTokenCount", "toolUsePromptTokenCount"}, {"inputTokens", "cacheReadInputTokens", "cacheWriteInputTokens"},
		{"inputTokenCount", "cacheReadInputTokenCount", "cacheWriteInputTokenCount"}, {"prompt_eval_count"},
	}
	outputNames = [][]string{
		{"completion_tokens"}, {"output_tokens"}, {"candidatesTokenCount", "thoughtsTokenCount"},
		{"outputTokens"}, {"outputTokenCount"}, {"eval_count"},
	}
	errorPaths  = []string{"error", "choices.0.error", "response.error"}
	piecePaths  = []string{"choices.0.delta", "candidates", "done"}
	finishPaths = []string{"choices.0.finish_reason", "candidates.0.finishReason"}

	firstEvents = []string{"message_start", "messageStart", "response.created"}
	lastEvents  = []string{"message_stop", "messageStop", "response.completed", "response.incomplete"}
)

// readReport reads one JSON document, or a stream of them as events, lines or frames.
func readReport(answer response) *report {
	r := &report{}
	switch frames := readFrames(answer.body); {
	case json.Valid(answer.body): // which, unlike gjson, limits how deep it goes
		for _, doc := range gjson.ParseBytes(answer.body).Array() {
			r.add(doc)
		}
	case frames != nil:
		for _, f := range frames {
			r.addFrame(f)
		}
	case strings.Contains(answer.header.Get("Content-Type"), "amazon.eventstream"):
		r.unfinished = true
	default:
		for line := range bytes.Lines(answer.body) {
			r.addLine(line, "")
		}
	}
	return r
}

func (r *report) addFrame(f frame) {
	if kind := cmp.Or(f.header(":exception-type"), f.header(":error-code")); kind != "" {
		r.failure = secret.Mask(kind + ": " + string(f.payload))
		return
	}
	// InvokeModel wraps the events of the model's own API.
	if inner, err := base64.StdEncoding.DecodeString(gjson.GetBytes(f.payload, "bytes").Str); err == nil && len(inner) > 0 {
		f.payload = inner
	}
	r.addLine(f.payload, f.header(":event-type"))
}

func (r *report) addLine(line []byte, event string) {
	line, isEvent := bytes.CutPrefix(line, []byte("data:"))
	switch line = bytes.TrimSpace(line); {
	case json.Valid(line):
		doc := gjson.ParseBytes(line)
		r.add(doc)
		r.follow(doc, cmp.Or(doc.Get("type").Str, event))
	case string(line) == "[DONE]":
		r.unfinished = false
	case isEvent && bytes.HasPrefix(line, []byte("{")):
		r.unfinished = true
	}
}

// follow notes whether a stream's document is one after which more must come.
func (r *report) follow(doc gjson.Result, event string) {
	switch {
	case first(doc, finishPaths).Str != "", doc.Get("done").Type == gjson.True, slices.Contains(lastEvents, event):
		r.began, r.unfinished = true, false
	case !r.began && (first(doc, piecePaths).Exists() || slices.Contains(firstEvents, event)):
		r.began, r.unfinished = true, true
	}
}

func (r *report) add(doc gjson.Result) {
	r.said = r.said || doc.Get("type").Str != "ping"
	r.model = cmp.Or(r.model, secret.Mask(first(doc, modelPaths).Str))
	// A stream repeats its running totals.
	usage := first(doc, usagePaths).Map()
	r.input, r.output = max(r.input, count(usage, inputNames)), max(r.output, count(usage, outputNames))
	if failure := first(doc, errorPaths); failure.IsObject() || failure.Str != "" {
		r.failure = secret.Mask(cmp.Or(failure.Get("message").Str, failure.String()))
	}
}

func count(usage map[string]gjson.Result, lists [][]string) (most int) {
	for _, names := range lists {
		sum := 0
		for _, name := range names {
			sum += int(min(max(usage[name].Float(), 0), 1<<28)) // so that no sum overflows
		}
		most = max(most, sum)
	}
	return most
}

func first(doc gjson.Result, paths []string) gjson.Result {
	for _, path := range paths {
		if value := doc.Get(path); value.Type != gjson.Null {
			return value
		}
	}
	return gjson.Result{}
}

func (r *report) usage() tape.Usage { return tape.Usage{InputTokens: r.input, OutputTokens: r.output} }

// fault says why a response is no answer, if it is none.
func (r *report) fault(answer response, asked *content) error {
	contentType := answer.header.Get("Content-Type")
	quoted := func() string { return plain.Quote(secret.Mask(string(answer.body)), 300) }
	switch {
	case answer.status >= http.StatusBadRequest:
		return fmt.Errorf("HTTP %s: %s", answer.statusLine(), quoted())
	case r.failure != "":
		return fmt.Errorf("the endpoint answered with an error: %s", plain.Quote(r.failure, 300))
	case answer.status >= http.StatusMultipleChoices:
		return fmt.Errorf("HTTP %s: give the client the address that it redirects to", answer.statusLine())
	case r.unfinished:
		return errors.New("the stream broke off before its last event")
	case asked.Method != http.MethodPost || answer.status != http.StatusOK:
		return nil
	case brokeOff(contentType, answer.body):
		return fmt.Errorf("the answer broke off after %s", plain.Count(len(answer.body), "byte"))
	case asked.toModel && !r.said && isNoAnswer(contentType, answer.body):
		return fmt.Errorf("the endpoint sent no model's answer: %s", quoted())
	}
	return nil
}

// brokeOff reports whether an answer that claims to be JSON, or lines of it, stops short.
func brokeOff(contentType string, answer []byte) bool {
	answer = bytes.TrimSpace(answer)
	lastLine := answer[bytes.LastIndexByte(answer, '\n')+1:]
	return strings.Contains(contentType, "json") && !bytes.HasPrefix(lastLine, []byte("data:")) &&
		!json.Valid(answer) && (!bytes.HasPrefix(lastLine, []byte("{")) || !json.Valid(lastLine))
}

// isNoAnswer tells an empty stream, or a proxy's page, from the audio or plain
// text that a model may send in place of JSON.
func isNoAnswer(contentType string, answer []byte) bool {
	return len(bytes.TrimSpace(answer)) == 0 || strings.Contains(contentType, "event-stream") ||
		strings.Contains(contentType+http.DetectContentType(answer), "html")
}
