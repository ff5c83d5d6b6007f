package waza

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/evals/evals/assert"
	"github.com/evals/evals/internal/text/plain"
)

// copilotTools gives Copilot's names, which waza's files use, for each kind of tool.
var copilotTools = []struct {
	kind  string
	names []string
}{
	{"shell", []string{"bash", "powershell"}},
	{"read", []string{"view"}},
	{"list", []string{"view"}},
	{"write", []string{"create", "edit"}},
	{"edit", []string{"edit"}},
	{"search", []string{"grep", "rg"}},
	{"skill", []string{"skill"}},
}

// A call is a tool call as Copilot would have made it.
type call struct {
	assert.ToolCall
	// names are those that it answers to: Copilot's first, and the agent's own last.
	names []string
	args  arguments
}

// arguments are those that waza knows, of any tool.
type arguments struct {
	Path        string `json:"path"`
	FileText    string `json:"file_text"`
	Command     string `json:"command"`
	Description string `json:"description"`
	Skill       string `json:"skill"`
}

// isKind asks package assert, which knows every agent's names for a tool.
func isKind(ctx context.Context, kind, name string) bool {
	got, err := assert.ToolCalled(kind).Match(ctx, assert.Output{ToolCalls: []assert.ToolCall{{Name: name}}})
	return err == nil && got.Pass
}

func namesOf(ctx context.Context, tool string) []string {
	if strings.EqualFold(tool, "glob") {
		return []string{"glob", tool}
	}
	for _, t := range copilotTools {
		if tool != t.kind && isKind(ctx, t.kind, tool) { // a host's own search is not grep
			return append(slices.Clone(t.names), tool)
		}
	}
	return []string{tool}
}

func callsIn(ctx context.Context, out assert.Output) []call {
	calls := make([]call, len(out.ToolCalls))
	for i, made := range out.ToolCalls {
		c := call{ToolCall: made, names: namesOf(ctx, made.Name), args: argumentsOf(made)}
		// Our agents have one tool that both creates a file and replaces it.
		if c.names[0] == "create" {
			c.names = slices.DeleteFunc(c.names, func(name string) bool { return name != made.Name && name == ruledOut(c.args.Path, out.Changes) })
		}
		calls[i] = c
	}
	return calls
}

// ruledOut returns which of create and edit a write to file was not, if the changes show that.
func ruledOut(file string, changes []assert.Change) string {
	var nearest assert.Change
	for _, change := range changes {
		if strings.HasSuffix("/"+strings.ReplaceAll(file, `\`, "/"), "/"+change.Path) && len(change.Path) > len(nearest.Path) {
			nearest = change
		}
	}
	return map[assert.ChangeKind]string{assert.Created: "edit", assert.Modified: "create"}[nearest.Kind]
}

func argumentsOf(made assert.ToolCall) arguments {
	var args map[string]json.RawMessage
	_ = json.Unmarshal(made.Args, &args) // arguments of another shape have none of these
	first := func(keys ...string) (text string) {
		for _, key := range keys {
			if json.Unmarshal(args[key], &text) == nil && text != "" {
				break
			}
		}
		return text
	}
	return arguments{
		Path: first("path", "file_path", "absolute_path", "dir_path", "notebook_path"), FileText: first("file_text", "content"),
		Command: first("command", "cmd"), Description: first("description"), Skill: first("skill", "name"),
	}
}

// A tool is what a check calls one: a name, or a pattern for names.
type tool struct {
	written string
	is      func(ctx context.Context, name string) bool
}

func toolNamed(wanted string) tool {
	return tool{wanted, func(ctx context.Context, name string) bool {
		// To package assert, grep and glob are one tool, as are Codex's create and edit.
		return name == wanted || !slices.Contains([]string{"grep", "glob", "edit"}, wanted) && isKind(ctx, wanted, name)
	}}
}

func (t tool) among(ctx context.Context, names []string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return t.is(ctx, name) })
}

// seen says why calls of t could be missing from out, whatever the agent wanted.
func (t tool) seen(ctx context.Context, out assert.Output, calls []call) error {
	is := func(name string) bool { return t.among(ctx, namesOf(ctx, name)) }
	switch {
	case slices.ContainsFunc(calls, func(c call) bool { return t.among(ctx, c.names) }):
	case slices.ContainsFunc(out.Traffic.Unlisted, is):
		return fmt.Errorf("the agent's requests show a call of %s, which it does not report", plain.Word(t.written))
	case out.Tools == nil || slices.ContainsFunc(out.Tools, is):
	case t.among(ctx, namesOf(ctx, "shell")):
		return errors.New("the agent has no shell; EVALS_SHELL=1 gives it one")
	default:
		return fmt.Errorf("the agent has no tool %s, only %s", plain.Word(t.written), plain.List(out.Tools))
	}
	return nil
}

// onCalls makes a matcher on the calls of some tools.
func onCalls(wanted string, tools []tool, holds func(context.Context, []call) (bool, error)) assert.Matcher {
	return assert.Func(wanted, func(ctx context.Context, out assert.Output) (assert.Result, error) {
		if err := out.HiddenCalls(); err != nil {
			return assert.Result{}, err
		}
		calls := callsIn(ctx, out)
		for _, t := range tools {
			if err := t.seen(ctx, out, calls); err != nil {
				return assert.Result{}, err
			}
		}
		names := make([]string, len(calls))
		for i, c := range calls {
			names[i] = c.names[0]
		}
		pass, err := holds(ctx, calls)
		return assert.Result{Pass: pass, Found: listed("tool call", names)}, err
	})
}

func listed(noun string, names []string) string {
	return strings.TrimSuffix(plain.Count(len(names), noun)+": "+plain.Cut(strings.Join(names, ", "), 300), ": ")
}
