package agent

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/evals/evals/assert"
	"github.com/evals/evals/internal/model/chat"
	"github.com/evals/evals/internal/tape"
	"github.com/evals/evals/internal/text/plain"
	"github.com/evals/evals/internal/traits"
)

const (
	openAIMaxTurns = 25
	// openAIMaxCalls bounds the tool calls of one turn, and so the memory that their results take.
	openAIMaxCalls = 100
)

// OpenAI returns an agent that is a model at any OpenAI-compatible endpoint, in
// a loop with the tools load_skill, read_file, list_files, write_file and, if
// the host allows a shell, run_command. The file tools cannot leave the task's
// workspace. It has 25 turns to answer each message, unless [MaxTurns] says otherwise.
//
// The model is the [Model] option, else the task's, else EVALS_MODEL. The
// endpoint is the [Endpoint] option, else OPENAI_BASE_URL and OPENAI_API_KEY.
// The variables are read at the first call.
func OpenAI(opts ...Option) Agent {
	o := applyOptions(opts)
	return &openAIAgent{options: o, client: chat.ForAgent(o.baseURL, o.key)}
}

type openAIAgent struct {
	options
	client *chat.Client
}

func (a *openAIAgent) Traits() traits.Traits {
	return traits.Traits{Name: "openai", Paid: true, Model: a.model, Settings: a.settings()}
}

func (a *openAIAgent) Run(ctx context.Context, task Task) (assert.Output, error) {
	if err := unsuited("OpenAI", a.cliOnly); err != nil {
		return assert.Output{}, err
	}
	if tape.Check(ctx) != nil {
		return assert.Output{}, tape.Enter(ctx) // refuses before a workspace is made
	}
	loop := &toolLoop{agent: a, task: task, tools: newToolbox(task)}
	defer loop.tools.close()
	err := loop.run(ctx)
	loop.out.Skills = loop.tools.loaded
	return loop.out, err
}

// A toolLoop is one conversation with the model.
type toolLoop struct {
	agent *openAIAgent
	task  Task
	tools *toolbox

	messages []chat.Message
	out      assert.Output
}

func (l *toolLoop) run(ctx context.Context) error {
	system, err := openAISystemMessage(l.task, l.tools)
	if err != nil {
		return err
	}
	if system != "" {
		l.messages = append(l.messages, chat.System(system))
	}
	l.out.Prompt = l.task.Prompt
	if l.task.TriggerOnly {
		return l.chooseSkills(ctx)
	}
	if l.out.Reply, err = l.answer(ctx, l.task.Prompt); err != nil {
		return err
	}
	for _, prompt := range l.task.FollowUps {
		reply, err := l.answer(ctx, prompt)
		l.out.FollowUps = append(l.out.FollowUps, assert.Turn{Prompt: prompt, Reply: reply})
		if err != nil {
			return err
		}
	}
	return nil
}

// answer lets the model use tools until it has none left to call, and returns all that it said.
func (l *toolLoop) answer(ctx context.Context, prompt string) (string, error) {
	l.messages = append(l.messages, chat.User(prompt))
	limit := cmp.Or(max(l.agent.maxTurns, 0), openAIMaxTurns)
	var said []string
	for turn := 1; ; turn++ {
		reply, err := l.ask(ctx)
		if strings.TrimSpace(reply.Text) != "" {
			said = append(said, reply.Text)
		}
		switch {
		case err != nil || len(reply.Calls) == 0:
		case turn == limit:
			err = fmt.Errorf("the model was still calling tools after %s; raise the limit with agent.MaxTurns", plain.Count(limit, "turn"))
		default:
			if err = l.useTools(ctx, reply.Calls); err == nil {
				continue
			}
		}
		return strings.Join(said, "\n\n"), err
	}
}

func (l *toolLoop) ask(ctx context.Context) (chat.Reply, error) {
	reply, err := l.agent.client.Complete(ctx, chat.Request{
		Model:       cmp.Or(l.agent.model, l.task.Model),
		Effort:      l.task.Effort,
		Temperature: l.agent.temperature,
		MaxTokens:   l.agent.maxTokens,
		Messages:    l.messages,
		Tools:       l.tools.definitions(),
	})
	l.messages = append(l.messages, reply.Message)
	l.out.Model = cmp.Or(reply.Model, l.out.Model)
	l.out.Usage = assert.Usage(tape.Usage(l.out.Usage).Plus(reply.Usage))
	if err == nil && len(reply.Calls) > openAIMaxCalls {
		err = fmt.Errorf("the model made %d tool calls in one turn; the limit is %d", len(reply.Calls), openAIMaxCalls)
	}
	return reply, err
}

func (l *toolLoop) useTools(ctx context.Context, calls []chat.Call) error {
	for _, call := range calls {
		used, err := l.tools.use(ctx, call)
		l.out.ToolCalls = append(l.out.ToolCalls, used)
		if err != nil {
			return fmt.Errorf("%s: %w", call.Name, err)
		}
		l.messages = append(l.messages, call.Result(used.Result))
	}
	return nil
}

// chooseSkills notes the skills that the model asks for in its first turn.
// Whatever leaves its choice in doubt is an error: on a negative case, "no
// skill" would be a pass.
func (l *toolLoop) chooseSkills(ctx context.Context) error {
	l.messages = append(l.messages, chat.User(l.task.Prompt))
	reply, err := l.ask(ctx)
	l.out.Reply = reply.Text
	if err != nil {
		return err
	}
	if strings.TrimSpace(reply.Text) == "" && len(reply.Calls) == 0 {
		return errors.New("the model's reply is empty, so it cannot be told whether it would load a skill")
	}
	for _, call := range reply.Calls {
		asked := toolCallOf(call)
		asked.Failed = call.Name != loadSkillTool.Name
		l.out.ToolCalls = append(l.out.ToolCalls, asked)
		if asked.Failed {
			continue
		}
		args, err := loadSkillTool.arguments(call)
		if err == nil {
			_, err = l.tools.load(args["name"])
		}
		if err != nil {
			return fmt.Errorf("the model called %s, but %w", call.Name, err)
		}
	}
	return nil
}

// openAISystemMessage returns what the model is told before the prompt, if
// anything. It loads the skill that the task says to follow.
func openAISystemMessage(task Task, tools *toolbox) (string, error) {
	parts := []string{task.Instructions}
	if len(task.Skills) > 0 {
		lines := []string{"You have these skills, which are instructions for particular kinds of task. " +
			"If the user's request is one that a skill describes, call load_skill with its name before you do anything else. " +
			"If no skill fits, load none.\n"}
		for _, skill := range task.Skills {
			lines = append(lines, "- "+skill.Name+": "+strings.Join(strings.Fields(skill.Description), " "))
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
