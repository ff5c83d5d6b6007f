package promptfoo

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/evals/evals/internal/load/node"
	"github.com/evals/evals/internal/load/promptfoo/nunjucks"
	"github.com/evals/evals/internal/text/lazyregexp"
	"github.com/evals/evals/internal/text/plain"
	"github.com/evals/evals/internal/text/textfile"
)

// render fills variables into a prompt. In JSON each string is a template of
// its own, so that a quote in a variable is safe.
func (c *config) render(template string, vars node.Value) (string, error) {
	if err := checkRunVariables(template, vars); err != nil {
		return "", err
	}
	var failed error
	size := 0
	fill := func(template string) string {
		if failed != nil {
			return ""
		}
		filled, err := nunjucks.Render(template, c.scope(vars))
		if size += len(filled); err == nil && size > textfile.MaxSize {
			err = fmt.Errorf("the prompt expands past the limit of %d MiB", textfile.MaxSize>>20)
		}
		failed = err
		return filled
	}
	if json.Valid([]byte(template)) {
		root, _ := node.ParseJSON(template)
		filled := mapStrings(node.Value{Node: root}, func(s node.Value) string { return fill(s.Value) })
		if root != nil && failed == nil {
			return nunjucks.IndentedJSON(filled)
		}
		failed = nil // promptfoo goes on to try it as text
	}
	filled := mapValues(vars, func(name string, value node.Value) node.Value {
		if !value.IsString() || failed != nil || !hasTag(value.Value) || namesUndefined(value.Value, vars) {
			return value
		}
		value = text(fill(wrapPartial(value.Value)), value.Line)
		if failed != nil {
			failed = fmt.Errorf("the variable %s: %s", plain.Word(name), failed.Error()) // its line is not the prompt's
		}
		return value
	})
	vars = filled
	prompt := fill(wrapPartial(template))
	return prompt, failed
}

func hasTag(s string) bool {
	return strings.Contains(s, "{{") || strings.Contains(s, "{%") || strings.Contains(s, "{#") || strings.Contains(s, "#}")
}

var (
	partialTag = lazyregexp.New(`(?m)\{%[^%]*$|\{\{[^}]*$|\{#[^#]*$`)
	rawStart   = lazyregexp.New(`\{%\s*raw\s*%\}`)
	rawEnd     = lazyregexp.New(`\{%\s*endraw\s*%\}`)
)

// wrapPartial makes plain text of a template with a tag that is still open at the end of a line.
func wrapPartial(template string) string {
	if partialTag.MatchString(template) && (!rawStart.MatchString(template) || !rawEnd.MatchString(template)) {
		return "{% raw %}" + template + "{% endraw %}"
	}
	return template
}

var (
	comment  = lazyregexp.New(`(?s)\{#.*?#\}`)
	mention  = lazyregexp.New(`\{\{\s*([^{}\s|]+)\s*(?:\|[^}]+)?\}\}|\{%\s*(?:if|for)\s+([^{}\s]+)\s*.*?%\}`)
	loop     = lazyregexp.New(`\{%\s*for\s+(\w+)\s+in\s+(\w+)\s*%\}`)
	rootName = lazyregexp.New(`^[A-Za-z_]\w*`)
)

// variablesIn returns the names in a template, as far as promptfoo's own patterns find them.
func variablesIn(template string) (names []string) {
	template = comment.ReplaceAllString(template, "")
	loops := map[string]bool{}
	for _, match := range loop.FindAllStringSubmatch(template, -1) {
		loops[match[1]], names = true, append(names, match[2])
	}
	for _, match := range mention.FindAllStringSubmatch(template, -1) {
		name := cmp.Or(match[1], match[2])
		if root := rootName.FindString(name); root != "" && root != "env" && !loops[name] {
			names = append(names, root)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func namesUndefined(template string, vars node.Value) bool {
	return slices.ContainsFunc(variablesIn(template), func(name string) bool { return get(vars, name).Node == nil })
}

var runVariable = lazyregexp.New(`\{[{%][^}]*\b(_conversation|__evalId|__evalStepId|__repeatIndex)\b`)

// checkRunVariables refuses those that promptfoo fills in from the run, which would be empty here.
func checkRunVariables(template string, vars node.Value) error {
	if !strings.Contains(template, "_conversation") && !strings.Contains(template, "__") {
		return nil
	}
	if match := runVariable.FindStringSubmatch(template); match != nil && !has(vars, match[1]) {
		return fmt.Errorf("promptfoo's %s is not supported, since each case runs on its own", match[1])
	}
	return nil
}
