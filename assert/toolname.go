package assert

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/evals/evals/internal/text/excerpt"
	"github.com/evals/evals/internal/text/lazyregexp"
	"github.com/evals/evals/internal/text/suggest"
)

// toolKinds holds what agents call the same tool, in lower case. A check may
// also use the kind's own name. Codex both writes and edits with one tool.
var toolKinds = map[string][]string{
	"shell":  {"shell", "bash", "run_command", "run_shell_command", "command_execution", "exec_command", "shell_command"},
	"read":   {"read", "read_file", "read_many_files"},
	"write":  {"write", "write_file", "file_change", "apply_patch"},
	"edit":   {"edit", "edit_file", "multiedit", "notebookedit", "replace", "file_change", "apply_patch"},
	"search": {"grep", "glob", "grep_search", "search_file_content"},
	"list":   {"ls", "list_files", "list_directory"},
	"skill":  {"skill", "load_skill", "activate_skill"},
}

// sameTool reports whether called is the tool that a check names as wanted.
func sameTool(wanted, called string) bool {
	if wanted == called || coversMCP(wanted, called) {
		return true
	}
	wanted, called = strings.ToLower(wanted), strings.ToLower(called)
	for kind, names := range toolKinds {
		if slices.Contains(names, called) && (wanted == kind || slices.Contains(names, wanted)) {
			return true
		}
	}
	return false
}

// isTool is sameTool, but a case's own tool has no other name than those that the
// CLIs give it: its "search" is not Grep.
func (o Output) isTool(wanted, called string) bool {
	if slices.Contains(o.Traffic.Provided, wanted) {
		return wanted == called
	}
	served := slices.Contains(o.Traffic.Provided, called) && (coversMCP(wanted, "mcp__evals__"+called) || coversMCP(wanted, "mcp_evals_"+called))
	return served || sameTool(wanted, called)
}

// coversMCP reports whether wanted is the server of an MCP tool, as mcp__github
// is, or a pattern for its name.
func coversMCP(wanted, called string) bool {
	if !strings.HasPrefix(wanted, "mcp_") {
		return false
	}
	if server, ok := strings.CutPrefix(wanted, "mcp__"); ok && !strings.Contains(server, "__") && strings.HasPrefix(called, wanted+"__") {
		return true
	}
	matched, _ := path.Match(wanted, strings.ReplaceAll(called, "/", "_")) // a star would stop at a slash
	return matched
}

// lacking is the error for a check on a tool that the agent could not have
// called, since its negation could never fail. MCP tools are not known in
// advance, unless the case has tools of its own to stand for them.
func lacking(out Output, wanted ...string) error {
	if out.Tools == nil {
		return nil
	}
	known := slices.Concat(out.Tools, toolNames(out))
	for _, name := range wanted {
		unknowable := strings.HasPrefix(name, "mcp_") && len(out.Traffic.Provided) == 0
		if unknowable || slices.ContainsFunc(known, func(tool string) bool { return out.isTool(name, tool) }) {
			continue
		}
		hint := suggest.Hint(name, out.Tools)
		if sameTool(name, "shell") {
			hint = "; EVALS_SHELL=1 gives it a shell"
		}
		return fmt.Errorf("the agent has no tool %s, only %s%s", excerpt.Quote(name), list(out.Tools), hint)
	}
	return nil
}

// viaShell is how Codex reports a command.
var viaShell = lazyregexp.New(`^\S*sh -l?c (?:'([^']*)'|"([^"\\]*)"|([^\s'"]+))$`)

// inTermsOf restates the arguments of a call of one of the [toolKinds] as want has them.
func inTermsOf(want, args map[string]any) {
	pathKeys := []string{"path", "file_path", "absolute_path", "dir_path", "notebook_path"}
	for _, key := range pathKeys {
		for _, other := range pathKeys {
			if args[key] == nil && args[other] != nil {
				args[key] = args[other]
			}
		}
	}
	if command, ok := args["command"].(string); ok && want["command"] != command {
		args["command"] = viaShell.ReplaceAllString(command, "$1$2$3")
	}
}
