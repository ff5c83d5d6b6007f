package chat

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/evals/evals/internal/text/digest"
	"github.com/evals/evals/internal/text/jsonenc"
)

// key identifies a request, so that an unfinished run can take up its answer.
func (r Request) key() string {
	messages := make([]storedMessage, len(r.Messages))
	for i, m := range r.Messages {
		messages[i] = storedMessageOf(m)
	}
	r.Messages = nil
	return digest.Of(jsonenc.Compact(r), jsonenc.Compact(messages))
}

// storedMessage is a completion in a recording. Add to it, but rename and remove nothing.
type storedMessage struct {
	Role      string       `json:"role"`
	Text      string       `json:"text,omitempty"`
	Calls     []storedCall `json:"tool_calls,omitempty"`
	CallID    string       `json:"tool_call_id,omitempty"`
	Echo      fields       `json:"echo,omitempty"`
	Reasoning string       `json:"reasoning,omitempty"`
	Flaw      string       `json:"flaw,omitempty"`
}

type storedCall struct {
	ID   string `json:"id"`
	Name string `json:"name"`
	Args string `json:"args"`
	Echo fields `json:"echo,omitempty"`
}

func storedMessageOf(m Message) storedMessage {
	s := storedMessage{Role: m.role, Text: m.Text, CallID: m.callID, Echo: m.echo}
	for _, call := range m.Calls {
		s.Calls = append(s.Calls, storedCall{call.id, call.Name, call.Args, call.echo})
	}
	return s
}

func (c completion) MarshalJSON() ([]byte, error) {
	s := storedMessageOf(c.Message)
	if s.Reasoning = c.Reasoning; c.flaw != nil {
		s.Flaw = strings.TrimPrefix(c.flaw.Error(), ErrIncomplete.Error())
		s.Flaw = cmp.Or(s.Flaw, ".")
	}
	return jsonenc.Marshal(s, "")
}

func (c *completion) UnmarshalJSON(data []byte) error {
	var s storedMessage
	err := json.Unmarshal(data, &s)
	c.Message, c.Reasoning = Message{Text: s.Text, role: s.Role, echo: s.Echo}, s.Reasoning
	for _, call := range s.Calls {
		c.Calls = append(c.Calls, Call{call.Name, call.Args, call.ID, call.Echo})
	}
	if s.Flaw != "" {
		c.flaw = fmt.Errorf("%w%s", ErrIncomplete, s.Flaw)
	}
	return err
}
