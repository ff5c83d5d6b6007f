package agents

import (
	"fmt"
	"slices"

	"github.com/evals/evals/internal/text/lazyregexp"
	"github.com/evals/evals/internal/text/plain"
)

// toolName matches what every vendor's API takes and no CLI rewrites. With a
// CLI's prefix, it fits the models' 64 characters.
var toolName = lazyregexp.New(`^[A-Za-z_][\w-]{0,51}$`)

// CheckToolName says why not every agent could be given a tool with that name.
func CheckToolName(name string) error {
	if toolName.MatchString(name) {
		return nil
	}
	return fmt.Errorf("agents refuse the tool name %s; use up to 52 letters, digits, _ and -, and start with a letter", plain.Word(name))
}

// builtInTools holds each built-in agent's tools, and the one that the shell adds.
// They go by name, since a replay may know no more of who answered.
var builtInTools = map[string]struct {
	always []string
	shell  string
}{
	"openai": {[]string{"load_skill", "read_file", "list_files", "write_file"}, "run_command"},
	"claude": {[]string{"Skill", "Read", "Glob", "Grep", "Write", "Edit", "NotebookEdit"}, "Bash"},
	"gemini": {[]string{"activate_skill", "read_file", "read_many_files", "list_directory", "glob", "grep_search", "write_file", "replace"}, "run_shell_command"},
	"codex":  {always: []string{"command_execution", "file_change"}},
}

// toolsOf returns the tools that the named agent may have for task, or nil if it is not built in.
func toolsOf(name string, task Task) []string {
	tools := builtInTools[name]
	if name == "openai" && task.Generation.Bare {
		names := append([]string{}, ToolNames(task.Tools)...)
		for _, function := range task.Generation.Functions {
			names = append(names, function.Name)
		}
		return names
	}
	all := append([]string(nil), tools.always...)
	if task.Shell && tools.shell != "" {
		all = append(all, tools.shell)
	}
	if all != nil {
		all = append(all, ToolNames(task.Tools)...)
	}
	return all
}

// IsBuiltInTool reports whether any built-in agent has a tool with that name.
func IsBuiltInTool(name string) bool {
	for _, tools := range builtInTools {
		if name == tools.shell || slices.Contains(tools.always, name) {
			return true
		}
	}
	return false
}

// Lacks reports whether the named agent is known to have no shell, and no tools
// but its own, for task. Nothing is known of one that is not built in.
func Lacks(name string, task Task) (shell, tools bool) {
	own, builtIn := builtInTools[name]
	return own.shell != "" && !task.Shell, builtIn && len(task.Tools) == 0
}
