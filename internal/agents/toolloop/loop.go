// Package toolloop is a model at a compatible endpoint, in a loop with tools
// for skills, files and the shell.
package toolloop

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/evals/evals/assert"
	"github.com/evals/evals/internal/agents"
	"github.com/evals/evals/internal/model/chat"
	"github.com/evals/evals/internal/text/lazyregexp"
	"github.com/evals/evals/internal/text/plain"
)

const (
	defaultMaxTurns = 25
	// maxCalls bounds the tool calls of one turn, and so the memory that their results take.
	maxCalls = 100
)

// A Loop is a model and the choices made for it. A zero field is not sent.
type Loop struct {
	Client      *chat.Client
	MaxTurns    int
	MaxTokens   int
	Temperature *float64
}

// Run implements [agents.Agent].
func (l *Loop) Run(ctx context.Context, task agents.Task) (assert.Output, error) {
	task.Skills = agents.Listed(task)
	c := &conversation{Loop: l, task: task, tools: newToolbox(task)}
	defer c.tools.close()
	system, err := systemMessage(task, c.tools)
	if err != nil {
		return assert.Output{}, err
	}
	if system != "" {
		c.messages = append(c.messages, chat.System(system))
	}
	for _, turn := range task.History {
		// A written chat may have two messages in a row from one side.
		if turn.Prompt != "" {
			c.messages = append(c.messages, chat.User(turn.Prompt))
		}
		if turn.Reply != "" {
			c.messages = append(c.messages, chat.Assistant(turn.Reply))
		}
	}
	out, err := agents.Converse(ctx, task, c.runTurn)
	out.Skills = c.tools.loaded
	return out, err
}

// A conversation is one task's messages with the model.
type conversation struct {
	*Loop
	task  agents.Task
	tools *toolbox

	messages []chat.Message
	out      assert.Output // of the turn in hand
}

func (c *conversation) runTurn(ctx context.Context, turn agents.Task) (_ assert.Output, err error) {
	c.messages, c.out = append(c.messages, chat.User(turn.Prompt)), assert.Output{}
	if turn.TriggerOnly {
		err = c.chooseSkills(ctx)
	} else {
		err = c.answer(ctx)
	}
	return c.out, err
}

// answer lets the model use tools until it has none left to call. The reply is all that it said.
func (c *conversation) answer(ctx context.Context) error {
	limit := cmp.Or(max(c.MaxTurns, 0), c.task.Generation.MaxTurns, defaultMaxTurns)
	var said []string
	for turn := 1; ; turn++ {
		reply, err := c.ask(ctx)
		if strings.TrimSpace(reply.Text) != "" {
			said = append(said, reply.Text)
		}
		if c.out.Reply = strings.Join(said, "\n\n"); len(said) > 1 {
			c.out.LastMessage = said[len(said)-1]
		}
		switch {
		case err != nil:
			return err
		case len(reply.Calls) == 0:
			c.out.Structured = c.task.Generation.HasSchema() && json.Valid([]byte(c.out.Reply))
			return nil
		case slices.ContainsFunc(reply.Calls, c.callsFunction):
			c.replyWithCalls(reply.Calls)
			return nil
		case turn == limit && c.MaxTurns <= 0 && c.task.Generation.MaxTurns > 0:
			return fmt.Errorf("the model was still calling tools at the case's limit of %s", plain.Count(limit, "turn"))
		case turn == limit:
			return fmt.Errorf("the model was still calling tools after %s; raise maxTurns in the settings (in Go, agent.MaxTurns)", plain.Count(limit, "turn"))
		}
		for _, call := range reply.Calls {
			used, err := c.tools.use(ctx, call)
			c.out.ToolCalls = append(c.out.ToolCalls, used)
			if err != nil {
				return fmt.Errorf("%s: %w", call.Name, err)
			}
			c.messages = append(c.messages, call.Result(used.Result))
		}
	}
}

func (c *conversation) ask(ctx context.Context) (chat.Reply, error) {
	reply, err := c.Client.Complete(ctx, chat.Request{
		Model:       c.task.Model,
		Effort:      c.task.Effort,
		Temperature: cmp.Or(c.Temperature, c.task.Generation.Temperature),
		MaxTokens:   cmp.Or(c.MaxTokens, c.task.Generation.MaxTokens),
		Messages:    c.messages,
		Tools:       append(c.tools.definitions(), c.functions()...),
		Options:     c.task.Generation.Options,
		// The file may have meant another model.
		AnyTemperature: c.Temperature == nil && c.task.Generation.Temperature != nil,
	})
	c.messages = append(c.messages, reply.Message)
	c.out.Model = cmp.Or(reply.Model, c.out.Model)
	c.out.Usage = c.out.Usage.Plus(reply.Usage)
	if err == nil && len(reply.Calls) > maxCalls {
		err = fmt.Errorf("the model made %d tool calls in one turn; the limit is %d", len(reply.Calls), maxCalls)
	}
	if err == nil && len(reply.Calls) == 0 && c.writesLoadSkill(reply.Text) {
		err = chat.CallAsText(loadSkillTool.Name, reply.Text)
	}
	return reply, err
}

var writtenLoad = lazyregexp.New(`\bload_skill[^\pL\pN.,;]+(?:name[^\pL\pN]+)?([\pL\pN][\pL\pN_-]*)`)

// writesLoadSkill reports whether text asks, in whatever syntax, for a skill that is not loaded.
func (c *conversation) writesLoadSkill(text string) bool {
	return slices.ContainsFunc(writtenLoad.FindAllStringSubmatch(text, -1), func(match []string) bool {
		named := func(s agents.Skill) bool { return s.Name == match[1] }
		return slices.ContainsFunc(c.task.Skills, named) && !slices.Contains(c.tools.loaded, match[1])
	})
}

// chooseSkills notes the skills that the model asks for in its first turn.
// Whatever leaves its choice in doubt is an error: on a negative case, "no
// skill" would be a pass.
func (c *conversation) chooseSkills(ctx context.Context) error {
	reply, err := c.ask(ctx)
	c.out.Reply = reply.Text
	if err != nil {
		return err
	}
	if strings.TrimSpace(reply.Text) == "" && len(reply.Calls) == 0 {
		return errors.New("the model's reply is empty, so it cannot be told whether it would load a skill")
	}
	for _, call := range reply.Calls {
		asked := toolCallOf(call)
		asked.Failed = call.Name != loadSkillTool.Name
		c.out.ToolCalls = append(c.out.ToolCalls, asked)
		if asked.Failed && (call.Name == "" || strings.Contains(call.Name, loadSkillTool.Name)) {
			return fmt.Errorf("the model called %s, which may be a garbled %s; check the server's tool parser", quote(call.Name), loadSkillTool.Name)
		}
		if asked.Failed {
			continue
		}
		args, err := loadSkillTool.arguments(call)
		if err == nil {
			_, err = c.tools.load(args["name"])
		}
		if err != nil {
			return fmt.Errorf("the model called %s, but %w", call.Name, err)
		}
	}
	return nil
}

// systemMessage returns what the model is told before the prompt, if
// anything. It loads the skill that the task says to follow.
func systemMessage(task agents.Task, tools *toolbox) (string, error) {
	parts := []string{task.Instructions}
	if len(task.Skills) > 0 {
		lines := []string{"You have these skills, which are instructions for particular kinds of task. " +
			"If the user's request is one that a skill describes, call load_skill with its name before you do anything else. " +
			"If no skill fits, load none.\n"}
		for _, skill := range task.Skills {
			lines = append(lines, "- "+skill.Name+": "+strings.Join(strings.Fields(agents.Summary(skill)), " "))
		}
		parts = append(parts, strings.Join(lines, "\n"))
	}
	if task.Follow != "" && !task.TriggerOnly {
		skill, err := tools.load(task.Follow)
		if err != nil {
			return "", fmt.Errorf("the task names a skill to follow, but %w", err)
		}
		text, err := tools.skillText(skill)
		if err != nil {
			return "", err
		}
		parts = append(parts, fmt.Sprintf("The skill %s is already loaded, below. Follow it in this conversation.", skill.Name), text)
	}
	parts = slices.DeleteFunc(parts, func(part string) bool { return strings.TrimSpace(part) == "" })
	return strings.Join(parts, "\n\n"), nil
}
