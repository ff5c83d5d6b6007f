package assert_test

import (
	"fmt"
	"regexp"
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

func TestFoldedChecksSeeThroughTypography(t *testing.T) {
	for text, typed := range map[string]string{
		"I can’t":             "I can't",
		"say “no”":            `say "no"`,
		"RG\u201140":          "RG-40",
		"at −5":               "at -5",
		"ｓｏｒｒｙ ４０":            "sorry 40",
		"sor\u200dr\u00ady":   "sorry",
		"a\u2009b\u3000c":     "a b c",
		"𝐛𝐨𝐥𝐝 ﬁle":            "bold file",
		"wait…":               "wait...",
		"cafe\u200b\u0301 ⚠️": "café ⚠",
	} {
		for _, pair := range [][2]string{{text, typed}, {typed, text}} {
			verdicts(t, reply(pair[0]), pass, assert.ContainsFold(pair[1]))
			verdicts(t, reply(pair[0]), fail, assert.Contains(pair[1]))
		}
		verdicts(t, reply(text), pass, assert.Matches("(?i)^"+regexp.QuoteMeta(typed)+"$"))
	}
	verdicts(t, reply("I can't"), pass, assert.Matches("(?i)can’t"))
	verdicts(t, reply("I can’t, RG\u201140"), pass, assert.Matches(`(?i)can['’]t, rg-\d+`))
	verdicts(t, reply("I can’t"), fail, assert.Matches(`(?i)^(?!.*can't)`), assert.Matches("can't"))
	verdicts(t, reply("10²"), fail, assert.ContainsFold("102"))
}

func TestACheckAboutTypographySeesIt(t *testing.T) {
	marks := []assert.Matcher{
		assert.ContainsFold("—"), assert.ContainsFold("\u200b"), assert.Matches(`(?i)\w—\w`), assert.Matches("(?i)[–—]"),
		assert.Matches(`(?i)\x{2014}`), assert.Matches(`(?i)\p{Cf}`), assert.Not(assert.Matches("(?i)^[^—]*$")), assert.Not(assert.Matches("(?i)^[ -~]*$")),
	}
	verdicts(t, reply("a—b\u200b"), pass, marks...)
	verdicts(t, reply("a-b"), fail, marks...)
}

func TestAccentsAreComposed(t *testing.T) {
	for _, pair := range [][2]string{{"café", "cafe\u0301"}, {"cafe\u0301", "café"}} {
		text, s := pair[0], pair[1]
		verdicts(t, reply(text), pass, assert.Equals(s), assert.Contains(s), assert.Matches(s), assert.Matches("^caf.$"), assert.Length(4, 4))
		verdicts(t, reply(text), fail, assert.Contains("cafe"), assert.Matches("cafe"))
		object := func(s string) string { return fmt.Sprintf("{%+q: %+[1]q}", s) }
		verdicts(t, reply(object(text)), pass, assert.JSONEquals(object(s)), assert.JSONPath("$."+s), assert.JSONSchema(`{"const": `+object(s)+`}`))
	}
}

func TestPatternsKnowAllLetters(t *testing.T) {
	for _, tt := range []struct {
		pattern, text string
		want          bool
	}{
		{`\bdéjà\b`, "du déjà vu", pass},
		{`(?i)\bПРИВЕТ\b`, "ну, привет!", pass},
		{`\bпри\b`, "привет", fail},
		{`\bcaf\b`, "café", fail},
		{`caf\B`, "café", pass},
		{`\bनमस्ते\b`, "नमस्ते जी", pass},
		{`\bsorry\b`, "我很sorry啊", pass},
		{`\bAPI\b`, "API를", pass},
		{`\bStop\b`, "⚠️Stop", pass},
		{`^\w+$`, "żółć", pass},
		{`(?i)^[\w-]+$`, "żó-łć", pass},
		{`(?i)^[^\W\d]+$`, "żółć", pass},
		{`\W`, "żółć", fail},
		{`(?i)[\W_]`, "żółć", fail},
		{`\?$`, "really?\n", pass},
		{`(?i)can't\r\n`, "can’t\r\n", pass},
		{`a$`, "a\nb", fail},
		{`(?<=é)\w`, "éé", pass},
		{`a\sb`, "a\u00a0b", pass},
		{`\\w[\\w]`, `é\ww`, pass},
		{`\b\Qé.\w\E`, `é.\w`, pass},
	} {
		verdicts(t, reply(tt.text), tt.want, assert.Matches(tt.pattern))
	}
	verdicts(t, reply(strings.Repeat("déjà vu ", 25_000)), fail, assert.Matches(`(?i)\b(sorry|désolé)\b`))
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
