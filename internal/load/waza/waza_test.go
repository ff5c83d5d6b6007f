package waza_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/evals/evals/internal/load"
	"github.com/evals/evals/internal/load/spec"
	"github.com/evals/evals/internal/testutil/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

type files = testenv.Files

const (
	skill   = "---\nname: notes\ndescription: Takes notes.\n---\nTake notes.\n"
	head    = "name: notes-eval\nskill: notes\nconfig: {trials_per_task: 2, timeout_seconds: 60, model: claude-x}\n"
	suite   = head + "tasks: [tasks/*.yaml]\n"
	graded  = suite + "graders: [{type: text, config: {contains: [saved]}}]\n"
	anyTask = "id: save\ninputs: {prompt: Save it.}\n"
)

func read(t testing.TB, content files) *spec.Catalog {
	t.Helper()
	content["skills/notes/SKILL.md"] = skill
	c, err := load.Load(testenv.Dir(t, content), load.Options{})
	require.NoError(t, err)
	return c
}

func problems(c *spec.Catalog) string { return fmt.Sprint(c.AllProblems()) }

func names(s *spec.Suite) (names []string) {
	for i := range s.Cases {
		names = append(names, s.Cases[i].Name)
	}
	return names
}

func TestTasksBelongToTheirSuite(t *testing.T) {
	c := read(t, files{
		"evals/n/eval.yaml": graded,
		"evals/n/tasks/a.yaml": `id: save
tags: [quick]
inputs:
  prompt: Save it.
  follow_up_prompts: [Yes.]
  context: {language: go, fixture: start}
  files: [{path: a.txt}, {path: b.txt, content: b}]
expected: {output_contains_any: [x, y], should_trigger: true, behavior: {max_tool_calls: 3}}
`,
		"evals/n/tasks/b.yaml":     "\ufeffname: Plain\r\ntimeout_seconds: 5\r\ninputs:\r\n  prompt_file: b.txt\r\n",
		"evals/n/tasks/b.txt":      "From a file.",
		"evals/n/tasks/off.yaml":   "enabled: no\n" + anyTask,
		"evals/n/tasks/old/c.yaml": anyTask + "expected: {output_contains: [x]}\n",
		"evals/n/fixtures/a.txt":   "a",
		"evals/n/start/s.txt":      "s",
	})
	require.Len(t, c.Suites, 1)
	s := c.Suites[0]
	require.Equal(t, []string{"save", "Plain"}, names(s))
	assert.Equal(t, "[evals/n/tasks/old/c.yaml:1: warning: this task is not run, since no glob under tasks in evals/n/eval.yaml matches it]", problems(c))
	assert.Equal(t, "notes", s.Target.Name)

	a, b := s.Cases[0], s.Cases[1]
	assert.Equal(t, &spec.Row{Path: "evals/n/tasks/a.yaml", Line: 1}, a.Row)
	assert.Equal(t, []spec.Fixture{{Path: ".", From: "evals/n/start"}, {Path: "a.txt", From: "evals/n/fixtures/a.txt"}, {Path: "b.txt", Content: "b"}}, a.Fixtures)
	assert.Equal(t, &spec.Provider{Line: 3, Model: "claude-x", Host: "GitHub Copilot"}, a.Provider)
	assert.Equal(t, &spec.Trigger{Should: true}, a.Trigger)
	assert.Equal(t, []any{2, 2 * time.Minute, "go"}, []any{a.Trials, a.Timeout, a.Vars["language"]})
	require.Len(t, a.Checks, 3)
	assert.Equal(t, []int{2, 2, 0}, []int{a.Checks[0].Turn, a.Checks[1].Turn, a.Checks[2].Turn})
	require.Len(t, b.Checks, 1)
	assert.Equal(t, []any{"From a file.", 5 * time.Second, 0}, []any{b.Prompt, b.Timeout, b.Checks[0].Turn})
}

func TestTaskIsNeverRunWithoutItsSuite(t *testing.T) {
	dir := testenv.Repo(t, files{"evals/eval.yaml": graded, "evals/tasks/a.yaml": anyTask + "expected: {output_contains: [x]}\n"})
	for _, path := range []string{"evals/tasks", "evals/tasks/a.yaml"} {
		c, err := load.Load(filepath.Join(dir, path), load.Options{})
		require.NoError(t, err)
		assert.Equal(t, "[a.yaml:1: error: a waza task runs only with its suite; load ../eval.yaml]", problems(c))
	}
}

func TestASuiteOfAnyNameKeepsItsTasks(t *testing.T) {
	task := anyTask + "expected: {output_contains: [x]}\n"
	c := read(t, files{"evals/smoke.yml": graded, "evals/tasks/a.yaml": task, "evals/tasks/old/b.yaml": task})
	assert.Len(t, c.Suites, 1)
	assert.Contains(t, problems(c), "b.yaml:1: warning: this task is not run, since no glob under tasks in evals/smoke.yml")

	c = read(t, files{"evals/suites/s.yaml": head + "tasks: [../tasks/a.yaml]", "evals/tasks/a.yaml": task, "evals/tasks/b.yaml": task})
	assert.Len(t, c.Suites, 1)
	assert.Contains(t, problems(c), "b.yaml:1: warning: this task is not run")

	c = read(t, files{"evals/eval.yaml": graded + "scenarios: []", "evals/tasks/a.yaml": task})
	assert.Len(t, c.Suites[0].Cases[0].Checks, 2)

	c = read(t, files{"evals/eval.yaml": head + "tasks:\n  - include: tasks/*.yaml\n", "evals/tasks/a.yaml": task})
	assert.Len(t, c.Suites, 1)
	assert.Contains(t, problems(c), "eval.yaml:5: error")
}

func TestSuiteIsKnownByContent(t *testing.T) {
	for _, name := range []string{"qa/[x]/smoke.yml", "qa/[x]/notes.eval.yaml"} {
		c := read(t, files{name: graded, "qa/[x]/tasks/a.yaml": anyTask})
		require.Len(t, c.Suites, 1, name)
		assert.Equal(t, []string{"save"}, names(c.Suites[0]))
	}
	assert.Contains(t, problems(read(t, files{"qa/smoke.yml": suite + "graders: [\n"})), "qa/smoke.yml:6: error: invalid YAML")
	bare := read(t, files{"evals/eval.yaml": "graders: [{type: text, config: {contains: [a]}}]\ntasks:\n  - ./tasks/*\n", "evals/tasks/a.yaml": anyTask})
	assert.Len(t, bare.Suites[0].Cases[0].Checks, 1)
	assert.Empty(t, read(t, files{
		"play.yml":     "- include_role:\n    tasks_from: a.yml\n",
		"Taskfile.yml": "tasks:\n  build: {cmds: [make]}\n",
		"ci.yml":       "tasks:\n  - a.yml\n",
	}).Suites)
}

func TestMistakesAreErrorsOfTheCase(t *testing.T) {
	grader := func(kind, config string) string {
		return anyTask + "graders: [{type: " + kind + ", config: " + config + "}]\n"
	}
	for task, want := range map[string]string{
		"inputs: [":                         "error: invalid YAML",
		"":                                  `:1: error: the file must be "key: value" lines`,
		"inputs: {prompt: ''}":              ":1: error: the task has no prompt",
		"inputs: {prompt_file: ../../.env}": "named like a secret",
		"inputs: {prompt: a, files: [{path: ../x}]}":           "inside the agent's folder",
		"inputs: {prompt: a, files: [{path: x}]}":              `"x" is not in evals/fixtures`,
		"inputs: {prompt: a, context: {fixture: .}}":           "holds this eval file",
		"inputs: {prompt: a, responder: {model: m}}":           `"responder" in inputs is not supported`,
		anyTask + "expected: {output_contain: [x]}":            `:3: error: "output_contain" in expected is not supported`,
		anyTask + "expected: {outcomes: [{type: fast}]}":       `the outcome "fast" is not supported`,
		anyTask + "expected: {output_not_contains: ['(?i)x']}": "looks like a pattern",
		anyTask + "timeout_seconds: soon":                      "whole number",
		grader("llm", "{rubric: r}"):                           `the grader type "llm" is not supported`,
		grader("text", "{}"):                                   "nothing to check",
		grader("text", "{contains: [{a: b}]}"):                 "is not text",
		grader("text", "{regex_match: ['(']}"):                 ":3: error",
		grader("behavior", "{max_tool_calls: 0}"):              "nothing to check",
		grader("code", "{assertions: [x], language: ruby}"):    `"ruby" is not supported`,
		grader("prompt", "{prompt: p, mode: pairwise}"):        `"pairwise" of a prompt grader is not supported`,
		grader("file", "{must_exist: [../x]}"):                 "outside the agent's folder",
		grader("diff", "{expected_files: [{path: a}]}"):        "needs a snapshot",
		grader("action_sequence", "{expected_actions: a}"):     "needs one of the modes",
		grader("skill_invocation", "{forbidden_skills: b}"):    `no skill named "b"`,
	} {
		c := read(t, files{"evals/eval.yaml": graded, "evals/tasks/a.yaml": task, ".env": "KEY=1"})
		require.Len(t, c.Suites[0].Cases, 1, task)
		assert.True(t, spec.HasError(c.Suites[0].Cases[0].Problems), task)
		assert.Contains(t, problems(c), want, task)
	}
}

func TestMistakesOfTheSuite(t *testing.T) {
	for text, want := range map[string]string{
		graded + "hooks: {before_task: [{command: make}]}": `:6: error: "hooks" in a waza suite is not supported`,
		head + "tasks: [none/*.yaml]":                      `:4: error: no task file matches "none/*.yaml"`,
		head + "tasks: [../../*.yaml]":                     "outside the repository",
		head + "tasks: []":                                 "no task to run",
		head + "tasks_from: none.csv":                      `"none.csv" is not beside`,
		suite + "graders: [{type: text, config: {contains: [" + strings.Repeat("a,", 1000) + "]}}]": "limit of 1000 values",
	} {
		assert.Contains(t, problems(read(t, files{"evals/eval.yaml": text, "evals/tasks/a.yaml": anyTask})), want)
	}
}

func TestTasksFromASheet(t *testing.T) {
	c := read(t, files{
		"evals/eval.yaml": head + "tasks_from: rows.csv\nrange: [2, 9]\ninputs: {city: Oslo, day: never}\ngraders: [{type: text, config: {contains: [a]}}]\n",
		"evals/rows.csv":  "id,prompt,day\nleft-out,x,\ntrip,{{.TaskName}}: {{ .Vars.city }} on {{.Vars.day}},{{.Vars.city}}\n,{{.Timestamp}},\n,{{.Vars.town}},\n",
	})
	require.Len(t, c.Suites, 1)
	require.Equal(t, []string{"trip", "row-2", "row-3"}, names(c.Suites[0]))
	assert.Equal(t, "row-1: Oslo on {{.Vars.city}}", c.Suites[0].Cases[0].Prompt)
	assert.Len(t, c.Suites[0].Cases[0].Checks, 1)
	assert.Regexp(t, `^\[evals/rows.csv:4: error: "{{.Timestamp}}" in a prompt is not supported.* evals/rows.csv:5: error: there is no column or input named "town"]$`, problems(c))
}

func TestSheetCannotExpandPastTheLimit(t *testing.T) {
	c := read(t, files{
		"evals/eval.yaml": head + "tasks_from: rows.csv\ninputs: {a: " + strings.Repeat("a", 1<<16) + "}\n",
		"evals/rows.csv":  "prompt\n" + strings.Repeat("{{.Vars.a}}", 1<<13),
	})
	assert.Contains(t, problems(c), "limit of 256 MiB")
}

func TestTriggerAccuracyToleratesOnlyWhatAnyMissAllows(t *testing.T) {
	prompts := func(n int, confidence string) (list string) {
		for i := range n {
			list += fmt.Sprintf("  - {prompt: %s %d, confidence: %[1]s}\n", confidence, i)
		}
		return list
	}
	for _, tc := range []struct {
		high, medium    int
		threshold, want float64
	}{{10, 0, 0.8, 0.8}, {0, 10, 0.75, 0.8}, {5, 5, 0.8, 0.9}, {5, 5, 1, 1}, {5, 5, 0, 0}} {
		c := read(t, files{
			"evals/eval.yaml":          graded + fmt.Sprintf("metrics: [{name: trigger_accuracy, threshold: %g}]\n", tc.threshold),
			"evals/tasks/a.yaml":       anyTask,
			"evals/trigger_tests.yaml": "skill: notes\nshould_trigger_prompts:\n" + prompts(tc.high, "high") + "should_not_trigger_prompts:\n" + prompts(tc.medium, "medium"),
		})
		require.Len(t, c.Suites, 2)
		assert.Equal(t, []float64{0, tc.want}, []float64{c.Suites[0].MinPassRate, c.Suites[1].MinPassRate}, tc)
	}
}

func FuzzLoad(f *testing.F) {
	f.Add(graded, anyTask)
	f.Add(head+"tasks_from: tasks/a.yaml\nrange: [1]\n", "a")
	f.Add(suite+"graders: [a, ~, {type: diff, config: {expected_files: [~]}}, {type: tool_constraint, config: {reject_tools: [~, '(']}}]", "inputs: {files: [~], context: a}\nexpected: {outcomes: [~]}")
	f.Fuzz(func(t *testing.T, suite, task string) {
		for _, p := range read(t, files{"evals/eval.yaml": suite, "evals/tasks/a.yaml": task}).AllProblems() {
			assert.Positive(t, p.Line)
		}
	})
}
