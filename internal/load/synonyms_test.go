package load

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	match "github.com/evals/evals/assert"
	"github.com/evals/evals/internal/load/node"
	"github.com/evals/evals/internal/load/spec"
)

// loadEvalFile loads one file in the evals folder of the skill "pdf".
func loadEvalFile(t testing.TB, name, text string) *spec.Catalog {
	t.Helper()
	return fileTree{
		"pdf/SKILL.md":             "---\ntier: action-allowed\n---\n",
		"ocr/SKILL.md":             plainSkill,
		"pdf/evals/files/form.txt": "form",
		"README.md":                "root",
		"pdf/README.md":            "skill",
		"pdf/evals/" + name:        text,
	}.load(t, ".")
}

func TestSynonyms(t *testing.T) {
	tests := []struct {
		name, file, text string
		want             []string
	}{
		{"common", "evals.json", `{"skill_name": "pdf", "evals": [
			{"id": 0, "prompt": "p", "expected_output": "A filled form", "files": ["evals/files/form.txt"], "expectations": ["a", "b"], "assertions": ["a"]},
			{"id": 1, "name": "only output", "prompt": "p", "expected_output": "A merged file"},
			{"prompt": "What's 6 × 7?", "expected_output": "42"},
			{"prompt": "合并文件", "expected_output": "merge_plan"}]}`, []string{
			"0 | judge a | judge b | evals/files/form.txt from pdf/evals/files/form.txt | reference A filled form",
			"only output | judge A merged file",
			"whats-6-7 | judge The answer is, in substance: 42",
			"合并文件",
		}},
		{"any spelling of a key", "evals.json", `{"Test-Cases": [{"userPrompt": "p", "Expected Behavior": "a", "_why": 1}]}`, []string{"p | judge a"}},
		{"JSON is not YAML", "evals.json", "[\t{\"prompt\":\"a\\/b \\ud83d\\ude00\",\"<<\":null,\"_\":1e2,\"rubric\":[\"say \\\"x\\\"\"]}]", []string{`a-b | judge say "x"`}},
		{"seven types", "trigger.jsonl", `{"case_id":"a","type":"trigger_positive","input":"p","expected_skill":"pdf","_meta":{"generated":true}}

			{"case_id":"b","type":"trigger_negative","input":"p","expected_skill":"ocr"}
			{"case_id":"c","type":"execution","input":"p","expected_skill":"pdf","rubric":["r"],"tags":["x"]}
			{"case_id":"d","type":"regression","input":"p"}
			{"case_id":"e","type":"rephrasing","input":"p"}
			{"case_id":"f","type":"negative_boundary","input":"p"}
			{"case_id":"g","type":"edge_case","input":""}`, []string{
			"a | fires | generated", "b | quiet ocr", "c | judge r | tags [x]", "d | regression",
			"e | rephrasing | fires", "f | negative_boundary | quiet", "g | edge_case",
		}},
		{"golden", "golden.jsonl", `{"input":"p","expected_output":"plan","rubric":["r"],"expected_output_format":"json"}`, []string{"p | valid-json | judge r"}},
		{"a list in a .jsonl", "trigger.jsonl", "[\n{\"input\": \"a\",\n\"type\": \"trigger_negative\"}\n]", []string{"a | quiet"}},
		{"saved on Windows", "trigger.jsonl", "\uFEFF{\"Input\": \"a\", \"Type\": \"Trigger_Positive\"}\r\n\r\n", []string{"a | fires"}},
		{"triggers.json", "triggers.json", `{"skill": "pdf", "positive_triggers": ["a", {"prompt": "b", "permitted_co_triggers": ["ocr"], "_meta": {"generated": true}}],
			"distractors": ["c"]}`, []string{"a | fires", "b | fires | with [ocr] | generated", "c | quiet"}},
		{"flags", "queries.json", `[{"query": "a", "should_trigger": true, "assert": "The skill should fire."},
			{"query": "b", "should_trigger": "False", "expected_behavior": "Does not activate the pdf skill", "expected_output": "Anything"},
			{"query": "c", "skill_should_trigger": true, "expected_behavior": ["Loads every page"], "unexpected_behavior": ["Guesses"]},
			{"query": "d", "should_not_trigger": true}]`,
			[]string{"a | fires", "b | quiet", "c | fires | judge Loads every page | judge not Guesses", "d | quiet"}},
		{"words", "cases.json", `{"triggers": {"split": "val", "items": [{"query": "a", "expected": "fire"}, {"query": "b", "expected": "no"}]}}`, []string{"a | fires | tags [val]", "b | quiet | tags [val]"}},
		{"no as an answer", "evals.json", `[{"question": "a", "expected": "no"}]`, []string{"a | judge The answer is, in substance: no"}},
		{"split lists", "t.json", `{"should_trigger": {"train": ["a"], "extra": [{"text": "b"}]}, "near_neighbor": ["c"]}`, []string{"a | fires | tags [train]", "b | fires", "c | quiet"}},
		{"several lists", "pdf.json", `{"evals": [{"prompt": "a", "expectations": ["x"]}], "trigger": {"positive": [{"prompt": "b"}], "negative": [{"prompt": "c", "owner": "ocr"}]}}`,
			[]string{"a | judge x", "b | fires", "c | quiet"}},
		{"groups and maps", "more.json", `{"suites": [{"title": "g", "cases": [{"prompt": "a", "rubric": ["x"]}]}], "cases": {"named": {"prompt": "b", "rubric": ["y"]}}}`,
			[]string{"a | judge x", "named | judge y"}},
		{"routing", "routing.json", `{"cases": [{"prompt": "a", "expect": "ocr"}, {"prompt": "b", "expected_route": "no_route"},
			{"question": "c", "expected_skill": null}, {"question": "d", "expected_skills": ["pdf", "ocr"]}]}`,
			[]string{"a | fires ocr", "b | quiet", "c | quiet", "d | fires | with [ocr]"}},
		{"one case a file", "a/one.json", `{"name": "n", "prompt": "p", "judge": [{"check": "x", "weight": 0.3}], "threshold": 0.5, "trials": 2}`,
			[]string{"n | judge x | weight 0.3 | threshold 0.5 | trials 2"}},
		{"wrappers in YAML", "tasks/one.yaml", "id: t\ninputs:\n  prompt: p\nexpected:\n  should_trigger: yes\n", []string{"t | fires"}},
		{"YAML sentences and checks", "eval.yaml", "scenarios:\n- &a\n  prompt: p\n  timeout: 90\n  rubric:\n  - Says this: that\n  - not-contains: x\n- <<: *a\n  prompt: q\n  rubric: z\n",
			[]string{`p | not-contains "x" | judge Says this: that | timeout 1m30s`, "q | judge z | timeout 1m30s"}},
		{"a type that is a label", "evals.json", `[{"prompt": "p", "assertions": [{"type": "contains", "description": "Has a verdict"}, {"name": "n", "text": "t", "expected": true}]}]`,
			[]string{"p | judge Has a verdict | judge t"}},
		{"checks in strings", "evals.json", `[{"prompt": "p", "assertions": ["response_contains:a: b", "exit_status:completed", "activation_evidence_contains:pdf", "Note: prose"]}]`,
			[]string{`p | fires | contains "a: b" | judge Note: prose`}},
		{"fragments", "out.jsonl", `{"input": "p", "must_include": ["a"], "must_not_include": "b"}`, []string{"p | judge The reply includes: a | judge The reply does not include: b"}},
		{"commands need the shell", "evals.json", `[{"prompt": "p", "assertions": [{"type": "command_succeeds", "command": "make"}]}]`, []string{`p | run "make" | shell`}},
		{"turns and fixtures", "evals.json", `{"_meta": {"generated": true, "case_timeout_ms": 1500}, "cases": [
			{"id": "a", "prompt": "p", "follow_ups": ["q"], "fixtures": {"files": [{"path": "/w/a", "content": "x"}, {"path": "b"},
				{"path": "c", "from": "README.md"}, {"path": "d", "from": "gone", "content": "y"}]}},
			{"id": "a", "prompt": "p", "follow_ups": ["q"], "interactions": {"questions": ["?"], "answers": ["r"]}, "workspace": "files"},
			{"id": "b", "messages": [{"role": "user", "content": "p"}, "q"], "test_data": "../README.md"}]}`, []string{
			`a | w/a holds "x" | b holds "" | c from README.md | d holds "y" | then [q] | timeout 1.5s`,
			"a | . from pdf/evals/files | then [r] | timeout 1.5s",
			"b | README.md from pdf/README.md | then [q] | timeout 1.5s",
		}},
		{"a rubric as one map", "evals.json", `[{"prompt": "p", "rubric": {"description": "A good reply", "tone": "is calm", "weight": 1}}]`,
			[]string{"p | judge description: A good reply | judge tone: is calm"}},
		{"files beside", "eval.yaml", "scenarios:\n- prompt: p\n  setup: {copy_test_files: true}\n", []string{"p | files from pdf/evals/files"}},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			c := loadEvalFile(t, tt.file, tt.text)
			assert.Equal(t, tt.want, caseLines(c))
			for _, problem := range c.AllProblems() {
				assert.Regexp(t, `"<<"|^the label .* is not graded`, problem.Message)
			}
		})
	}
}

func TestForeignProblems(t *testing.T) {
	tests := []struct {
		name, file, text string
		cases            int
		want             string
	}{
		{"near miss", "evals.json", "[{\"prompt\": \"p\",\n\"expectaions\": [\"a\"]}]", 1, `2: error: unknown key "expectaions"; did you mean "expectations"?`},
		{"near miss of the prompt", "evals.json", `{"evals": [{"pormpt": "p"}]}`, 1, `1: error: unknown key "pormpt"; did you mean "prompt"?`},
		{"near miss of the only list", "triggers.json", `{"distractor": ["a"]}`, 0, `1: error: unknown key "distractor"; did you mean "distractors"?`},
		{"unknown key", "evals.json", `[{"prompt": "p", "fixes": 1}]`, 1,
			`1: error: the key "fixes" is not understood here, and may hold a check; write it as one that is, or if it is a note, start it with "_" or list it under noteKeys in the settings`},
		{"trailing comma", "evals.json", "[\n{\"prompt\": \"p\"},\n]", 0, "2: error: invalid JSON: a comma follows the last item; remove it"},
		{"comment", "evals.json", "[\n// a\n]", 0, `2: error: invalid JSON: JSON has no comments; use a "_comment" key`},
		{"code fence", "evals.json", "```json\n[]\n```", 0, "1: error: invalid JSON: a markdown code fence is around the text; remove its ``` lines"},
		{"lines in a .json", "evals.json", "{}\n{}", 0, "2: error: invalid JSON: a second value starts here; put them in a list, or one on each line of a .jsonl file"},
		{"no text", "evals.json", "", 0, "1: error: invalid JSON: the file is empty"},
		{"no-break space", "eval.yaml", "cases:\n- name:\u00a0a\n  prompt: b", 0, "2: error: invalid YAML: a no-break space follows the colon; type a plain space"},
		{"curly quotes", "evals.json", "[{“prompt”: 1}]", 0, `1: error: invalid JSON: JSON needs straight double quotes (")`},
		{"cut off", "deep/a.json", `[{"prompt": "p", "expectations": [`, 0, "1: error: invalid JSON: the text ends before the value does; close each bracket, brace and quote"},
		{"repeated key", "evals.json", "[{\"prompt\": \"p\",\n\"prompt\": \"p\"}]", 1, `2: error: the key "prompt" is already on line 1; keep one`},
		{"one bad line", "trigger.jsonl", "{\"input\":\"a\",\"type\":\"rephrasing\"}\n{oops}\n", 1, "2: error: invalid JSON: invalid character 'o' looking for beginning of object key string"},
		{"unknown type", "trigger.jsonl", `{"input":"a","type":"triger_positive"}`, 1, `1: error: unknown type "triger_positive"; did you mean "trigger_positive"?`},
		{"case_id", "trigger.jsonl", `{"case_id":"A-1","input":"a","type":"rephrasing"}`, 1, `1: warning: the case_id "A-1" should be lower-case letters, digits and underscores`},
		{"type against flag", "trigger.jsonl", `{"input":"a","type":"rephrasing","should_trigger":false}`, 1, "1: error: the case's type and its flag disagree on whether the skill should trigger; keep one"},
		{"flag against flag", "triggers.json", `[{"query": "a", "should_trigger": true, "should_not_trigger": true}]`, 1, "1: error: the case says both that the skill should trigger and that it should not; keep one"},
		{"near miss with a known word", "evals.json", `[{"prompt": "p", "expected_behavvior": ["Is short"]}]`, 1, `1: error: unknown key "expected_behavvior"; did you mean "expected_behavior"?`},
		{"bad flag", "triggers.json", `[{"query": "a", "should_trigger": "maybe"}]`, 1, `1: error: "should_trigger" takes true or false, not "maybe"`},
		{"empty prompt", "triggers.json", `{"distractors": [" "]}`, 1, "1: error: the prompt is empty; only an edge_case may have none"},
		{"unknown skill", "trigger.jsonl", `{"input":"a","type":"trigger_positive","expected_skill":"pdff"}`, 1, `1: error: there is no skill named "pdff"; did you mean "pdf"?`},
		{"another's prompt", "evals.json", `[{"question": "a", "expected_skill": "sheets"}]`, 1, `1: error: there is no skill named "sheets"; add it, or write null to ask only that "pdf" does not trigger`},
		{"unknown target", "evals.json", `{"target_id": "command:ship", "cases": [{"prompt": "p"}]}`, 1, `1: error: there is no command named "ship"; add it, or correct the name`},
		{"missing fixture", "evals.json", `[{"prompt": "p", "files": ["a.pdf"]}]`, 1, `1: error: the fixture "a.pdf" is not beside this file or in a folder above it; add it, or correct the path`},
		{"fixture outside", "evals.json", `[{"prompt": "p", "files": ["../../../x"]}]`, 1, `1: error: the fixture "../../../x" is outside the repository; copy it in`},
		{"absolute fixture", "evals.json", `[{"prompt": "p", "files": ["C:\\x"]}]`, 1, `1: error: the fixture "C:\\x" has an absolute path; put it in the repository and give its path from this file`},
		{"fixture going outside", "evals.json", `[{"prompt": "p", "files": [{"path": "../a", "content": ""}]}]`, 1, `1: error: the fixture's path "../a" is not inside the agent's folder`},
		{"suite as its own fixture", "evals.json", `[{"prompt": "p", "files": ["."]}]`, 1, `1: error: the fixture "." holds this eval file, which the agent must not see; name the files that it needs`},
		{"mistyped check", "evals.json", `[{"prompt": "p", "assertions": [{"type": "output_cotnains", "value": "a", "description": "d"}]}]`, 1, `1: error: unknown check "output_cotnains"; did you mean "contains"?`},
		{"near miss in a check", "evals.json", `[{"prompt": "p", "graders": [{"type": "tool-called", "tool": "a", "maxCont": 1}]}]`, 1, `1: error: unknown key "maxCont"; did you mean "max_count"?`},
		{"near miss in a fixture", "evals.json", `[{"prompt": "p", "fixtures": {"files": [{"path": "a", "contnet": "b"}]}}]`, 1, `1: error: unknown key "contnet"; did you mean "content"?`},
		{"no operand", "evals.json", `[{"prompt": "p", "assertions": [{"type": "contains"}]}]`, 1, `1: error: the check "contains" has nothing to look for; give it a value, a pattern or a path`},
		{"bad pattern", "evals.json", `[{"prompt": "p", "assertion_patterns": ["("]}]`, 1, "1: error: the pattern is not a regular expression: missing closing )"},
		{"foreign check", "evals.json", `[{"prompt": "p", "assertions": [{"type": "python", "value": "f()"}]}]`, 1, `1: error: the check "python" is of an unknown type, and cannot be graded; use a known type, or a sentence for the judge`},
		{"no prompt", "evals.json", `{"scenarios": [{"id": 1, "pages": ["a"]}, {"id": 2}]}`, 2, "1: warning: a case is skipped, since it has no plain prompt"},
		{"a prompt left out", "evals.json", `[{"prompt": "p"}, {"expectations": ["a"]}]`, 2, "1: error: the case has no prompt; add one"},
		{"a null input", "trigger.jsonl", `{"input": null, "type": "trigger_positive"}`, 1, "1: error: the case has no prompt; add one"},
		{"setup scripts", "evals.json", `[{"prompt": "p", "setup": [{"action": "copy"}]}]`, 1, "1: warning: a case is skipped, since its setup has a step that is not a plain command"},
		{"empty", "evals.json", `[]`, 0, "1: warning: the file holds no cases"},
		{"manifest", "eval.yaml", "name: x\ntasks: [tasks/*.yaml]", 0, "1: warning: no cases were read from this file, since it has no list of objects with a prompt and something to check"},
		{"YAML syntax", "eval.yaml", "scenarios:\n- prompt: a: b\n", 0, `2: error: invalid YAML: mapping values are not allowed in this context; quote a value that holds ": ", and check the indentation`},
		{"two documents", "eval.yaml", "---\na: 1\n---\nb: 2\n", 0, "3: error: a second YAML document starts here; give each one its own file"},
		{"deep JSON", "evals.json", strings.Repeat("[", 101) + strings.Repeat("]", 101), 0, "1: error: values are nested deeper than the limit of 100 levels"},
		{"very deep JSON", "evals.json", strings.Repeat("[", 50_000), 0, "1: error: values are nested deeper than the limit of 100 levels"},
		{"deep YAML", "eval.yaml", strings.Repeat("[", 101) + strings.Repeat("]", 101), 0, "1: error: values are nested deeper than the limit of 100 levels"},
		{"too much for every case", "evals.json", `{"evals": [{"prompt": "p"}], "expectations": [` + strings.Repeat(`"a",`, 1000) + `"a"]}`, 1, "1: error: the checks that all cases share are past the limit of 1000 values"},
		{"alias in itself", "eval.yaml", "a: &a [*a]", 0, "1: error: the alias *a is inside the value that it names"},
		{"alias expansion", "eval.yaml", aliasBomb(), 0, "6: error: aliases expand past the limit of 1000000 values or 64 MiB"},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			c := loadEvalFile(t, tt.file, tt.text)
			assert.Equal(t, []string{"pdf/evals/" + tt.file + ":" + tt.want}, problemLines(c))
			assert.Len(t, caseLines(c), tt.cases)
		})
	}
}

func aliasBomb() string {
	text, item := "", "x"
	for _, name := range strings.Split("abcdefghi", "") {
		text += name + ": &" + name + " [" + strings.Repeat(item+",", 10) + "]\n"
		item = "*" + name
	}
	return text
}

func TestAnErrorFailsOnlyItsCase(t *testing.T) {
	c := loadEvalFile(t, "evals.json", `[{"prompt": "a", "files": ["gone"]},
		{"prompt": "b", "id": 1,
		 "id": 2},
		{"prompt": "c"}]`)
	var counts []int
	for _, each := range c.Suites[0].Cases {
		counts = append(counts, len(each.Problems))
	}
	assert.Equal(t, []int{1, 1, 0}, counts)
	assert.Empty(t, c.Suites[0].Problems)
}

func TestOversizedFile(t *testing.T) {
	root := fileTree{"evals/evals.json": ""}.write(t)
	require.NoError(t, os.Truncate(filepath.Join(root, "evals", "evals.json"), 64<<20+1))
	c, err := Load(root, Options{})
	require.NoError(t, err)
	assert.Equal(t, []string{"evals/evals.json:1: error: cannot read the file: the file is larger than the limit of 64 MiB"}, problemLines(c))
}

func TestTypedChecks(t *testing.T) {
	out := match.Output{
		Reply:     "Total\nis $34.",
		Dir:       fileTree{"src/app/main.py": "import os\n", "src/empty": ""}.write(t),
		ToolCalls: []match.ToolCall{{Name: "read", Args: []byte(`{"n":1,"m":2}`), Result: "ran install.sh"}, {Name: "write"}},
		Changes:   []match.Change{{Path: "src/empty", Kind: match.Created}},
	}
	typed := func(object string) string { return `"assertions": [` + object + `]` }
	for fields, want := range map[string]bool{
		typed(`{"type": "output_contains", "value": "TOTAL"}`):                           true,
		typed(`{"type": "output_contains", "pattern": "TOTAL"}`):                         false,
		typed(`{"type": "output_contains", "pattern": "^is"}`):                           true,
		typed(`{"type": "output_not_matches", "pattern": "\\d+"}`):                       false,
		typed(`{"type": "content_regex", "value": "\\$\\d"}`):                            true,
		typed(`{"type": "contains", "needle": "total"}`):                                 false,
		typed(`{"type": "contains", "needle": "total", "caseInsensitive": true}`):        true,
		typed(`{"type": "contains_any", "values": ["x", "34"]}`):                         true,
		typed(`{"type": "not_contains", "values": ["x", "34"]}`):                         false,
		typed(`{"type": "regex", "pattern": "^is"}`):                                     false,
		typed(`{"type": "regex", "pattern": "^IS", "flags": "gim"}`):                     true,
		typed(`{"type": "regex", "pattern": "34", "expect": "no-match"}`):                false,
		typed(`{"type": "tool-called", "tool": "read", "minCount": 2}`):                  false,
		typed(`{"type": "tool-called", "tool": "shell", "maxCount": 0}`):                 true,
		typed(`{"type": "exit_success"}`):                                                true,
		typed(`{"type": "file_exists", "path": "src/empty"}`):                            true,
		typed(`{"type": "dir_not_exists", "path": "**/app"}`):                            false,
		typed(`{"type": "file_not_contains", "path": "**/*.py", "pattern": "sys"}`):      true,
		typed(`{"type": "file_not_contains", "path": "gone.py", "pattern": "sys"}`):      false,
		typed(`{"type": "file_matches_glob", "glob": "**/*.py", "content_pattern":"x"}`): false,
		typed(`{"type": "max_file_count", "path": "src", "max": 1}`):                     false,
		typed(`{"type": "contains", "value": "34", "expected": false}`):                  false,
		typed(`{"type": "not_contains", "value": "34", "expected": false}`):              false,
		typed(`{"type": "contains", "value": "34", "not": true}`):                        false,
		typed(`{"type": "contains", "value": "34", "file": "src/app/main.py"}`):          false,
		typed(`{"type": "contains", "name": "n", "expected": "35"}`):                     false,
		typed(`{"type": "containsAny", "terms": ["x", "34"]}`):                           true,
		typed(`{"type": "file_exists", "path": "src/app/main.py", "contains": "sys"}`):   false,
		typed(`{"type": "file_contains_any", "path": "**/*.py", "values": ["x", "os"]}`): true,
		typed(`{"type": "file_absent", "path": "src/empty"}`):                            false,
		typed(`{"type": "max_length", "value": 5}`):                                      false,
		typed(`{"type": "min_length", "value": 5}`):                                      true,
		`"must_contain": ["total", {"regex": "\\d{3}"}]`:                                 false,
		`"contains_any": ["x", "34"]`:                                                    true,
		`"assertion_patterns": ["Total.is"]`:                                             true,
		`"logs_contain": ["install.sh"]`:                                                 true,
		`"files_exist": ["app/main.py"]`:                                                 true,
		`"files_exist": ["ain.py"]`:                                                      false,
		`"reject_tools": ["write"]`:                                                      false,
		`"expected_tool_calls": [{"tool": "read", "args": {"n": 1}}, "write"]`:           true,
		`"expected_tool_calls": ["write", "read"]`:                                       false,
		`"expected_filesystem": {"created": ["src/empty"]}`:                              true,
		`"expected_filesystem": {"removed": ["src/empty"]}`:                              false,
	} {
		c := loadEvalFile(t, "evals.json", `[{"prompt": "p", `+fields+`}]`)
		require.Empty(t, problemLines(c), fields)
		var matchers []match.Matcher
		for _, check := range c.Suites[0].Cases[0].Checks {
			matchers = append(matchers, check.Matcher)
		}
		result, err := match.All(matchers...).Match(t.Context(), out)
		require.NoError(t, err, fields)
		assert.Equal(t, want, result.Pass, fields)
	}
}

func TestRubrics(t *testing.T) {
	files := fileTree{
		".agents/skills/fix/SKILL.md": plainSkill,
		".agents/skills/fix/evals/evals.json": `{"repo_criteria": ["evals/code.json", "evals/suite_rubric.json"],
			"evals": [{"id": 1, "prompt": "p", "expected_repo_state": ["s"], "test_data": "evals/test_data/bad.go"}]}`,
		"pkg/lint/skills/tidy/SKILL.md":         plainSkill,
		"pkg/lint/skills/tidy/evals/evals.json": `{"repo_criteria": ["evals/gone.json"], "evals": [{"id": 2, "prompt": "p", "expected_repo_state": ["s"]}]}`,
		"pkg/lint/evals/code.json":              `{"evals": [{"id": "g", "expected_repo_state": ["compiles", "is tidy"]}]}`,
		"pkg/lint/evals/suite_rubric.json":      `{"type": "audit", "evals": [{"id": "g", "expected_repo_state": ["no repeats"]}]}`,
		"pkg/lint/evals/test_data/bad.go":       "",
		"pkg/lint/evals/code_evals.json": `{"test_data": true, "repo_criteria": ["evals/code.json"],
			"evals": [{"id": 3, "prompt": "Grade it", "test_data": "evals/test_data/bad.go", "expected_repo_state": ["is refused"]}]}`,
	}
	c := files.load(t, ".")
	assert.Equal(t, []string{
		`1 | judge s | evals/test_data/bad.go from pkg/lint/evals/test_data/bad.go | repo in ""`,
		"3 | judge is refused",
		`2 | judge s | repo in "pkg/lint"`,
	}, caseLines(c))

	code := spec.Rubric{Path: "pkg/lint/evals/code.json", Criteria: []spec.Criterion{
		{Path: "pkg/lint/evals/code.json", Line: 1, Text: "compiles"}, {Path: "pkg/lint/evals/code.json", Line: 1, Text: "is tidy"},
	}}
	fix, meta, tidy := c.Suites[0], c.Suites[1], c.Suites[2]
	assert.Equal(t, code, fix.Rubrics[0])
	assert.True(t, fix.Rubrics[1].Audit)
	assert.True(t, meta.TestData)
	assert.Nil(t, meta.Target)
	assert.Equal(t, &spec.Meta{Files: []string{"pkg/lint/evals/test_data/bad.go"}, Rubrics: []spec.Rubric{code}}, meta.Cases[0].Meta)
	assert.Equal(t, []spec.Problem{{Path: tidy.Path, Line: 1, Severity: spec.Error, Message: `the rubric "evals/gone.json" is not beside this file or in a folder above it; add it, or correct the path`}}, tidy.Cases[0].Problems)

	alone := files.load(t, ".agents/skills/fix")
	assert.Equal(t, "../../../pkg/lint/evals/code.json", alone.Suites[0].Rubrics[0].Path)
}

func TestSuiteSettings(t *testing.T) {
	suite := loadEvalFile(t, "evals.json", `{"name": "n", "model_id": "a", "inputs": ["src/**"], "_meta": {"model_id": "x", "judge_model": "b"}, `+oneCase[1:]).Suites[0]
	assert.Equal(t, []string{"n", "a", "b", "src/**"}, append([]string{suite.Name, suite.Model, suite.JudgeModel}, suite.Inputs...))
}

func TestCaseFolder(t *testing.T) {
	c := fileTree{
		"SKILL.md":                    plainSkill,
		"evals/refund/task.md":        "# Refund\n\nWrite the letter.\n",
		"evals/refund/inputs/ord.csv": "",
		"evals/refund/criteria.json":  `{"context": "c", "type": "weighted_checklist", "checklist": [{"name": "n", "description": "Is polite", "max_score": 7}]}`,
	}.load(t, ".")
	assert.Equal(t, []string{"refund | judge Is polite | weight 7 | inputs from evals/refund/inputs"}, caseLines(c))
	assert.Equal(t, "# Refund\n\nWrite the letter.", c.Suites[0].Cases[0].Prompt)
	assert.Empty(t, problemLines(c))
}

func FuzzForeign(f *testing.F) {
	for _, seed := range []string{
		oneCase, "a: &a {prompt: p, rubric: [x]}\ncases: [*a, {<<: *a}]", `{"should_trigger": {"a": ["b", {"text": "c"}]}}`,
		`{"input":"a","type":"trigger_positive","expected_skill":"x","permitted_co_triggers":["y"]}`,
		`[{"prompt":"p","assertions":[{"type":"file_contains","path":"a","pattern":"b"},"response_contains:x",{"a":{"b":[1]}}],"files":[{"path":"a"}],"expected":null}]`,
		"global_checks: [a b]\nproject: {must_fire: [a]}\ntests:\n- {skill: project, queries: [b]}\n- {prompt_file: SKILL.md, skip: x, graders: [{type: text, config: {contains: [c]}}]}",
	} {
		f.Add(seed)
	}
	c := fileTree{"SKILL.md": plainSkill}.load(f, ".")
	f.Fuzz(func(t *testing.T, text string) {
		node.ParseFrontmatter(text)
		for _, name := range []string{"evals/evals.json", "evals/trigger.jsonl", "evals/eval.yaml"} {
			for _, problem := range readText(c, name, text, Options{}).AllProblems() {
				assert.Positive(t, problem.Line)
				assert.NotContains(t, problem.Message, "\n")
			}
		}
	})
}
