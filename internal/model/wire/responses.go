package wire

import (
	"cmp"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/evals/evals/internal/tape"
	"github.com/evals/evals/internal/text/lazyregexp"
)

// openAIResponses is the Responses API.
var openAIResponses = format{
	paths: []string{"/responses"}, fields: []string{"input", "prompt", "previous_response_id", "conversation", "instructions"},
	request: responsesRequest, answer: responsesAnswer,
}

// toolEdition matches what a built-in tool's type has, and that of its calls has not.
var toolEdition = lazyregexp.New(`(?:_use)?(?:_preview)?(?:_\d{4}_\d\d_\d\d)?$`)

func responsesRequest(t *turn, request gjson.Result) {
	responsesTools(t, request)
	t.eachMessage(request.Get("input"), func(item gjson.Result) {
		responsesTools(t, item)
		if strings.HasSuffix(item.Get("type").Str, "_output") {
			t.results = append(t.results, responsesResult(item))
		}
	})
}

// responsesTools reads those of a request, or of an item that lists more.
func responsesTools(t *turn, holder gjson.Result) {
	for _, tool := range holder.Get("tools").Array() {
		switch kind := tool.Get("type").Str; kind {
		case "namespace", "mcp":
			for _, name := range First(tool, "tools.#.name", "allowed_tools.tool_names", "allowed_tools").Array() {
				t.offer(name.Str)
			}
		default:
			t.offer(cmp.Or(tool.Get("name").Str, toolEdition.ReplaceAllString(kind, "")))
		}
	}
}

func responsesResult(item gjson.Result) tape.ToolUse {
	return tape.ToolUse{
		// A call that waited for approval goes by the id of the request for it.
		ID:     First(item, "call_id", "approval_request_id", "id").Str,
		Result: textOf(First(item, "error", "output", "outputs", "results", "result")),
		Failed: item.Get("status").Str == "failed" || First(item, "error").String() != "",
	}
}

func responsesAnswer(t *turn, events []event) bool {
	var response gjson.Result
	var streamed []gjson.Result
	position := map[int64]int{}
	for _, e := range events {
		switch index := e.Get("output_index").Int(); e.kind {
		case "":
			response = e.Result
		case "response.completed", "response.incomplete":
			response = e.Get("response")
		case "response.output_item.added", "response.output_item.done":
			if at, seen := position[index]; seen && streamed[at].Get("id").Str == e.Get("item.id").Str {
				streamed[at] = e.Get("item")
			} else {
				position[index], streamed = len(streamed), append(streamed, e.Get("item"))
			}
		}
	}
	// The calls of a response that runs in the background are fetched later.
	output, status := response.Get("output"), response.Get("status").Str
	if !output.IsArray() && (streamed == nil || status == "") || status == "queued" || status == "in_progress" {
		return false
	}
	items := output.Array()
	if len(items) == 0 || len(position) > len(items) { // not every server repeats them at the end
		items = streamed
	}
	c := t.choice(0)
	c.stop = cmp.Or(response.Get("incomplete_details.reason").Str, status)
	for _, item := range items {
		if !responsesItem(t, c, item) {
			return false
		}
	}
	return true
}

// responsesItem reports whether the item is of a known sort.
func responsesItem(t *turn, c *choice, item gjson.Result) bool {
	responsesTools(t, item)
	switch kind := item.Get("type").Str; {
	case kind == "message":
		for _, part := range item.Get("content").Array() {
			c.say(part.Get("text"))
			c.refused = c.refused || part.Get("type").Str == "refusal"
		}
	case strings.HasSuffix(kind, "_output"), item.Get("approval_request_id").Str != "" && kind == "mcp_call":
		t.settle(c, responsesResult(item))
	case strings.HasSuffix(kind, "_call"), kind == "mcp_approval_request", kind == "program":
		result := responsesResult(item)
		added := c.call(result.ID, cmp.Or(item.Get("name").Str, strings.TrimSuffix(kind, "_call")),
			First(item, "arguments", "input", "action", "actions", "operation", "queries", "code"))
		added.freeform = First(item, "input", "code").Type == gjson.String
		if added.Failed = result.Failed; kind != "image_generation_call" { // whose result is the image
			added.Result = result.Result
		}
	default:
		return kind == "reasoning" || kind == "compaction" || kind == "mcp_approval_response" || item.Get("tools").Exists()
	}
	return true
}
