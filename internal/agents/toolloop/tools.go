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
	"github.com/evals/evals/internal/text/plain"
	"github.com/evals/evals/internal/text/suggest"
)

// maxOutput is the most that the model is shown of a file, a listing or a command's output.
const maxOutput = 64 << 10

// A tool is a tool that a [Loop] can offer. All its arguments are strings.
type tool struct {
	Name, Description string
	params            []param
	run               toolFunc
}

type toolFunc func(ctx context.Context, b *toolbox, args map[string]string) (string, error)

type param struct {
	name, description string
	fallback          string // makes the argument optional
}

// A usageError is the model's own mistake, which it is told of and may mend.
// Any other error from a tool ends the run.
type usageError string

func (m usageError) Error() string { return string(m) }

func usageErrorf(format string, args ...any) error { return usageError(fmt.Sprintf(format, args...)) }

// quote shows a name or path that the model wrote.
func quote(text string) string {
	const limit = 200
	return plain.Quote(text, limit)
}

// arguments reads a call's arguments, by their exact names.
func (t tool) arguments(call chat.Call) (map[string]string, error) {
	var given map[string]any
	if err := json.Unmarshal([]byte(cmp.Or(strings.TrimSpace(call.Args), "{}")), &given); err != nil {
		return nil, usageErrorf("the arguments are not a JSON object: %s", quote(call.Args))
	}
	args := map[string]string{}
	for _, param := range t.params {
		value, ok := given[param.name].(string)
		if !ok && (param.fallback == "" || given[param.name] != nil) {
			return nil, usageErrorf("the argument %q must be given, as a string", param.name)
		}
		args[param.name] = cmp.Or(value, param.fallback)
	}
	return args, nil
}

// A toolbox holds the tools of one task, and what they have opened and loaded.
type toolbox struct {
	task    agents.Task
	offered []tool
	loaded  []string
	folder  *workspace // nil until a tool needs it
}

func newToolbox(task agents.Task) *toolbox {
	b := &toolbox{task: task}
	if len(task.Skills) > 0 || task.TriggerOnly {
		b.offered = append(b.offered, loadSkillTool)
	}
	if task.TriggerOnly || task.Workspace == nil || task.Generation.Bare {
		return b
	}
	b.offered = append(b.offered, readFileTool, listFilesTool)
	if !task.ReadOnly {
		b.offered = append(b.offered, writeFileTool)
	}
	if task.Shell && !task.ReadOnly {
		b.offered = append(b.offered, runCommandTool)
	}
	return b
}

func (b *toolbox) definitions() []chat.Tool {
	var tools []chat.Tool
	for _, tool := range b.offered {
		var params []chat.Property
		for _, param := range tool.params {
			params = append(params, chat.Property{Name: param.name, Schema: chat.String(param.description)})
		}
		tools = append(tools, chat.Tool{Name: tool.Name, Description: tool.Description, Parameters: chat.Object(params...)})
	}
	for _, tool := range b.provided() {
		tools = append(tools, definitionOf(tool))
	}
	return tools
}

// use carries out a call. It returns an error only if the run cannot go on.
func (b *toolbox) use(ctx context.Context, call chat.Call) (assert.ToolCall, error) {
	used := toolCallOf(call)
	result, err := b.dispatch(ctx, call)
	used.Result, used.Failed = result, err != nil
	var mistake usageError
	if errors.As(err, &mistake) {
		used.Result = "error: " + mistake.Error()
		return used, nil
	}
	return used, err
}

func (b *toolbox) dispatch(ctx context.Context, call chat.Call) (string, error) {
	if err := context.Cause(ctx); err != nil {
		return "", err
	}
	var names []string
	for _, tool := range b.offered {
		if tool.Name == call.Name {
			args, err := tool.arguments(call)
			if err != nil {
				return "", err
			}
			return tool.run(ctx, b, args)
		}
		names = append(names, tool.Name)
	}
	for _, tool := range b.provided() {
		if tool.Name == call.Name {
			return callProvided(ctx, tool, call)
		}
		names = append(names, tool.Name)
	}
	return "", usageErrorf("there is no tool %s%s", quote(call.Name), suggest.Hint(call.Name, names))
}

func toolCallOf(call chat.Call) assert.ToolCall {
	used := assert.ToolCall{Name: call.Name}
	if json.Valid([]byte(call.Args)) {
		used.Args = json.RawMessage(call.Args)
	}
	return used
}

// truncate returns text, the start of something of the given size, within the limit.
func truncate(text string, size int64) string {
	shown := plain.Cut(text, maxOutput)
	if int64(len(shown)) < size {
		shown += fmt.Sprintf("\n[cut: these are the first %d of %d bytes]", len(shown), size)
	}
	return strings.ToValidUTF8(shown, "\uFFFD")
}

var loadSkillTool = tool{
	Name: "load_skill", Description: "Load a skill and get its instructions.",
	params: []param{{name: "name", description: "The skill's name, exactly as listed."}},
	run: func(_ context.Context, b *toolbox, args map[string]string) (string, error) {
		skill, err := b.load(args["name"])
		if err != nil {
			return "", err
		}
		return b.skillText(skill)
	},
}

// load finds a skill and notes it as loaded.
func (b *toolbox) load(name string) (agents.Skill, error) {
	var names []string
	for _, skill := range b.task.Skills {
		if skill.Name == name {
			if !slices.Contains(b.loaded, name) {
				b.loaded = append(b.loaded, name)
			}
			return skill, nil
		}
		names = append(names, skill.Name)
	}
	return agents.Skill{}, usageErrorf("there is no skill %s%s", quote(name), suggest.Hint(name, names))
}

// skillText returns a skill's body, whole since it is what is under test, and where its files are.
func (b *toolbox) skillText(skill agents.Skill) (string, error) {
	if skill.Name == b.task.Follow && (skill.UserOnly || strings.Contains(skill.Body, "$ARGUMENTS")) {
		skill.Body = agents.FillArguments(skill.Body, agents.Arguments(b.task.Prompt, skill.Name))
	}
	if skill.Path == "" || b.task.Workspace == nil {
		return skill.Body, nil
	}
	folder, err := b.open()
	if err != nil {
		return "", err
	}
	skill.Body = strings.ReplaceAll(skill.Body, "${CLAUDE_SKILL_DIR}", folder.fromStart(skill.Path))
	if skill.Plugin != "" {
		skill.Body = agents.FillPluginRoot(skill.Body, folder.fromStart(skill.Plugin))
	}
	return fmt.Sprintf("This skill's files are in %s, and the paths that it gives for them start there.\n\n%s",
		folder.fromStart(skill.Path), skill.Body), nil
}
