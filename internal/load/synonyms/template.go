package synonyms

import (
	"fmt"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/evals/evals/internal/load/node"
	"github.com/evals/evals/internal/load/spec"
	"github.com/evals/evals/internal/text/lazyregexp"
	"github.com/evals/evals/internal/text/plain"
)

// This file fills in {{name}}, and refuses what stands for text that is elsewhere.

var (
	// The first group takes in ${{ x }} and {{{x}}}, which are other languages'.
	placeholder = lazyregexp.New(`([${]?)\{\{[\s\pZ]*([\pL_][\pL\d_.-]*(?: \pL+)*)[\s\pZ]*([|(\[][^{}]*)?\}\}`)
	fileURL     = lazyregexp.New(`^file://\S+$`)
	// In a case that says one of these, braces are its subject.
	templateTalk = lazyregexp.New(`(?i)templat|mustache|handlebars|jinja|nunjucks|liquid|twig|django|\bvue\b|angular|\bhelm\b|ansible|` +
		`\b[jt]sx\b|\bstyle=\{\{|postman|placeholder|interpolat|merge (tag|field)|curly|braces|\{%|\{\{[#/]`)
)

// A filler puts a case's variables into its text.
type filler struct {
	vars map[string]caseField
	used map[node.Value]bool // the keys of vars

	templateTalk *bool           // see isAboutTemplates
	kept         map[string]bool // the placeholders that it left as text
}

func holdsVariables(wrapper string) bool {
	return wrapper == "vars" || wrapper == "variables" || wrapper == "inputs"
}

func (f caseField) isVariable() bool { return holdsVariables(f.wrapper) }

func (f caseField) isTemplate() bool {
	return f.role == promptRole || f.role == followUpsRole || f.role >= expectedRole && f.role <= referenceRole
}

// fillFields resolves the case's own fields. A variable that is used is then no
// key of the case, unless it is the only prompt.
func (c *caseDecoder) fillFields() {
	for _, field := range c.entry.fields {
		if field.isVariable() && field.value.IsText() {
			if c.vars == nil {
				c.vars, c.used = map[string]caseField{}, map[node.Value]bool{}
			}
			c.vars[field.key.Value] = field
		}
	}
	own := c.entry.has(func(f caseField) bool { return f.role == promptRole && !f.isVariable() })
	prompt := c.entry.first(promptRole).key
	fields := slices.Clone(c.entry.fields)
	for i, field := range fields {
		if !own || !field.isVariable() || field.role != promptRole {
			fields[i] = c.fill(field)
		}
	}
	for _, field := range c.entry.common {
		c.noteUses(field.value)
	}
	c.entry.fields = slices.DeleteFunc(fields, func(f caseField) bool { return c.used[f.key] && (own || f.key != prompt) })
}

// noteUses marks the variables that a value names.
func (c *caseDecoder) noteUses(value node.Value) {
	if c.vars == nil {
		return
	}
	for _, match := range placeholder.FindAllStringSubmatch(value.JSON(), -1) {
		if variable, ok := c.vars[match[2]]; ok {
			c.used[variable.key] = true
		}
	}
}

func (c *caseDecoder) fill(field caseField) caseField {
	if field.isTemplate() {
		field.value = node.Value{Node: c.fillNode(field.value.Node)}
	}
	return field
}

// fillNode copies what it changes, since cases may share a node.
func (c *caseDecoder) fillNode(n *yaml.Node) *yaml.Node {
	filled := n
	edit := func() *yaml.Node {
		if filled == n {
			filled = pointerTo(*n)
			filled.Content = slices.Clone(n.Content)
		}
		return filled
	}
	if text := c.fillText(n.Value, n.Line); text != n.Value {
		edit().Value = text
	}
	for i, child := range n.Content {
		if n.Kind == yaml.MappingNode && i%2 == 0 {
			continue
		}
		if n.Kind == yaml.MappingNode && n.Content[i-1].Value == refKey {
			c.Problems = append(c.Problems, c.file.notFollowed(child.Line, refKey))
		} else if inner := c.fillNode(child); inner != child {
			edit().Content[i] = inner
		}
	}
	return filled
}

func (c *caseDecoder) fillText(text string, line int) string {
	c.refuseFileURL(text, line)
	if !strings.Contains(text, "{{") {
		return text
	}
	return placeholder.ReplaceAllStringFunc(text, func(written string) string {
		match := placeholder.FindStringSubmatch(written)
		switch variable, ok := c.vars[match[2]]; {
		case ok && match[3] == "" && match[1] != "{":
			c.used[variable.key] = true
			c.refuseFileURL(variable.value.Text(), variable.value.Line)
			return match[1] + variable.value.Text()
		case ok, match[1] == "" && !c.isAboutTemplates(text):
			c.fail(line, "%v", notFilled(written))
		case match[1] == "":
			c.kept[written] = true
		}
		return written
	})
}

func notFilled(written string) error {
	return fmt.Errorf(`%s is not filled in; give a plain name its text under "vars", which may be the braces themselves`, plain.Quote(written, 80))
}

// refuseUnseen returns an error if forbidden text has a placeholder that the
// agent is never shown. No reply would have it, whatever the case speaks of.
func (c *caseDecoder) refuseUnseen(forbidden string) error {
	for _, written := range placeholder.FindAllString(forbidden, -1) {
		shows := func(turn string) bool { return strings.Contains(turn, written) }
		if c.kept[written] && !shows(c.Prompt) && !slices.ContainsFunc(c.FollowUps, shows) {
			return notFilled(written)
		}
	}
	return nil
}

// isAboutTemplates is never true of a case with variables, which is a template itself.
func (c *caseDecoder) isAboutTemplates(text string) bool {
	if c.templateTalk == nil {
		c.kept = map[string]bool{}
		c.templateTalk = pointerTo(!c.entry.has(func(f caseField) bool { return f.wrapper == "vars" || f.wrapper == "variables" }) &&
			(templateTalk.MatchString(text) || c.entry.has(func(f caseField) bool { return f.isTemplate() && templateTalk.MatchString(f.value.JSON()) })))
	}
	return *c.templateTalk
}

func (c *caseDecoder) refuseFileURL(text string, line int) {
	if text = strings.TrimSpace(text); isFileURL(text) {
		c.Problems = append(c.Problems, c.file.notFollowed(line, text))
	}
}

func isFileURL(text string) bool {
	return strings.HasPrefix(text, "file://") && fileURL.MatchString(text)
}

const refKey = "$ref"

func (f *fileDecoder) notFollowed(line int, reference string) spec.Problem {
	return f.Errorf(line, "%s stands for something that is elsewhere, and is not followed; write that in its place", plain.Quote(reference, 80))
}
