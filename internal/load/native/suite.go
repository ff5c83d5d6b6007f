package native

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/evals/evals/internal/load/node"
	"github.com/evals/evals/internal/load/source"
	"github.com/evals/evals/internal/load/spec"
)

// A position is a line and a column, as YAML counts them.
type position struct{ line, column int }

// Parse is ParseYAML, noting first where a lone "!" stands. YAML takes that
// for a tag and leaves no trace of it, which would turn "! grep x" into "grep x".
func (r *Decoder) Parse(text string) (*yaml.Node, []spec.Problem) {
	r.bangs = map[position]bool{}
	if strings.Contains(text, "!") {
		at := position{1, 1}
		for _, c := range text {
			switch c {
			case '\n', '\u0085', '\u2028', '\u2029':
				at = position{at.line + 1, 0}
			case '!':
				r.bangs[at] = true
			}
			at.column++
		}
	}
	root, errs := node.ParseYAML(text)
	return root, r.Source.SyntaxProblems(errs)
}

// InlineYAML reads the one-line form of a check with fields, {path: a, contains: b}.
func (r *Decoder) InlineYAML(key, text string, number int) *yaml.Node {
	earlier := r.bangs
	root, problems := r.Parse(text)
	bangs := r.bangs
	if r.bangs = earlier; earlier == nil {
		r.bangs = map[position]bool{}
	}
	for _, p := range problems {
		r.Errorf(number, "%s: %s", key, p.Message)
	}
	if root == nil {
		return node.Literal("", number)
	}
	for pending := []*yaml.Node{root}; len(pending) > 0; pending = pending[1:] {
		n := pending[0]
		if bangs[position{n.Line, n.Column}] {
			r.bangs[position{number, n.Column}] = true
		}
		n.Line, pending = number, append(pending, n.Content...)
	}
	return root
}

// Subject reads the keys that open a suite in both formats.
func (r *Decoder) Subject(suite *spec.Suite, f Fields) {
	suite.Name = cmp.Or(r.Optional(f, "name"), suite.Name)
	if n := f["min_pass_rate"]; n != nil {
		suite.MinPassRate = r.share("min_pass_rate", n)
	}
	switch agent, flow := f["agent"], f["flow"]; {
	case flow != nil:
		suite.Flow, suite.SubjectLine = r.Optional(f, "flow"), flow.Line
	case agent != nil:
		suite.Agent, suite.SubjectLine = r.Optional(f, "agent"), agent.Line
	}
}

// RunKeys are the settings that a suite of either format can give its cases.
var RunKeys = []string{"tags", "timeout", "trials", "pass_rate", "threshold", "tools", "commands", "env", "setup"}

// RunSettings applies those of RunKeys that f has.
func (r *Decoder) RunSettings(c *spec.Case, f Fields) {
	r.tools(c, f["tools"])
	r.world(&c.World, f)
	defer r.reading(inSetting)()
	for _, word := range r.words("tags", f["tags"]) {
		if !r.HasPlaceholder("a tag", word) {
			c.Tags = append(c.Tags, r.Filled("a tag", word))
			continue
		}
		for _, tag := range r.spread("a tag", word, r.template("a tag", word, r.typed("a tag", word))) {
			if tag = strings.TrimSpace(tag); tag != "" {
				c.Tags = append(c.Tags, tag)
			}
		}
	}
	seen := map[string]bool{}
	c.Tags = slices.DeleteFunc(c.Tags, func(tag string) bool {
		repeated := seen[tag]
		seen[tag] = true
		return repeated
	})
	if n := f["timeout"]; n != nil {
		c.Timeout = r.duration("timeout", n)
	}
	if n := f["trials"]; n != nil {
		if c.Trials = r.count("trials", n); c.Trials == 0 {
			r.Mismatch("trials", n, "a whole number above 0")
		}
	}
	if n := f["pass_rate"]; n != nil {
		c.PassRate = r.share("pass_rate", n)
	}
	if n := f["threshold"]; n != nil {
		c.Threshold = r.share("threshold", n)
	}
}

// Skip returns why a case is skipped, or nothing. A cell must be true, false or
// empty: taken for a reason, a 0 or an N would drop its row from the count.
func (r *Decoder) Skip(f Fields) (reason string) {
	defer r.reading(inSetting)()
	n := f["skip"]
	if n != nil && r.readsRow("skip", n) {
		reason = strconv.FormatBool(r.Text("skip", n) != "" && r.Bool("skip", n))
	} else {
		reason = r.Optional(f, "skip")
	}
	switch skip, isFlag := parseBool(reason); {
	case skip:
		return "the case is marked skip"
	case isFlag:
		return ""
	}
	return reason
}

// CaseFrom returns a case that starts as defaults and shares no list with it.
func CaseFrom(defaults *spec.Case, line int) spec.Case {
	c := *defaults
	c.Line = line
	c.Tags, c.Fixtures = slices.Clone(c.Tags), slices.Clone(c.Fixtures)
	c.Checks, c.Criteria = slices.Clone(c.Checks), slices.Clone(c.Criteria)
	return c
}

// Complete reports what c lacks, but only if nothing else is
// wrong, since a mistyped key or check is then the likely cause.
func (r *Decoder) Complete(c *spec.Case, hasTask, hasChecks bool) {
	switch {
	case spec.HasError(r.Problems):
	case !hasTask:
		r.Errorf(c.Line, `the case has no task; add "task:" and what to ask`)
	case !hasChecks:
		r.Errorf(c.Line, `the case has no checks; list at least one under "expect:"`)
	}
}

// Done returns the result for a suite. One that names no agent or flow belongs
// to the target whose evals it is among.
func (r *Decoder) Done(suite *spec.Suite, shared []spec.Problem) source.Result {
	if suite.Agent == "" && suite.Flow == "" {
		owner, problems := r.Source.Owners.OwnerOfEvals(r.Source)
		suite.Target, shared = owner, append(problems, shared...)
	}
	source.AddToCases(suite, shared)
	return source.ResultOf(suite)
}
