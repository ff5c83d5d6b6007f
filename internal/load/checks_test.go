package load

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/santhosh-tekuri/jsonschema/v6"
	testify "github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gopkg.in/yaml.v3"

	"github.com/evals/evals/assert"
	"github.com/evals/evals/internal/load/native"
	"github.com/evals/evals/internal/load/spec"
)

const markdownFile, yamlFile = "a.md", "a.eval.yaml"

var hostOptions = Options{Matchers: map[string]func(string) (assert.Matcher, error){
	"x-words": func(value string) (assert.Matcher, error) {
		if _, err := strconv.Atoi(value); err != nil {
			return nil, errors.New("want a number, not " + value)
		}
		return assert.Func(value+" words", func(context.Context, assert.Output) (assert.Result, error) { return assert.Result{}, nil }), nil
	},
}}

// readOwn reads decoded text, with no folder around it.
func readOwn(name, text string, options Options) *spec.Catalog {
	return readText(&spec.Catalog{}, name, text, options)
}

// inBothFormats reads a case whose one check is on line 5.
func inBothFormats(check string, options Options) []*spec.Catalog {
	return []*spec.Catalog{
		readOwn(markdownFile, "\n## c\ntask: t\nexpect:\n  - "+check, options),
		readOwn(yamlFile, "cases:\n- name: c\n  task: t\n  expect:\n  - "+check, options),
	}
}

// everySpelling is written so that it is both YAML and markdown.
var everySpelling = []struct{ yaml, want string }{
	{"contains: 007", `contains "007"`},
	{"number: $34.50", "number 34.5"},
	{"number: {value: -3, within: 0.5}", "number -3 within 0.5"},
	{"number: {value: 1e3, within: 5%}", "number 1000 within 5%"},
	{"edit-distance: {value: kitten, max: 2}", `edit-distance "kitten", at most 2`},
	{"rouge-1: {value: a b, min: 57.7%, stem: true}", `rouge-1-stemmed "a b", at least 0.577`},
	{"rouge-2: {value: a b, max: 0.5}", `rouge-2 "a b", at most 0.5`},
	{"rouge-l: {value: a b, min: 0.5, metric: order}", `rouge-l "a b", at least 0.5, as order`},
	{"similar-to: {value: a b, min: 0.8, model: m}", `similar-to "a b" by m, at least 0.8`},
	{"score: {number: 3, max: 1}", "number 3, at most 1"},
	{"mean: {of: [valid-json, {contains: a, weight: 2}], min: 0.5}", `mean (valid-json, contains "a", weight 2), at least 0.5`},
	{"contains-cased: no", `contains-cased "no"`},
	{`equals: "a: b"`, `equals "a: b"`},
	{`matches: '\d+(?!%)'`, `matches "\d+(?!%)"`},
	{"matches-cased: ^A", `matches-cased "^A"`},
	{"length: 3", "length 3"},
	{"length: ..80", "length 0..80"},
	{"length: {min: 2}", "length 2.."},
	{"valid-json", "valid-json"},
	{"valid-json: true", "valid-json"},
	{`json-equals: {"n": 9007199254740993, "s": "1", "z": null}`, `json-equals {"n":9007199254740993,"s":"1","z":null}`},
	{`json-subset: '[true]'`, "json-subset [true]"},
	{`json-schema: {"type": "object"}`, `json-schema {"type":"object"}`},
	{"json-path: $.a", "json-path $.a"},
	{"json-path: {path: $.a, not-equals: 3, length: 1}", `json-path $.a all (not-equals "3", length 1)`},
	{"file: out/*.md", `file "out/*.md"`},
	{"file-contains: {path: a.md, contains: b}", `file-contains "a.md" contains "b"`},
	{"file-count: {path: out, min: 1, max: 2}", `file-count "out" 1..2`},
	{"file-created: a", `file-created "a"`},
	{"file-modified: a", `file-modified "a"`},
	{"file-removed: a", `file-removed "a"`},
	{"file-unchanged: a", `file-unchanged "a"`},
	{`run: grep -q "a b"`, `run "grep -q "a b""`},
	{"tool-called: find", `tool-called "find"`},
	{"tool-called: {name: find, times: 1..2, with: {id: 1}}", `tool-called "find" times 1..2 with {"id":1}`},
	{"tool-called: {name: find, args: {id: one}}", `tool-called "find" with {"id":"one"}`},
	{"tool-order: [a, b]", "tool-order a, b"},
	{"skill-loaded: pdf", `skill-loaded "pdf"`},
	{"max-tokens: 500", "max-tokens 500"},
	{"max-cost: $0.05", "max-cost $0.05"},
	{"max-tool-calls: 0", "max-tool-calls 0"},
	{"max-duration: 90s", "max-duration 1m30s"},
	{"all: [valid-json, contains: a]", `all (valid-json, contains "a")`},
	{"any: [equals: a, not-all: [equals: b]]", `any (equals "a", not-all (equals "b"))`},
	{"grounded", "grounded"},
	{"grounded: 80%", "grounded in at least 80% of its claims"},
	{"grounded: {threshold: 0.5, context: [a, b]}", "grounded in at least 50% of its claims"},
	{"judge: is polite", "judge is polite"},
}

func TestEverySpelling(t *testing.T) {
	manual, err := os.ReadFile("../../docs/checks.md")
	require.NoError(t, err)
	tested := map[string]bool{}
	for _, s := range everySpelling {
		name, _, _ := strings.Cut(s.yaml, ":")
		tested[name] = true
		negated := strings.Replace("not-"+s.want, "not-judge", "judge not", 1)
		for check, want := range map[string]string{s.yaml: s.want, "not-" + s.yaml: negated, "Not_" + s.yaml: negated} {
			for _, c := range inBothFormats(check, Options{}) {
				testify.Empty(t, problemLines(c), check)
				testify.Equal(t, []string{"c | " + want}, caseLines(c))
			}
		}
	}
	for _, name := range native.NewChecks(nil).Names {
		name = strings.TrimPrefix(name, "not-")
		testify.True(t, tested[name], "%s is not tested", name)
		testify.Regexp(t, "`"+name+"[:`]", string(manual), "docs/checks.md lacks a check")
	}
}

func TestSchemaAcceptsEverySpelling(t *testing.T) {
	schema, err := jsonschema.NewCompiler().Compile("../../schema/eval.schema.json")
	require.NoError(t, err)
	for _, s := range everySpelling {
		for _, check := range []string{s.yaml, "not-" + s.yaml} {
			var file any
			require.NoError(t, yaml.Unmarshal([]byte("cases:\n- task: t\n  expect:\n  - "+check), &file))
			testify.NoError(t, schema.Validate(file), check)
		}
	}
}

func assertCheckError(t *testing.T, check string, options Options, message string) {
	t.Helper()
	for _, c := range inBothFormats(check, options) {
		suite := c.Suites[0]
		testify.Equal(t, []spec.Problem{{Path: suite.Path, Line: 5, Severity: spec.Error, Message: message}}, suite.Cases[0].Problems, check)
	}
}

func TestMistakesInChecks(t *testing.T) {
	for check, message := range map[string]string{
		"contians: a":                      `unknown check "contians"; did you mean "contains"?`,
		"not-contain: a":                   `unknown check "not-contain"; did you mean "not-contains"?`,
		"contains a":                       `unknown check "contains a"; a colon follows the check's name, as in "contains: text"`,
		`contains: ""`:                     "contains has no value",
		`judge: " "`:                       "judge has no value",
		"matches: a(":                      "matches: the pattern is not a regular expression: missing closing )",
		"length: short":                    `length takes a count or a range, such as 3, 2..5, 2.. or ..5, not "short"`,
		"length: 5..2":                     "length: the minimum, 5, is above the maximum, 2",
		"valid-json: false":                "valid-json takes no value, or true; the opposite of valid-json is not-valid-json",
		"json-path: $.a equals 3":          `json-path: "$.a equals 3" is more than a path; to check the value, write {path: $.price, equals: 34}`,
		"json-path: {path: a, equal: 3}":   `unknown check "equal"; did you mean "equals"?`,
		"file: ../a":                       `file: the path "../a" is outside the agent's folder`,
		"file-contains: a.md":              "file-contains needs a path and a check, as in {path: notes.md, contains: text}",
		"file-count: out":                  "file-count needs a path and a min or max, as in {path: out/*.md, min: 2}",
		"not-tool-called: a, b":            `not-tool-called: "a, b" is not the name of one tool`,
		"tool-called: {name: a, tiems: 1}": `unknown key "tiems" in tool-called; did you mean "times"?`,
		"tool-called: {name: a, with: 1}":  `tool-called takes the arguments by name, as in with: {"order": "1001"}`,
		"max-tokens: 1k":                   `max-tokens takes a whole number, not "1k"`,
		"max-duration: 30":                 `max-duration takes a time with its unit, such as 30s or 2m, not "30"`,
		"any: []":                          "any: the list of checks is empty",
		"any: [judge: a]":                  "judge cannot be inside another check; list it directly under expect, and put any alternatives in its sentence",
	} {
		assertCheckError(t, check, Options{}, message)
	}
}

func TestHostsChecks(t *testing.T) {
	for _, c := range inBothFormats("any: [not-x-words: 3]", hostOptions) {
		testify.Equal(t, []string{"c | any (not-3 words)"}, caseLines(c))
	}
	assertCheckError(t, `x-words: {"a":1}`, hostOptions, `x-words: want a number, not {"a":1}`)
	assertCheckError(t, "x-wrods: 3", hostOptions, `unknown check "x-wrods"; did you mean "x-words"?`)

	broken := Options{Matchers: map[string]func(string) (assert.Matcher, error){
		"panics":   func(string) (assert.Matcher, error) { panic("boom") },
		"nothing":  func(string) (assert.Matcher, error) { return nil, nil },
		"Contains": hostOptions.Matchers["x-words"],
	}}
	assertCheckError(t, "panics: a", broken, "panics: the registered matcher panicked: boom")
	assertCheckError(t, "nothing: a", broken, "nothing: the matcher is nil")
	assertCheckError(t, "contains: 3", broken, `contains: the matcher registered as "Contains" clashes with the check "contains"; register it under another name`)
}

// assertSurvivesSaving loads text as editors save it, and wants the same cases.
func assertSurvivesSaving(t *testing.T, name, text string) {
	t.Helper()
	describe := func(text string) (lines []string) {
		c := fileTree{"evals/" + name: text, "evals/data.csv": "a,b"}.load(t, "evals")
		require.Empty(t, problemLines(c))
		require.Len(t, c.Suites, 1)
		for _, one := range c.Suites[0].Cases {
			lines = append(lines, fmt.Sprintf("%s %d %q %s", c.Suites[0].Name, one.Line, one.Prompt, caseSummary(&one)))
		}
		return lines
	}
	crlf := strings.ReplaceAll(text, "\n", "\r\n")
	var little, big []byte
	for _, unit := range utf16.Encode([]rune("\uFEFF" + crlf)) {
		little, big = append(little, byte(unit), byte(unit>>8)), append(big, byte(unit>>8), byte(unit))
	}
	want := describe(text)
	for how, saved := range map[string]string{
		"CRLF": crlf, "CR": strings.ReplaceAll(text, "\n", "\r"), "BOM": "\uFEFF" + text,
		"UTF-16LE": string(little), "UTF-16BE": string(big), "no final line end": strings.TrimSpace(text),
	} {
		testify.Equal(t, want, describe(saved), how)
	}
}

// fuzzReader wants each problem on a line of the file, and no case that could
// pass without having been asked or checked.
func fuzzReader(f *testing.F, name string, seeds ...string) {
	for _, seed := range seeds {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		c := readOwn(name, text, hostOptions)
		for _, p := range c.AllProblems() {
			require.Positive(t, p.Line, p)
			require.LessOrEqual(t, p.Line, len(text)+2, p)
			require.NotContains(t, p.Message, "\n")
		}
		for _, suite := range c.Suites {
			require.True(t, len(suite.Cases)+len(suite.Problems) > 0, "the file is silently empty")
			for _, one := range suite.Cases {
				for _, check := range one.Checks {
					require.NoError(t, assert.Validate(check.Matcher))
				}
				if suite.Skip == "" && !strings.Contains(fmt.Sprint(one.Problems), ": error: ") {
					require.NotEmpty(t, strings.TrimSpace(one.Prompt))
					require.True(t, len(one.Checks)+len(one.Criteria) > 0 || one.Trigger != nil, "the case checks nothing")
				}
			}
		}
	})
}

func TestNoExpectedToolCalls(t *testing.T) {
	check := loadEvalFile(t, "evals.json", `[{"prompt": "p", "expected_tool_calls": []}]`).Suites[0].Cases[0].Checks[0]
	for tool, want := range map[string]bool{"load_skill": true, "Skill": true, "run_command": false} {
		result, err := check.Matcher.Match(context.Background(), assert.Output{ToolCalls: []assert.ToolCall{{Name: tool}}})
		require.NoError(t, err)
		testify.Equal(t, want, result.Pass, tool)
	}
}

func TestAHostsMeasureWinsOverOursOfTheSameName(t *testing.T) {
	options := Options{Matchers: map[string]func(string) (assert.Matcher, error){"score": hostOptions.Matchers["x-words"]}}
	for _, catalog := range inBothFormats("score: 3", options) {
		require.Empty(t, catalog.AllProblems())
		require.Equal(t, "3 words", catalog.Suites[0].Cases[0].Checks[0].Matcher.String())
	}
}
