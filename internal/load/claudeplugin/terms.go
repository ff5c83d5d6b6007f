package claudeplugin

import (
	"cmp"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/evals/evals/assert"
	"github.com/evals/evals/internal/text/jsonenc"
)

const skillTool = "Skill"

// claudeNames holds Claude Code's names for the tools of the other agents.
var claudeNames = map[string]string{
	"load_skill": skillTool, "activate_skill": skillTool,
	"run_command": "Bash", "run_shell_command": "Bash", "command_execution": "Bash",
	"read_file": "Read", "read_many_files": "Read", "write_file": "Write", "file_change": "Write", "replace": "Edit",
	"glob": "Glob", "list_files": "Glob", "list_directory": "Glob", "grep_search": "Grep",
	"web_fetch": "WebFetch", "web_search": "WebSearch", "google_web_search": "WebSearch",
}

// terms restates any agent's calls as Claude Code would have made them, which is how graders are written.
type terms struct {
	// skills holds all the names of a skill, by each of them.
	skills map[string][]string
	// mocks holds Claude Code's name for each tool, by the name that it is offered under.
	mocks map[string]string
}

// A call is a use of a tool, under Claude Code's name.
type call struct {
	assert.ToolCall
	// made is the name that the agent used.
	made string
	// inputs are the ways that Claude Code might have written the arguments, the likeliest first.
	inputs []string
	// edits is set for a Write by an agent that has no other way to edit, which may have been one.
	edits bool
}

func (t terms) calls(out assert.Output) []call {
	var calls []call
	for _, made := range out.ToolCalls {
		c := t.restate(made)
		c.edits = c.made == "file_change" || c.made == "write_file" && editsByWriting(out) && slices.ContainsFunc(out.Changes, func(change assert.Change) bool {
			return change.Kind == assert.Modified && strings.HasSuffix("/"+gjson.GetBytes(c.Args, "path").Str, "/"+change.Path)
		})
		calls = append(calls, c)
	}
	if slices.ContainsFunc(out.Tools, func(tool string) bool { return cmp.Or(claudeNames[tool], tool) == skillTool }) {
		return calls
	}
	// An agent with no tool for skills loads one by reading it, or only says that it did.
	for _, name := range slices.Backward(out.Skills) {
		load := t.restate(assert.ToolCall{Name: skillTool, Args: skillInput(name)})
		if !slices.ContainsFunc(calls, func(c call) bool { return c.Name == skillTool && c.inputs[0] == load.inputs[0] }) {
			at := slices.IndexFunc(calls, func(c call) bool {
				return slices.ContainsFunc(append([]string{name}, t.skills[name]...), func(folder string) bool { return strings.Contains(string(c.Args), folder+"/SKILL.md") })
			})
			calls = slices.Insert(calls, max(at, 0), load)
		}
	}
	return calls
}

// editsByWriting is true of the built-in loop.
func editsByWriting(out assert.Output) bool {
	return slices.Contains(out.Tools, "write_file") && !slices.Contains(out.Tools, "replace")
}

func skillInput(name string) json.RawMessage {
	return json.RawMessage(`{"skill":` + jsonenc.Compact(name) + "}")
}

func (t terms) restate(made assert.ToolCall) call {
	c := call{ToolCall: made, made: made.Name}
	c.Name = cmp.Or(t.mocks[made.Name], claudeNames[made.Name], made.Name)
	input := cmp.Or(string(made.Args), "{}")
	args := gjson.Parse(input)
	switch {
	case c.Name == skillTool:
		name := cmp.Or(args.Get("skill").Str, args.Get("name").Str)
		// The staged plugin may have another name.
		for _, spelling := range t.skills[name[strings.LastIndexAny(name, ":/")+1:]] {
			c.inputs = append(c.inputs, strings.TrimSuffix(string(skillInput(spelling)), "}")+argsOf(args)+"}")
		}
		if c.inputs == nil {
			c.inputs = []string{string(skillInput(name))}
		}
	case made.Name == "file_change":
		for _, file := range args.Get("changes.#.path").Array() {
			c.inputs = append(c.inputs, `{"file_path":`+file.Raw+"}")
		}
	case made.Name == "command_execution":
		c.inputs = []string{`{"command":` + jsonenc.Compact(withoutShell(args.Get("command").Str)) + "}"}
	case c.Name != made.Name && (c.Name == "Read" || c.Name == "Write"):
		c.inputs = []string{strings.Replace(input, `"path":`, `"file_path":`, 1)}
	}
	c.inputs = append(c.inputs, input)
	return c
}

func argsOf(skillCall gjson.Result) string {
	if args := skillCall.Get("args"); args.Exists() {
		return `,"args":` + args.Raw
	}
	return ""
}

// withoutShell returns the command in bash -lc 'command'.
func withoutShell(command string) string {
	for _, flag := range []string{"sh -lc ", "sh -c "} {
		if shell, rest, ok := strings.Cut(command, flag); ok && !strings.Contains(shell, " ") {
			return strings.Trim(rest, `'"`)
		}
	}
	return command
}

var errSkillsUnseen = errors.New("the agent reports only text, so nobody can tell which skills it loaded")

// visible says why out may lack calls that were made, if it may.
func visible(out assert.Output) error {
	if err := out.HiddenCalls(); err != nil || !out.TextOnly {
		return err
	}
	return errSkillsUnseen
}
