package claudeplugin_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/evals/evals/assert"
	"github.com/evals/evals/internal/agents"
	"github.com/evals/evals/internal/agents/mock"
	"github.com/evals/evals/internal/load"
	"github.com/evals/evals/internal/load/spec"
	"github.com/evals/evals/internal/testutil/testenv"
)

type files = testenv.Files

const (
	prompt = "evals/a/prompt.md"
	yaml   = "evals/a/case.yaml"
	grader = "evals/a/graders/g.md"
	find   = "evals/mocks/orders/find.md"
)

func front(lines string) string { return "---\n" + lines + "\n---\n" }

// plugin returns the folder of a plugin with two skills and a case, and more files over those.
func plugin(t testing.TB, more files) string {
	all := files{
		".claude-plugin/plugin.json": `{"name": "shop"}`,
		"skills/refund/SKILL.md":     front("name: refund\ndescription: Refunds.") + "Refund it.",
		"skills/track/SKILL.md":      front("name: track\ndescription: Tracks.") + "Track it.",
		prompt:                       "Where is 1001?",
		grader:                       front("type: regex\npattern: lost"),
	}
	maps.Copy(all, more)
	maps.DeleteFunc(all, func(_, text string) bool { return text == "" })
	return testenv.Dir(t, all)
}

func read(t testing.TB, path string) *spec.Catalog {
	catalog, err := load.Load(path, load.Options{})
	require.NoError(t, err)
	return catalog
}

func soleCase(t *testing.T, more files) spec.Case {
	catalog := read(t, plugin(t, more))
	require.Empty(t, catalog.AllProblems())
	require.Len(t, catalog.Suites, 1)
	return catalog.Suites[0].Cases[0]
}

func TestDefaults(t *testing.T) {
	c := soleCase(t, nil)
	require.Equal(t, []any{"a", 3, 10, 5 * time.Minute, true, true}, []any{c.Name, c.Trials, c.Generation.MaxTurns, c.Timeout, c.NoShell, c.ReadOnly})
	require.Equal(t, []string{"skills/refund", "skills/track"}, c.Skills)
}

func TestPromptWinsOverCaseFile(t *testing.T) {
	c := soleCase(t, files{
		prompt: "\ufeff---\r\nruns: 2\r\nallowed_tools: ['Bash(git:*)']\r\n---\r\n\r\nHello {{x}}\r\n",
		yaml: `schema_version: "1.1"
name: named
runs: 5
execution: {prompt: other, max_turns: 4, append_system_prompt: Be brief., env: {EVAL_A: b}}
context: {history_file: h.jsonl, add_dirs: [data]}
graders: [{name: first, type: file_exists, path: a.txt}]`,
		"evals/a/h.jsonl":         `{"type":"summary"}` + "\n" + `{"message":{"role":"user","content":"hi"}}` + "\n" + `{"message":{"role":"assistant","content":[{"type":"text","text":"yes?"}]}}`,
		"evals/a/data/evals.json": `[{"prompt": "p", "expectations": ["is no case of ours"]}]`,
	})
	require.Equal(t, []any{"named", "Hello {{x}}", "Be brief.", 2, 4, false, false}, []any{c.Name, c.Prompt, c.Instructions, c.Trials, c.Generation.MaxTurns, c.NoShell, c.ReadOnly})
	require.Equal(t, []assert.Turn{{Prompt: "hi", Reply: "yes?"}}, c.History)
	require.Equal(t, map[string]string{"EVAL_A": "b"}, c.World.Env)
	require.Equal(t, []spec.Fixture{{Path: "data", From: "evals/a/data"}}, c.Fixtures)
	require.Equal(t, []string{yaml, grader}, []string{c.Checks[0].Path, c.Checks[1].Path})
}

func TestWhatIsACase(t *testing.T) {
	g := front("type: llm") + "Is kind."
	dir := plugin(t, files{
		".claude-plugin/plugin.json": `{"name": "shop", "experimental": {"evals": "qa"}}`,
		"qa/x/y/prompt.md":           "Hi", "qa/x/y/graders/g.md": g,
		"qa/x/y/inner/prompt.md": "Hi", "qa/x/y/inner/graders/g.md": g,
		"qa/ungraded/prompt.md":  front("runs: 1") + "Hi",
		"qa/results/1/prompt.md": "Hi", "qa/results/1/graders/g.md": g,
		"evals/history/prompt.md": "Hi", "evals/history/graders/g.md": g,
		"evals/resources/prompt.md": "Hi", "evals/resources/graders/g.md": g,
		"evals/templates/b/prompt.md": "Hi", "evals/templates/b/graders/g.md": g,
		"docs/prompt.md": "Not a case.", "docs/law/case.yaml": "schema_version: 1\ncourt: high",
	})
	var paths []string
	for _, suite := range read(t, dir).Suites {
		paths = append(paths, suite.Path)
	}
	require.Equal(t, []string{prompt, "evals/history/prompt.md", "evals/resources/prompt.md", "evals/templates/b/prompt.md", "qa/ungraded/prompt.md", "qa/x/y/prompt.md"}, paths)
	for _, part := range []string{"evals", prompt} {
		require.Len(t, read(t, filepath.Join(dir, part)).Neighbours, 2, "the plugin's skills, from %s", part)
	}
}

func TestOneTextMayListSeveralTools(t *testing.T) {
	require.False(t, soleCase(t, files{prompt: front("allowed_tools: Read, Bash") + "Hi"}).NoShell)
}

func TestAGuardIsNeverTheOnlyCheck(t *testing.T) {
	c := soleCase(t, files{prompt: front("allowed_tools: ['Bash(git:*)']") + "Hi", grader: front("type: tool_used\ntool: Skill")})
	require.True(t, c.Checks[1].NeedsSkill)
}

func TestABlankMessageIsNotTheLast(t *testing.T) {
	require.Equal(t, "fail", verdict(t, "type: regex; pattern: lost; match: not_contains", assert.Output{Reply: "lost\n\n ", LastMessage: " "}))
}

func TestAScaffoldGoesStaleWithWhatItUses(t *testing.T) {
	values := func(edited string) []string {
		all := files{
			yaml:                "schema_version: '1.1'\ncontext: {scaffold_script: s.sh}",
			"evals/a/s.sh":      `HERE=$(dirname "$0"); . "$HERE/../b/lib.sh"; cp "$HERE"/README.md src/`,
			"evals/b/lib.sh":    `cp "${ROOT}/data/"*.csv "$(dirname "$0")/../../one.txt" .`,
			"evals/b/prompt.md": "Hi", "evals/b/graders/g.md": front("type: llm") + "Is kind.",
			"evals/a/README.md": "a", "evals/a/app/README.md": "a", "data/a.csv": "a", "one.txt": "a", "src/a.go": "a",
		}
		all[edited] += " # edited"
		return read(t, plugin(t, all)).Suites[0].Cases[0].World.Setup[0].Values
	}
	before := values("other.txt")
	for file, stale := range map[string]bool{
		"evals/a/s.sh": true, "evals/b/lib.sh": true, "evals/a/README.md": true, "evals/a/app/README.md": true, "data/a.csv": true, "one.txt": true,
		"src/a.go": false, "evals/b/prompt.md": false, yaml: false,
	} {
		require.Equal(t, stale, !slices.Equal(before, values(file)), file)
	}
}

func TestSlashCommands(t *testing.T) {
	require.Equal(t, "skills/track", soleCase(t, files{prompt: "/shop:track 1001"}).Follow)
	require.Equal(t, "Find 1001 now.", soleCase(t, files{prompt: "/where 1001", "commands/where.md": front("description: Finds.") + "Find $ARGUMENTS now."}).Prompt)
}

func TestProblems(t *testing.T) {
	context := func(line string) string { return "schema_version: '1.1'\ncontext:\n  " + line }
	for want, more := range map[string]files{
		`prompt.md:2: error: the key "max_turn" is not supported here; did you mean`: {prompt: front("max_turn: 1") + "Hi"},
		"prompt.md:2: error: runs must be a whole number from 1 to 50":               {prompt: front("runs: 0") + "Hi"},
		"prompt.md:1: error: the frontmatter has no closing":                         {prompt: "---\nruns: 1"},
		"prompt.md:1: error: the case has no prompt":                                 {prompt: front("runs: 1")},
		"prompt.md:1: error: the case has no grader":                                 {prompt: front("runs: 1") + "Hi", grader: ""},
		"prompt.md:1: error: the plugin has no skill or command":                     {prompt: "/compact"},
		`prompt.md:2: error: env cannot set "PATH"`:                                  {prompt: front("env: {PATH: x}") + "Hi"},
		"prompt.md:2: error: disallowed_tools":                                       {prompt: front("disallowed_tools: [Read]") + "Hi"},
		"error: invalid YAML":                                                        {prompt: "", grader: "", yaml: "schema_version: '1.1'\nexecution:\n  prompt: [a"},
		"case.yaml:1: error: only schema_version 1.x":                                {yaml: "schema_version: '2.0'"},
		"case.yaml:3: error: history_file must be a relative path":                   {yaml: context("history_file: ../../../x")},
		"it is named like a secret":                                                  {yaml: context("history_file: .env"), "evals/a/.env": "A=b"},
		"case.yaml:3: error: scaffold_script: cannot use":                            {yaml: context("scaffold_script: no.sh")},
		"case.yaml:3: error: add_dirs":                                               {yaml: context("add_dirs: [graders]")},
		"h.jsonl:1: error: a history may hold only text":                             {yaml: context("history_file: h.jsonl"), "evals/a/h.jsonl": `{"role":"assistant","content":[{"type":"tool_use"}]}`},
		"h.md:1: error: a grader's type must be":                                     {"evals/a/graders/h.md": "Is kind."},
		"g.md:3: error: the pattern is not a JavaScript":                             {grader: front("type: regex\npattern: (")},
		"g.md:4: error: max is below min":                                            {grader: front("type: tool_used\ntool: Read\nmax: 0")},
		"g.md:4: error: min: 0 with no max":                                          {grader: front("type: tool_used\ntool: Read\nmin: 0")},
		"g.md:3: error: the agent cannot call Bash":                                  {grader: front("type: tool_used\ntool: Bash")},
		"g.md:3: error: no mock answers":                                             {grader: front("type: tool_used\ntool: mcp__plugin_shop_orders__find\nmin: 0\nmax: 0")},
		"g.md:4: error: input_match fits none":                                       {grader: front("type: tool_used\ntool: Skill\ninput_match: refnud\nmin: 0\nmax: 0")},
		"find.md:2: error: a mock that a model plays":                                {find: front("type: agent") + "Be a shop."},
		"find.md:1: error: {{file:}} must be a relative path":                        {find: "{{file:../../../../x}}"},
		`hooks.json:1: error: a plugin's "Stop" hook is not supported`:               {"hooks/hooks.json": `{"hooks": {"Stop": [{}]}}`},
		`more.json:1: error: a plugin's "SessionStart" hook`:                         {".claude-plugin/plugin.json": `{"hooks": "./more.json"}`, "more.json": `{"hooks": {"SessionStart": [{"matcher": "*"}]}}`},
		`plugin.json:1: error: a plugin's "UserPromptSubmit" hook`:                   {".claude-plugin/plugin.json": `{"hooks": {"UserPromptSubmit": [{}]}}`},
		"hooks.json:1: error: the plugin's hooks are not valid JSON":                 {"hooks/hooks.json": `{"hooks": `},
	} {
		catalog := read(t, plugin(t, more))
		require.Len(t, catalog.Suites, 1, want)
		require.Contains(t, fmt.Sprint(catalog.Suites[0].Cases[0].Problems), want)
	}
}

func TestALinkToASecretIsNotRead(t *testing.T) {
	dir := plugin(t, files{".env": "KEY=hidden", find: "{{file:data.txt}}"})
	if err := os.Symlink(filepath.Join(dir, ".env"), filepath.Join(dir, "evals/mocks/orders/data.txt")); err != nil {
		t.Skip(err)
	}
	c := read(t, dir).Suites[0].Cases[0]
	require.True(t, spec.HasError(c.Problems))
	require.NotContains(t, fmt.Sprint(c.Tools), "hidden")
}

func TestMocks(t *testing.T) {
	c := soleCase(t, files{
		find:                              front("type: agent"),
		"evals/mocks/orders/_tools.json":  `{"tools": [{"name": "find", "description": "Finds.", "inputSchema": {"type": "object"}}]}`,
		"evals/mocks/orders/replace.md":   front("error: true") + "no {{input.a.b}}",
		"evals/a/mocks/orders/find.md":    front("expect: {id: /^10/, n: ['2', 3], on: boolean}") + "order {{input.id}} [{{input.none}}] {{file:f/{input.id}.txt}}",
		"evals/a/mocks/orders/f/1001.txt": "lost {{input.id}}",
	})
	tools := mock.Start(c.Tools)
	require.Equal(t, []string{"find", "orders__replace"}, agents.ToolNames(tools))
	require.Equal(t, []string{"Finds.", `{"type":"object"}`}, []string{tools[0].Description, string(tools[0].Parameters)})
	call := func(tool int, args string) (string, error) {
		return tools[tool].Call(t.Context(), json.RawMessage(args))
	}

	got, err := call(0, `{"id":"1001","n":2,"on":true}`)
	require.NoError(t, err)
	require.Equal(t, "order 1001 [] lost {{input.id}}", got)
	_, err = call(0, `{"id":"1002","n":2,"on":true}`)
	require.True(t, err != nil && !agents.Fatal(err), "a missing file is the tool's error")
	for _, miss := range []string{`{"id":"2001","n":2,"on":true}`, `{"id":"1001","n":4,"on":true}`, `{"id":"1001","n":2,"on":"true"}`, `{}`} {
		_, err = call(0, miss)
		require.True(t, agents.Fatal(err), miss)
	}
	_, err = call(1, `{"a":{"b":7}}`)
	require.EqualError(t, err, "no 7")
}

// verdict returns pass, fail or error.
func verdict(t *testing.T, lines string, out assert.Output) string {
	c := soleCase(t, files{prompt: front("allowed_tools: [Bash]") + "Hi", grader: front(strings.ReplaceAll(lines, "; ", "\n")), find: "lost"})
	switch result, err := c.Checks[0].Matcher.Match(t.Context(), out); {
	case err != nil:
		return "error"
	case result.Pass:
		return "pass"
	}
	return "fail"
}

func calls(namesAndArgs ...string) (all []assert.ToolCall) {
	for i := 0; i < len(namesAndArgs); i += 2 {
		all = append(all, assert.ToolCall{Name: namesAndArgs[i], Args: json.RawMessage(namesAndArgs[i+1])})
	}
	return all
}

func TestGradersMeanTheSameForEveryAgent(t *testing.T) {
	const id = `{"id":"1001"}`
	outputs := map[string]assert.Output{
		"openai": {Tools: []string{"load_skill", "write_file", "run_command"}, ToolCalls: calls("load_skill", `{"name":"refund"}`, "find", id, "run_command", `{"command":"git log"}`, "write_file", `{"path":"a.md"}`)},
		"claude": {Tools: []string{"Skill", "Write", "Bash"}, ToolCalls: calls("Skill", `{"skill":"/plugin:refund"}`, "find", id, "Bash", `{"command":"git log"}`, "Write", `{"file_path":"a.md"}`)},
		"gemini": {Tools: []string{"activate_skill", "write_file", "run_shell_command"}, ToolCalls: calls("activate_skill", `{"name":"refund"}`, "find", id, "run_shell_command", `{"command":"git log"}`, "write_file", `{"file_path":"a.md"}`)},
		"codex":  {Tools: []string{"command_execution", "file_change"}, ToolCalls: calls("command_execution", `{"command":"cat refund/SKILL.md"}`, "find", id, "command_execution", `{"command":"/bin/bash -lc 'git log'"}`, "file_change", `{"changes":[{"path":"a.md"}]}`)},
		"host":   {ToolCalls: calls("find", id, "bash", `{"command":"git log"}`, "write_file", `{"path":"a.md"}`)},
	}
	for lines, want := range map[string]string{
		`type: tool_used; tool: Skill; input_match: '"skill"\s*:\s*"shop:refund"'; max: 1`:           "pass",
		`type: tool_used; tool: Skill; input_match: '"skill":"refund"'; min: 0; max: 0`:              "fail",
		`type: tool_used; tool: Skill; input_match: track; min: 0; max: 0`:                           "pass",
		`type: tool_used; tool: Bash; input_match: '"command":"git log'`:                             "pass",
		`type: tool_used; tool: Write; input_match: '"file_path":"a\.md"'; min: 0; max: 0`:           "fail",
		`type: tool_used; tool: mcp__plugin_shop_orders__find; input_match: '1001'`:                  "pass",
		`type: tool_used; tool: mcp__plugin_shop_orders__find; min: 2`:                               "fail",
		`type: tool_order; before: Skill; after: {tool: mcp__plugin_shop_orders__find}`:              "pass",
		`type: tool_order; before: Write; after: Skill`:                                              "fail",
		`type: tool_order; before: Skill; after: Skill`:                                              "fail",
		`type: regex; target: trace; pattern: '"name":"Skill","input":\{"skill":"shop:refund"'`:      "pass",
		`type: regex; target: mock_calls; pattern: '"tool":"mcp__plugin_shop_orders__find","input"'`: "pass",
		`type: regex; pattern: Let me`:                                                               "fail",
		`type: regex; pattern: order`:                                                                "fail",
		`type: regex; pattern: o; flags: i; match: 'count:2'`:                                        "pass",
		`type: regex; pattern: o; flags: i; match: 'count:1'`:                                        "fail",
		`type: regex; pattern: lost; match: not_contains`:                                            "fail",
		`type: regex; target: files; pattern: '^a\.md$'`:                                             "pass",
		`type: regex; target: {source: file, path: a.md}; pattern: Sorry`:                            "pass",
		`type: regex; target: {source: file, path: no.md}; pattern: x; match: not_contains`:          "fail",
		`type: file_exists; path: '*.md'`:                                                            "pass",
		`type: file_exists; path: old.txt`:                                                           "fail",
		`type: file_exists; path: a.md; exists: false`:                                               "fail",
	} {
		for agent, out := range outputs {
			out.Reply, out.LastMessage, out.Skills, out.Traffic.Provided = "Let me look.\n\nOrder lost.", "Order lost.", []string{"refund"}, []string{"find"}
			out.Dir = testenv.Dir(t, files{"a.md": "Sorry", "old.txt": "x"})
			if out.Changes = []assert.Change{{Path: "a.md", Kind: assert.Created}, {Path: "old.txt", Kind: assert.Modified}}; out.Tools != nil {
				out.Tools = append(out.Tools, "find")
			}
			require.Equal(t, want, verdict(t, lines, out), "%s: %s", agent, lines)
		}
	}
}

func TestNeverDoesNotPassUnseen(t *testing.T) {
	for _, lines := range []string{
		"type: tool_used; tool: Skill; min: 0; max: 0",
		"type: tool_used; tool: Bash; min: 0; max: 0",
		"type: regex; target: trace; pattern: Bash; match: not_contains",
		"type: regex; target: mock_calls; pattern: find; match: not_contains",
	} {
		require.Equal(t, "pass", verdict(t, lines, assert.Output{}), lines)
		for _, out := range []assert.Output{{TextOnly: true}, {Traffic: assert.Traffic{Hidden: "unknown format"}}, {Traffic: assert.Traffic{Unfinished: "cut off"}}} {
			require.Equal(t, "error", verdict(t, lines, out), lines)
		}
	}
}

func FuzzCase(f *testing.F) {
	f.Add("---\nruns: 1\n---\nHi", "schema_version: '1.1'\ngraders: [{type: tool_order, before: {}}, 1]", front("type: regex\nmatch: count:x")+"a", front("expect: {a: []}")+"{{file:{input.a}}}")
	f.Add("/x", "context: {history_file: prompt.md, add_dirs: [~]}\nexecution: 3", front("type: llm\nfocus: {source: 1}"), "{{input.a}}{{file:}}")
	f.Fuzz(func(t *testing.T, promptText, yamlText, graderText, mockText string) {
		for _, suite := range read(t, plugin(t, files{prompt: promptText, yaml: yamlText, "evals/a/graders/h.md": graderText, find: mockText})).Suites {
			for _, c := range suite.Cases {
				require.True(t, spec.HasError(c.Problems) || !spec.ChecksNothing(suite, &c))
			}
		}
	})
}
