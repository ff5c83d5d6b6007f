package check

import (
	"cmp"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/evals/evals/discover"
	"github.com/evals/evals/internal/agents"
	"github.com/evals/evals/internal/load/spec"
	"github.com/evals/evals/internal/project/config"
	"github.com/evals/evals/internal/text/lazyregexp"
	"github.com/evals/evals/internal/text/plain"
)

const (
	scriptEnding = `\.(?:py|sh|bash|[cm]?js|ts|rb|pl|ps1)\b`
	scriptFile   = `[\w./-]+` + scriptEnding
)

var (
	bashTool = lazyregexp.New(`\bBash\b`)
	// A script is one that an interpreter is given, or one in a scripts folder.
	script = lazyregexp.New(`\b(?:python3?|bash|sh|node|ruby|perl|pwsh|tsx|bun|(?:uv|deno|bun) run) +["']?(?:[$<{]+[\w -]+[>}]*/)?(` + scriptFile + `)|\b(scripts/` + scriptFile + `)`)
	// mayNameScript is quick, since it starts with a literal.
	mayNameScript = lazyregexp.New(scriptEnding)
	// Prose that only mentions MCP, as a guide to writing servers does, names no tool.
	mcpTool = lazyregexp.New(`\bmcp__[\w-]+|(?i:\b(?:use|uses|using|call|calls|via|through|requires?) (?:the )?)[*\x60]*([\w-]+[*\x60]* MCP)\b`)
	anyMCP  = lazyregexp.New(`(?i)^(?:an?|the|any|this|that|your|other|no|of) `)
)

// Needs are what a skill names beyond reading and writing files.
type Needs struct {
	path       string
	shell, mcp mention
}

type mention struct {
	line int // 0 if there is none
	text string
}

// NeedsOf finds where a skill first names the shell or one of its scripts, and an MCP tool.
func NeedsOf(t *discover.Target, cat *discover.Catalog) Needs { return readSkill(t).needs(cat) }

func (f *skillFile) needs(cat *discover.Catalog) (n Needs) {
	t := f.Target
	for item := range f.fields.Get("allowedtools").Items() {
		if bashTool.MatchString(item.Text()) {
			n.shell = cmp.Or(n.shell, mention{lineOf(t, "allowed-tools"), "Bash"})
		}
		if name := mcpTool.FindString(item.Text()); name != "" {
			n.mcp = cmp.Or(n.mcp, mention{lineOf(t, "allowed-tools"), name})
		}
	}
	for number, line := range f.lines() {
		if n.shell.line == 0 && mayNameScript.MatchString(line) {
			n.shell = ownScript(cat, t, number, line)
		}
		if n.mcp.line > 0 || !strings.Contains(line, "MCP") && !strings.Contains(line, "mcp__") {
			continue
		}
		if m := mcpTool.FindStringSubmatch(line); m != nil && !anyMCP.MatchString(m[1]) {
			n.mcp = mention{number, m[0]}
			if m[1] != "" {
				n.mcp.text = "MCP"
			}
		}
	}
	if n != (Needs{}) {
		n.path = t.Path
	}
	return n
}

// ownScript passes over a script that does not come with the skill, which may be an example.
func ownScript(cat *discover.Catalog, t *discover.Target, number int, line string) mention {
	for _, m := range script.FindAllStringSubmatch(line, -1) {
		name := cmp.Or(m[1], m[2])
		if i := strings.LastIndex(name, "scripts/"); i >= 0 {
			name = name[i:]
		}
		if _, err := os.Stat(cat.Abs(path.Join(path.Dir(t.Path), name))); err == nil || strings.Contains(line, "${CLAUDE_") {
			return mention{number, name}
		}
	}
	return mention{}
}

// Unmet returns a warning for each need that the named agent cannot meet in task.
// None is an error: a case may well test a part of the skill that does without.
func (n Needs) Unmet(agent string, task agents.Task) (found []discover.Problem) {
	noShell, noTools := agents.Lacks(agent, task)
	if noShell && n.shell.line > 0 {
		found = append(found, spec.Warnf(n.path, n.shell.line, "the skill names %s, and its cases run with no shell; set EVALS_SHELL=1 to allow one", plain.Quote(n.shell.text, shownBytes)))
	}
	if noTools && n.mcp.line > 0 {
		found = append(found, spec.Warnf(n.path, n.mcp.line, "the skill names %s, and has cases that run with no MCP tools; mock them under tools: in the eval file", plain.Quote(n.mcp.text, shownBytes)))
	}
	return found
}

// needProblems goes by the settings, since it cannot see an agent that Go code chooses.
func needProblems(cat *discover.Catalog, cfg *config.Config, needs map[*discover.Target]Needs) (found []discover.Problem) {
	for _, suite := range cat.Suites {
		t := suite.Target
		if t == nil || t.Kind != discover.Skill || suite.Skip != "" || suite.Agent != "" || suite.Flow != "" || slices.Contains(cfg.Registered.Agents, t.ID) {
			continue
		}
		for i := range suite.Cases {
			c := &suite.Cases[i]
			if c.Skip != "" || c.Meta != nil || c.Trigger != nil && (!c.Trigger.Should || len(c.Checks)+len(c.Criteria) == 0) {
				continue
			}
			if _, ok := needs[t]; !ok {
				needs[t] = NeedsOf(t, cat)
			}
			found = append(found, needs[t].Unmet(cmp.Or(cfg.Agent, "openai"), agents.Task{Shell: cfg.Shell, Tools: make([]agents.Tool, len(c.Tools))})...)
		}
	}
	return found
}
