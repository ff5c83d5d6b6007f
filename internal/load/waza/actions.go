package waza

import (
	"context"
	"errors"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/evals/evals/assert"
	"github.com/evals/evals/internal/load/node"
	"github.com/evals/evals/internal/load/spec"
	"github.com/evals/evals/internal/text/plain"
)

// This file has the graders of what the agent did.

func (d *decoder) behavior(v node.Value) {
	config := d.fields(v, "behavior", "max_tool_calls max_tokens max_iterations max_duration_ms max_response_time_ms required_tools forbidden_tools")
	limit := func(key string, build func(int) assert.Matcher) {
		if value := config[key]; value.Word() == "0" {
			d.warn(value.Line, "to waza, a %s of 0 is no limit", key)
		} else if n := d.count(value); n > 0 {
			d.checkRun(value.Line, build(n))
		}
	}
	maxMilliseconds := func(n int) assert.Matcher { return assert.MaxDuration(time.Duration(n) * time.Millisecond) }
	limit("max_tool_calls", assert.MaxToolCalls)
	limit("max_tokens", assert.MaxTokens)
	limit("max_iterations", maxIterations)
	limit("max_duration_ms", maxMilliseconds)
	limit("max_response_time_ms", maxMilliseconds)
	for _, name := range d.texts(config["required_tools"]) {
		d.checkRun(name.Line, called(d.tool(name), nil))
	}
	for _, name := range d.texts(config["forbidden_tools"]) {
		d.checkRun(name.Line, assert.Not(called(d.tool(name), nil)))
	}
}

func maxIterations(n int) assert.Matcher {
	return assert.Func(fmt.Sprint("max_iterations ", n), func(_ context.Context, out assert.Output) (assert.Result, error) {
		// Each message takes a model call, and the use of tools at least one more.
		if out.Usage.Calls < 1+len(out.FollowUps)+min(len(out.ToolCalls), 1) {
			return assert.Result{}, errors.New("the agent does not report each of its model calls")
		}
		return assert.Result{Pass: out.Usage.Calls <= n, Found: plain.Count(out.Usage.Calls, "model call")}, nil
	})
}

func (d *decoder) tool(name node.Value) tool {
	d.chooses = d.chooses || name.Word() == "skill" // one that is already loaded needs no call
	return toolNamed(name.Word())
}

// A constraint is a pattern for one of a call's arguments.
type constraint struct {
	key     string
	pattern *regexp.Regexp
	of      func(arguments) string
}

// called wants a call of t that meets every constraint.
func called(t tool, constraints []constraint) assert.Matcher {
	wanted := "tool-called " + plain.Quote(t.written, 200)
	for _, c := range constraints {
		wanted += " " + c.key + " " + plain.Quote(c.pattern.String(), 200)
	}
	return onCalls(wanted, []tool{t}, func(ctx context.Context, calls []call) (_ bool, err error) {
		for _, made := range calls {
			if !t.among(ctx, made.names) {
				continue
			}
			if !slices.ContainsFunc(constraints, func(c constraint) bool { return !c.pattern.MatchString(c.of(made.args)) }) {
				return true, nil
			}
			if made.args.Path == "" && made.names[0] == "create" {
				err = fmt.Errorf("this agent's %s does not say which file it writes", plain.Word(made.Name))
			}
		}
		return false, err
	})
}

func (d *decoder) toolConstraint(v node.Value) {
	config := d.fields(v, "a tool_constraint grader", "expect_tools reject_tools")
	for item := range config["expect_tools"].Items() {
		d.checkRun(item.Line, d.toolPattern(item))
	}
	for item := range config["reject_tools"].Items() {
		d.checkRun(item.Line, assert.Not(d.toolPattern(item)))
	}
}

func (d *decoder) toolPattern(item node.Value) assert.Matcher {
	written := fields{"tool": item}
	if !item.IsText() {
		written = d.fields(item, "a tool's pattern", "tool command_pattern path_pattern skill_pattern")
	}
	compile := func(pattern string) *regexp.Regexp {
		compiled, err := regexp.Compile("(?i)" + pattern)
		if !d.ok(item.Line, err) {
			return regexp.MustCompile("")
		}
		return compiled
	}
	name := written["tool"].Word()
	if name == "" {
		d.fail(item.Line, "the pattern needs a tool")
	}
	names := compile(name)
	d.chooses = d.chooses || strings.Contains(strings.ToLower(name), "skill")
	var constraints []constraint
	for _, c := range []constraint{
		{key: "command_pattern", of: func(a arguments) string { return a.Command }},
		{key: "path_pattern", of: func(a arguments) string { return a.Path }},
		{key: "skill_pattern", of: func(a arguments) string { return a.Skill }},
	} {
		if pattern := d.text(written[c.key]); pattern != "" {
			c.pattern = compile(pattern)
			constraints = append(constraints, c)
		}
	}
	return called(tool{name, func(_ context.Context, name string) bool { return names.MatchString(name) }}, constraints)
}

// An order is a way to hold a sequence against the one wanted.
type order int

const (
	exactly order = iota
	inOrder
	anyOrder
)

// order reads a mode by its spellings, which are in the order of the constants.
func (d *decoder) order(mode node.Value, line int, spellings ...string) order {
	i := slices.Index(spellings, mode.Word())
	if i < 0 {
		d.fail(line, "the grader needs one of the modes %s", strings.Join(spellings, ", "))
	}
	return order(i)
}

// holds compares wanted steps with those made. is says whether a step made is one wanted.
func (o order) holds(wanted, made int, is func(wanted, made int) bool) bool {
	if o == exactly && wanted != made {
		return false
	}
	used, next := make([]bool, made), 0
	for w := range wanted {
		if o == anyOrder {
			next = 0
		}
		for next < made && (used[next] || !is(w, next)) {
			next++
		}
		if next == made {
			return false
		}
		used[next] = true
	}
	return true
}

func (d *decoder) actionSequence(v node.Value) {
	config := d.fields(v, "an action_sequence grader", "expected_actions matching_mode")
	mode := d.order(config["matching_mode"], v.Line, "exact_match", "in_order_match", "any_order_match")
	var tools []tool
	var names []string
	for _, name := range d.texts(config["expected_actions"]) {
		tools, names = append(tools, d.tool(name)), append(names, name.Word())
	}
	if len(tools) == 0 {
		return
	}
	d.checkRun(v.Line, onCalls("tool calls, by "+config["matching_mode"].Word()+": "+strings.Join(names, ", "), tools, func(ctx context.Context, calls []call) (bool, error) {
		return mode.holds(len(tools), len(calls), func(w, m int) bool { return tools[w].among(ctx, calls[m].names) }), nil
	}))
}

// skill reads the name of a skill, which the agent is then left to choose.
func (d *decoder) skill(name node.Value) string {
	d.chooses = true
	if target := d.Owners.Named(spec.Skill, name.Word(), d.home.Path); target != nil {
		d.skills = append(d.skills, path.Dir(target.Path))
	} else {
		d.problems = append(d.problems, d.Unresolved(spec.Skill, name.Word(), name.Line))
	}
	return name.Word()
}

func (d *decoder) skillInvocation(v node.Value) {
	config := d.fields(v, "a skill_invocation grader", "required_skills forbidden_skills mode allow_extra")
	for _, name := range d.texts(config["forbidden_skills"]) {
		d.checkRun(name.Line, assert.Not(assert.SkillLoaded(d.skill(name))))
	}
	var names []string
	for _, name := range d.texts(config["required_skills"]) {
		names = append(names, d.skill(name))
	}
	if len(names) == 0 {
		return
	}
	mode := d.order(config["mode"], v.Line, "exact_match", "in_order", "any_order")
	d.checkRun(v.Line, assert.Func("skills loaded, by "+config["mode"].Word()+": "+strings.Join(names, ", "), func(ctx context.Context, out assert.Output) (assert.Result, error) {
		for _, name := range names {
			if _, err := assert.SkillLoaded(name).Match(ctx, out); err != nil {
				return assert.Result{}, err
			}
		}
		pass := mode.holds(len(names), len(out.Skills), func(w, m int) bool { return names[w] == out.Skills[m] })
		return assert.Result{Pass: pass, Found: listed("loaded skill", out.Skills)}, nil
	}))
}
