package agent

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/evals/evals/assert"
)

// CommandJSON is [Command] for a program that needs the whole conversation, or
// can report more than text. For each turn it reads one JSON object:
//
//	{"prompt": "...", "history": [{"prompt": "...", "reply": "..."}],
//	 "instructions": "...", "follow": "pdf", "trigger_only": false, "model": "...",
//	 "skills": [{"name": "pdf", "description": "...", "body": "...", "path": "..."}]}
//
// and writes one, in which only "reply" is required:
//
//	{"reply": "...", "tool_calls": [{"name": "...", "args": {}, "result": "...", "failed": false}],
//	 "skills": ["pdf"], "model": "...", "usage": {"input_tokens": 0, "output_tokens": 0, "cost": 0}}
//
// An unknown key in the answer is an error, since a mistyped "tool_calls" would
// otherwise read as no calls.
func CommandJSON(name string, args ...string) Agent {
	return newCommand(jsonWire{}, name, args)
}

type jsonWire struct{}

type jsonTask struct {
	Prompt       string        `json:"prompt"`
	History      []assert.Turn `json:"history"`
	Instructions string        `json:"instructions"`
	Skills       []Skill       `json:"skills"`
	Follow       string        `json:"follow"`
	TriggerOnly  bool          `json:"trigger_only"`
	Model        string        `json:"model"`
}

type jsonAnswer struct {
	Reply     *string           `json:"reply"`
	ToolCalls []assert.ToolCall `json:"tool_calls"`
	Skills    []string          `json:"skills"`
	Model     string            `json:"model"`
	Usage     assert.Usage      `json:"usage"`
}

func (jsonWire) encode(task Task) (string, error) {
	sent := jsonTask{
		Prompt: task.Prompt, History: append([]assert.Turn{}, task.History...), Instructions: task.Instructions,
		Skills: append([]Skill{}, task.Skills...), Follow: task.Follow, TriggerOnly: task.TriggerOnly, Model: task.Model,
	}
	data, err := json.Marshal(sent)
	return string(data) + "\n", err
}

func (jsonWire) decode(stdout string) (assert.Output, error) {
	var answer jsonAnswer
	decoder := json.NewDecoder(strings.NewReader(stdout))
	decoder.DisallowUnknownFields()
	switch err := decoder.Decode(&answer); {
	case err != nil:
		return assert.Output{}, fmt.Errorf("stdout is not the expected JSON object: %w", err)
	case !json.Valid([]byte(stdout)):
		return assert.Output{}, errors.New("stdout goes on after the JSON object")
	case answer.Reply == nil:
		return assert.Output{}, errors.New(`the JSON object has no "reply"`)
	case min(answer.Usage.Calls, answer.Usage.InputTokens, answer.Usage.OutputTokens) < 0 || answer.Usage.Cost < 0:
		return assert.Output{}, errors.New(`the JSON object's "usage" has a negative figure`)
	}
	return assert.Output{Reply: *answer.Reply, ToolCalls: answer.ToolCalls, Skills: answer.Skills, Model: answer.Model, Usage: answer.Usage}, nil
}
