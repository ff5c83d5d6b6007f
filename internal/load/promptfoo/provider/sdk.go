package provider

import (
	"cmp"
	"strings"

	"github.com/evals/evals/internal/agents"
	"github.com/evals/evals/internal/load/claudeplugin"
	"github.com/evals/evals/internal/load/node"
	"github.com/evals/evals/internal/load/promptfoo/code"
	"github.com/evals/evals/internal/load/spec"
	"github.com/evals/evals/internal/sys/repo"
	"github.com/evals/evals/internal/text/plain"
)

// An sdk is a coding agent, which we run through its CLI.
type sdk struct{ agent, model string }

var sdks = map[string]string{
	"anthropic:claude-agent-sdk": "claude", "anthropic:claude-code": "claude",
	"openai:codex-sdk": "codex", "openai:codex": "codex",
}

func sdkOf(id string) (sdk, bool) {
	vendor, rest, _ := strings.Cut(id, ":")
	kind, model, _ := strings.Cut(rest, ":")
	agent, ok := sdks[vendor+":"+kind]
	return sdk{agent, model}, ok
}

func (p *Provider) agent(s sdk) func(*spec.Case, code.Context) {
	var generation agents.Generation
	var instructions, startDir string
	// Claude's SDK is given no tool that writes, unless its settings name one.
	claude := s.agent == "claude"
	noShell, readOnly := claude, claude
	var skills []string
	for key, v := range p.withEnv(answerSettings(p.config)).Pairs() {
		switch name := key.Text(); {
		case name == "model":
			s.model = cmp.Or(s.model, v.Word())
		case name == "working_dir":
			if dir := p.folder(name, v); dir != "" {
				startDir = repo.Rel(p.base.Config.Catalog.Root, dir)
			}
		case name == "effort" || name == "model_reasoning_effort":
			generation.Effort = p.effort(key, v)
		case name == "append_system_prompt":
			instructions = v.Text()
		case name == "sandbox_mode" && (v.Word() == "read-only" || v.Word() == "workspace-write"):
			readOnly = v.Word() == "read-only"
		case claude && name == "max_turns":
			generation.MaxTurns = p.count(key, v)
		case claude && name == "append_allowed_tools":
			noShell, readOnly = p.withheld(v)
		case claude && name == "plugins":
			skills = p.skills(v)
		case name == "approval_policy" && v.Word() == "never", name == "permission_mode" && (v.Word() == "default" || v.Word() == "acceptEdits"):
		default:
			p.unsupported(key)
		}
	}
	return func(c *spec.Case, told code.Context) {
		at := place{path: p.path}
		for key := range answerSettings(told.Config).Pairs() {
			at.unsupported(key)
		}
		c.Provider.Problems = append(c.Provider.Problems, at.problems...)
		c.Provider.Agent, c.Provider.Model = s.agent, s.model
		c.Generation, c.Instructions = generation, agents.Paragraphs(instructions, c.Instructions)
		if c.NoShell, c.ReadOnly, c.Skills = noShell, readOnly, skills; startDir != "" {
			c.Workspace, c.StartDir = spec.Repo, startDir
		}
	}
}

// withheld says what is left out of a list of Claude's tools.
func (at *place) withheld(tools node.Value) (shell, writing bool) {
	shell, writing = true, true
	for tool := range tools.Items() {
		switch tool.Word() {
		case "Bash":
			shell, writing = false, false
		case "Write", "Edit", "MultiEdit", "NotebookEdit":
			writing = false
		case "Skill", "Read", "Glob", "Grep", "LS":
		default:
			at.errorf(tool.Line, "the tool %s is not supported", plain.Word(tool.Word()))
		}
	}
	return shell, writing
}

// skills returns the folders of those in a list of plugins.
func (at *place) skills(plugins node.Value) (all []string) {
	for plugin := range plugins.Items() {
		if !code.Field(plugin, "path").IsText() {
			at.errorf(plugin.Line, "a plugin needs a path, as in {type: local, path: ..}")
		} else if dir := at.folder("plugin", code.Field(plugin, "path")); dir != "" {
			folders, problems := claudeplugin.SkillsOf(at.base.Config, dir)
			if all, at.problems = append(all, folders...), append(at.problems, problems...); folders == nil {
				at.errorf(plugin.Line, "a plugin with no skills is not supported")
			}
		}
	}
	return all
}

// folder returns the absolute path of the one that v names, or "" after a problem.
func (at *place) folder(noun string, v node.Value) string {
	config := at.base.Config
	found, err := config.Locate(noun, v.Word(), []string{config.Catalog.FolderOf(config.Path)})
	if err != nil {
		at.errorf(v.Line, "%v", err)
		return ""
	}
	return config.Catalog.Abs(found)
}
