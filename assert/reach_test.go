package assert

import (
	"context"
	"testing"

	testify "github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// hostMatcher is a type that this package knows nothing about.
type hostMatcher struct{ Matcher }

var measuring = Func("measures", func(context.Context, Output) (Result, error) {
	return Result{Pass: true, Score: 0.75}, nil
})

// nested returns m alone and inside each matcher that can hold one.
func nested(m Matcher) []Matcher {
	text := Contains("a")
	return []Matcher{m, Not(m), All(text, m), Not(Any(text, Not(m))), JSONPath("a", m), FileContains("elsewhere", m)}
}

func TestReaches(t *testing.T) {
	for _, tt := range []struct {
		m          Matcher
		start, gap string
		want       bool
	}{
		{FileExists("node_modules/x/a.js"), "", "node_modules", true},
		{FileExists("node_modules"), ".", "node_modules", true},
		{FileExists("node_modules2"), "", "node_modules", false},
		{FileExists("[id]/a"), "", "[id]", true},
		{FileExists("*.js"), "", "node_modules", false},
		{FileExists("*/a.js"), "", "node_modules", true},
		{FileExists("*"), "", "web/node_modules", false},
		{FileExists("{a,web/node_modules}/x"), "", "web/node_modules", true},
		{FileContains("**/*.js", Contains("a")), "", "web/node_modules", true},
		{FileCreated("*/web"), "", "a/web/node_modules", true},
		{FileCount("web", 1, 1), "", "web/node_modules", true},
		{FileUnchanged("src/**"), "", "web/node_modules", false},
		{FileUnchanged("."), "", "web/node_modules", true},

		// A wildcard passes over git's folder, but finds what an agent added to a skill.
		{FileExists("**"), "", ".git", false},
		{FileExists(".git/HEAD"), "", ".git", true},
		{FileExists("**"), "", ".claude/skills/s/big", true},

		// Paths are from the start folder, and cannot leave it.
		{FileExists("node_modules"), "web", "web/node_modules", true},
		{FileExists("**"), "web", "node_modules", false},
		{FileExists("a"), "web/app", "web", true},

		{FileCreated("**"), "", "node_modules", true},
		{Contains("a"), "", ".", false},
		{CommandSucceeds("true"), "web", ".git", true},
		{measuring, "web", ".git", true},
		{hostMatcher{Contains("a")}, "web", ".git", true},
	} {
		testify.Equal(t, tt.want, reaches(tt.m, tt.start, []string{tt.gap}), "%v from %q to %q", tt.m, tt.start, tt.gap)
		testify.False(t, reaches(tt.m, tt.start, nil), "%v with no gaps", tt.m)
	}
}

func TestReachesLooksInside(t *testing.T) {
	for _, m := range nested(FileExists("b/x")) {
		testify.True(t, reaches(m, "", []string{"a", "b"}), "%v", m)
		testify.False(t, reaches(m, "", []string{"a"}), "%v", m)
	}
}

func TestForeign(t *testing.T) {
	for _, host := range []Matcher{measuring, hostMatcher{Contains("a")}} {
		for _, m := range nested(host) {
			testify.True(t, foreign(m), "%v", m)
		}
	}
	for _, ours := range []Matcher{Contains("a"), Equals("a"), Matches("a"), ToolCalled("a"), CommandSucceeds("true")} {
		for _, m := range nested(ours) {
			testify.False(t, foreign(m), "%v", m)
		}
	}
}

func TestAScoreSurvivesAMatcherThatHoldsOne(t *testing.T) {
	for _, m := range []Matcher{measuring, Not(measuring), JSONPath("a", measuring)} {
		got, err := m.Match(t.Context(), Output{Reply: `{"a": 1}`})
		require.NoError(t, err)
		testify.Equal(t, 0.75, got.Score, "%v", m)
	}
}
