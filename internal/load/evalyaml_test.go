package load

import (
	_ "embed"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/evals/evals/internal/load/spec"
)

//go:embed testdata/every_key.yaml
var everyYAMLKey string

func TestEvalYAML(t *testing.T) {
	c := fileTree{"evals/" + yamlFile: everyYAMLKey, "evals/data.csv": "a,b"}.load(t, "evals")
	require.Empty(t, problemLines(c))
	assert.Equal(t, []string{
		`talks | not-contains "no" | tool-called "find" | contains "first" | contains "third"` +
			` | judge is kind | weight 2 | judge In the reply to the user's message 3: is brief` +
			` | data.csv from data.csv | in/b.csv from data.csv | note.txt holds "hi" | then [Go on. And?]` +
			` | repo in "." | tags [money slow] | timeout 2m0s | threshold 0.5 | trials 3`,
		`Convert this PDF | quiet | not-contains "no" | not-contains "no" | data.csv from data.csv` +
			` | tags [money] | timeout 30s | generated | skip the case is marked skip`,
	}, caseLines(c))

	suite := *c.Suites[0]
	first := suite.Cases[0]
	assert.Equal(t, "One.\n\n  Two.\n", first.Prompt)
	assert.InDelta(t, 0.6, first.PassRate, 1e-9)
	var places [][2]int
	for _, check := range first.Checks {
		places = append(places, [2]int{check.Line, check.Turn})
	}
	assert.Equal(t, [][2]int{{13, 0}, {39, 0}, {31, 1}, {36, 3}}, places, "lines and turns")

	suite.Cases = nil
	assert.Equal(t, spec.Suite{
		Path: yamlFile, Name: "café", Agent: "clerk", SubjectLine: 4, Manual: true,
		JudgeModel: "fast", JudgeEffort: "low", Inputs: []string{"src/**"},
	}, suite)
}

func TestEvalYAMLAsEditorsSaveIt(t *testing.T) { assertSurvivesSaving(t, yamlFile, everyYAMLKey) }

func TestEvalYAMLKeysInAnyStyle(t *testing.T) {
	c := readOwn(yamlFile, "Cases:\n- Task: a\n  followUps: [b]\n  Should-Trigger: yes\n  trials: '2'\n  tags: x, y", Options{})
	assert.Empty(t, problemLines(c))
	assert.Equal(t, "a", c.Suites[0].Name)
	assert.Equal(t, []string{"a | fires | then [b] | tags [x y] | trials 2"}, caseLines(c))
}

const yamlCase = "cases:\n- task: t\n  expect:\n  - contains: a\n"

var yamlMistakes = map[string]string{
	"":                                 `1: error: the file has no cases; list them under "cases:"`,
	"cases:\n- task: t":                `2: error: the case has no checks; list at least one under "expect:"`,
	"cases:\n- expect: [valid-json]":   `2: error: the case has no task; add "task:" and what to ask`,
	"cases:\n- task: t\n  expects: []": `3: error: unknown key "expects" in a case; did you mean "expect"?`,
	"cases:\n\t- task: t":              "2: error: invalid YAML: found character that cannot start any token; indent with spaces, not tabs, and quote a value that starts with @, % or `",

	yamlCase + "agnet: a":                  `5: error: unknown key "agnet" in the file; did you mean "agent"?`,
	yamlCase + "agent: a\nflow: b":         "5: error: the file names both an agent and a flow; keep one",
	yamlCase + "trigger: manul":            `5: error: unknown trigger "manul"; did you mean "manual"?`,
	yamlCase + "inputs: [../a]":            `5: error: inputs takes globs from the repository's root, not "../a"`,
	yamlCase + "---\n" + yamlCase:          "5: error: a second YAML document starts here; give each one its own file",
	yamlCase + "  expect: [valid-json]":    "5: error: a case has expect twice; keep one",
	yamlCase + "  trials: 0":               `5: error: trials takes a whole number above 0, not "0"`,
	yamlCase + "  pass_rate: 80":           `5: error: pass_rate takes a share above 0 and up to 1, such as 0.8 or 80%, not "80"`,
	yamlCase + "    equals: b":             `5: error: "equals" shares its "-" with "contains"; give each check its own, or indent a check's fields further`,
	yamlCase + "    weight: 2":             "5: error: only a judge has a weight; every other check must pass",
	yamlCase + "  - contains: #1":          `5: error: contains has no value; quote one that starts with "#"`,
	yamlCase + "  - contains: order #1":    `5: error: contains: YAML drops "#1" as a comment; quote the value, or put a space after a comment's "#"`,
	yamlCase + "  - run: ! grep a":         `5: error: run: YAML drops a first word that starts with "!"; quote the value`,
	yamlCase + "  - not-contains: [a, b]":  `5: error: not-contains takes text, not a list or a map; quote text that starts with [ or {, or holds ": "`,
	yamlCase + `  - not-matches: "\bno\b"`: `5: error: not-matches: "\bno\b" has a control character, since in double quotes \b is a backspace and \f a form feed; double the backslash, or in YAML use single quotes`,

	yamlCase + "  expect_first: [tool-called: a]":                        "5: error: tool-called is about the whole conversation, not one reply; move it to the case's expect",
	yamlCase + "  follow_ups: [{task: b, expect: [any: [not-file: a]]}]": "5: error: not-file is about the whole conversation, not one reply; move it to the case's expect",
	yamlCase + "  fixtures: [{path: ../a, content: b}]":                  `5: error: the fixture's path "../a" is not inside the agent's folder`,
	yamlCase + "  fixtures: [gone.csv]":                                  `5: error: the fixture "gone.csv" is not beside this file or in a folder above it; add it, or correct the path`,
}

func TestEvalYAMLMistakes(t *testing.T) {
	for text, want := range yamlMistakes {
		c := fileTree{yamlFile: text}.load(t, ".")
		assert.Equal(t, []string{yamlFile + ":" + want}, problemLines(c), text)
		for _, one := range c.Suites[0].Cases {
			assert.NotEmpty(t, one.Problems, "the case would run:\n%s", text)
		}
	}
}

func TestEvalYAMLMistakeStaysInItsCase(t *testing.T) {
	cases := readOwn(yamlFile, "cases:\n- {task: a, expect_first: [contians: a]}\n- {task: b, expect: [file: a]}", Options{}).Suites[0].Cases
	assert.Len(t, cases[0].Problems, 1)
	assert.Empty(t, cases[1].Problems)
}

func FuzzEvalYAML(f *testing.F) {
	seeds := []string{everyYAMLKey}
	for text := range yamlMistakes {
		seeds = append(seeds, text)
	}
	for _, s := range everySpelling {
		seeds = append(seeds, yamlCase+"  - "+s.yaml)
	}
	fuzzReader(f, yamlFile, seeds...)
}
