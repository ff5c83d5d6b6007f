package load

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/evals/evals/internal/load/spec"
)

// caseErrors returns the errors of a catalog's first case.
func caseErrors(t *testing.T, c *spec.Catalog) string {
	t.Helper()
	require.NotEmpty(t, c.Suites)
	require.NotEmpty(t, c.Suites[0].Cases, "%v", problemLines(c))
	var lines []string
	for _, problem := range c.Suites[0].Cases[0].Problems {
		if problem.Severity == spec.Error {
			lines = append(lines, problem.String())
		}
	}
	return strings.Join(lines, "\n")
}

func TestNeedlesThatCannotMatch(t *testing.T) {
	for check, want := range map[string]string{
		"not-contains: `sorry`":                      "backticks around it, which would be looked for too; remove them, or to mean just this, write \"`sorry`\"",
		"not-contains: ```sorry```":                  "backticks",
		"not-contains: sorry | apologies":            "use matches",
		"not-contains: /sorry/":                      "use matches",
		"not-contains: {sorry, apologies}":           "not a list",
		"not-tool-called: [refund]":                  "brackets",
		"tool-called: `refund`":                      "backticks",
		"not-contains: [sorry, apologies]":           "not a list",
		`not-contains: ["sorry"]`:                    "brackets",
		`not-contains: "sorry", "apologies"`:         `write '"sorry", "apologies"'`,
		`not-contains: 'sorry' or 'no'`:              "not a list",
		`not-contains: "sorry" (any case)`:           "closing quote",
		"not-contains: sorry # never":                "comment",
		"not-contains: sorry #never":                 "comment",
		"not-matches: sorry <!-- never -->":          "comment",
		"not-contains: “sorry”":                      "curly quotes",
		"not-equals: ‘no’":                           "curly quotes",
		"not-contains: **sorry**":                    "asterisks",
		"not-contains: sorry|apologies":              "use matches",
		"not-contains: /sorry/i":                     "use matches",
		"not-matches: /sorry/i":                      "slashes",
		`not-matches: "/sorry/"`:                     "slashes",
		`not-matches: "\\bsorry\\b"`:                 "doubled backslash",
		"not-matches: [sorry, apologies]":            "not a list",
		"not-file: a.txt, b.txt":                     "not a list",
		"not-tool-called: `refund`":                  "backticks",
		"not-skill-loaded: “pdf”":                    "curly quotes",
		"not-json-path: `$.key`":                     "backticks",
		"not-any:\n    - contains: a # b":            "comment",
		"not-file-contains: `a`\n    contains: word": "backticks",

		"not-contains: \"`sorry`\"":     "",
		`not-contains: '"a", "b"'`:      "",
		`not-contains: "error": true`:   "",
		"not-contains: |\n    a # b":    "",
		"not-contains: issue #42":       "",
		"not-contains: Sorry, I cannot": "",
		"not-matches: [/]tmp/":          "",
		"matches: /api/v1/":             "",
		"matches: [a-z, ]":              "",
		"equals: [1, 2]":                "",
		"contains: `npm test`":          "",
		"contains: [1, 2, 3]":           "",
		"matches: /api/":                "",
		"not-contains: [REDACTED]":      "",
		"not-contains: [object Object]": "",
		"not-contains: curl | sh":       "",
		"not-contains: /tmp/":           "",
		"not-contains: ```json":         "",
		"contains: [1]":                 "",
	} {
		got := caseErrors(t, readOwn(markdownFile, "## c\ntask: t\nexpect:\n  - "+check, Options{}))
		assert.Contains(t, got, want, check)
		assert.Equal(t, want == "", got == "", "%s: %s", check, got)
	}
}

func TestBlockNeedlesLoseTheirLastNewline(t *testing.T) {
	own := readOwn(yamlFile, "cases:\n- task: t\n  expect:\n  - not-contains: |\n      sorry\n  - not-matches: >\n      no\n", Options{})
	assert.Equal(t, []string{`t | not-contains "sorry" | not-matches "no"`}, caseLines(own))
	other := loadEvalFile(t, "evals.yaml", "- prompt: t\n  must_not_contain: |\n    sorry\n")
	assert.Equal(t, []string{`t | not-contains "sorry"`}, caseLines(other))
}

// withKeys returns a file whose one case has a passing check, and keys on line 2.
func withKeys(keys string) string {
	return `[{"prompt": "p", "must_contain": ["word"],` + "\n" + keys + "}]"
}

func TestWhatMayHoldACheckIsRefused(t *testing.T) {
	const evals = `"evals": [{"prompt": "p", "must_contain": ["word"]}]`
	for text, want := range map[string]string{
		withKeys(`"max_length": 5`):                                                   `"max_length"`,
		withKeys(`"status": 200`):                                                     `"status"`,
		withKeys(`"metadata": {"expected": "billing"}`):                               `"metadata"`,
		withKeys(`"metadata": {"assertions": [{"type": "contains", "value": "a"}]}`):  `"metadata"`,
		"{\n" + `"metadata": {"forbidden_strings": ["a"]}, ` + evals + "}":            `"metadata"`,
		withKeys(`"postconditions": {"a": 1}`):                                        `"postconditions"`,
		withKeys(`"expected_summary": "x"`):                                           `"expected_summary"`,
		withKeys(`"scenario": {"must_contain": "x"}`):                                 `"scenario"`,
		withKeys(`"expected": {"category": "billing"}`):                               `"category"`,
		withKeys(`"validators": ["no_pii"]`):                                          `"no_pii"`,
		withKeys(`"input": "more"`):                                                   `"input" would not be sent`,
		withKeys(`"vars": {"context": "a policy"}`):                                   `"context"`,
		withKeys(`"checks": [{"type": "contains", "value": "a", "min_count": 2}]`):    `"min_count"`,
		withKeys(`"checks": [{"type": "contains", "value": "a", "expect": "gone"}]`):  `"expect"`,
		withKeys(`"checks": [{"type": "contains", "value": "a", "mode": "regex"}]`):   `"mode"`,
		withKeys(`"checks": [{"type": "is_json", "schema": {"type": "array"}}]`):      `"schema"`,
		withKeys(`"checks": [{"type": "is_json", "value": {"type": "array"}}]`):       `"value"`,
		withKeys(`"checks": [{"type": "latency", "threshold": 5}]`):                   `"latency"`,
		withKeys(`"checks": [{"type": "python", "value": "f()", "text": "Is fine"}]`): `"python"`,
		withKeys(`"checks": [{"text": "Is short", "max_words": 5}]`):                  `"max_words"`,
		withKeys(`"checks": [{"text": "Swears", "expected": false}]`):                 `"expected"`,
		withKeys(`"checks": [{"text": "Swears", "points": -5}]`):                      "penalty",
		withKeys(`"checks": [{"script": "check.py"}]`):                                `"script"`,
		withKeys(`"checks": ["word_count:50"]`):                                       `"word_count"`,
		withKeys(`"expected_tool_calls": [{"tool": "a", "times": 2}]`):                `"times"`,
		withKeys(`"must_not_match": ["\bsorry\b"]`):                                   "backspace",
		withKeys(`"must_not_match": ["/sorry/i"]`):                                    "slashes",
		withKeys("\"must_not_contain\": [\"`sorry`\"]"):                               "write the pattern (?:`sorry`)",
		withKeys(`"must_not_contain": ["**sorry**"]`):                                 "asterisks",
		withKeys(`"reject_tools": ["rm, mv"]`):                                        "not a list",
		withKeys(`"must_not_contain": ["{{secret}}"]`):                                "not filled in",
		withKeys(`"expected": "{{ first name }}"`):                                    "not filled in",
		withKeys(`"expected": "{{rows[0]}}"`):                                         "not filled in",
		withKeys(`"expected": "file://answer.txt"`):                                   "not followed",
		withKeys(`"checks": [{"$ref": "#/shared"}]`):                                  "not followed",
		withKeys(`"$ref": "#/shared"`):                                                "not followed",
		"[\n" + `{"prompt": "Translate {{ text }}", "expected": "hola"}]`:             "not filled in",
		"[\n" + `{"turns": [{"content": "a", "must_contain": "b"}]}]`:                 `"must_contain"`,
		"{\n" + `"max_length": 5, ` + evals + "}":                                     `"max_length"`,
		"{\n" + `"validation": {"a": 1}, ` + evals + "}":                              `"validation"`,
		"{\n" + `"negative_patterns": ["a"], ` + evals + "}":                          `"negative_patterns"`,
		"{\n" + `"prompts": ["Say {{prompt}}"], ` + evals + "}":                       `"prompts"`,
		"[{\n" + `"max_length": 5, ` + evals + "}]":                                   `"max_length"`,
		`{"prompt": "p", "must_contain": "a",` + "\n" + `"tests": ["b"]}`:             `"tests"`,
	} {
		got := caseErrors(t, loadEvalFile(t, "evals.json", text))
		assert.Contains(t, got, "evals.json:2: error: ", text)
		assert.Contains(t, got, want, text)
	}
}

func TestWhatAFileAsksForIsGraded(t *testing.T) {
	const answer = "judge The answer is, in substance: "
	for keys, want := range map[string]string{
		`"forbidden_strings": ["sorry"]`:                                       `not-contains "sorry"`,
		`"required_tools": ["refund"]`:                                         `tool-called "refund"`,
		`"expected_tool_calls": []`:                                            "max-tool-calls 0",
		`"expected_files": ["a.md"]`:                                           "a.md",
		`"validators": ["is_json"]`:                                            "valid-json",
		`"checks": [{"is_json": false}]`:                                       "not-valid-json",
		`"checks": [{"text": "Is short", "criteria": "Is polite"}]`:            "judge Is polite | judge Is short",
		`"expected": "billing"`:                                                answer + "billing",
		`"expected": "billing", "rubric": ["Is polite"]`:                       answer + "billing",
		`"expected_output": "billing_issue"`:                                   answer + "billing_issue",
		`"expected_output": "Names the price"`:                                 "judge Names the price",
		`"vars": {"no": "sorry"}, "must_not_contain": "{{ no }}"`:              `not-contains "sorry"`,
		`"vars": {"text": "{{text}}"}, "must_not_match": "{{text}}"`:           `"{{text}}"`,
		`"expectations": ["The template has {{name}}"]`:                        "{{name}}",
		`"must_not_contain": ["[REDACTED]", "**Note**", "${{ secrets.KEY }}"]`: "[REDACTED]",

		`"ticket_url": "x", "createdAt": "y", "live_only": true, "anything": [], "metadata": {"a": 1}`: `contains "word"`,
	} {
		c := loadEvalFile(t, "evals.json", withKeys(keys))
		assert.Empty(t, problemLines(c), keys)
		assert.Contains(t, caseLines(c)[0], want, keys)
	}
}

func TestBracesInACaseAboutTemplates(t *testing.T) {
	for keys, refused := range map[string]bool{
		`"prompt": "Write a template for {{name}}", "must_not_contain": ["{{secret}}"]`:                        true,
		`"prompt": "Write a template", "must_not_include": ["{{secret}}"]`:                                     true,
		`"prompt": "Write a template", "checks": [{"type": "regex", "pattern": "{{secret}}", "negate": true}]`: true,
		`"prompt": "Open /orders?id={{id}}", "must_contain": ["order"]`:                                        true,
		`"prompt": "Fill the template {{name}}", "must_not_contain": ["{{name}}"]`:                             false,
		`"prompt": "Write a template", "must_contain": ["{{name}}"]`:                                           false,
		`"prompt": "Fix style={{color}} in my React code", "must_contain": ["color"]`:                          false,
	} {
		got := caseErrors(t, loadEvalFile(t, "evals.json", "[{"+keys+"}]"))
		assert.Equal(t, refused, strings.Contains(got, "not filled in"), "%s: %s", keys, got)
	}
}

func TestVariablesFillEachCase(t *testing.T) {
	c := loadEvalFile(t, "evals.yaml", `timeout: 5
assert: [{type: contains, value: "{{word}}"}]
cases:
- {prompt: &ask "Say {{text}}", vars: {text: one, word: uno}}
- {prompt: *ask, vars: {text: two, word: dos}}`)
	assert.Empty(t, problemLines(c))
	assert.Equal(t, []string{`say-one | contains "uno" | timeout 5s`, `say-two | contains "dos" | timeout 5s`}, caseLines(c))
}

func TestUngradedLabelsAreReported(t *testing.T) {
	for _, keys := range []string{`"label": "billing"`, `"expected_output": "release_plan", "rubric": ["Is short"]`} {
		assert.Regexp(t, "evals.json:2: warning: .* is not graded", problemLines(loadEvalFile(t, "evals.json", withKeys(keys))))
	}
}

func TestContextIsReportedAsNotSent(t *testing.T) {
	assert.Regexp(t, `evals.json:2: warning: "context" is not sent`, problemLines(loadEvalFile(t, "evals.json", withKeys(`"context": "Returns take a week."`))))
	c := fileTree{"evals/a/task.md": "Do it.", "evals/a/criteria.json": `{"context": "Tests the tone.", "checklist": ["Is polite"]}`}.load(t, ".")
	assert.Len(t, caseLines(c), 1)
	assert.Empty(t, problemLines(c))
}

func TestPlainNotesAreHarmless(t *testing.T) {
	assert.Empty(t, problemLines(loadEvalFile(t, "evals.json", `{"methodology": "Sampled", "total": 1, "evals": `+withKeys(
		`"goal": "Guards the tone", "status": "draft", "focus": "tone", "references": ["a.md"],
		"metadata": {"type": "positive", "expected_minutes": 2}, "_old": {"expected": "a"}`)+"}")))
}

func TestNoteKeys(t *testing.T) {
	root := fileTree{"evals.json": `{"squad": "a", "evals": [{"prompt": "p", "Squad": "a", "checks": [{"type": "contains", "value": "b", "squad": "a"}]}]}`}.write(t)
	c, err := Load(filepath.Join(root, "evals.json"), Options{NoteKeys: []string{"squad"}})
	require.NoError(t, err)
	assert.Empty(t, problemLines(c))
}

func TestTheRestOfASentenceIsNotLost(t *testing.T) {
	for _, text := range []string{
		"task: Name the price\nand the size\nexpect:\n- contains: word",
		"task: t\nexpect:\n- judge: names the price\nand the size",
		"task: t\nexpect:\n- judge: names the price\n\n  and the size",
	} {
		assert.Contains(t, caseErrors(t, readOwn(markdownFile, "## c\n"+text, Options{})), "this text is not part of", text)
	}
}

func TestEmptiedFiles(t *testing.T) {
	c := fileTree{"evals/a.md": "", "evals/b.md": "---\nname: b\n---\n# B\n<!-- gone -->\n", "evals/c.jsonl": "\n", "evals/README.md": "", "evals/notes.md": "Prose."}.load(t, ".")
	const warning = ":1: warning: the file holds no cases; write some, or remove it"
	assert.Equal(t, []string{"evals/a.md" + warning, "evals/b.md" + warning, "evals/c.jsonl" + warning}, problemLines(c))
}
