package toolloop

import (
	"encoding/json"
	"slices"

	"github.com/evals/evals/internal/agents"
	"github.com/evals/evals/internal/model/chat"
	"github.com/evals/evals/internal/text/jsonenc"
)

// functions returns the task's tools that nothing answers.
func (c *conversation) functions() (tools []chat.Tool) {
	for _, f := range c.task.Generation.Functions {
		tool := chat.Tool{Name: f.Name, Description: f.Description, Strict: f.Strict}
		if f.Parameters != nil {
			tool.Parameters = chat.Verbatim(f.Parameters)
		}
		tools = append(tools, tool)
	}
	return tools
}

func (c *conversation) callsFunction(call chat.Call) bool {
	functions := c.task.Generation.Functions
	// With no other tool to mistake it for, a call of an unknown one is the answer too.
	return len(functions) > 0 && len(c.tools.definitions()) == 0 ||
		slices.ContainsFunc(functions, func(f agents.Function) bool { return f.Name == call.Name })
}

type (
	writtenCall struct {
		ID       string          `json:"id"`
		Type     string          `json:"type"`
		Function writtenFunction `json:"function"`
	}
	writtenFunction struct {
		Name      string `json:"name"`
		Arguments string `json:"arguments"`
	}
	writtenMessage struct {
		Role    string        `json:"role"`
		Content string        `json:"content"`
		Calls   []writtenCall `json:"tool_calls"`
	}
	writtenBlock struct {
		Type  string          `json:"type"`
		ID    string          `json:"id"`
		Name  string          `json:"name"`
		Input json.RawMessage `json:"input,omitempty"`
	}
)

// replyWithCalls makes the calls part of the reply, as the vendor's API has them.
func (c *conversation) replyWithCalls(calls []chat.Call) {
	message, blocks := writtenMessage{Role: "assistant", Content: c.out.Reply}, []string{c.out.Reply}
	for _, call := range calls {
		used := toolCallOf(call)
		c.out.ToolCalls = append(c.out.ToolCalls, used)
		message.Calls = append(message.Calls, writtenCall{call.ID(), "function", writtenFunction{call.Name, call.Args}})
		blocks = append(blocks, jsonenc.Compact(writtenBlock{"tool_use", call.ID(), call.Name, used.Args}))
	}
	switch {
	case c.task.Generation.CallsAsBlocks:
		c.out.Reply = agents.Paragraphs(blocks...)
	case message.Content == "":
		c.out.Reply, c.out.Structured = jsonenc.Compact(message.Calls), true
	default:
		c.out.Reply, c.out.Structured = jsonenc.Compact(message), true
	}
}
