package claudeplugin

import (
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/evals/evals/internal/text/excerpt"
	"github.com/evals/evals/internal/text/lazyregexp"
	"github.com/evals/evals/internal/text/plain"
)

// toolRule matches Read and Bash(git:*), also where one text lists several.
var toolRule = lazyregexp.New(`([^\s,()]+)(?:\(((?:[^()]|\([^()]*\))*)\))?`)

func (d *caseDecoder) rules(list field) map[string][]string {
	patterns := map[string][]string{}
	for _, rule := range toolRule.FindAllStringSubmatch(strings.Join(d.texts(list), ","), -1) {
		patterns[rule[1]] = append(patterns[rule[1]], rule[2])
	}
	return patterns
}

// readTools grants writing and the shell only where they are asked for. Reading needs no grant.
func (d *caseDecoder) readTools(allowed, disallowed field) {
	d.granted = d.rules(allowed)
	denied := d.rules(disallowed)
	for tool, patterns := range denied {
		if slices.Contains(patterns, "") {
			delete(d.granted, tool)
		}
	}
	d.c.NoShell = !d.grants("Bash")
	d.c.ReadOnly = !slices.ContainsFunc(writers, d.grants)
	for _, tool := range slices.Sorted(maps.Keys(denied)) {
		if slices.Contains([]string{"Read", "Glob", "Grep", "Skill"}, tool) || strings.HasPrefix(tool, "mcp__") || slices.Contains(writers, tool) && !d.withholds(tool) {
			d.errorf(disallowed, "disallowed_tools: to withhold %s alone, or in part, is not supported", plain.Word(tool))
		}
	}
	hasAgents := slices.ContainsFunc(d.plugins, func(p *plugin) bool { return len(markdownIn(filepath.Join(p.dir, "agents"))) > 0 })
	if hasAgents && !d.withholds("Agent") {
		d.errorf(allowed, "allowed_tools: a plugin's subagents are not supported")
	}
}

// writers are the tools that can change files.
var writers = []string{"Bash", "Write", "Edit", "NotebookEdit"}

func (d *caseDecoder) grants(tool string) bool { return d.granted[tool] != nil }

// withholds reports whether the case keeps from the agent one of the tools that must be asked for.
func (d *caseDecoder) withholds(tool string) bool {
	switch tool {
	case "Bash", "WebFetch", "WebSearch":
		return !d.grants(tool)
	case "Agent", "Task":
		return !d.grants("Agent") && !d.grants("Task")
	}
	return slices.Contains(writers, tool) && d.c.ReadOnly
}

var (
	// simpleCommand matches each command of a list or a pipeline.
	simpleCommand = lazyregexp.New(`(?s)(?:'[^']*'|"(?:[^"\\]|\\.)*"|\\.|>&|[^;&|\n])+`)
	// onlyReads matches commands that Claude Code runs with no rule.
	onlyReads = lazyregexp.New(`^(?:cd|ls|cat|head|tail|grep|wc|pwd|echo|which|diff|stat|true|git (?:status|log|diff|show))(?:\s(?:2>&1|2>/dev/null|[^>])*)?$`)
	// substitution runs a command inside another. One that only quotes a text does not count.
	substitution = lazyregexp.New("[$<]\\(|`")
	quotedText   = lazyregexp.New(`(?s)\$\(cat <<'EOF'\n.*?\nEOF\s*\)`)
)

// guardShell makes an error of a command outside the rules, since our shell is all or nothing.
func (d *caseDecoder) guardShell(allowed field) {
	rules := d.granted["Bash"]
	if rules == nil || slices.Contains(rules, "") || slices.Contains(rules, "*") {
		return
	}
	var patterns []string
	for _, rule := range rules {
		rest := ""
		if strings.HasSuffix(rule, ":*") || strings.HasSuffix(rule, " *") {
			rule, rest = rule[:len(rule)-2], `(?:\s.*)?`
		}
		patterns = append(patterns, strings.ReplaceAll(regexp.QuoteMeta(rule), `\*`, ".*")+rest)
	}
	ruled, err := regexp.Compile(`(?s)^(?:` + strings.Join(patterns, "|") + `)$`)
	if err != nil {
		d.errorf(allowed, "allowed_tools: %v", err)
		return
	}
	d.guard(allowed, "only the commands in allowed_tools", false, func(c call) error {
		if c.Name != "Bash" && !isAlias("Bash", c) {
			return nil
		}
		line := quotedText.ReplaceAllString(gjson.Get(c.inputs[0], "command").Str, "")
		for _, command := range simpleCommand.FindAllString(line, -1) {
			command = strings.TrimSpace(command)
			if command != "" && !ruled.MatchString(command) && !onlyReads.MatchString(command) || substitution.MatchString(command) {
				return fmt.Errorf("the agent ran %s, which Claude Code might have refused; add it to allowed_tools", excerpt.Quote(command))
			}
		}
		return nil
	})
}
