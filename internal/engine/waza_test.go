package engine_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/evals/evals/internal/testutil/scripted"
)

func TestWazaSuiteIsRecordedAndReplayed(t *testing.T) {
	task := func(rest string) string { return "inputs: {prompt: Save it., files: [{path: notes.md}]}\n" + rest }
	r := newRig(t, files{
		"skills/notes/SKILL.md": skillFile("notes", "Takes notes.", ""),
		"evals/eval.yaml": `skill: notes
config: {trials_per_task: 1, timeout_seconds: 60, model: claude-x, executor: copilot-sdk}
graders:
  - {type: code, name: replies, config: {assertions: ["len(output) > 4"]}}
tasks: [tasks/*.yaml]
`,
		"evals/fixtures/notes.md": "old\n",
		"evals/tasks/plain.yaml":  task(""),
		"evals/tasks/edits.yaml": task(`expected: {behavior: {required_tools: [edit], forbidden_tools: [create], max_iterations: 2}}
graders:
  - {type: diff, config: {expected_files: [{path: notes.md, contains: [+new, -old]}]}}
  - {type: prompt, config: {prompt: Call set_waza_grade_pass if a note was saved.}}`),
		"evals/tasks/untouched.yaml": task("graders: [{type: diff, config: {expected_files: [{path: notes.md, snapshot: notes.md}]}}]"),
		"evals/tasks/unloaded.yaml":  task("graders: [{type: skill_invocation, config: {required_skills: [notes], mode: any_order}}]"),
		"evals/tasks/judged.yaml":    task("graders: [{type: prompt, config: {prompt: Does the impossible.}}]"),
		"evals/tasks/python.yaml":    task("graders: [{type: code, config: {assertions: [errors == errors]}}]"),
		"evals/tasks/program.yaml":   task("graders: [{type: program, config: {command: 'true'}}]"),
	}).serve(using(scripted.Tool("write_file", "path", "notes.md", "content", "new\n")))

	check := func(got results) {
		t.Helper()
		for name, want := range map[string]string{
			"plain": "pass", "edits": "pass", "untouched": "fail", "unloaded": "fail", "judged": "fail", "python": "skip", "program": "skip",
		} {
			assert.EqualValues(t, want, got.get("notes/content/"+name).Outcome, got.text("notes/content/"+name))
		}
	}
	check(r.record())
	r.server.Close()
	check(r.replay())
	assert.Zero(t, r.paid())
}

func TestEachGraderOfWaza(t *testing.T) {
	all := files{"skills/notes/SKILL.md": skillFile("notes", "Takes notes.", ""), "skills/other/SKILL.md": skillFile("other", "Else.", ""),
		"evals/eval.yaml": "skill: notes\nconfig: {trials_per_task: 1}\ntasks: [tasks/*.yaml]\n"}
	graders := [][3]string{
		{"text", "contains: [SAVED]", "contains_cs: [SAVED]"},
		{"code", `assertions: ["'saved' in output"]`, `assertions: ["len(output) > 99"]`},
		{"behavior", "max_tool_calls: 3, required_tools: [create]", "max_tool_calls: 2"},
		{"prompt", "prompt: Is kind.", "prompt: Is impossible."},
		{"file", "must_exist: [empty.txt], must_not_exist: [no.txt]", "must_not_exist: [empty.txt]"},
		{"diff", "expected_files: [{path: a.txt, contains: [+new]}]", "expected_files: [{path: a.txt, contains: [-new]}]"},
		{"program", "command: grep, args: [saved]", "command: grep, args: [lost]"},
		{"skill_invocation", "required_skills: [notes], mode: exact_match", "required_skills: [notes, other], mode: in_order"},
		{"action_sequence", "expected_actions: [skill, create], matching_mode: in_order_match", "expected_actions: [skill, create], matching_mode: exact_match"},
		{"tool_constraint", "reject_tools: [BASH]", "reject_tools: [{tool: CREATE, path_pattern: a.txt}]"},
		{"json_schema", "schema: {required: [saved]}", "schema: {required: [lost]}"},
	}
	for _, g := range graders {
		for i, outcome := range []string{"pass", "fail"} {
			all["evals/tasks/"+g[0]+"-"+outcome+".yaml"] = "inputs: {prompt: Go.}\ngraders: [{type: " + g[0] + ", config: {" + g[i+1] + "}}]"
		}
	}
	verdicts(t, newRig(t, all).serve(func(req scripted.Request) scripted.Reply {
		switch {
		case req.IsJudge():
			return obliging(req)
		case len(req.Results()) > 0:
			return scripted.Text(`{"saved": true}`)
		}
		return scripted.Calls(scripted.Tool("load_skill", "name", "notes"),
			scripted.Tool("write_file", "path", "a.txt", "content", "new"), scripted.Tool("write_file", "path", "empty.txt", "content", ""))
	}), 2*len(graders))
}

func TestWazaGradesTheLastReply(t *testing.T) {
	r := newRig(t, files{
		"eval.yaml": "config: {trials_per_task: 1}\ntasks: [a.yaml]\ngraders: [{type: text, config: {contains: [saved]}}]\n",
		"a.yaml":    "inputs: {prompt: saved, follow_up_prompts: [lost]}\n",
	}).with(echo)
	assert.Equal(t, map[string]string{"eval/a": "fail"}, r.live().outcomes())
}

func TestTesslChecklistMustBeMetInFull(t *testing.T) {
	checklist := func(items ...string) string {
		return `{"context": "Tests care.", "type": "weighted_checklist", "checklist": [` + strings.Join(items, ",") + `]}`
	}
	const met, missed = `{"name": "a", "description": "Is polite", "max_score": 99}`, `{"name": "b", "description": "Does the impossible", "max_score": 1}`
	r := newRig(t, files{
		"evals/whole/task.md": "Greet.", "evals/whole/criteria.json": checklist(met),
		"evals/nearly/task.md": "Greet.", "evals/nearly/criteria.json": checklist(met, missed),
		"evals/zero/task.md": "Greet.", "evals/zero/criteria.json": checklist(met, strings.Replace(missed, "1", "0", 1)),
		"evals/blank/task.md": "Greet.", "evals/blank/criteria.json": checklist(met, `{"max_score": 1}`),
		"evals/empty/task.md": "Greet.", "evals/empty/criteria.json": checklist(),
		"evals/torn/task.md": "Greet.", "evals/torn/criteria.json": checklist(met, "{"),
	}).serve(obliging)
	assert.Equal(t, map[string]string{
		"whole/whole": "pass", "nearly/nearly": "fail", "zero/zero": "fail",
		"blank/blank": "error invalid", "empty/empty": "error invalid", "evals-torn-criteria.json": "error invalid",
	}, r.live().outcomes())
	agent, _ := r.requests()
	for _, req := range agent {
		assert.NotContains(t, req.Body, "polite")
	}
}
