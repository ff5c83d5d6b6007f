package evaltest

import (
	"regexp"
	"slices"
	"strings"

	"github.com/evals/evals/internal/sys/testflag"
)

// selection tells in advance which subtests below test -run and -skip let
// through, or is nil if that is all of them. A mistake here passes nothing
// wrongly: a suite counts its cases that did not run.
func selection(test string) func(id string) bool {
	run, skip := patternOf("run"), patternOf("skip")
	if len(run)+len(skip) == 0 {
		return nil
	}
	return func(id string) bool {
		levels := strings.Split(test+"/"+id, "/")
		return (len(run) == 0 || run.matches(levels, false)) && !skip.matches(levels, true)
	}
}

// A pattern is alternatives, each with an expression for each level of a name.
type pattern [][]*regexp.Regexp

func patternOf(name string) pattern {
	if text := testflag.Value(name); text != "" {
		return parsePattern(text)
	}
	return nil
}

// parsePattern splits text at each | and / that is outside brackets, as go test does.
func parsePattern(text string) pattern {
	p, start := pattern{nil}, 0
	add := func(end int) {
		expression, err := regexp.Compile(strings.ReplaceAll(text[start:end], " ", "_"))
		if err != nil { // go test has refused it already
			expression = regexp.MustCompile("")
		}
		p[len(p)-1], start = append(p[len(p)-1], expression), end+1
	}
	classes, groups := 0, 0
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '\\':
			i++
		case c == '[':
			classes++
		case c == ']':
			classes = max(0, classes-1)
		case classes > 0:
		case c == '(':
			groups++
		case c == ')':
			groups--
		case groups == 0 && (c == '/' || c == '|'):
			if add(i); c == '|' {
				p = append(p, nil)
			}
		}
	}
	add(len(text))
	return p
}

// matches takes a pattern that is deeper than the name for a match, unless whole.
func (p pattern) matches(levels []string, whole bool) bool {
	return slices.ContainsFunc(p, func(expressions []*regexp.Regexp) bool {
		for i, expression := range expressions[:min(len(expressions), len(levels))] {
			if !expression.MatchString(levels[i]) {
				return false
			}
		}
		return !whole || len(expressions) <= len(levels)
	})
}
