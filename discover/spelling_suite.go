package discover

import (
	"slices"
	"strings"

	"gopkg.in/yaml.v3"
)

// A textPlace is a line and a column, as YAML counts them.
type textPlace struct{ line, column int }

// parse is parseYAML, noting first where a lone "!" stands. YAML takes that
// for a tag and leaves no trace of it, which would turn "! grep x" into "grep x".
func (r *nativeReader) parse(text string) (*yaml.Node, []Problem) {
	r.bangs = map[textPlace]bool{}
	if strings.Contains(text, "!") {
		at := textPlace{1, 1}
		for _, c := range text {
			switch c {
			case '\n', '\u0085', '\u2028', '\u2029':
				at = textPlace{at.line + 1, 0}
			case '!':
				r.bangs[at] = true
			}
			at.column++
		}
	}
	root, errs := parseYAML(text)
	return root, r.source.syntaxProblems(errs)
}

// inlineYAML reads the one-line form of a check with fields, {path: a, contains: b}.
func (r *nativeReader) inlineYAML(key, text string, number int) *yaml.Node {
	root, problems := r.parse(text)
	for _, p := range problems {
		r.errorf(number, "%s: %s", key, p.Message)
	}
	if root == nil {
		return literalNode("", number)
	}
	bangs := r.bangs
	r.bangs = map[textPlace]bool{}
	for pending := []*yaml.Node{root}; len(pending) > 0; pending = pending[1:] {
		n := pending[0]
		if bangs[textPlace{n.Line, n.Column}] {
			r.bangs[textPlace{number, n.Column}] = true
		}
		n.Line, pending = number, append(pending, n.Content...)
	}
	return root
}

// subject reads the keys that open a suite in both formats.
func (r *nativeReader) subject(suite *Suite, f nativeFields) {
	if name := r.optional(f, "name"); name != "" {
		suite.Name = name
	}
	switch agent, flow := f["agent"], f["flow"]; {
	case flow != nil:
		suite.Flow, suite.SubjectLine = r.optional(f, "flow"), flow.Line
	case agent != nil:
		suite.Agent, suite.SubjectLine = r.optional(f, "agent"), agent.Line
	}
}

// runKeys are the settings that a suite of either format can give its cases.
var runKeys = []string{"tags", "timeout", "trials", "pass_rate", "threshold"}

// runSettings applies those of runKeys that f has.
func (r *nativeReader) runSettings(c *Case, f nativeFields) {
	if n := f["tags"]; n != nil {
		for _, word := range r.words("tags", n) {
			c.Tags = append(c.Tags, r.filled("a tag", word))
		}
		seen := map[string]bool{}
		c.Tags = slices.DeleteFunc(c.Tags, func(tag string) bool {
			repeated := seen[tag]
			seen[tag] = true
			return repeated
		})
	}
	if n := f["timeout"]; n != nil {
		c.Timeout = r.duration("timeout", n)
	}
	if n := f["trials"]; n != nil {
		if c.Trials = r.count("trials", n); c.Trials == 0 {
			r.mismatch("trials", n, "a whole number above 0")
		}
	}
	if n := f["pass_rate"]; n != nil {
		c.PassRate = r.share("pass_rate", n)
	}
	if n := f["threshold"]; n != nil {
		c.Threshold = r.share("threshold", n)
	}
}

// caseFrom returns a case that starts as defaults and shares no list with it.
func caseFrom(defaults *Case, line int) Case {
	c := *defaults
	c.Line = line
	c.Tags, c.Fixtures = slices.Clone(c.Tags), slices.Clone(c.Fixtures)
	c.Checks, c.Criteria = slices.Clone(c.Checks), slices.Clone(c.Criteria)
	return c
}

// complete gives c its problems. What it lacks is reported only if nothing
// else is wrong, since a mistyped key or check is then the likely cause.
func (r *nativeReader) complete(c *Case, hasTask, hasChecks bool) {
	switch {
	case hasError(r.problems):
	case !hasTask:
		r.errorf(c.Line, `the case has no task; add "task:" and what to ask`)
	case !hasChecks:
		r.errorf(c.Line, `the case has no checks; list at least one under "expect:"`)
	}
	c.Problems = r.take()
}

// done returns the result for a suite. One that names no agent or flow belongs
// to the skill whose evals it is among.
func (r *nativeReader) done(suite *Suite, shared []Problem) reading {
	blameEveryCase(suite, shared)
	if suite.Agent == "" && suite.Flow == "" {
		suite.Target = r.source.owners.skillOfEvals(suite.Path)
	}
	return reading{suite: suite}
}
