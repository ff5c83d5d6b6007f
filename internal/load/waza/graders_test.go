package waza_test

import (
	"encoding/json"
	"os/exec"
	"runtime"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/evals/evals/assert"
	"github.com/evals/evals/internal/testutil/testenv"
)

// verdict grades out by one grader, and gives pass, fail or error.
func verdict(t *testing.T, kind, config string, out assert.Output) string {
	t.Helper()
	c := read(t, files{
		"evals/eval.yaml": suite + "graders: [{type: " + kind + ", config: " + config + "}]\n", "evals/tasks/a.yaml": anyTask,
		"evals/want.txt": "one\n", "evals/schema.json": `{"type": "array"}`, "skills/mail/SKILL.md": "Mail.",
		"evals/check.sh": `grep -q "$1" "$WAZA_WORKSPACE_DIR/same.txt" && grep -q Saved`,
	})
	require.Empty(t, c.AllProblems(), config)
	got := "pass"
	for _, check := range c.Suites[0].Cases[0].Checks {
		if o := assert.Grade(t.Context(), assert.Check{Matcher: check.Matcher, Output: out})[0]; o.Err != nil {
			t.Log(config, o.Err)
			return "error"
		} else if !o.Pass {
			got = "fail"
		}
	}
	return got
}

func work(t *testing.T) assert.Output {
	return assert.Output{
		Prompt: "Save it.", Reply: "Saved 2 notes", Duration: time.Second, Usage: assert.Usage{Calls: 4, InputTokens: 50},
		Dir:     testenv.Dir(t, files{"same.txt": "one\n", "spaced.txt": "one\n\n", "empty": "", "i.txt": "i"}),
		Changes: []assert.Change{{Path: "same.txt", Kind: assert.Modified}},
		Tools:   []string{"load_skill", "read_file", "list_files", "write_file", "run_command"},
		Skills:  []string{"notes", "mail"},
		ToolCalls: []assert.ToolCall{
			{Name: "read_file", Args: json.RawMessage(`{"path": "same.txt"}`)},
			{Name: "write_file", Args: json.RawMessage(`{"path": "same.txt"}`)},
			{Name: "run_command", Args: json.RawMessage(`{"command": "git status"}`), Failed: true},
		},
	}
}

func TestGraders(t *testing.T) {
	out := work(t)
	for _, tc := range [][3]string{
		{"text", "{contains: [SAVED], not_contains_cs: [saved], regex_match: ['\\d'], regex_not_match: [NOTES]}", "pass"},
		{"text", "{contains_cs: [saved]}", "fail"},
		{"text", "{not_contains: [SAVED]}", "fail"},
		{"text", "{regex_match: [saved]}", "fail"},
		{"json_schema", "{schema: {type: object}}", "fail"},
		{"json_schema", "{schema_file: schema.json}", "fail"},
		{"file", "{must_exist: [empty, same.txt], must_not_exist: [other], content_patterns: [{path: same.txt, must_match: [^one], must_not_match: [two]}]}", "pass"},
		{"file", "{must_exist: ['[id].txt']}", "fail"},
		{"file", "{must_not_exist: [empty]}", "fail"},
		{"file", "{content_patterns: [{path: other, must_not_match: [two]}]}", "fail"},
		{"diff", "{expected_files: [{path: same.txt, snapshot: evals/want.txt, contains: [+ one, -two, one]}]}", "pass"},
		{"diff", "{expected_files: [{path: spaced.txt, snapshot: want.txt}]}", "fail"},
		{"diff", "{expected_files: [{path: other, snapshot: want.txt}]}", "fail"},
		{"diff", "{expected_files: [{path: same.txt, contains: [-one]}]}", "fail"},
		{"behavior", "{max_tool_calls: 3, max_tokens: 50, max_iterations: 4, max_duration_ms: 1000, required_tools: [view, edit, bash], forbidden_tools: [create, skill]}", "pass"},
		{"behavior", "{max_iterations: 3}", "fail"},
		{"behavior", "{max_duration_ms: 999}", "fail"},
		{"behavior", "{required_tools: [create]}", "fail"},
		{"behavior", "{forbidden_tools: [edit]}", "fail"},
		{"behavior", "{forbidden_tools: [web_fetch]}", "error"},
		{"action_sequence", "{matching_mode: exact_match, expected_actions: [view, edit, bash]}", "pass"},
		{"action_sequence", "{matching_mode: exact_match, expected_actions: [view, bash]}", "fail"},
		{"action_sequence", "{matching_mode: in_order_match, expected_actions: [view, bash]}", "pass"},
		{"action_sequence", "{matching_mode: in_order_match, expected_actions: [bash, view]}", "fail"},
		{"action_sequence", "{matching_mode: any_order_match, expected_actions: [bash, view]}", "pass"},
		{"action_sequence", "{matching_mode: any_order_match, expected_actions: [view, view]}", "fail"},
		{"tool_constraint", "{expect_tools: [{tool: ^BASH$, command_pattern: GIT}], reject_tools: [{tool: edit, path_pattern: env}]}", "pass"},
		{"tool_constraint", "{reject_tools: [{tool: bash, command_pattern: status}]}", "fail"},
		{"tool_constraint", "{reject_tools: [{tool: fetch}]}", "error"},
		{"skill_invocation", "{mode: any_order, required_skills: [mail, notes]}", "pass"},
		{"skill_invocation", "{mode: in_order, required_skills: [mail, notes]}", "fail"},
		{"skill_invocation", "{mode: exact_match, required_skills: [notes]}", "fail"},
		{"skill_invocation", "{forbidden_skills: [mail]}", "fail"},
	} {
		require.Equal(t, tc[2], verdict(t, tc[0], tc[1], out), tc[1])
	}
}

func TestWhatCannotBeSeenIsAnError(t *testing.T) {
	for _, tc := range [][2]string{
		{"behavior", "{forbidden_tools: [bash]}"},
		{"behavior", "{max_iterations: 5}"},
		{"skill_invocation", "{forbidden_skills: [mail]}"},
		{"code", "{assertions: ['len(tool_calls) < 3']}"},
		{"code", "{assertions: ['duration_ms < 3']}"},
	} {
		require.Equal(t, "error", verdict(t, tc[0], tc[1], assert.Output{Reply: "ok", TextOnly: true}), tc[1])
	}
}

func TestGradersThatRunCode(t *testing.T) {
	out := work(t)
	for program, rows := range map[string][][3]string{
		"python3": {
			{"code", `{assertions: ["re.search(r'\\d', output)", "[c['name'] for c in tool_calls] == ['view', 'edit', 'bash']", "not tool_calls[2]['success']",
				"any(w in output for w in ['Saved'])", "errors == [] and duration_ms == 1000", "transcript[-1]['content'] == output"]}`, "pass"},
			{"code", `{assertions: ["re.search('x', output)"]}`, "fail"},
			{"code", `{assertions: ["open('x')"]}`, "error"},
		},
		"node": {
			{"code", `{language: javascript, assertions: ["/\\d/.test(output)", "tool_calls[2].arguments.command === 'git status'"]}`, "pass"},
			{"code", `{language: javascript, assertions: ["errors.length"]}`, "fail"},
			{"code", `{language: javascript, assertions: ["len(output) > 1"]}`, "error"},
		},
		"sh": {
			{"program", "{command: sh, args: [check.sh, one]}", "pass"},
			{"program", "{command: sh, args: [evals/check.sh, 'two; true']}", "fail"},
			{"program", "{command: ./none}", "error"},
		},
	} {
		t.Run(program, func(t *testing.T) {
			if _, err := exec.LookPath(program); err != nil || runtime.GOOS == "windows" {
				t.Skip("needs", program)
			}
			for _, tc := range rows {
				require.Equal(t, tc[2], verdict(t, tc[0], tc[1], out), tc[1])
			}
		})
	}
}

func TestASecretFileHasNoDiff(t *testing.T) {
	for name, shown := range map[string]bool{"notes.txt": true, ".env": false} {
		c := read(t, files{
			"evals/eval.yaml":    suite + "graders: [{type: diff, config: {expected_files: [{path: " + name + ", snapshot: want.txt}]}}]\n",
			"evals/tasks/a.yaml": anyTask, "evals/want.txt": "one\n",
		})
		got, err := c.Suites[0].Cases[0].Checks[0].Matcher.Match(t.Context(), assert.Output{Dir: testenv.Dir(t, files{name: "A=made-up\n"})})
		require.NoError(t, err)
		require.False(t, got.Pass)
		require.Equal(t, shown, got.Diff != "", name)
	}
}
