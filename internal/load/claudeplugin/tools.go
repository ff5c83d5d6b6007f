package claudeplugin

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/evals/evals/assert"
	"github.com/evals/evals/internal/text/jsregexp"
	"github.com/evals/evals/internal/text/plain"
	"github.com/evals/evals/internal/text/secret"
)

// A selector picks the calls of one tool, or those of them whose input has a pattern.
type selector struct {
	tool    string // as written
	mock    string // the name that it is offered under, if it is one
	source  string
	pattern *jsregexp.Pattern
	// withheld is set if the case does not grant the tool, so that a call is only an attempt.
	withheld bool
}

func (s selector) String() string {
	if s.pattern == nil {
		return plain.Word(s.tool)
	}
	return fmt.Sprintf("%s matching /%s/", plain.Word(s.tool), plain.Line(s.source))
}

// selector reads one. needed says that the grader passes only if there is such a call.
func (d *caseDecoder) selector(at, tool, input field, needed bool) selector {
	s := selector{tool: d.text(tool), source: d.text(input), withheld: d.withholds(tool.Text())}
	if s.source != "" {
		s.pattern = d.pattern(input, "")
	}
	for offered, name := range d.terms.mocks {
		if name == s.tool {
			s.mock = offered
		}
	}
	switch {
	case s.tool == "":
		d.errorf(at, "the grader names no tool")
	case strings.HasPrefix(s.tool, "mcp__") && s.mock == "":
		d.errorf(tool, "no mock answers %s, and a plugin's own servers are not started; add mocks/<server>/<tool>.md", plain.Word(s.tool))
	case s.tool == skillTool && len(d.terms.skills) == 0:
		d.errorf(tool, "the plugin has no skill that the agent could load")
	case s.tool == skillTool && !d.terms.anySkillMatches(s) && d.anyCommandMatches(s):
		d.errorf(input, "the agent's own choice of a plugin's command is not supported; only skills are offered")
	case s.withheld && needed:
		d.errorf(tool, "the agent cannot call %s, so this grader could never pass; add the tool to allowed_tools, or remove the grader", s.tool)
	}
	return s
}

// visible says why calls that s would pick may be missing from out, or could not have been made.
func (s selector) visible(ctx context.Context, out assert.Output) error {
	if s.tool == skillTool {
		return visible(out)
	}
	name := cmp.Or(s.mock, s.asked(out))
	if s.withheld {
		out.Tools = nil // the model can try a tool that it was not offered
	}
	_, err := assert.ToolCalled(name).Match(ctx, out)
	return err
}

// asked returns the name that the agent has the tool under, if that is another.
func (s selector) asked(out assert.Output) string {
	if i := slices.IndexFunc(out.Tools, func(tool string) bool { return claudeNames[tool] == s.tool }); i >= 0 {
		return out.Tools[i]
	}
	if s.tool == "Edit" && editsByWriting(out) {
		return "write_file"
	}
	return s.tool
}

func (s selector) picks(c call) (bool, error) {
	if c.Name != s.tool && (s.tool != "Edit" || !c.edits) && !isAlias(s.tool, c) {
		return false, nil
	}
	return s.matchesAny(c.inputs)
}

// isAlias reports whether a host's agent has the tool under a name that checks take for the same.
func isAlias(tool string, c call) bool {
	if c.Name != c.made || slices.Contains([]string{"Glob", "Grep", "Edit", "NotebookEdit"}, c.made) {
		return false // Claude Code's own names, which its graders tell apart
	}
	same, _ := assert.ToolCalled(tool).Match(context.Background(), assert.Output{ToolCalls: []assert.ToolCall{{Name: c.made}}})
	return same.Pass
}

func (s selector) matchesAny(inputs []string) (bool, error) {
	if s.pattern == nil {
		return true, nil
	}
	for _, input := range inputs {
		if found, err := s.pattern.Find(input, 1); err != nil || len(found) > 0 {
			return err == nil, err
		}
	}
	return false, nil
}

// find returns the places among calls of those that s picks.
func (s selector) find(ctx context.Context, out assert.Output, calls []call) (places []int, _ error) {
	if err := s.visible(ctx, out); err != nil {
		return nil, err
	}
	for i, c := range calls {
		if picked, err := s.picks(c); err != nil {
			return nil, err
		} else if picked && s.withheld && c.made == "command_execution" {
			return nil, errors.New("the agent reads files through its shell, so its commands cannot be taken for attempts to use Bash")
		} else if picked {
			places = append(places, i)
		}
	}
	return places, nil
}

func (d *caseDecoder) toolUsed(g grader) assert.Matcher {
	least, most := d.count(g.fields["min"], 1, 0, math.MaxInt32), d.count(g.fields["max"], math.MaxInt32, 0, math.MaxInt32)
	s, terms := d.selector(g.at, g.fields["tool"], g.fields["input_match"], least > 0), d.terms
	times := fmt.Sprintf("%d..%d", least, most)
	switch {
	case least > most:
		d.errorf(g.fields["max"], "max is below min, which is 1 unless given; for a tool that must not be used, set both to 0")
	case most == math.MaxInt32 && least == 0:
		d.errorf(g.fields["min"], "min: 0 with no max passes whatever the agent does; add max")
	case most == math.MaxInt32:
		times = fmt.Sprintf("%d..", least)
	case least == 0 && s.tool == skillTool && len(terms.skills) > 0 && !terms.anySkillMatches(s):
		d.errorf(g.fields["input_match"], "input_match fits none of the plugin's skills, so this grader could never fail")
	}
	return pure{fmt.Sprintf("tool_used %v, %s times", s, times), func(ctx context.Context, out assert.Output) (assert.Result, error) {
		calls := terms.calls(out)
		places, err := s.find(ctx, out, calls)
		pass := least <= len(places) && len(places) <= most
		if err == nil && pass && most < math.MaxInt32 {
			err = whole(out)
		}
		return assert.Result{Pass: pass, Found: fmt.Sprintf("%d of %s", len(places), describe(calls))}, err
	}}
}

func (t terms) anySkillMatches(s selector) bool {
	var inputs []string
	for name := range t.skills {
		inputs = append(inputs, string(skillInput(name)))
	}
	matches, _ := s.matchesAny(inputs)
	return matches
}

func (d *caseDecoder) toolOrder(g grader) assert.Matcher {
	step := func(f field) selector {
		if !f.IsMap() {
			return d.selector(g.at, f, field{}, true)
		}
		inner := d.fields(f, "tool", "input_match")
		return d.selector(f, inner["tool"], inner["input_match"], true)
	}
	before, after, terms := step(g.fields["before"]), step(g.fields["after"]), d.terms
	return pure{fmt.Sprintf("tool_order %v, then %v", before, after), func(ctx context.Context, out assert.Output) (assert.Result, error) {
		calls := terms.calls(out)
		first, firstErr := before.find(ctx, out, calls)
		second, err := after.find(ctx, out, calls)
		return assert.Result{Pass: len(first) > 0 && len(second) > 0 && first[0] < second[0], Found: describe(calls)}, cmp.Or(firstErr, err)
	}}
}

func describe(calls []call) string {
	const shown = 10
	var texts []string
	for _, c := range calls[:min(len(calls), shown)] {
		texts = append(texts, plain.Word(c.Name)+" "+plain.Cut(secret.Mask(c.inputs[0]), 100))
	}
	return strings.TrimSuffix(plain.Count(len(calls), "call")+": "+plain.Line(strings.Join(texts, ", ")), ": ")
}
