package agents

import (
	"cmp"
	"encoding/json"
	"slices"

	"github.com/evals/evals/assert"
	"github.com/evals/evals/internal/model/toolcall"
)

// withCalls adds the calls that were made to those that an agent listed, with
// none twice. One that it left out goes before the next that it listed.
func withCalls(listed, made []assert.ToolCall) []assert.ToolCall {
	if len(made) == 0 {
		return listed
	}
	listed = slices.Clone(listed)
	before := make([][]assert.ToolCall, len(listed))
	places := toolcall.Pair(listed, made, func(c assert.ToolCall) (string, json.RawMessage) { return c.Name, c.Args })
	var pending []assert.ToolCall
	for i, call := range made {
		at, ok := places[i]
		if !ok {
			pending = append(pending, call)
			continue
		}
		own := &listed[at]
		own.Result, own.Failed = cmp.Or(own.Result, call.Result), own.Failed || call.Failed
		if len(own.Args) == 0 {
			own.Args = call.Args
		}
		before[at], pending = pending, nil
	}
	var all []assert.ToolCall
	for i, call := range listed {
		all = append(append(all, before[i]...), call)
	}
	return append(all, pending...)
}
