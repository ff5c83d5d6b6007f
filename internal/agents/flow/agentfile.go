package flow

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/evals/evals/internal/agents"
	"github.com/evals/evals/internal/text/suggest"
	"github.com/evals/evals/internal/text/yamlmap"
)

// An agentFile is one agent, read and resolved.
type agentFile struct {
	document
	name          string
	instructions  string
	model, effort string
	skills        []*skillFile
	tools         index // the project's own, of those that it lists
	can           capability
	shared        []string // the AGENTS.md files
}

type skillFile struct {
	Skill
	name string // Skill.Name differs where two agents' skills share this one
	file string // its markdown, from the project's folder
}

// A capability is what a tool lets an agent do, as far as a Task can say it.
type capability int

const (
	canWrite capability = 1 << iota
	canRun
)

// builtinTools holds the built-in names and the agent SDK's.
var builtinTools = map[string]capability{
	"write": canWrite, "code": canRun, "install": 0,
	"web": 0, "read": 0, "text": 0, "search": 0, "history": 0, "desks": 0, "ask": 0, "peers": 0,

	"Write": canWrite, "Edit": canWrite, "MultiEdit": canWrite, "NotebookEdit": canWrite, "Bash": canRun,
	"Read": 0, "Glob": 0, "Grep": 0, "LS": 0, "NotebookRead": 0, "WebFetch": 0, "WebSearch": 0, "Task": 0, "Agent": 0,
	"Skill": 0, "TodoWrite": 0, "BashOutput": 0, "KillShell": 0, "AskUserQuestion": 0, "ExitPlanMode": 0,
}

var retiredTools = map[string]string{"files": "write", "bash": "code"}

func builtinTool(name string) (capability, bool) {
	name = cmp.Or(retiredTools[name], name)
	for known, can := range builtinTools {
		if strings.EqualFold(known, name) {
			return can, true
		}
	}
	return 0, strings.HasPrefix(name, "mcp__")
}

func (p *Project) readAgent(name, file string) *agentFile {
	a := &agentFile{document: p.read(file), name: name, tools: index{}}
	if len(a.problems) > 0 {
		return a
	}
	for _, block := range []string{"governance", "guardrail"} {
		if pair, ok := a.field(block); ok {
			a.fields = append(a.fields, yamlmap.Pairs(pair.Value)...)
		}
	}
	a.warnOfTypos([]string{"model", "effort", "tools", "skills", "disallowedTools", "permissionMode"}, []string{"hooks"})
	if declared := a.scalar("name"); declared.text != "" && declared.text != name {
		a.warnf(declared.line, "the name is %q, but evals and flows know this agent by its path, as %q", declared.text, name)
	}
	if pair, ok := a.field("schedule"); ok {
		a.warnf(pair.Key.Line, "an agent has no schedule; put it on a flow")
	}
	if strings.TrimSpace(a.body) == "" {
		a.errorf(1, "the agent has no prompt; write it below the frontmatter")
	}
	a.model, a.effort = cmp.Or(a.scalar("model").text, "default"), a.document.effort(a.scalar("effort"))
	p.resolveTools(a)
	p.resolveSkills(a)
	p.writeInstructions(a)
	return a
}

func (a *agentFile) dir() string { return path.Join("agents", a.name) }

// library returns the account's folders of that kind, which come last.
func (p *Project) library(kind string) []string {
	if account, ok := p.account(); ok {
		return []string{path.Join(account, "library", kind), path.Join(account, kind)}
	}
	return nil
}

func (p *Project) resolveTools(a *agentFile) {
	own := p.list("tool.md", append([]string{path.Join(a.dir(), "tools"), "tools"}, p.library("tools")...)...)
	listed, limited := a.words("tools")
	if !limited {
		a.can = canWrite | canRun
	}
	older, _ := a.words("use")
	for _, w := range append(listed, older...) {
		a.addTool(w, own)
	}
	if a.can&canRun != 0 {
		a.can |= canWrite // a command can write
	}
	denied, _ := a.words("disallowedTools")
	for _, w := range denied {
		can, _ := builtinTool(w.text)
		a.can &^= can
	}
	if strings.EqualFold(a.scalar("permissionMode").text, "plan") {
		a.can = 0
	}
}

func (a *agentFile) addTool(w word, own index) {
	name, linked := unlink(w.text)
	name, _, _ = strings.Cut(name, "(")
	if can, ok := builtinTool(name); ok && !linked {
		a.can |= can
		if now := retiredTools[name]; now != "" {
			a.warnf(w.line, "the tool name %q is retired; write %q", name, now)
		}
		return
	}
	if spelt, file, ok := own.lookup(name); ok {
		a.tools[spelt] = file
		return
	}
	known := own.names()
	for builtin := range builtinTools {
		if !linked && builtin == strings.ToLower(builtin) {
			known = append(known, builtin)
		}
	}
	slices.Sort(known)
	a.errorf(w.line, "no tool is named %q: there is no tools/%s/tool.md%s", name, name, suggest.Hint(name, known))
}

func (p *Project) resolveSkills(a *agentFile) {
	dirs := []string{path.Join(a.dir(), "skills"), "skills"}
	wanted, limited := a.words("skills")
	if limited {
		dirs = append(dirs, p.library("skills")...)
	}
	inScope := p.list("SKILL.md", dirs...)
	if !limited {
		for _, name := range inScope.names() {
			wanted = append(wanted, word{text: name})
		}
	}
	for _, w := range wanted {
		written, _ := unlink(w.text)
		name, file, ok := inScope.lookup(written)
		if !ok {
			a.errorf(w.line, "no skill is named %q: there is no skills/%s/SKILL.md%s", written, written, suggest.Hint(written, inScope.names()))
			continue
		}
		if slices.ContainsFunc(a.skills, func(s *skillFile) bool { return s.name == name }) {
			continue
		}
		d := p.read(file)
		a.skills = append(a.skills, &skillFile{Skill{name, d.scalar("description").text, d.body, p.abs(rootOf(name, file))}, name, file})
		a.problems = append(a.problems, d.problems...)
	}
}

// writeInstructions joins the shared prose, widest first, the agent's own, and
// what its paths mean here.
//
// A project in workspaces/<name>/ first gets the AGENTS.md above workspaces/.
func (p *Project) writeInstructions(a *agentFile) {
	levels := []string{"."}
	if account, ok := p.account(); ok {
		levels = []string{account, "."}
	}
	var parts []string
	for _, level := range levels {
		if file, ok := p.child(level, "AGENTS.md"); ok {
			d := p.read(file)
			parts, a.shared, a.problems = append(parts, d.body), append(a.shared, file), append(a.problems, d.problems...)
		}
	}
	parts = append(parts, a.body, fmt.Sprintf("Your working folder is %s/, and the files that you produce belong in outputs/ inside it. "+
		"The project's folder is two levels up: open a path written as workspace/x at ../../x.", a.dir()))
	for _, name := range a.tools.names() {
		if file := a.tools[name]; !strings.HasPrefix(file, "../") {
			parts = append(parts, fmt.Sprintf("The tool %s is described in ../../%s.", name, file))
		}
	}
	a.instructions = paragraphs(parts...)
}

// paragraphs joins those of parts that are not blank.
func paragraphs(parts ...string) string {
	trimmed := make([]string, len(parts))
	for i, part := range parts {
		trimmed[i] = strings.TrimSpace(part)
	}
	return agents.Paragraphs(trimmed...)
}
