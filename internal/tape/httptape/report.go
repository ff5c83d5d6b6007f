package httptape

import (
	"bytes"
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/evals/evals/internal/tape"
	"github.com/evals/evals/internal/text/secret"
)

// A report is what an answer says about itself.
type report struct {
	model   string
	usage   tape.Usage
	failure string // an error sent under a successful status
	// unfinished is set for a stream that began, and did not say that it ended.
	began, unfinished bool
}

// Where the OpenAI, Anthropic, Gemini and Ollama APIs put each figure.
var (
	modelPaths  = []string{"model", "message.model", "response.model", "modelVersion"}
	inputPaths  = []string{"usage.prompt_tokens", "usage.input_tokens", "message.usage.input_tokens", "response.usage.input_tokens", "usageMetadata.promptTokenCount", "prompt_eval_count"}
	outputPaths = []string{"usage.completion_tokens", "usage.output_tokens", "response.usage.output_tokens", "usageMetadata.candidatesTokenCount", "eval_count"}
	errorPaths  = []string{"error", "choices.0.error", "response.error"}
	piecePaths  = []string{"choices.0.delta", "candidates", "done"}
	finishPaths = []string{"choices.0.finish_reason", "candidates.0.finishReason"}

	firstEvents = []string{"message_start", "response.created"}
	lastEvents  = []string{"message_stop", "response.completed", "response.incomplete"}
)

// readReport reads one JSON document, or a stream of them as events or lines.
func readReport(answer []byte) report {
	var r report
	if json.Valid(answer) { // which, unlike gjson, limits how deep it goes
		for _, doc := range gjson.ParseBytes(answer).Array() {
			r.add(doc)
		}
		return r
	}
	for line := range bytes.Lines(answer) {
		line, isEvent := bytes.CutPrefix(line, []byte("data:"))
		switch line = bytes.TrimSpace(line); {
		case json.Valid(line):
			doc := gjson.ParseBytes(line)
			r.add(doc)
			r.follow(doc)
		case string(line) == "[DONE]":
			r.unfinished = false
		case isEvent && bytes.HasPrefix(line, []byte("{")):
			r.unfinished = true
		}
	}
	return r
}

// follow notes whether a stream's document is one after which more must come.
func (r *report) follow(doc gjson.Result) {
	kind := doc.Get("type").Str
	switch {
	case first(doc, finishPaths).Str != "", doc.Get("done").Type == gjson.True, slices.Contains(lastEvents, kind):
		r.began, r.unfinished = true, false
	case !r.began && (first(doc, piecePaths).Exists() || slices.Contains(firstEvents, kind)):
		r.began, r.unfinished = true, true
	}
}

// brokeOff reports whether an answer that claims to be JSON, or lines of it, stops short.
func brokeOff(contentType string, answer []byte) bool {
	answer = bytes.TrimSpace(answer)
	lastLine := answer[bytes.LastIndexByte(answer, '\n')+1:]
	return strings.Contains(contentType, "json") && !bytes.HasPrefix(lastLine, []byte("data:")) &&
		!json.Valid(answer) && (!bytes.HasPrefix(lastLine, []byte("{")) || !json.Valid(lastLine))
}

func (r *report) add(doc gjson.Result) {
	r.model = cmp.Or(r.model, first(doc, modelPaths).Str)
	// A stream repeats its running totals.
	r.usage.InputTokens = max(r.usage.InputTokens, int(first(doc, inputPaths).Int()))
	r.usage.OutputTokens = max(r.usage.OutputTokens, int(first(doc, outputPaths).Int()))
	if failure := first(doc, errorPaths); failure.IsObject() || failure.Str != "" {
		r.failure = secret.Mask(cmp.Or(failure.Get("message").Str, failure.String()))
	}
}

func first(doc gjson.Result, paths []string) gjson.Result {
	for _, path := range paths {
		if value := doc.Get(path); value.Type != gjson.Null {
			return value
		}
	}
	return gjson.Result{}
}
