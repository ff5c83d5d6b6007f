package promptfoo

import (
	"errors"
	"fmt"
	"strings"

	"github.com/evals/evals/assert"
	"github.com/evals/evals/internal/agents"
	"github.com/evals/evals/internal/load/node"
	"github.com/evals/evals/internal/text/lazyregexp"
	"github.com/evals/evals/internal/text/plain"
)

// A chat is a rendered prompt, as an agent is sent it.
type chat struct {
	instructions string
	history      []assert.Turn
	prompt       string
}

var jsonChat = lazyregexp.New(`(?s)^\[\s*\{.*"role"\s*:.*\]$`)

// parseChat reads a list of messages in JSON or YAML. Any other text is one message from the user.
func parseChat(rendered string) (chat, error) {
	parse, trimmed := node.ParseJSON, strings.TrimSpace(rendered)
	switch {
	case trimmed == "":
		return chat{}, errors.New("the prompt is empty once it is filled in; check the names of its variables")
	case strings.HasPrefix(trimmed, "- role:"):
		parse = node.ParseYAML
	case trimmed[0] != '[' || !jsonChat.MatchString(trimmed):
		return chat{prompt: rendered}, nil
	}
	root, errs := parse(rendered)
	if errs != nil {
		return chat{}, fmt.Errorf("the prompt is a chat that does not parse once it is filled in: line %d: %s", errs[0].Line, errs[0].Message)
	}
	var c chat
	asked := false
	for message := range (node.Value{Node: root}).Items() {
		content, err := contentOf(message)
		switch role := get(message, "role").Text(); {
		case err != nil:
			return chat{}, err
		case (role == "system" || role == "developer") && !asked && c.history == nil:
			c.instructions = agents.Paragraphs(c.instructions, content)
		case role == "user" && !asked:
			c.prompt, asked = content, true
		case role == "assistant" && asked:
			c.history, asked = append(c.history, assert.Turn{Prompt: c.prompt, Reply: content}), false
		default:
			return chat{}, fmt.Errorf("a chat with a message from %s at that place is not supported; %s", plain.Quote(role, 40), chatOrder)
		}
	}
	if !asked || strings.TrimSpace(c.prompt) == "" {
		return chat{}, errors.New("a chat that does not end with a message from the user is not supported; " + chatOrder)
	}
	return c, nil
}

const chatOrder = "system messages come first, then the user and the assistant take turns, and the user is last"

func contentOf(message node.Value) (string, error) {
	for key := range message.Pairs() {
		if key.Value != "role" && key.Value != "content" && key.Value != "cache_control" {
			return "", fmt.Errorf("%s in a chat's message is not supported", plain.Word(key.Value))
		}
	}
	content := get(message, "content")
	if content.IsList() && len(content.Content) == 1 {
		content = get(node.Value{Node: content.Content[0]}, "text")
	}
	if !content.IsText() {
		return "", errors.New("a chat's message whose content is not one text is not supported; in YAML, put quotes around a {{variable}}")
	}
	return content.Value, nil
}
