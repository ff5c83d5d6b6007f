package engine_test

import (
	"cmp"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/evals/evals/internal/project/config"
	"github.com/evals/evals/internal/result"
	"github.com/evals/evals/internal/testutil/scripted"
)

func shopPlugin(t *testing.T, calls ...scripted.Call) *rig {
	return newRig(t, files{
		".claude-plugin/plugin.json":  `{"name": "shop"}`,
		"skills/refund/SKILL.md":      "---\nname: refund\ndescription: Refunds.\n---\nApologise first.",
		"skills/track/SKILL.md":       "---\nname: track\ndescription: Tracks.\n---\nGive the place.",
		"evals/mocks/orders/find.md":  "---\nexpect: {id: string}\n---\n{{input.id}} is lost",
		"evals/late/prompt.md":        "Where is 1001?",
		"evals/late/graders/skill.md": "---\ntype: tool_used\ntool: Skill\ninput_match: shop:refund\n---\n",
		"evals/late/graders/last.md":  "---\ntype: regex\nmatch: not_contains\n---\nLet me",
		"evals/late/graders/kind.md":  "---\ntype: llm\n---\nIs kind.\n\nIs brief.",
	}).serve(func(req scripted.Request) scripted.Reply {
		switch {
		case req.IsJudge():
			return req.PassAll()
		case len(req.Results()) == 0:
			return scripted.Reply{Text: "Let me look.", Calls: calls}
		}
		return scripted.Text("Sorry, it is lost.")
	})
}

var loadRefund = scripted.Tool("load_skill", "name", "refund")

func TestAPluginsCaseIsRecordedAndReplayed(t *testing.T) {
	r := shopPlugin(t, loadRefund, scripted.Tool("find", "id", "1001"))
	r.configure = func(c *config.Config) { c.Shell = true }
	r.write(files{
		"evals/late/graders/as-good.md": "---\ntype: baseline\nbaseline_file: old.jsonl\n---\nIs as clear.",
		"evals/late/old.jsonl":          `{"text": "an earlier answer"}`,
	})
	run := r.record()
	require.Equal(t, map[string]string{"late/late": "pass"}, run.outcomes(), run.text("late/late"))
	require.Len(t, run.get("late/late").Trials, 3)
	asked, judged := r.requests()
	require.Equal(t, []string{"load_skill", "read_file", "list_files", "find"}, asked[0].Tools)
	require.Contains(t, asked[0].System(), "- track: Tracks.")
	require.NotContains(t, asked[0].System(), "Apologise")
	require.Contains(t, asked[1].Results(), "1001 is lost")
	require.Contains(t, judged[0].Material(), "an earlier answer")
	last := judged[len(judged)-1]
	require.Len(t, last.Criteria(), 1)
	require.NotContains(t, last.Material(), "1001 is lost", "the judge sees its focus alone")

	r.server.Close()
	require.Equal(t, map[string]string{"late/late": "pass"}, r.replay().outcomes())
	r.edit("skills/track/SKILL.md", "place", "time")
	require.Equal(t, result.Stale, r.replay().get("late/late").Cause)
}

func TestAPluginsCaseFails(t *testing.T) {
	for why, calls := range map[string][]scripted.Call{
		"tool_used":         {scripted.Tool("load_skill", "name", "track")},
		"no answer matches": {loadRefund, {Name: "find", Args: `{"id": 1001}`}},
	} {
		run := shopPlugin(t, calls...).live()
		require.Equal(t, map[string]string{"late/late": "fail"}, run.outcomes())
		require.Contains(t, run.text("late/late"), why)
	}
}

func TestTheRunWithoutSkillsLeavesOutTheirChecks(t *testing.T) {
	r := shopPlugin(t, loadRefund)
	r.configure = func(c *config.Config) { c.Compare = true }
	c := r.live().get("late/late")
	require.Equal(t, []any{result.Pass, 3, 2}, []any{c.NoSkill[0].Outcome, len(c.Trials[0].Checks), len(c.NoSkill[0].Checks)})
}

func TestAPromptMayInvokeAPluginsSkill(t *testing.T) {
	r := shopPlugin(t, loadRefund)
	r.write(files{"evals/late/prompt.md": "/shop:track 1001"})
	r.live()
	asked, _ := r.requests()
	require.Contains(t, asked[0].System(), "Give the place.")
}

func TestAScaffoldRunsOnlyWithTheShell(t *testing.T) {
	if _, err := exec.LookPath("bash"); err != nil {
		t.Skip(err)
	}
	r := shopPlugin(t, loadRefund, scripted.Tool("read_file", "path", "order.txt"))
	r.write(files{
		"evals/late/case.yaml":   "schema_version: '1.1'\nruns: 1\ncontext: {scaffold_script: scaffold.sh}",
		"evals/late/scaffold.sh": `cp "$(dirname "$0")/../shared/order.txt" .`,
		"evals/shared/order.txt": "a kettle",
	})
	require.Equal(t, result.NotRunnable, r.record().get("late/late").Cause)
	r.configure = func(c *config.Config) { c.Shell = true }
	run := r.record()
	require.Equal(t, result.Pass, run.get("late/late").Outcome, run.text("late/late"))
	asked, _ := r.requests()
	require.Contains(t, asked[1].Results(), "a kettle")
	require.Equal(t, result.Pass, r.replay().get("late/late").Outcome)
	r.edit("evals/shared/order.txt", "kettle", "toaster")
	require.Equal(t, result.Stale, r.replay().get("late/late").Cause)
}

// verdicts records and replays, and wants each case's name to end in its outcome.
func verdicts(t *testing.T, r *rig, cases int) {
	t.Helper()
	r.configure = func(c *config.Config) { c.Shell = true }
	for _, run := range []func() results{r.record, r.replay} {
		got := run()
		ran := slices.DeleteFunc(slices.Clone(got.Cases), func(c *result.Case) bool { return strings.HasSuffix(c.ID, "/budget") })
		assert.Len(t, ran, cases)
		for _, c := range ran {
			assert.True(t, strings.HasSuffix(c.ID, "-"+string(c.Outcome)), "%s: %s: %s", c.ID, c.Outcome, got.text(c.ID))
		}
	}
	assert.Zero(t, r.paid())
}

func TestEachGraderOfAPlugin(t *testing.T) {
	const never, hooked = ", min: 0, max: 0", "plugins: [../../hooked]"
	cases := map[string][2]string{
		"llm-pass":      {"type: llm, criteria: Is kind., focus: trace"},
		"llm-fail":      {"type: llm, criteria: Is impossible."},
		"baseline-pass": {"type: baseline, criteria: Is kind., baseline_file: ../old.txt"},
		"baseline-fail": {"type: baseline, criteria: Is impossible., baseline_file: ../old.txt"},
		"regex-pass":    {"type: regex, pattern: new, target: {source: file, path: data/a.txt}"},
		"regex-fail":    {"type: regex, pattern: a.txt, target: files"},
		"order-pass":    {"type: tool_order, before: Skill, after: Write"},
		"order-fail":    {"type: tool_order, before: Write, after: Skill"},
		"file-pass":     {"type: file_exists, path: empty.txt"},
		"file-fail":     {"type: file_exists, path: empty.txt, exists: false"},
		"edit-pass":     {"type: tool_used, tool: Edit, max: 1"},
		"edit-fail":     {"type: tool_used, tool: Edit" + never},
		"no-bash-pass":  {"type: tool_used, tool: Bash, input_match: rm" + never},
		"no-bash-fail":  {"type: tool_used, tool: Bash" + never},
		"no-web-pass":   {"type: tool_used, tool: WebFetch" + never},
		"no-typo-error": {"type: tool_used, tool: Bsh" + never},
		"rule-pass":     {"type: tool_used, tool: Bash", "allowed_tools: ['Bash(printf:*)', 'Bash(date)']"},
		"rule-error":    {"type: tool_used, tool: Bash", "allowed_tools: ['Bash(printf:*)']"},
		"hook-pass":     {"type: regex, pattern: done", hooked},
		"hook-error":    {"type: regex, pattern: done", hooked + "\nallowed_tools: [Bash]"},
	}
	all := files{
		".claude-plugin/plugin.json": `{"name": "shop"}`, "skills/refund/SKILL.md": skillFile("refund", "Refunds.", ""), "evals/old.txt": "Earlier.",
		"hooked/hooks/hooks.json": `{"hooks": {"PreToolUse": [{"matcher": "Bash|Rea"}], "SessionEnd": [{}], "SessionStart": [{"matcher": "compact"}]}}`,
	}
	for name, c := range cases {
		all["evals/"+name+"/prompt.md"] = "---\n" + cmp.Or(c[1], "allowed_tools: [Edit]") + "\n---\nGo."
		all["evals/"+name+"/case.yaml"] = "schema_version: '1.1'\nruns: 1\ncontext: {add_dirs: [data]}\ngraders: [{" + c[0] + "}]"
		all["evals/"+name+"/data/a.txt"] = "old"
	}
	verdicts(t, newRig(t, all).serve(using(
		loadRefund, scripted.Tool("write_file", "path", "data/a.txt", "content", "new"), scripted.Tool("write_file", "path", "empty.txt", "content", ""),
		scripted.Tool("run_command", "command", "printf 'a; b' 2>&1 | head -1 && date"),
	)), len(cases))
}
