package claudeplugin

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/evals/evals/internal/agents"
	"github.com/evals/evals/internal/load/layout"
	"github.com/evals/evals/internal/text/lazyregexp"
	"github.com/evals/evals/internal/text/plain"
	"github.com/evals/evals/internal/text/textfile"
)

var slashCommand = lazyregexp.New(`(?s)^\s*/([\w.-]+(?::[\w.-]+)*)(?:\s+(.*)|$)`)

// expandCommand does what Claude Code does with a prompt that starts with /name.
func (d *caseDecoder) expandCommand(prompt field) {
	typed := slashCommand.FindStringSubmatch(d.c.Prompt)
	if typed == nil {
		return
	}
	name, arguments := typed[1], strings.TrimSpace(typed[2])
	for _, p := range d.plugins {
		if i := slices.IndexFunc(p.skills, func(s skill) bool { return slices.Contains(p.spellings(s), name) }); i >= 0 {
			d.c.Follow = p.skills[i].folder
			return
		}
		if file := p.commands()[name]; file != "" {
			text, _ := d.read(prompt, file)
			_, body, _, _ := textfile.Frontmatter(text) // the command's own checks report mistakes
			if strings.Contains(body, "!`") || strings.Contains(body, "CLAUDE_PLUGIN_ROOT") {
				d.errorf(prompt, "a command that runs code or uses its plugin's files, as %s does, is not supported", plain.Word("/"+name))
			}
			d.c.Prompt, d.suite.Uses = agents.FillArguments(strings.TrimSpace(body), arguments), append(d.suite.Uses, d.rel(file))
			return
		}
	}
	d.errorf(prompt, "the plugin has no skill or command %s, and Claude Code's own are not supported", plain.Word("/"+name))
}

// commands returns the files of the plugin's commands, by each of their names.
func (p *plugin) commands() map[string]string {
	files, dir := map[string]string{}, filepath.Join(p.dir, "commands")
	for _, file := range markdownIn(dir) {
		for _, name := range p.spellings(skill{names: []string{layout.Stem(file)}}) {
			files[name] = filepath.Join(dir, file)
		}
	}
	return files
}

func (d *caseDecoder) anyCommandMatches(s selector) bool {
	var inputs []string
	for _, p := range d.plugins {
		for name := range p.commands() {
			inputs = append(inputs, string(skillInput(name)))
		}
	}
	matches, _ := s.matchesAny(inputs)
	return matches
}
