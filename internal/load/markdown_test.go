package load

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/evals/evals/internal/load/spec"
)

const wholeMarkdown = `---
name: café
agent: writer  # a comment
model: fast
effort: low
trigger: manual
tags: [copy]
---
# Notes for readers

~~~
## not a case
~~~

## case: first
task: Write a
  short draft.
expect:
  - contains: a: b # [c] \d

  - judge: is kind
    and brief
<!--
  - contains: left out
-->

Why this matters.

## first
expect:
  - valid-json
task: Again.
expect:
  - run: test -n "a b"
`

func TestMarkdown(t *testing.T) {
	c := readOwn(markdownFile, wholeMarkdown, Options{})
	require.Empty(t, problemLines(c))
	assert.Equal(t, []string{
		`first | contains "a: b # [c] \\d" | judge is kind and brief | tags [copy]`,
		`first | valid-json | run "test -n "a b"" | tags [copy]`,
	}, caseLines(c))

	suite := *c.Suites[0]
	first := suite.Cases[0]
	assert.Equal(t, "Write a short draft.", first.Prompt)
	assert.Equal(t, []int{15, 19, 21}, []int{first.Line, first.Checks[0].Line, first.Criteria[0].Line})
	suite.Cases = nil
	assert.Equal(t, spec.Suite{Path: markdownFile, Name: "café", Agent: "writer", SubjectLine: 3, JudgeModel: "fast", JudgeEffort: "low", Manual: true}, suite)
}

func TestMarkdownAsEditorsSaveIt(t *testing.T) {
	assertSurvivesSaving(t, markdownFile, wholeMarkdown)

	tabbed := readOwn(markdownFile, strings.ReplaceAll(strings.ReplaceAll(wholeMarkdown, "\n    ", "\n\t\t"), "\n  ", "\n\t"), Options{})
	assert.Empty(t, problemLines(tabbed))
	assert.Equal(t, caseLines(readOwn(markdownFile, wholeMarkdown, Options{})), caseLines(tabbed))
}

func TestMarkdownTasks(t *testing.T) {
	for written, want := range map[string]string{
		`task: "quoted"`:                           "quoted",
		`task: ' padded '`:                         " padded ",
		`task: say "hi"`:                           `say "hi"`,
		`task: "a" or "b"`:                         `"a" or "b"`,
		`task: 'it's here'`:                        "it's here",
		`task-json: "one\n two"`:                   "one\n two",
		"**Task:** bold":                           "bold",
		"task:\n  below":                           "below",
		"task: list\n  - a\n  - b":                 "list\n- a\n- b",
		"task: >\n  a\n  b\n\n  c":                 "a b\n\nc",
		"task: |\n  a\n\n  - b\n      c\n\n":       "a\n\n- b\n    c",
		"task: |-\n\ta\n\t\tb":                     "a\n\tb",
		"task: |\n  ```\n  ## x\n  expect:\n  ```": "```\n## x\nexpect:\n```",
	} {
		c := readOwn(markdownFile, "## c\n"+written+"\nexpect:\n  - contains: a", Options{})
		assert.Empty(t, problemLines(c), written)
		assert.Equal(t, []string{`c | contains "a"`}, caseLines(c), written)
		assert.Equal(t, want, c.Suites[0].Cases[0].Prompt)
	}
}

func TestMarkdownLists(t *testing.T) {
	const two = `contains "a" | contains "b"`
	for written, want := range map[string]string{
		"expect: # why\n- contains: a\n-contains: b":                        two,
		"  expect:\n  * Contains: a\n      + **contains**: b":               two,
		"expect:\n1. contains: a\n2. [ ] contains: b":                       two,
		"expect:\n- contains: a\n\nProse.\n\n- contains: b":                 two,
		"expect:\n- contains: a\n# why\n- contains: b\n---":                 two,
		"expect:\n- run: |\n    a\n      - b":                               `run "a\n  - b"`,
		"expect:\n- not-contains: 'a # b'":                                  `not-contains "a # b"`,
		"expect:\n- tool-order: a, b":                                       "tool-order a, b",
		"expect:\n- tool-order:\n  - a\n  - b":                              "tool-order a, b",
		"expect:\n- tool-called: a\n  times: 2\n  args: {\"n\": 1}":         `tool-called "a" times 2 with {"n":1}`,
		"expect:\n- file-contains: a.md\n  contains: b":                     `file-contains "a.md" contains "b"`,
		"expect:\n- any:\n  - valid-json\n  - equals: b\n- max-tokens: 100": `any (valid-json, equals "b") | max-tokens 100`,
	} {
		c := readOwn(markdownFile, "## c\ntask: t\n"+written, Options{})
		assert.Empty(t, problemLines(c), written)
		assert.Equal(t, []string{"c | " + want}, caseLines(c), written)
	}
}

const markdownCase = "## c\ntask: t\nexpect:\n  - contains: a\n"

var markdownMistakes = map[string]string{
	"---\nagent: a\n---\n":                         `1: error: the file has no cases; start each with a "## name" heading`,
	"---\nagnet: a\n---\n" + markdownCase:          `2: error: unknown key "agnet" in the frontmatter; did you mean "agent"?`,
	"---\ntrigger: manul\n---\n" + markdownCase:    `2: error: unknown trigger "manul"; did you mean "manual"?`,
	"---\nagent: a\n\n" + markdownCase:             `1: error: the frontmatter has no closing "---" line`,
	"---\nagent: a\nflow: b\n---\n" + markdownCase: "2: warning: the file names both an agent and a flow, and only the flow runs",
	"agent: a\n" + markdownCase:                    `1: error: agent belongs in the frontmatter, between two "---" lines at the very top`,

	"## c\ntask: t":                                `1: error: the case has no checks; list at least one under "expect:"`,
	"## c\nexpect:\n- contains: a":                 `1: error: the case has no task; add "task:" and what to ask`,
	"## c\ntask:\nexpect:\n- contains: a":          "2: error: the task is empty; write it after the colon, or indented below it",
	"## c\ntask: t\nexpcet:\n- contains: a":        `3: error: unknown key "expcet" in a case; did you mean "expect"?`,
	"## c\ntask: t\n- contains: a":                 `3: error: the check is not in a list; put "expect:" on a line above it`,
	"## c\ntask: t\nexpect: [contains: a]":         `3: error: nothing follows "expect:" on its line; list the checks below it, as in "- contains: text"`,
	"## c\ntask: t\nand u\nexpect:\n- contains: a": `3: error: this text is not part of the task; to include it, write "task: |" and indent all of the task below that`,
	markdownCase + "### d\ntask: u":                `6: error: the case already has a task, on line 2; start another case with "## name"`,
	markdownCase + "  - not-contains:":             "5: error: not-contains has no value",
	markdownCase + "  not-contains: b":             `5: error: "not-contains" looks like a check; start it with "- ", under "expect:"`,
	markdownCase + "> - contains: b":               `5: error: the check is in a quotation, where it would not run; remove the ">"`,
	markdownCase + "```\n- contains: b\n```":       "6: error: the check is in a code fence, where it would not run; remove the fence, or indent it under the task",
	markdownCase + "```\n## d":                     "5: error: the code fence is never closed, and hides the rest of the file",
	markdownCase + "<!--\n## d":                    "5: error: the comment is never closed, and hides the rest of the file",
	markdownCase + "<!-- why --> - contains: b":    `5: error: text follows the comment on its line, where it would not be read; give it a line of its own`,
	markdownCase + "  - judge: is kind\nand brief": "6: error: this text is not part of the check above; indent it to include it, or put a blank line before it",
}

func TestMarkdownMistakes(t *testing.T) {
	for text, want := range markdownMistakes {
		c := readOwn(markdownFile, text, Options{})
		assert.Equal(t, []string{markdownFile + ":" + want}, problemLines(c), text)
		for _, one := range c.Suites[0].Cases {
			assert.True(t, len(one.Problems) > 0 || strings.Contains(want, "warning"), "the case would run:\n%s", text)
		}
	}
}

func TestMarkdownThatIsNotRun(t *testing.T) {
	c := fileTree{
		"evals/README.md":  markdownCase,
		"evals/notes.md":   "# Notes\n\nTask: write more evals.\n\n```\n" + markdownCase + "```\n",
		"evals/graded.md":  "---\nagent: a\ntrigger: runs\nsample: 25%\n---\n## c\nexpect:\n- judge: is kind",
		"evals/saved.md":   "---\nagent: a\ninputs: true\n---\n## c\ntask: t",
		"evals/working.md": markdownCase,
	}.load(t, "evals")
	assert.Empty(t, problemLines(c))
	skips := map[string]string{}
	for _, suite := range c.Suites {
		skips[suite.Name] = suite.Skip
	}
	assert.Equal(t, map[string]string{
		"graded":  "the file grades finished runs (trigger: runs), and has no tasks to run",
		"saved":   "the file holds saved tasks (inputs: true), not tests",
		"working": "",
	}, skips)
}

func FuzzMarkdown(f *testing.F) {
	seeds := []string{wholeMarkdown}
	for text := range markdownMistakes {
		seeds = append(seeds, text)
	}
	for _, s := range everySpelling {
		seeds = append(seeds, markdownCase+"  - "+s.yaml)
	}
	fuzzReader(f, markdownFile, seeds...)
}
