package engine

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"

	"github.com/evals/evals/assert"
	"github.com/evals/evals/internal/sys/workspace"
	"github.com/evals/evals/internal/tape/httptape"
	"github.com/evals/evals/internal/text/secret"
)

// portable returns out as it would come back from a recording, so that a live
// run and its replay grade the same text.
func portable(out assert.Output, root string) assert.Output {
	return rewrite(out, func(s string) string { return withoutFolder(strings.ToValidUTF8(s, "\uFFFD"), root) })
}

// withoutFolder replaces the workspace's path, which is new in every run.
func withoutFolder(s, root string) string {
	if root == "" {
		return s
	}
	s = strings.ReplaceAll(s, root, httptape.FolderMark)
	return strings.ReplaceAll(s, strings.ReplaceAll(root, `\`, `\\`), httptape.FolderMark)
}

// portableChange is [portable] for a changed file.
func portableChange(c workspace.Change, root string) workspace.Change {
	c.Path, c.Diff = strings.ToValidUTF8(c.Path, "\uFFFD"), withoutFolder(strings.ToValidUTF8(c.Diff, "\uFFFD"), root)
	if strings.Contains(c.Link, root) || bytes.Contains(c.Content, []byte(root)) && workspace.IsText(c.Content) {
		// A script may well have a variable of that name, which a replay must leave alone.
		for c.RootMark = httptape.FolderMark; strings.Contains(c.Link+string(c.Content), c.RootMark); {
			c.RootMark += "_"
		}
		c.Link = strings.ReplaceAll(c.Link, root, c.RootMark)
		c.Content = bytes.ReplaceAll(c.Content, []byte(root), []byte(c.RootMark))
	}
	return c
}

// holdsKey reports whether masking changes anything that a check can see of w.
func holdsKey(w *work) (found bool) {
	look := func(text string) string {
		found = found || secret.Mask(text) != text
		return text
	}
	rewrite(w.Output, look)
	for _, c := range w.changes {
		look(string(c.Content))
	}
	return found
}

// masked returns out with no key in it, for all that is stored, shown or sent to the judge.
func masked(out assert.Output) assert.Output { return rewrite(out, secret.Mask) }

// rewrite returns a copy of out with edit applied to each text.
func rewrite(out assert.Output, edit func(string) string) assert.Output {
	out.Prompt, out.Reply = edit(out.Prompt), edit(out.Reply)
	out.FollowUps, out.ToolCalls, out.Changes = slices.Clone(out.FollowUps), slices.Clone(out.ToolCalls), slices.Clone(out.Changes)
	for i, turn := range out.FollowUps {
		out.FollowUps[i] = assert.Turn{Prompt: edit(turn.Prompt), Reply: edit(turn.Reply)}
	}
	for i, call := range out.ToolCalls {
		out.ToolCalls[i].Args, out.ToolCalls[i].Result = compactJSON(edit(string(call.Args))), edit(call.Result)
	}
	for i, change := range out.Changes {
		out.Changes[i].Diff = edit(change.Diff)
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
