package adk_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	check "github.com/evals/evals/assert"
	"github.com/evals/evals/internal/load"
	"github.com/evals/evals/internal/load/spec"
	"github.com/evals/evals/internal/testutil/testenv"
)

const (
	evalSet = `{"eval_set_id": "s", "eval_cases": [{"eval_id": "dice", "final_session_state": {},
"session_input": {"app_name": "a", "user_id": "u", "state": {"who": "Ann", "seen": [1], "n": 2}},
"conversation": [
{"user_content": {"parts": [{"text": "roll", "inline_data": null}]}, "final_response": {"parts": [{"text": "a four"}]},
 "intermediate_data": {"tool_uses": [{"id": "x", "name": "roll", "args": {"sides": 6}}]}},
{"user_content": {"parts": [{"text": "thanks"}]}, "final_response": {"parts": [{"text": "welcome"}]}}]}]}`
	camelSet = `{"evalSetId": "s", "evalCases": [{"evalId": "dice", "conversation": [
{"userContent": {"parts": [{"text": "roll"}]}, "finalResponse": {"parts": [{"text": "a"}, {"text": "four"}]},
 "intermediateData": {"invocationEvents": [{"author": "a", "content": {"parts": [{"text": "so"}, {"functionCall": {"name": "roll", "args": {"sides": 6}}}]}}]}},
{"userContent": {"parts": [{"text": "thanks"}]}, "finalResponse": {"parts": [{"text": "welcome"}]}}]}]}`
	oldTurns = `[{"query": "roll", "reference": "a four", "expected_tool_use": [{"tool_name": "roll", "tool_input": {"sides": 6}}]},
{"query": "thanks", "reference": "welcome", "expected_tool_use": []}]`
	scenario = `{"eval_cases": [{"eval_id": "a", "conversation_scenario": {"starting_prompt": "hi", "conversation_plan": "buy"}}]}`
)

func read(t *testing.T, files testenv.Files) *spec.Catalog {
	t.Helper()
	catalog, err := load.Load(testenv.Dir(t, files), load.Options{})
	require.NoError(t, err)
	return catalog
}

func soleCase(t *testing.T, files testenv.Files) spec.Case {
	t.Helper()
	catalog := read(t, files)
	require.Empty(t, catalog.AllProblems())
	require.Len(t, catalog.Suites, 1)
	require.Nil(t, catalog.Suites[0].Target)
	require.Len(t, catalog.Suites[0].Cases, 1)
	return catalog.Suites[0].Cases[0]
}

func grade(t *testing.T, c spec.Case, out check.Output) (passes []bool) {
	t.Helper()
	for _, each := range c.Checks {
		got, err := each.Matcher.Match(t.Context(), out)
		require.NoError(t, err)
		passes = append(passes, got.Pass)
	}
	return passes
}

func TestEveryShapeIsOneConversation(t *testing.T) {
	for name, text := range map[string]string{
		"tests/fixture/a.test.json": evalSet,
		"app/a.evalset.json":        "\ufeff" + strings.ReplaceAll(camelSet, "\n", "\r\n"),
		"evals/evals.json":          evalSet,
		"app/dice.test.json":        oldTurns,
		"app/old.evalset.json":      `[{"name": "dice", "initial_session": {}, "data": ` + oldTurns + `}]`,
	} {
		t.Run(name, func(t *testing.T) {
			c := soleCase(t, testenv.Files{name: text, "SKILL.md": "---\nname: s\ndescription: d\n---\nbody"})
			assert.Equal(t, []string{"dice", "roll", "thanks"}, append([]string{c.Name, c.Prompt}, c.FollowUps...))
			out := check.Output{Reply: "A four!", FollowUps: []check.Turn{{Reply: "Welcome."}}, ToolCalls: []check.ToolCall{{Name: "roll", Args: []byte(`{"sides":6}`), Turn: 1}}}
			assert.Equal(t, []bool{true, true}, grade(t, c, out))
			out.ToolCalls[0].Turn, out.Reply, out.FollowUps[0].Reply = 2, "welcome", "a four"
			assert.Equal(t, []bool{false, false}, grade(t, c, out), "the right things in the wrong turns")
		})
	}
}

func TestStateScenarioAndJudge(t *testing.T) {
	assert.Equal(t, map[string]string{"who": "Ann", "seen": "[1]", "n": "2"}, soleCase(t, testenv.Files{"a.test.json": evalSet}).Vars)

	c := soleCase(t, testenv.Files{"eval/sets/a.evalset.json": scenario, "eval/eval_config.json": `{"userSimulatorConfig": {"maxAllowedInvocations": 3},
		"criteria": {"rubric_based_final_response_quality_v1": {"threshold": 1, "judgeModelOptions": {"judgeModel": "m"}, "rubrics": [{"rubricContent": {"textProperty": "kind"}}]}}}`})
	assert.Equal(t, &spec.User{Goal: "buy", MaxTurns: 3}, c.User)
	assert.Equal(t, "m", c.Judge.Model)
	assert.Equal(t, "eval/eval_config.json", c.Checks[0].Path)
}

func TestAFileIsFoundWhereverItIs(t *testing.T) {
	for _, name := range []string{"agents/dice/golden.json", "src/test/resources/a.evalset.json", "test_data/a.evalset.json"} {
		assert.Len(t, read(t, testenv.Files{name: evalSet}).Suites, 1, name)
	}
}

func TestAConfigThatLinksToASecretIsNotRead(t *testing.T) {
	dir := testenv.Dir(t, testenv.Files{"a.test.json": evalSet, ".env": `{"hidden": 1}`})
	if err := os.Symlink(".env", filepath.Join(dir, "test_config.json")); err != nil {
		t.Skip(err)
	}
	catalog, err := load.Load(dir, load.Options{})
	require.NoError(t, err)
	assert.True(t, spec.HasError(catalog.AllProblems()))
	assert.NotContains(t, fmt.Sprint(catalog.AllProblems()), "hidden")
}

func TestOtherToolsFilesAreLeft(t *testing.T) {
	catalog := read(t, testenv.Files{
		"src/a.test.json":            `[{"query": "{ user }", "result": 1}]`,
		"app/b.evalset_result.json":  `{"eval_set_id": "s", "eval_case_results": []}`,
		"evals/evals.json":           `{"eval_set_id": "s", "eval_cases": [{"prompt": "a", "expectations": ["b"]}]}`,
		"tests/lib/test_config.json": `{"port": 1}`,
	})
	require.Len(t, catalog.Suites, 1)
	assert.Len(t, catalog.Suites[0].Cases[0].Criteria, 1)
}

func TestTrajectories(t *testing.T) {
	for _, tt := range []struct {
		options, want, made string
		pass                bool
	}{
		{``, `a{"x":1,"y":[2]}`, `a{"y":[2.0],"x":1e0}`, true},
		{``, `a{"x":1}`, `a{"x":"1"}`, false},
		{``, `a{"x":1}`, `a{"x":1,"y":2}`, false},
		{``, `a{"x":9007199254740993}`, `a{"x":9007199254740992}`, false},
		{``, `shell{}`, `bash{}`, false},
		{``, `a{} b{}`, `b{} a{}`, false},
		{``, ``, `a{}`, false},
		{``, ``, ``, true},
		{`,"ignore_args":true`, `a{"x":1}`, `a{"x":2}`, true},
		{`,"ignoreArgs":true`, `a{"x":1}`, `b{"x":1}`, false},
		{`,"match_type":"IN_ORDER"`, `a{} b{}`, `c{} a{} c{} b{}`, true},
		{`,"matchType":1`, `a{} b{}`, `b{} a{}`, false},
		{`,"match_type":"any-order"`, `a{} b{}`, `b{} c{} a{}`, true},
		{`,"match_type":"ANY_ORDER"`, `a{} a{}`, `a{} b{}`, false},
	} {
		var want []string
		for _, call := range strings.Fields(tt.want) {
			name, args, _ := strings.Cut(call, "{")
			want = append(want, fmt.Sprintf(`{"tool_name": %q, "tool_input": {%s}`, name, args))
		}
		var out check.Output
		for _, call := range strings.Fields(tt.made) {
			name, args, _ := strings.Cut(call, "{")
			out.ToolCalls = append(out.ToolCalls, check.ToolCall{Name: name, Args: json.RawMessage("{" + args)})
		}
		c := soleCase(t, testenv.Files{
			"a.test.json":      `[{"query": "q", "expected_tool_use": [` + strings.Join(want, ",") + `]}]`,
			"test_config.json": `{"criteria": {"tool_trajectory_avg_score": {"threshold": 1` + tt.options + `}}}`,
		})
		assert.Equal(t, []bool{tt.pass}, grade(t, c, out), "%+v", tt)
	}
}

func TestUnseenCallsAreErrors(t *testing.T) {
	m := soleCase(t, testenv.Files{"a.test.json": evalSet}).Checks[0].Matcher
	for want, out := range map[string]check.Output{
		"without its arguments": {ToolCalls: []check.ToolCall{{Name: "roll", Turn: 1}}},
		"in which turn":         {ToolCalls: []check.ToolCall{{Name: "roll", Args: []byte(`{"sides":6}`)}}},
		"has no tool":           {Tools: []string{"read_file"}},
		"no whole answer":       {Traffic: check.Traffic{Unfinished: "cut off"}},
	} {
		out.FollowUps = []check.Turn{{}}
		_, err := m.Match(t.Context(), out)
		assert.ErrorContains(t, err, want)
	}
}

func TestResponseScores(t *testing.T) {
	for _, tt := range []struct {
		reference, reply string
		score            float64
	}{
		{"It's refunded, in_full", "it s refunds in full", 1},
		{"the the cat", "the dog", 0.4},
		{"20 m² ﬁle", "２０ m2 file", 1},
		{"straße café", "strasse caf", 0},
		{"你好 7", "再见7", 1.0 / 3},
		{"สวัสดี", "ดี", 0.4},
		{"a", "", 0},
	} {
		c := soleCase(t, testenv.Files{"a.test.json": fmt.Sprintf(`[{"query": "q", "reference": %q}]`, tt.reference)})
		got, err := c.Checks[1].Matcher.Match(t.Context(), check.Output{Reply: tt.reply})
		require.NoError(t, err)
		assert.InDelta(t, tt.score, got.Score, 1e-9, tt.reference)
	}
}

func TestProblems(t *testing.T) {
	edit := func(from, to string) string { return strings.Replace(evalSet, from, to, 1) }
	rubric := func(kind string) string {
		return edit(`"conversation"`, `"rubrics": [{"type": "`+kind+`", "rubric_content": {"text_property": "x"}}], "conversation"`)
	}
	for _, tt := range []struct{ file, criteria, want string }{
		{evalSet[:200], "", "a.test.json:4: error: invalid JSON"},
		{strings.Replace(edit(`"welcome"`, `null`), "a four", "", 1), "", "a.test.json:6: error: response_match_score needs a reference"},
		{edit(`"welcome"`, `""`), `"final_response_match_v2": 1`, "a.test.json:6: error: final_response_match_v2 needs a reference"},
		{edit(`"inline_data": null`, `"inline_data": {"data": "x"}`), "", `a.test.json:4: error: "inline_data" in a user's message is not supported`},
		{edit(`state": {}`, `state": {"a": 1}`), "", `a.test.json:1: error: "final_session_state" in a case is not supported`},
		{edit(`"tool_uses"`, `"tool_use"`), "", `a.test.json:5: error: "tool_use" in intermediate_data is not supported`},
		{edit(`"eval_id"`, `"evalId": "b", "eval_id"`), "", "eval_id in two spellings"},
		{edit(`{"sides": 6}`, `6`), "", "a.test.json:5: error: a tool call's arguments must be an object"},
		{rubric("FINAL_RESPONSE_QUALITY"), "", "a.test.json:3: error: nothing would grade this rubric; add"},
		{rubric("TOOL_USE_QUALITY"), "", "a.test.json:3: error: nothing would grade this rubric: only"},
		{`{"eval_set_id": "s", "eval_cases": [{"eval_id": "a", "conversation": []}]}`, "", "error: the case has no turns"},
		{`{"eval_set_id": "s", "eval_cases": []}`, "", "warning: the file holds no cases"},
		{`{"turns": ` + oldTurns + "}", "", "a.test.json:1: error: the file has ADK's turns in none of its shapes"},
		{scenario, "", "error: tool_trajectory_avg_score needs written turns"},
		{evalSet, ` `, "test_config.json:1: error: the config names no metric"},
		{evalSet, `,`, "test_config.json:1: error: invalid JSON"},
		{evalSet, "\n" + `"safety_v1": 1`, `test_config.json:2: error: the metric "safety_v1" is not supported`},
		{evalSet, `"response_match_score": 80`, "needs a threshold from 0 to 1"},
		{evalSet, `"response_match_score": {}`, "needs a threshold from 0 to 1"},
		{evalSet, `"response_match_score": 0`, "error: nothing could fail"},
		{evalSet, `"tool_trajectory_avg_score": {"threshold": 0.5, "match_type": "IN_ORDER"}`, "error: nothing could fail"},
		{evalSet, `"tool_trajectory_avg_score": {"threshold": 1, "match_type": "SOME"}`, "match_type must be"},
		{evalSet, `"rubric_based_final_response_quality_v1": 1`, "has no rubrics for this turn"},
		{
			"[" + strings.Repeat(`{"query": "q", "reference": "r"},`, 3000) + oldTurns[1:],
			`"rubric_based_final_response_quality_v1": {"threshold": 1, "rubrics": [{"rubric_content": {"text_property": "` + strings.Repeat("x", 100_000) + `"}}]}`,
			"expand to over 256 MiB",
		},
	} {
		files := testenv.Files{"a.test.json": tt.file}
		if tt.criteria != "" {
			files["test_config.json"] = `{"criteria": {` + tt.criteria + `}}`
		}
		catalog := read(t, files)
		assert.Contains(t, fmt.Sprint(catalog.AllProblems()), tt.want)
		for _, suite := range catalog.Suites {
			for _, c := range suite.Cases {
				assert.True(t, spec.HasError(c.Problems), tt.want)
			}
		}
	}
}

func FuzzRead(f *testing.F) {
	for _, seed := range []string{evalSet, camelSet, oldTurns, scenario, `[{"data": [{"query": "a", "expected_tool_use": [null]}, null]}, null]`} {
		f.Add(seed, `{"criteria": {"tool_trajectory_avg_score": {"threshold": 1, "match_type": 2}, "response_match_score": 0.5}}`)
		f.Add(seed, `{"criteria": {"rubric_based_final_response_quality_v1": {"threshold": 1, "rubrics": [null]}}}`)
	}
	f.Fuzz(func(t *testing.T, text, config string) {
		for _, suite := range read(t, testenv.Files{"app/a.evalset.json": text, "app/test_config.json": config}).Suites {
			for _, c := range suite.Cases {
				assert.True(t, spec.HasError(c.Problems) || !spec.ChecksNothing(suite, &c))
			}
		}
	})
}
