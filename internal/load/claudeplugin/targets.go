package claudeplugin

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/evals/evals/assert"
	"github.com/evals/evals/internal/text/jsonenc"
)

// on returns m for the text that a target or a focus chooses.
func (d *caseDecoder) on(target field, m assert.Matcher) assert.Matcher {
	if target.IsMap() {
		f := d.fields(target, "source", "path")
		d.choice(f["source"], "file")
		file := d.text(f["path"])
		if slices.Contains([]string{".png", ".jpg", ".jpeg", ".gif", ".webp", ".pdf"}, strings.ToLower(path.Ext(file))) {
			d.errorf(f["path"], "a grader on a file that is not text is not supported")
		}
		return assert.FileContains(file, onText("its text", func(out assert.Output) (string, error) { return out.Reply, nil }, m))
	}
	name := d.choice(target, "last_message", "trace", "files", "mock_calls")
	if name == "mock_calls" && len(d.terms.mocks) == 0 {
		d.errorf(target, "the case has no mocks, so there are no mock_calls to grade")
	}
	return onText(name, map[string]func(assert.Output) (string, error){
		"last_message": lastMessage, "trace": d.terms.trace, "files": createdFiles, "mock_calls": d.terms.mockCalls,
	}[name], m)
}

// onText shows m the prompt and one text, and nothing else that the agent did.
func onText(name string, text func(assert.Output) (string, error), m assert.Matcher) assert.Matcher {
	return assert.On(name, func(_ context.Context, out assert.Output) (assert.Output, error) {
		reply, err := text(out)
		return assert.Output{Prompt: out.Prompt, Reply: reply}, err
	}, m)
}

func lastMessage(out assert.Output) (string, error) {
	if strings.TrimSpace(out.LastMessage) != "" && strings.HasSuffix(out.Reply, out.LastMessage) { // a wrapper may have changed the reply
		return out.LastMessage, nil
	}
	return out.Reply, nil
}

func createdFiles(out assert.Output) (string, error) {
	if out.Changes == nil {
		return "", errors.New("nobody measured which files the agent created")
	}
	var names []string
	for _, change := range out.Changes {
		if change.Kind == assert.Created {
			names = append(names, change.Path)
		}
	}
	return strings.Join(names, "\n"), nil
}

// A block is a part of a message in Claude Code's stream.
type block struct {
	Type      string          `json:"type"`
	Text      string          `json:"text,omitempty"`
	ID        string          `json:"id,omitempty"`
	Name      string          `json:"name,omitempty"`
	Input     json.RawMessage `json:"input,omitempty"`
	ToolUseID string          `json:"tool_use_id,omitempty"`
	Content   string          `json:"content,omitempty"`
	IsError   bool            `json:"is_error,omitempty"`
}

// trace returns a message a line: what the agent said on the way, its calls, and its last message.
func (t terms) trace(out assert.Output) (string, error) {
	var lines []string
	add := func(role string, b block) {
		lines = append(lines, `{"type":"`+role+`","message":{"role":"`+role+`","content":[`+jsonenc.Compact(b)+"]}}")
	}
	last, _ := lastMessage(out)
	if earlier := strings.TrimSpace(strings.TrimSuffix(out.Reply, last)); earlier != "" {
		add("assistant", block{Type: "text", Text: earlier})
	}
	for i, c := range t.calls(out) {
		id := "call_" + strconv.Itoa(i+1)
		add("assistant", block{Type: "tool_use", ID: id, Name: c.Name, Input: json.RawMessage(c.inputs[0])})
		if c.Name == skillTool && !c.Failed {
			c.Result = "" // the skill's own text, which would meet patterns meant for the agent's
		}
		add("user", block{Type: "tool_result", ToolUseID: id, Content: c.Result, IsError: c.Failed})
	}
	add("assistant", block{Type: "text", Text: last})
	return strings.Join(lines, "\n"), visible(out)
}

func (t terms) mockCalls(out assert.Output) (string, error) {
	type entry struct {
		Tool    string          `json:"tool"`
		Input   json.RawMessage `json:"input"`
		Output  string          `json:"output"`
		Verdict string          `json:"verdict"`
	}
	var lines []string
	for _, c := range out.ToolCalls {
		if name := t.mocks[c.Name]; name != "" {
			e := entry{name, json.RawMessage(cmp.Or(string(c.Args), "{}")), c.Result, "ok"}
			if c.Failed {
				e.Verdict = "tool_error"
			}
			lines = append(lines, jsonenc.Compact(e))
		}
	}
	if len(out.Traffic.Provided) == 0 {
		return strings.Join(lines, "\n"), out.HiddenCalls()
	}
	return strings.Join(lines, "\n"), nil
}
