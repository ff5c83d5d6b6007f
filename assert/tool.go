package assert

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/evals/evals/internal/text/excerpt"
	"github.com/evals/evals/internal/text/jsonenc"
	"github.com/evals/evals/internal/text/suggest"
)

var errTextOnly = errors.New("the agent reports only text, not its tool calls or skills")

var atLeastOnce = span{1, -1}

// A ToolMatcher is the [Matcher] that [ToolCalled] returns. Its methods return
// narrower copies.
type ToolMatcher struct {
	name     string
	times    span
	argsText string
	args     any
	badArgs  error
}

// ToolCalled wants at least one call of the named tool, failed calls included.
// Agents' names for the same tool, such as Bash and run_command, are one.
// mcp__github and mcp__github__* stand for every tool of that MCP server.
//
// Under another of a tool's names, the arguments path and file_path are one. A
// call with 1001 where the check has "1001" fails under [Not] as well.
func ToolCalled(name string) ToolMatcher { return ToolMatcher{name: name, times: atLeastOnce} }

// Times wants least to most calls. A negative most sets no upper limit.
func (m ToolMatcher) Times(least, most int) ToolMatcher {
	m.times = span{least, most}
	return m
}

// With counts only the calls whose arguments hold this JSON, as in [JSONSubset].
func (m ToolMatcher) With(argsJSONSubset string) ToolMatcher {
	m.argsText = argsJSONSubset
	m.args, m.badArgs = decodeArgument("value for the arguments", argsJSONSubset)
	return m
}

// Validate reports a mistake in how m was built.
func (m ToolMatcher) Validate() error {
	return cmp.Or(needed("tool's name", m.name), m.times.validate(), m.badArgs)
}

// String says what is wanted.
func (m ToolMatcher) String() string {
	wanted := "tool-called " + excerpt.Quote(m.name)
	if m.times != atLeastOnce {
		wanted += " times " + m.times.String()
	}
	if m.argsText != "" {
		wanted += " with " + compact(m.argsText)
	}
	return wanted
}

// Match counts the calls in out.
func (m ToolMatcher) Match(_ context.Context, out Output) (Result, error) {
	if err := m.Validate(); err != nil {
		return Result{}, err
	}
	if err := cmp.Or(hidden(out, m.name), lacking(out, m.name), unlisted(out, m.name)); err != nil {
		return Result{}, err
	}
	var hits, others []string
	near := 0 // calls that differ at most as "7" does from 7
	for _, call := range out.ToolCalls {
		if !out.isTool(m.name, call.Name) {
			continue
		}
		hit, nearly, err := m.accepts(call)
		if err != nil {
			return Result{}, err
		}
		if nearly {
			near++
		}
		if shown := call.Name + "(" + compact(string(call.Args)) + ")"; hit {
			hits = append(hits, shown)
		} else {
			others = append(others, shown)
		}
	}
	pass, loosely := m.times.holds(len(hits)), m.times.holds(near)
	result := Result{Pass: pass && loosely, Moot: pass != loosely}
	if err := out.unfinished(); err != nil && result.Pass && len(hits) == 0 {
		return Result{}, err
	}
	switch {
	case len(hits) > 0:
		result.Found = counted("such call", hits)
	case len(others) > 0:
		result.Found = "only other arguments: " + list(others)
	default:
		result.Found = counted("tool call", toolNames(out))
	}
	return result, nil
}

func (m ToolMatcher) accepts(call ToolCall) (exactly, nearly bool, _ error) {
	if m.argsText == "" {
		return true, true, nil
	}
	args, err := decodeArgument("record of a call's arguments", cmp.Or(string(call.Args), "{}"))
	if err != nil {
		return false, false, err
	}
	want, _ := m.args.(map[string]any)
	if got, ok := args.(map[string]any); ok && (call.Name != m.name || call.Name == "command_execution") {
		inTermsOf(want, got)
		for key := range want {
			if _, ok := got[key]; !ok {
				return false, false, fmt.Errorf("this agent's %s is %s, whose arguments are others: %s", excerpt.Quote(m.name), excerpt.Quote(call.Name), compact(string(call.Args)))
			}
		}
	}
	args = project(args, m.args)
	exactly = difference("$", m.args, args) == ""
	unquoted := func(value any) string { return strings.ReplaceAll(jsonenc.Compact(value), `"`, "") }
	return exactly, exactly || unquoted(m.args) == unquoted(args), nil
}

// ToolOrder wants calls of the named tools in this order. Other calls may come
// before, between and after them.
func ToolOrder(names ...string) Matcher {
	names = slices.Clone(names)
	var invalid error
	if len(names) == 0 {
		invalid = errors.New("the list of tools is empty")
	}
	for _, name := range names {
		invalid = cmp.Or(invalid, needed("tool's name", name))
	}
	return onActions("tool-order "+list(names), invalid, func(out Output) Result {
		called, pending := toolNames(out), names
		for _, name := range called {
			if len(pending) > 0 && out.isTool(pending[0], name) {
				pending = pending[1:]
			}
		}
		return Result{Pass: len(pending) == 0, Found: counted("tool call", called)}
	}, names...)
}

// SkillLoaded wants the agent to have loaded the named skill.
func SkillLoaded(name string) Matcher {
	return &check{wanted: "skill-loaded " + excerpt.Quote(name), invalid: needed("skill's name", name), match: func(_ context.Context, out Output) (Result, error) {
		loaded := slices.Contains(out.Skills, name)
		switch {
		case out.TextOnly:
			return Result{}, errTextOnly
		case !loaded && out.Offered != nil && !slices.Contains(out.Offered, name):
			return Result{}, fmt.Errorf("the agent was not offered the skill %s%s", excerpt.Quote(name), suggest.Hint(name, out.Offered))
		}
		return Result{Pass: loaded, Found: counted("loaded skill", out.Skills)}, nil
	}}
}

// onActions makes a matcher that needs the agent's tool calls or skills, and the named tools.
func onActions(wanted string, invalid error, match func(Output) Result, tools ...string) Matcher {
	return &check{wanted: wanted, invalid: invalid, match: func(_ context.Context, out Output) (Result, error) {
		if err := cmp.Or(hidden(out, tools...), lacking(out, tools...), unlisted(out, tools...)); err != nil {
			return Result{}, err
		}
		result := match(out)
		if result.Pass && len(out.ToolCalls) == 0 {
			return result, out.unfinished()
		}
		return result, nil
	}}
}

// hidden says why calls of the tools may be missing from out. With none named, it asks of any tool.
func hidden(out Output, tools ...string) error {
	if len(tools) > 0 && !slices.ContainsFunc(tools, func(name string) bool { return !slices.Contains(out.Traffic.Provided, name) }) {
		return nil
	}
	return out.HiddenCalls()
}

// unlisted is the error for a tool that the model called, and that the agent's own list has by another name or not at all.
func unlisted(out Output, tools ...string) error {
	for _, tool := range tools {
		is := func(name string) bool { return out.isTool(tool, name) }
		if slices.ContainsFunc(out.Traffic.Unlisted, is) && !slices.ContainsFunc(toolNames(out), is) {
			return fmt.Errorf("the agent's requests show a call of %s, and it reports only %s", excerpt.Quote(tool), list(toolNames(out)))
		}
	}
	return nil
}

func toolNames(out Output) []string {
	names := make([]string, len(out.ToolCalls))
	for i, call := range out.ToolCalls {
		names[i] = call.Name
	}
	return names
}
