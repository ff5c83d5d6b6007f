package code

import (
	"encoding/json"

	"github.com/evals/evals/assert"
	"github.com/evals/evals/internal/load/node"
)

// A response is a provider's answer, as promptfoo's code gives and takes it.
type response struct {
	Output   json.RawMessage `json:"output"`
	Metadata json.RawMessage `json:"metadata,omitempty"`
	Tokens   struct {
		Total      int `json:"total"`
		Prompt     int `json:"prompt"`
		Completion int `json:"completion"`
	} `json:"tokenUsage"`
	Cost float64 `json:"cost"`
}

// OutputOf returns an agent's reply as code is given it: text, or a value.
func OutputOf(out assert.Output) node.Value {
	if out.Structured {
		if root, errs := node.ParseJSON(out.Reply); len(errs) == 0 {
			return node.Value{Node: root}
		}
	}
	return node.Value{Node: node.Literal(out.Text(), 0)}
}

// After returns c with the provider's answer, out.
func (c Context) After(out assert.Output) Context {
	r := response{Output: raw(OutputOf(out)), Metadata: out.Metadata, Cost: out.Usage.Cost}
	r.Tokens.Total, r.Tokens.Prompt, r.Tokens.Completion = out.Usage.Tokens(), out.Usage.InputTokens, out.Usage.OutputTokens
	c.response = r
	return c
}

// Reply returns the output of an agent that answered with value.
func Reply(value node.Value) assert.Output {
	return assert.Output{Reply: textOf(value), Structured: !value.IsString(), TextOnly: true}
}

// outputFrom reads the response that code returned.
func outputFrom(answer node.Value) assert.Output {
	out := Reply(Field(answer, "output"))
	if metadata := Field(answer, "metadata"); !metadata.IsNull() {
		out.Metadata = raw(metadata)
	}
	if calls := Field(Field(answer, "metadata"), "skillCalls"); calls.IsList() {
		out.TextOnly = false
		for call := range calls.Items() {
			if name := Field(call, "name"); name.IsString() && !Field(call, "is_error").IsTrue() {
				out.Skills = append(out.Skills, name.Value)
			}
		}
	}
	tokens := func(name string) int {
		n, _ := Field(Field(answer, "tokenUsage"), name).Number()
		return int(min(max(n, 0), 1<<30))
	}
	u := &out.Usage
	u.Calls, u.OutputTokens = tokens("numRequests"), tokens("completion")
	u.InputTokens = max(tokens("prompt"), tokens("total")-u.OutputTokens)
	cost, priced := Field(answer, "cost").Number()
	u.Cost, u.Free = max(cost, 0), priced && cost == 0
	return out
}
