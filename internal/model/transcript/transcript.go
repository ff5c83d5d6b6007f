// Package transcript edits the texts of an agent's output, all in one way.
package transcript

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"

	"github.com/evals/evals/assert"
	"github.com/evals/evals/internal/sys/workspace"
	"github.com/evals/evals/internal/text/secret"
)

// Portable returns out as it would come back from a recording, so that a live
// run and its replay grade the same text. root is the workspace's path, or "".
func Portable(out assert.Output, root string) assert.Output {
	return rewrite(out, func(s string) string { return workspace.Hide(strings.ToValidUTF8(s, "\uFFFD"), root) })
}

// Masked returns out with no key in it, for all that is shown or sent to the judge.
func Masked(out assert.Output) assert.Output {
	out = rewrite(out, secret.Mask)
	if masked, found := secret.MaskJSON(out.Metadata); found {
		out.Metadata = masked
	}
	for i, call := range out.ToolCalls {
		if masked, found := secret.MaskJSON(call.Args); found { // under escapes that Mask does not know
			out.ToolCalls[i].Args = masked
		}
	}
	return out
}

// rewrite returns a copy of out with edit applied to each text.
func rewrite(out assert.Output, edit func(string) string) assert.Output {
	out.Prompt, out.Reply, out.Model, out.Skills = edit(out.Prompt), edit(out.Reply), edit(out.Model), slices.Clone(out.Skills)
	out.LastMessage = edit(out.LastMessage)
	out.Traffic.Hidden, out.Traffic.Unfinished = edit(out.Traffic.Hidden), edit(out.Traffic.Unfinished)
	for i, name := range out.Skills {
		out.Skills[i] = edit(name)
	}
	out.Metadata = compactJSON(edit(string(out.Metadata)))
	out.Context = slices.Clone(out.Context)
	for i, document := range out.Context {
		out.Context[i] = edit(document)
	}
	out.FollowUps, out.ToolCalls, out.Changes = slices.Clone(out.FollowUps), slices.Clone(out.ToolCalls), slices.Clone(out.Changes)
	for i, turn := range out.FollowUps {
		out.FollowUps[i] = assert.Turn{Prompt: edit(turn.Prompt), Reply: edit(turn.Reply), Simulated: turn.Simulated}
	}
	for i, call := range out.ToolCalls {
		out.ToolCalls[i] = assert.ToolCall{Name: edit(call.Name), Args: compactJSON(edit(string(call.Args))), Result: edit(call.Result), Failed: call.Failed, Turn: call.Turn}
	}
	for i, change := range out.Changes {
		out.Changes[i].Path, out.Changes[i].Diff = edit(change.Path), edit(change.Diff)
	}
	return out
}

// compactJSON keeps arguments that are not JSON as a JSON string, so that they can be stored.
func compactJSON(args string) json.RawMessage {
	var compact bytes.Buffer
	if args != "" && json.Compact(&compact, []byte(args)) != nil {
		quoted, _ := json.Marshal(args) // a string always encodes
		return quoted
	}
	return compact.Bytes()
}
