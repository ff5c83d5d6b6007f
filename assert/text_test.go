package assert_test

import (
	"strings"
	"testing"

	testify "github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/evals/evals/assert"
)

func TestText(t *testing.T) {
	const whole, trimmed = `"The RG-40 costs $34.\n"`, `"The RG-40 costs $34."`
	expect(t, reply("The RG-40 costs $34.\n"),
		row{assert.Contains("RG-40"), pass, `contains-cased "RG-40"`, whole},
		row{assert.Contains("rg-40"), fail, `contains-cased "rg-40"`, whole},
		row{assert.ContainsFold("rg-40"), pass, `contains "rg-40"`, whole},
		row{assert.ContainsFold("$43"), fail, `contains "$43"`, whole},
		row{assert.Equals(" The RG-40 costs $34."), pass, "equals " + trimmed, trimmed},
		row{assert.Equals("The RG-40"), fail, `equals "The RG-40"`, trimmed},
		row{assert.Matches(`(?i)rg-\d+`), pass, `matches "rg-\d+"`, whole},
		row{assert.Matches(`rg-\d+`), fail, `matches-cased "rg-\d+"`, whole},
		row{assert.Matches(`(?<=\$)34`), pass, `matches-cased "(?<=\$)34"`, whole},
		row{assert.Matches(`(?i)COSTS (?!\$34)`), fail, `matches "COSTS (?!\$34)"`, whole},
		row{assert.Matches(`(s)t\1`), pass, `matches-cased "(s)t\1"`, whole},
		row{assert.Length(20, 20), pass, "length 20", "20 characters: " + trimmed},
		row{assert.Length(21, -1), fail, "length 21..", "20 characters: " + trimmed},
		row{assert.Length(0, 19), fail, "length 0..19", "20 characters: " + trimmed},
	)
}

func TestTextBeyondASCII(t *testing.T) {
	const found = `"Café Straße"`
	expect(t, reply("Café Straße"),
		row{assert.ContainsFold("CAFE\u0301"), pass, "contains \"CAFE\u0301\"", found},
		row{assert.ContainsFold("cafe"), fail, `contains "cafe"`, found},
		row{assert.ContainsFold("STRASSE"), pass, `contains "STRASSE"`, found},
		row{assert.Length(11, 11), pass, "length 11", "11 characters: " + found},
		row{assert.ContainsFold("é\u00a0s"), pass, `contains "é\u00a0s"`, found},
	)
	expect(t, reply("30\u202fdays"), row{assert.ContainsFold("30 days"), pass, `contains "30 days"`, `"30\u202fdays"`})
}

func TestTextMatchersReadEveryReply(t *testing.T) {
	out := assert.Output{Prompt: "secret", Reply: "one", FollowUps: []assert.Turn{{Prompt: "secret", Reply: "two"}}}
	expect(t, out,
		row{assert.Contains("two"), pass, `contains-cased "two"`, `"one\n\ntwo"`},
		row{assert.Contains("secret"), fail, `contains-cased "secret"`, `"one\n\ntwo"`},
		row{assert.Matches("^two"), fail, `matches-cased "^two"`, `"one\n\ntwo"`},
	)
}

func TestLongReplyIsShownAroundTheHit(t *testing.T) {
	for _, filler := range []string{"ab ", "ẞİ "} { // the second changes its length when folded
		out := reply(strings.Repeat(filler, 500) + "Needle" + strings.Repeat(filler, 500))
		for _, m := range []assert.Matcher{assert.Contains("Needle"), assert.ContainsFold("needle"), assert.Matches("Needle"), assert.Matches("(?<!x)Needle")} {
			got, err := m.Match(t.Context(), out)
			require.NoError(t, err)
			testify.Regexp(t, `^\(after \d+ bytes\) ".*Needle.*" \(and \d+ more bytes\)$`, got.Found, "%v", m)
		}
	}
}

func TestEqualsGivesADiffOfLines(t *testing.T) {
	got, err := assert.Equals("same\nwanted").Match(t.Context(), reply("same\nother"))
	require.NoError(t, err)
	testify.Contains(t, got.Diff, "wanted")
	testify.Contains(t, got.Diff, "other")
}

func TestRunawayPatternIsAnError(t *testing.T) {
	t.Parallel()
	_, err := assert.Not(assert.Matches(`^(?=a)(a|aa|a?a)+\1$`)).Match(t.Context(), reply(strings.Repeat("a", 100)+"!"))
	testify.ErrorContains(t, err, "the pattern backtracks too much")
}

func TestMistakes(t *testing.T) {
	for _, test := range []struct {
		matcher assert.Matcher
		message string
	}{
		{assert.Contains(""), "the text to look for is empty"},
		{assert.ContainsFold(""), "the text to look for is empty"},
		{assert.Matches("(?i)"), "the pattern is empty"},
		{assert.Matches("a("), "the pattern is not a regular expression: missing closing )"},
		{assert.Length(5, 2), "the minimum, 5, is above the maximum, 2"},
		{assert.Length(-1, 2), "the minimum, -1, is negative"},
		{assert.Length(0, -1), "every count is in this range"},
		{assert.JSONEquals("{a: 1}"), "the expected value is not JSON"},
		{assert.JSONSubset(" "), "the expected value is empty"},
		{assert.JSONPath(""), "the path is empty"},
		{assert.JSONPath("$..name"), `the path cannot be read from "..name" on`},
		{assert.JSONPath("items[-1]"), `the path cannot be read from "[-1]" on`},
		{assert.JSONPath("$.a", assert.Contains("")), "the text to look for is empty"},
		{assert.JSONSchema(`{"type": "text"}`), "the schema is not valid"},
		{assert.JSONSchema(`{"$ref": "other.json"}`), `the schema refers to "other.json", and nothing outside it is loaded`},
		{assert.FileExists(" "), "the path is empty"},
		{assert.FileExists("a[b"), "has an unpaired bracket or brace"},
		{assert.FileContains("a", nil), "the matcher is nil"},
		{assert.FileCount("a", 0, -1), "every count is in this range"},
		{assert.CommandSucceeds("\n"), "the command is empty"},
		{assert.ToolCalled(""), "the tool's name is empty"},
		{assert.ToolCalled("a").Times(2, 1), "the minimum, 2, is above the maximum, 1"},
		{assert.ToolCalled("a").With(""), "the value for the arguments is empty"},
		{assert.ToolOrder(), "the list of tools is empty"},
		{assert.ToolOrder("a", ""), "the tool's name is empty"},
		{assert.SkillLoaded(""), "the skill's name is empty"},
		{assert.MaxTokens(0), "the limit must be above zero"},
		{assert.MaxDuration(0), "the limit must be above zero"},
		{assert.MaxToolCalls(-1), "the limit is negative"},
		{assert.All(), "the list of checks is empty"},
		{assert.Any(), "the list of checks is empty"},
		{assert.Not(nil), "the matcher is nil"},
		{assert.Func("x", nil), "the function is nil"},
	} {
		testify.ErrorContains(t, assert.Validate(test.matcher), test.message)
		expectError(t, reply("{}"), test.matcher, test.message)
	}
}
