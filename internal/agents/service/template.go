package service

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/evals/evals/internal/agents"
	"github.com/evals/evals/internal/text/jsonenc"
	"github.com/evals/evals/internal/text/lazyregexp"
	"github.com/evals/evals/internal/text/suggest"
)

// A value is what a placeholder stands for.
type value struct {
	text string
	// list is set if text is a JSON list, and absent if there is no value yet.
	list, absent bool
}

// varPrefix starts a placeholder for one of Task.Vars.
const varPrefix = "vars."

// placeholders returns what a template can name in one turn, given the vars that it names.
func placeholders(task agents.Task, session string, vars ...string) map[string]value {
	type message struct {
		Role    string `json:"role"`
		Content string `json:"content"`
	}
	var system []message
	if task.Instructions != "" {
		system = []message{{"system", task.Instructions}}
	}
	history := []message{}
	for _, turn := range task.History {
		history = append(history, message{"user", turn.Prompt}, message{"assistant", turn.Reply})
	}
	values := map[string]value{
		"prompt":       {text: task.Prompt},
		"history":      {text: jsonenc.Compact(history), list: true},
		"messages":     {text: jsonenc.Compact(slices.Concat(system, history, []message{{"user", task.Prompt}})), list: true},
		"session":      {text: session, absent: session == ""},
		"instructions": {text: task.Instructions},
		"model":        {text: task.Model},
	}
	for _, name := range vars {
		text, _ := agents.Var(task, name)
		values[varPrefix+name] = value{text: text}
	}
	return values
}

var (
	placeholder = lazyregexp.New(`\{\{([^{}"]*)\}\}`)
	variable    = lazyregexp.New(`\$\{([A-Za-z_]\w*)\}`)
	hole        = lazyregexp.New(variable.String() + "|" + placeholder.String())
	// stringOrHole finds the placeholders that stand outside JSON's strings.
	stringOrHole = lazyregexp.New(`"(?:[^"\\]|\\.)*"|` + placeholder.String())
)

// namesIn lists the placeholders or the variables in a template.
func namesIn(template string, sort *lazyregexp.Regexp) (names []string) {
	for _, match := range sort.FindAllStringSubmatch(template, -1) {
		names = append(names, strings.TrimSpace(match[1]))
	}
	return names
}

func checkTemplate(template string) error {
	known := slices.Sorted(maps.Keys(placeholders(agents.Task{}, "")))
	for _, name := range namesIn(template, placeholder) {
		if strings.HasPrefix(name, "env.") {
			return fmt.Errorf("unknown placeholder {{%s}}; write a variable as ${%s}", name, name[len("env."):])
		} else if !slices.Contains(known, name) && !strings.HasPrefix(name, varPrefix) {
			return fmt.Errorf("unknown placeholder {{%s}}%s", name, suggest.Hint(name, known))
		}
	}
	if rest := hole.ReplaceAllString(template, ""); strings.Contains(rest, "{{") || strings.Contains(rest, "${") {
		return errors.New("a placeholder is written as {{prompt}}, and a variable as ${NAME}")
	}
	return nil
}

// A filler puts values in templates. It makes one pass, so a value is never read as a template.
type filler struct {
	values map[string]value
	env    map[string]string
}

func (f filler) lookup(written string) value {
	name := strings.TrimSpace(written[2 : len(written)-1])
	if written[0] == '$' {
		return value{text: f.env[name]}
	}
	return f.values[strings.TrimSpace(strings.TrimSuffix(name, "}"))]
}

// whole returns the value of a template that is one placeholder and nothing else.
func (f filler) whole(template string) value {
	if template == "" || placeholder.FindString(template) != template {
		return value{}
	}
	return f.lookup(template)
}

func (f filler) text(template string, escape func(string) string) string {
	return hole.ReplaceAllStringFunc(template, func(written string) string { return escape(f.lookup(written).text) })
}

func asIs(text string) string { return text }

// json fills the strings of a JSON template. A list takes its string's place,
// and within a list gives its items. A member with no value yet is left out.
func (f filler) json(template gjson.Result) string {
	var parts []string
	switch {
	case template.IsObject():
		for key, member := range template.ForEach {
			if !f.whole(member.Str).absent {
				parts = append(parts, f.json(key)+":"+f.json(member))
			}
		}
		return "{" + strings.Join(parts, ",") + "}"
	case template.IsArray():
		for _, item := range template.Array() {
			if v := f.whole(item.Str); !v.list {
				parts = append(parts, f.json(item))
			} else if items := v.text[1 : len(v.text)-1]; items != "" {
				parts = append(parts, items)
			}
		}
		return "[" + strings.Join(parts, ",") + "]"
	case template.Type != gjson.String:
		return template.Raw
	case f.whole(template.Str).list:
		return f.whole(template.Str).text
	}
	return jsonenc.Compact(f.text(template.Str, asIs))
}

// quoteHoles makes JSON of a template such as {"messages": {{messages}}}.
func quoteHoles(template string) string {
	return stringOrHole.ReplaceAllStringFunc(template, func(match string) string {
		if match[0] == '"' {
			return match
		}
		return `"` + match + `"`
	})
}

// escapeAround escapes a template's own text, and keeps its holes.
func escapeAround(template string, escape func(string) string) string {
	var out strings.Builder
	done := 0
	for _, at := range hole.FindAllStringIndex(template, -1) {
		out.WriteString(escape(template[done:at[0]]) + template[at[0]:at[1]])
		done = at[1]
	}
	return out.String() + escape(template[done:])
}
