// Package chat calls OpenAI-compatible endpoints, through the gate. It is the
// one package that imports go-openai, and it hides the ways in which that
// library and the endpoints differ.
package chat

import (
	"errors"
	"strings"

	"github.com/evals/evals/internal/tape"
)

// ErrIncomplete matches a reply that the model refused to give or did not finish.
var ErrIncomplete = errors.New("the model gave no whole reply")

// A Request asks for the model's next message. A zero field is not sent.
type Request struct {
	Model    string
	Messages []Message
	Tools    []Tool
	// Schema is what the reply must conform to.
	Schema *Schema

	// Effort is a word that [Effort] knows. For any other, none is sent.
	Effort      string
	Temperature *float64
	MaxTokens   int

	// The tags of these keep the keys of stored requests as they were.
	Options Options `json:",omitzero"`
	// AnyTemperature leaves Temperature out for a model that refuses one.
	AnyTemperature bool `json:",omitempty"`
}

// prompt returns what the model is told, by anybody but itself.
func (r Request) prompt() string {
	var told strings.Builder
	for _, m := range r.Messages {
		if m.role != assistantRole {
			told.WriteString(m.Text)
		}
	}
	return told.String()
}

// A Message is one message of a conversation. Send a [Reply]'s back as it is:
// it carries fields that some endpoints need to see again.
type Message struct {
	Text  string
	Calls []Call
	// Images come before the Text of a user's message.
	Images []Image

	role   string
	callID string
	echo   fields
}

const (
	systemRole    = "system"
	userRole      = "user"
	assistantRole = "assistant"
	toolRole      = "tool"
)

// System returns a system message.
func System(text string) Message { return Message{role: systemRole, Text: text} }

// User returns a message from the user.
func User(text string) Message { return Message{role: userRole, Text: text} }

// Assistant returns an earlier reply of the model's.
func Assistant(text string) Message { return Message{role: assistantRole, Text: text} }

// A Tool is a function that the model may call.
type Tool struct {
	Name, Description string
	Parameters        *Schema // nil if it takes none
	Strict            bool    `json:",omitempty"`
}

// A Call is the model's request to use a tool.
type Call struct {
	Name string
	Args string // as the model wrote them, so perhaps not JSON

	id   string
	echo fields
}

// ID returns what the endpoint calls it.
func (c Call) ID() string { return c.id }

// Result returns the message that answers c.
func (c Call) Result(text string) Message { return Message{role: toolRole, callID: c.id, Text: text} }

// A Reply is the model's message. Model and Usage are set beside an error too.
type Reply struct {
	Message
	// Reasoning is what the model thought, which is no part of Text.
	Reasoning string
	// Model is the model that answered, as the endpoint reported it, or "".
	Model string
	Usage tape.Usage
}
