package config

import (
	"cmp"
	"encoding/json"
	"maps"
	"reflect"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/evals/evals/internal/text/jsonenc"
	"github.com/evals/evals/internal/text/lazyregexp"
	"github.com/evals/evals/internal/text/suggest"
	"github.com/evals/evals/internal/text/yamlmap"
)

var (
	validName = lazyregexp.New(`^[\pL\d][\pL\d_.-]*$`)
	// reserved are the names by which recordings know agents that are written in Go.
	reserved = []string{"host", "http", "command"}

	cliKeys = []string{"use", "program", "args", "passEnv"}
	// keysOf has the keys that each sort of definition takes.
	keysOf = map[string][]string{
		"service": {"url", "method", "headers", "body", "reply", "toolCalls", "context", "usage", "session", "event", "done", "files", "version"},
		"program": {"command", "json", "free", "files", "version"},
		"openai":  {"use", "maxTurns"},
		"claude":  append([]string{"maxTurns"}, cliKeys...),
		"codex":   cliKeys,
		"gemini":  append([]string{"maxTurns"}, cliKeys...),
	}
)

// chooseAgent reads "agent", which is a name or a definition.
func (d *decoder) chooseAgent(c *Config) {
	switch node := d.agent; {
	case node == nil:
	case node.Kind == yaml.MappingNode:
		c.Inline = new(Definition)
		d.definition(node, c.Inline, key{name: "agent"})
		c.Agent = c.Inline.sort()
		if suggest.Index(slices.Collect(maps.Keys(c.Agents)), c.Agent) >= 0 {
			d.errorf(node.Line, "agent: this one is called %q, and so is one under agents; rename that", c.Agent)
		}
	case node.Kind != yaml.ScalarNode:
		d.errorf(node.Line, "agent: want one value, not %s", yamlmap.Describe(node))
	default:
		if err := c.SetAgent(node.Value); err != nil {
			d.errorf(node.Line, "agent is %q: %v", node.Value, err)
		}
	}
}

// agentName reports whether an entry of "agents" can join the earlier ones.
func (d *decoder) agentName(entry yamlmap.Pair, earlier map[string]Definition) bool {
	taken := slices.Concat(builtIn, reserved, slices.Collect(maps.Keys(earlier)))
	switch name := entry.Key.Value; {
	case !validName.MatchString(name):
		d.errorf(entry.Key.Line, "agents: %q cannot be a name; use letters, digits, dots, dashes and underscores", name)
	case suggest.Index(taken, name) >= 0:
		d.errorf(entry.Key.Line, "agents: the name %q is taken; choose another", name)
	case yamlmap.IsNull(entry.Value):
		d.errorf(entry.Key.Line, "agents.%s: want a url, a command or use", name)
	default:
		return true
	}
	return false
}

func (d *decoder) definition(node *yaml.Node, into *Definition, at key) {
	before, value := len(d.errs), reflect.ValueOf(into).Elem()
	d.section(node, value, key{at.name, "definition"}) // so that its version is not taken for the file's
	names, _ := fieldsOf(value)
	into.Key, into.Lines = at.name, map[string]int{"": node.Line}
	for _, pair := range yamlmap.Pairs(node) {
		if i := suggest.Index(names, pair.Key.Value); i >= 0 {
			into.Lines[names[i]] = pair.Key.Line
			for _, inner := range yamlmap.Pairs(pair.Value) {
				into.Lines[join(names[i], inner.Key.Value)] = inner.Key.Line
			}
		}
	}
	if len(d.errs) == before && into.Use == "" && (into.URL != "") == into.IsProgram() {
		d.errorf(node.Line, "%s: want either a url or a command, or use with a built-in agent", at.name)
	}
	if len(d.errs) > before { // what is left of it would only give more errors
		into.Lines = nil
		return
	}
	for _, name := range names {
		if line := into.Lines[name]; line > 0 && !slices.Contains(keysOf[cmp.Or(into.Use, into.sort())], name) {
			d.errorf(line, "%s: %s does not take this key", join(at.name, name), cmp.Or(into.Use, "a "+into.sort()))
		}
	}
}

// command reads each word as it is written, though it be empty or "null".
func (d *decoder) command(node *yaml.Node, at key) (argv []string) {
	if node.Kind == yaml.ScalarNode && len(strings.Fields(node.Value)) == 1 {
		return []string{node.Value}
	}
	switch isArgs := at.rule == "definition.args"; {
	case isArgs && node.Kind != yaml.SequenceNode:
		d.errorf(node.Line, "%s: want a list with each argument as its own item", at.name)
		return nil
	case !isArgs && (node.Kind != yaml.SequenceNode || len(node.Content) == 0):
		d.errorf(node.Line, "%s: want a list with the program and each argument as its own item", at.name)
		return nil
	}
	for _, item := range node.Content {
		if item = yamlmap.Resolve(item); item.Kind != yaml.ScalarNode {
			d.errorf(item.Line, "%s: want an argument, not %s; put it in quotes", at.name, yamlmap.Describe(item))
		}
		argv = append(argv, item.Value)
	}
	return argv
}

// body returns text as it is, and a map or a list as JSON.
func (d *decoder) body(node *yaml.Node, at key) string {
	if node.Kind == yaml.ScalarNode {
		return node.Value
	}
	return d.json(node, at)
}

// json keeps the order of keys and the digits of numbers, which decoding would lose.
func (d *decoder) json(node *yaml.Node, at key) string {
	var parts []string
	switch node = yamlmap.Resolve(node); {
	case node.Kind == yaml.MappingNode:
		for _, pair := range yamlmap.Pairs(node) {
			parts = append(parts, jsonenc.Compact(pair.Key.Value)+":"+d.json(pair.Value, at))
		}
		return "{" + strings.Join(parts, ",") + "}"
	case node.Kind == yaml.SequenceNode:
		for _, item := range node.Content {
			parts = append(parts, d.json(item, at))
		}
		return "[" + strings.Join(parts, ",") + "]"
	case yamlmap.IsNull(node):
		return "null"
	case node.Tag == "!!bool":
		return strings.ToLower(node.Value)
	case node.Tag != "!!int" && node.Tag != "!!float":
		return jsonenc.Compact(node.Value)
	case !json.Valid([]byte(node.Value)):
		d.errorf(node.Line, "%s: JSON has no number %s; write it plainly, or put it in quotes", at.name, node.Value)
	}
	return node.Value
}
