package result

import (
	"fmt"
	"reflect"
	"time"

	"github.com/evals/evals/assert"
	"github.com/evals/evals/internal/text/plain"
)

// A Transcript is an agent's output as it is stored.
type Transcript struct {
	Turns     []assert.Turn     `json:"turns"`
	UserEnd   assert.UserEnd    `json:"user_end,omitempty"`
	Context   []string          `json:"context,omitempty"`
	ToolCalls []assert.ToolCall `json:"tool_calls,omitempty"`
	Skills    []string          `json:"skills,omitempty"`
	TextOnly  bool              `json:"text_only,omitempty"`
	Traffic   *assert.Traffic   `json:"traffic,omitempty"`
	// Changes is nil if nobody measured them.
	Changes []assert.Change `json:"changes,omitzero"`
	Model   string          `json:"model,omitempty"`
	// Usage and Seconds are those of the original run, also in a replay.
	Usage   assert.Usage `json:"usage,omitzero"`
	Seconds float64      `json:"seconds"`
}

// NewTranscript returns the stored form of out.
func NewTranscript(out assert.Output) *Transcript {
	t := &Transcript{
		Turns:     append([]assert.Turn{{Prompt: out.Prompt, Reply: out.Reply}}, out.FollowUps...),
		UserEnd:   out.UserEnd,
		ToolCalls: out.ToolCalls, Skills: out.Skills, TextOnly: out.TextOnly, Changes: out.Changes,
		Context: out.Context, Model: out.Model, Usage: out.Usage, Seconds: out.Duration.Seconds(),
	}
	if !reflect.ValueOf(out.Traffic).IsZero() { // most have none, and a run keeps every transcript
		traffic := out.Traffic
		t.Traffic = &traffic
	}
	return t
}

// Output returns the transcript as matchers and judges take it, with no folder.
func (t *Transcript) Output() assert.Output {
	out := assert.Output{
		UserEnd:   t.UserEnd,
		ToolCalls: t.ToolCalls, Skills: t.Skills, TextOnly: t.TextOnly, Changes: t.Changes,
		Context: t.Context, Model: t.Model, Usage: t.Usage, Duration: time.Duration(t.Seconds * float64(time.Second)),
	}
	if t.Traffic != nil {
		out.Traffic = *t.Traffic
	}
	if len(t.Turns) > 0 {
		out.Prompt, out.Reply = t.Turns[0].Prompt, t.Turns[0].Reply
		out.FollowUps = append(out.FollowUps, t.Turns[1:]...)
	}
	return out
}

// SimulatedUser says what a simulated user did, or is empty if none came to an end.
func (t *Transcript) SimulatedUser() string {
	if t == nil || t.UserEnd == "" {
		return ""
	}
	wrote := 0
	for _, turn := range t.Turns {
		if turn.Simulated {
			wrote++
		}
	}
	return fmt.Sprintf("%s, after writing %d of %s", t.UserEnd, wrote, plain.Count(len(t.Turns), "message"))
}
