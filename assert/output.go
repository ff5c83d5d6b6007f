package assert

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/evals/evals/internal/tape"
)

// Output is what an agent did with a task.
type Output struct {
	// Prompt is the user's first message, and Reply the agent's answer to it.
	Prompt, Reply string
	// LastMessage is the end of Reply, where the agent said that in several
	// messages, between its tool calls. Otherwise it is empty.
	LastMessage string `json:"-"`
	// Structured is set if the agent answered with a value, of which Reply is the JSON.
	Structured bool `json:",omitempty"`
	// Metadata is JSON that the agent reported beside its reply, for checks that are code.
	Metadata json.RawMessage `json:",omitempty"`
	// FollowUps are the later turns of the conversation.
	FollowUps []Turn
	// UserEnd says how a simulated user's conversation ended, and is empty in any other.
	UserEnd UserEnd `json:",omitempty"`
	// Context holds the documents that the agent retrieved. The judge sees them.
	Context []string `json:",omitempty"`

	// ToolCalls lists the tools that the agent called, in order.
	ToolCalls []ToolCall
	// Tools names the tools that a built-in agent had, and is nil for any other.
	// A check on a tool that is not among them is an error.
	Tools []string `json:"-"`
	// Offered likewise names the skills that it could have loaded.
	Offered []string `json:"-"`
	// Skills names the skills that the agent loaded, in order.
	Skills []string
	// TextOnly is set by an agent that cannot report tool calls or skills.
	// Checks on those are then errors, so that a negated one cannot pass unseen.
	TextOnly bool
	// Traffic is filled in by [Observe], which may find the tool calls even so.
	Traffic Traffic `json:"-"`

	// Dir is the folder that the agent worked in, if there is one.
	Dir string
	// Changes lists the files that changed in Dir. It is nil if nobody
	// measured them, and empty if none changed.
	Changes []Change

	// Model is the model that answered, as its endpoint reported it.
	Model    string
	Usage    Usage
	Duration time.Duration
}

// Text returns what text matchers read: every reply, with a blank line between.
func (o Output) Text() string {
	if len(o.FollowUps) == 0 {
		return o.Reply
	}
	replies := []string{o.Reply}
	for _, turn := range o.FollowUps {
		replies = append(replies, turn.Reply)
	}
	return strings.Join(replies, "\n\n")
}

// HiddenCalls says why ToolCalls may not be all that the agent called, or returns nil.
func (o Output) HiddenCalls() error {
	switch {
	case o.Traffic.Hidden != "":
		return errors.New(o.Traffic.Hidden)
	case o.TextOnly && !o.Traffic.Observed:
		return errTextOnly
	}
	return nil
}

// unfinished is the error for a check that would pass because something is absent.
func (o Output) unfinished() error {
	if o.Traffic.Unfinished == "" {
		return nil
	}
	return fmt.Errorf("the model gave no whole answer, so what is absent proves nothing: %s", o.Traffic.Unfinished)
}

// A Turn is a message from the user and the agent's answer.
type Turn struct {
	Prompt string `json:"prompt"`
	Reply  string `json:"reply"`
	// Simulated is set if a model that plays the user wrote the message.
	Simulated bool `json:"simulated,omitempty"`
}

// A UserEnd says why a simulated user sent no more messages.
type UserEnd string

// The ways that a simulated user ends. Neither is a pass or a failure in itself.
const (
	UserDone       UserEnd = "done"
	UserOutOfTurns UserEnd = "out of turns"
)

// A ToolCall is one use of a tool.
type ToolCall struct {
	Name   string          `json:"name"`
	Args   json.RawMessage `json:"args,omitempty"`   // valid JSON, or empty
	Result string          `json:"result,omitempty"` // what the tool returned, where that is known
	Failed bool            `json:"failed,omitempty"`
	// Turn is the turn that it was made in, from 1, where there are several. Zero
	// is not known. Only an agent that holds the conversation itself need set it.
	Turn int `json:"-"`
}

// A Change is a file that differs after the agent's run.
type Change struct {
	Path string     `json:"path"` // from Output.Dir, with forward slashes
	Kind ChangeKind `json:"kind"`
	Diff string     `json:"diff,omitempty"` // a unified diff, or one line about a file that is not text
}

// A ChangeKind says what happened to a file.
type ChangeKind string

// The kinds of change.
const (
	Created  ChangeKind = "created"
	Modified ChangeKind = "modified"
	Removed  ChangeKind = "removed"
)

// Usage is what model calls consumed: Calls, InputTokens (of which
// CachedTokens were read from a cache and CacheWriteTokens written to it),
// OutputTokens, and Cost in dollars. A zero field was not reported.
type Usage = tape.Usage
