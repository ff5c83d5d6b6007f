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
	return parseYAML(r.source, text)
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

// blameEveryCase puts errors that touch the whole file on each of its cases.
// Past the first few they go on the suite, or the copies would grow with the
// square of the file. Warnings go on the suite too.
func blameEveryCase(suite *Suite, problems []Problem) {
	const copied = 5
	var shared []Problem
	for _, p := range problems {
		if p.Severity == Error && len(shared) < copied && len(suite.Cases) > 0 {
			shared = append(shared, p)
		} else {
			suite.Problems = append(suite.Problems, p)
		}
	}
	for i := 0; len(shared) > 0 && i < len(suite.Cases); i++ {
		suite.Cases[i].Problems = slices.Concat(shared, suite.Cases[i].Problems)
	}
}
