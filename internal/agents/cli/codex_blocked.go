package cli

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/evals/evals/assert"
	"github.com/evals/evals/internal/text/jsonenc"
	"github.com/evals/evals/internal/text/lazyregexp"
)

// denial matches the results that Codex takes for its sandbox's doing.
var denial = lazyregexp.New(`(?i)read-only file system|permission denied|operation not permitted|patch rejected`)

// addBlockedCalls adds the calls that the sandbox blocked, which only the session
// file has. Without them, a check that a tool was not called would pass on an attempt.
func addBlockedCalls(t *turn, entries []gjson.Result) {
	requests, streamed := map[string]gjson.Result{}, slices.Clone(t.calls)
	for _, entry := range entries {
		payload := entry.Get("payload")
		id := payload.Get("call_id").String()
		switch payload.Get("type").String() {
		case "function_call", "custom_tool_call":
			requests[id] = payload
		case "function_call_output", "custom_tool_call_output":
			if requests[id].Get("namespace").Str+"__" == mcpPrefix { // a tool's own words, from outside the sandbox
				continue
			}
			result := textOf(payload.Get("output"))
			if _, printed, ok := strings.Cut(result, "\nOutput:\n"); ok { // what comes before differs in every run
				result = printed
			}
			if denial.MatchString(result) && !slices.ContainsFunc(streamed, func(c call) bool { return reports(c, result) }) {
				t.calls = append(t.calls, call{ToolCall: blockedCall(requests[id], result)})
			}
		}
	}
}

// reports tells whether c's result is the denial in result, which may be quoted there.
func reports(c call, result string) bool {
	return denial.MatchString(c.Result) &&
		(strings.Contains(result, c.Result) || strings.Contains(result, strings.Trim(jsonenc.Compact(c.Result), `"`)))
}

func blockedCall(request gjson.Result, result string) assert.ToolCall {
	name, key := "command_execution", "command"
	input := cmp.Or(gjson.Get(request.Get("arguments").String(), "cmd").String(), request.Get("input").String())
	if strings.Contains(input, "*** Begin Patch") {
		name, key = "file_change", "patch"
	}
	return assert.ToolCall{Name: name, Args: json.RawMessage(jsonenc.Compact(map[string]string{key: input})), Result: result, Failed: true}
}
