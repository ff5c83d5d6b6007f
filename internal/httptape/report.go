package httptape

import (
	"bytes"
	"cmp"

	"github.com/tidwall/gjson"

	"github.com/evals/evals/internal/gate"
	"github.com/evals/evals/internal/secret"
)

// A report is what an answer says about itself.
type report struct {
	model   string
	usage   gate.Usage
	failure string // an error sent under a successful status
}

// Where the OpenAI, Anthropic, Gemini and Ollama APIs put each figure.
var (
	modelPaths  = []string{"model", "message.model", "response.model", "modelVersion"}
	inputPaths  = []string{"usage.prompt_tokens", "usage.input_tokens", "message.usage.input_tokens", "response.usage.input_tokens", "usageMetadata.promptTokenCount", "prompt_eval_count"}
	outputPaths = []string{"usage.completion_tokens", "usage.output_tokens", "response.usage.output_tokens", "usageMetadata.candidatesTokenCount", "eval_count"}
	errorPaths  = []string{"error", "choices.0.error", "response.error"}
)

// readReport reads one JSON document, or a stream of them as events or lines.
func readReport(answer []byte) report {
	var r report
	if gjson.ValidBytes(answer) {
		for _, doc := range gjson.ParseBytes(answer).Array() {
			r.add(doc)
		}
		return r
	}
	for line := range bytes.Lines(answer) {
		if line = bytes.TrimPrefix(line, []byte("data:")); gjson.ValidBytes(line) {
			r.add(gjson.ParseBytes(line))
		}
	}
	return r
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
