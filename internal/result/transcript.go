package result

import (
	"encoding/json"
	"time"

	"github.com/evals/evals/assert"
)

// A Transcript is an agent's output as it is stored.
type Transcript struct {
	Turns     []Turn     `json:"turns"`
	ToolCalls []ToolCall `json:"tool_calls,omitempty"`
	Skills    []string   `json:"skills,omitempty"`
	Changes   []Change   `json:"changes,omitempty"`
	Model     string     `json:"model,omitempty"`
	// Usage and Seconds are those of the original run, also in a replay.
	Usage   Usage   `json:"usage,omitzero"`
	Seconds float64 `json:"seconds"`
}

// A Turn is a message from the user and the agent's answer.
type Turn struct {
	Prompt string `json:"prompt"`
	Reply  string `json:"reply"`
}

// A ToolCall is one use of a tool.
type ToolCall struct {
	Name   string          `json:"name"`
	Args   json.RawMessage `json:"args,omitempty"`
	Result string          `json:"result,omitempty"`
	Failed bool            `json:"failed,omitempty"`
}

// A Change is a file that the agent created, modified or removed.
type Change struct {
	Path string            `json:"path"`
	Kind assert.ChangeKind `json:"kind"`
	Diff string            `json:"diff,omitempty"`
}

// NewTranscript returns the stored form of out.
func NewTranscript(out assert.Output) *Transcript {
	t := &Transcript{
		Turns:  []Turn{{out.Prompt, out.Reply}},
		Skills: out.Skills, Model: out.Model, Usage: Usage(out.Usage), Seconds: out.Duration.Seconds(),
	}
	for _, turn := range out.FollowUps {
		t.Turns = append(t.Turns, Turn(turn))
	}
	for _, call := range out.ToolCalls {
		t.ToolCalls = append(t.ToolCalls, ToolCall(call))
	}
	for _, change := range out.Changes {
		t.Changes = append(t.Changes, Change(change))
	}
	return t
}

// Output returns the transcript as matchers and judges take it, with no folder.
func (t *Transcript) Output() assert.Output {
	out := assert.Output{
		Skills: t.Skills, Model: t.Model, Usage: assert.Usage(t.Usage),
		Duration: time.Duration(t.Seconds * float64(time.Second)), Changes: []assert.Change{},
	}
	for i, turn := range t.Turns {
		if i == 0 {
			out.Prompt, out.Reply = turn.Prompt, turn.Reply
		} else {
			out.FollowUps = append(out.FollowUps, assert.Turn(turn))
		}
	}
	for _, call := range t.ToolCalls {
		out.ToolCalls = append(out.ToolCalls, assert.ToolCall(call))
	}
	for _, change := range t.Changes {
		out.Changes = append(out.Changes, assert.Change(change))
	}
	return out
}
