package wire

import (
	"cmp"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/evals/evals/internal/tape"
	"github.com/evals/evals/internal/text/lazyregexp"
)

// gemini is generateContent, of the Gemini API and of Vertex. A request may
// spell its fields in either case.
var gemini = format{
	paths: []string{":generateContent", ":streamGenerateContent"}, fields: []string{"contents"},
	request: geminiRequest, answer: geminiAnswer,
}

const promptBlocked = "the prompt"

var capital = lazyregexp.New(`([a-z])([A-Z])`)

// geminiTool gives a built-in tool one name, whichever field or enum it came from.
func geminiTool(name string) string {
	name = strings.ToLower(capital.ReplaceAllString(name, "${1}_$2"))
	if strings.HasPrefix(name, "google_search") {
		return "google_search"
	}
	return name
}

func geminiRequest(t *turn, request gjson.Result) {
	for _, tool := range request.Get("tools").Array() {
		for key, value := range tool.ForEach {
			if name := geminiTool(key.Str); name != "function_declarations" {
				t.offer(name)
				continue
			}
			for _, function := range value.Array() {
				t.offer(function.Get("name").Str)
			}
		}
	}
	t.eachMessage(request.Get("contents"), func(m gjson.Result) {
		for _, part := range m.Get("parts").Array() {
			if result := First(part, "functionResponse", "function_response"); result.Exists() {
				t.results = append(t.results, geminiResult(result))
			}
		}
	})
}

func geminiResult(result gjson.Result) tape.ToolUse {
	response := result.Get("response")
	failure := response.Get("error")
	failed := failure.Type != gjson.False && failure.String() != ""
	if only := First(response, "output", "result", "error"); only.Exists() && len(response.Map()) == 1 { // as a response must be an object
		response = only
	}
	return tape.ToolUse{ID: result.Get("id").Str, Name: result.Get("name").Str, Result: textOf(response), Failed: failed}
}

func geminiAnswer(t *turn, events []event) (known bool) {
	traces := map[*choice]map[string]gjson.Result{}
	for _, e := range events {
		if e.Get("promptFeedback.blockReason").Str != "" {
			known, t.choice(0).stop = true, promptBlocked
		}
		for _, raw := range e.Get("candidates").Array() {
			if !First(raw, "content.parts", "content.role", "finishReason").Exists() && !known {
				continue
			}
			c := t.choice(raw.Get("index").Int()) // which is left out where it is 0
			c.end(raw.Get("finishReason"))
			if known = true; traces[c] == nil {
				traces[c] = map[string]gjson.Result{}
			}
			noteTraces(traces[c], raw)
			for _, part := range raw.Get("content.parts").Array() {
				if !geminiPart(t, c, part) {
					return false
				}
			}
		}
	}
	for _, c := range t.choices {
		addTraced(c, traces[c])
		c.stop = cmp.Or(c.stop, "FINISH_REASON_UNSPECIFIED")
	}
	return known
}

// geminiPart reports false for arguments that come as edits to a JSON path.
func geminiPart(t *turn, c *choice, part gjson.Result) bool {
	if !part.Get("thought").Bool() {
		c.say(part.Get("text"))
		c.hasContent = c.hasContent || First(part, "inlineData", "fileData").Exists()
	}
	for key, value := range part.ForEach {
		switch id := value.Get("id").Str; key.Str {
		case "functionCall":
			if value.Get("willContinue").Bool() || value.Get("partialArgs").Exists() {
				return false
			}
			if value.IsObject() {
				c.call(id, value.Get("name").Str, value.Get("args"))
			}
		case "toolCall":
			c.call(id, geminiTool(value.Get("toolType").Str), value.Get("args"))
		case "toolResponse":
			t.settle(c, geminiResult(value))
		case "executableCode":
			c.call(id, "code_execution", value)
		case "codeExecutionResult":
			t.settle(c, tape.ToolUse{ID: id, Name: "code_execution", Result: value.Get("output").Str, Failed: value.Get("outcome").Str != "OUTCOME_OK"})
		}
	}
	return true
}

// geminiTraces are where built-in tools show that they ran, with no part for the call.
var geminiTraces = []struct{ tool, path string }{
	{"google_search", "groundingMetadata.webSearchQueries"},
	{"google_maps", "groundingMetadata.groundingChunks.#.maps.uri"},
	{"retrieval", "groundingMetadata.retrievalQueries"},
	{"file_search", "groundingMetadata.groundingChunks.#.retrievedContext.fileSearchStore"},
	{"url_context", "urlContextMetadata.urlMetadata.#.retrievedUrl"},
}

func noteTraces(traces map[string]gjson.Result, candidate gjson.Result) {
	for _, trace := range geminiTraces {
		if found := candidate.Get(trace.path); len(found.Array()) > 0 {
			traces[trace.tool] = found
		}
	}
}

func addTraced(c *choice, traces map[string]gjson.Result) {
	for _, shown := range c.calls {
		delete(traces, shown.Name)
	}
	for _, trace := range geminiTraces {
		if args, ran := traces[trace.tool]; ran {
			c.call("", trace.tool, args)
		}
	}
}
