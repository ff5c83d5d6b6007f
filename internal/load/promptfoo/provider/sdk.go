package provider

import (
	"cmp"
	"strings"

	"github.com/evals/evals/internal/agents"
	"github.com/evals/evals/internal/load/node"
	"github.com/evals/evals/internal/load/promptfoo/code"
	"github.com/evals/evals/internal/load/spec"
	"github.com/evals/evals/internal/sys/repo"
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
	// Claude's SDK is given no tool that writes, unless settings that we lack say so.
	limited := s.agent == "claude"
	readOnly := limited
	for key, v := range p.withEnv(answerSettings(p.config)).Pairs() {
		switch name := key.Text(); {
		case name == "model":
			s.model = cmp.Or(s.model, v.Word())
		case name == "working_dir":
			startDir = p.folder(v)
		case name == "effort" || name == "model_reasoning_effort":
			generation.Effort = p.effort(key, v)
		case name == "append_system_prompt":
			instructions = v.Text()
		case name == "sandbox_mode" && (v.Word() == "read-only" || v.Word() == "workspace-write"):
			readOnly = v.Word() == "read-only"
		case name == "approval_policy" && v.Word() == "never", name == "permission_mode" && v.Word() == "default":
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
		if c.NoShell, c.ReadOnly = limited, readOnly; startDir != "" {
			c.Workspace, c.StartDir = spec.Repo, startDir
		}
	}
}

// folder returns the path, from the repository's root, of the one that v names.
func (at *place) folder(v node.Value) string {
	catalog := at.base.Catalog
	found, err := at.base.Locate("working_dir", v.Word(), []string{catalog.FolderOf(at.base.Path)})
	if err != nil {
		at.errorf(v.Line, "%v", err)
		return ""
	}
	return repo.Rel(catalog.Root, catalog.Abs(found))
}
