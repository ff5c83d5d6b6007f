package program

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/evals/evals/assert"
	"github.com/evals/evals/internal/agents"
)

type jsonWire struct{}

type jsonTask struct {
	Prompt       string            `json:"prompt"`
	History      []assert.Turn     `json:"history"`
	Instructions string            `json:"instructions"`
	Skills       []agents.Skill    `json:"skills"`
	Follow       string            `json:"follow"`
	TriggerOnly  bool              `json:"trigger_only"`
	Model        string            `json:"model"`
	Vars         map[string]string `json:"vars,omitempty"`
	Generation   agents.Generation `json:"generation,omitzero"`
}

type jsonAnswer struct {
	Reply     *string           `json:"reply"`
	Context   []string          `json:"context"`
	ToolCalls []assert.ToolCall `json:"tool_calls"`
	Skills    []string          `json:"skills"`
	Model     string            `json:"model"`
	Usage     assert.Usage      `json:"usage"`
}

func (jsonWire) encode(task agents.Task) (string, error) {
	sent := jsonTask{
		Prompt: task.Prompt, History: append([]assert.Turn{}, task.History...), Instructions: task.Instructions,
		Skills: append([]agents.Skill{}, task.Skills...), Follow: task.Follow, TriggerOnly: task.TriggerOnly, Model: task.Model,
		Vars: task.Vars, Generation: task.Generation,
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
	return assert.Output{Reply: *answer.Reply, Context: answer.Context, ToolCalls: answer.ToolCalls, Skills: answer.Skills, Model: answer.Model, Usage: answer.Usage}, nil
}
