package load

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestUnlistedKeysAndShapes(t *testing.T) {
	tests := []struct {
		name, file, text string
		want, problems   []string
	}{
		{name: "flags by their words", file: "evals.json", text: `[{"prompt": "a", "activate": true}, {"prompt": "b", "mustNotLoadSkill": true},
			{"prompt": "c", "activation": "should_not_activate"}, {"prompt": "d", "kind": "activation-positive"}, {"prompt": "e", "category": "non-trigger"},
			{"prompt": "f", "category": "activation", "expectations": ["x"]}]`,
			want: []string{"a | fires", "b | quiet", "c | quiet", "d | fires", "e | quiet | tags [non-trigger]", "f | judge x | tags [activation]"}},
		{name: "bare flags in a file about triggers", file: "activation.json", text: `[{"query": "a", "want": true}, {"query": "b", "should": false}]`,
			want: []string{"a | fires", "b | quiet"}},
		{name: "lists by their words", file: "t.yaml", text: "should_trigger_prompts: [a]\nmust_not_fire: [b]\nnegative_examples: [c]\nshould_not_trigger: d e\n" +
			"negative_tests: [{prompt: f, expectations: [x]}]\ntrigger_samples: [{prompt: g, should_trigger: false}]",
			want: []string{"a | fires", "b | quiet", "c | quiet", "d-e | quiet", "f | judge x", "g | quiet"}},
		{name: "criteria by their words", file: "evals.json", text: `[{"prompt": "p", "expected_properties": ["Is short"], "failure_conditions": ["Does not cite"],
			"prohibitions": ["Do not guess"], "expected_pages": ["a.md"], "not_covered": ["other things"], "expected_failures": ["times out"]}]`,
			want:     []string{"p | judge Is short | judge not Does not cite | judge Do not guess"},
			problems: []string{"expected_pages", "expected_failures", "not_covered"}},
		{name: "criteria for every case", file: "evals.json", text: `{"global_expectations": ["Is polite"], "defaults": {"must_not_contain": ["sorry"]},
			"pass_criteria": ["Most cases pass"], "evals": [{"assertions": ["Is dated"], "cases": [{"prompt": "a"}]}, {"prompt": "b"}], "should_trigger": ["c"]}`,
			want:     []string{`a | not-contains "sorry" | judge Is polite | judge Is dated`, `b | not-contains "sorry" | judge Is polite`, "c | fires"},
			problems: []string{"pass_criteria"}},
		{name: "plurals and near words are no typos", file: "evals.json", text: `{"mode": "a", "models": ["b"], "evals": [{"prompt": "p", "instructions": "c", "check": "x"}]}`,
			want: []string{"p | judge x"}, problems: []string{"instructions", "models"}},
		{name: "turns, files and prompts by other names", file: "evals.json", text: `[{"user_messages": ["a", "b"], "workspace_files": {"c": "d"}},
			{"prompt_file": "files/form.txt"}, {"given": "e", "fixture": "form.txt"}]`,
			want: []string{`a | c holds "d" | then [b]`, "form", "e | form.txt from pdf/evals/files/form.txt"}},
		{name: "turned off", file: "evals.json", text: `[{"prompt": "a", "skip": true}, {"prompt": "b", "enabled": false}, {"prompt": "c", "skip": "Needs a key"}, {"prompt": "d", "skip": false}]`,
			want: []string{"a | skip its file turns it off", "b | skip its file turns it off", "c | skip Needs a key", "d"}},
		{name: "comment lines", file: "triggers.jsonl", text: "// one\n # two\n" + `{"prompt": "a", "should_trigger": true}`, want: []string{"a | fires"}},
		{name: "only a repeat of the trigger is left out", file: "evals.json", text: `[
			{"prompt": "a", "should_trigger": false, "expectations": ["Explains why the trigger fires twice", "Does not trigger a build", "Should NOT trigger - it is SQL", "Never uses the skill"]},
			{"prompt": "b", "should_trigger": true, "expectations": ["Load the data", "Should trigger", "Loads the pdf skill"]}]`,
			want: []string{"a | quiet | judge Explains why the trigger fires twice | judge Does not trigger a build", "b | fires | judge Load the data"}},
		{name: "nothing beside a sentence is lost", file: "eval.yaml", text: "cases:\n- prompt: p\n  expected_output: one two\n  ground_truth: three four\n  rubric:\n" +
			"  - {name: tone, criteria: [Is kind]}\n  - {text: Is short, must_not: [Swears]}\n  - {name: n, contains: word}\n  - Summary: has three parts\n" +
			"  - {context: Uses the notes, note: a remark, weight: 2}\n  - {type: text, name: n, config: {regex_not_match: [e+]}}\n",
			want: []string{`p | contains "word" | not-matches-cased "e+" | judge Is kind | judge not Swears | judge Is short | judge Summary: has three parts` +
				" | judge context: Uses the notes | reference one two\n\nthree four"}},
		{name: "a key that a check has no use for", file: "evals.json", text: `[{"prompt": "p", "assertions": [{"id": 1, "type": "contains", "value": "word", "times": 3}]}]`,
			want: []string{`p | contains "word"`}, problems: []string{`error: the key "times"`}},
		{name: "a format that is not read", file: "prompts.csv", text: "id,should_trigger,prompt\n1,true,a\n", problems: []string{".csv is not a format for evals"}},
		{name: "data in such a format", file: "orders.csv", text: "id,task,total\n1,a,2\n"},
		{name: "cases with no prompt that we know", file: "more.json", text: `[{"situation": "a", "expected_behavior": "b"}]`, problems: []string{"no cases were read"}},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			c := loadEvalFile(t, tt.file, tt.text)
			assert.Equal(t, tt.want, caseLines(c))
			problems := problemLines(c)
			if assert.Len(t, problems, len(tt.problems)) {
				for _, want := range tt.problems {
					assert.Regexp(t, want, problems)
				}
			}
		})
	}
}

func TestFilesThatSpanSkills(t *testing.T) {
	for text, want := range map[string][]string{
		"pdf: {should_trigger: [a], should_not_trigger: [b]}\nocr: {should_trigger: [b]}": {"a | fires pdf", "b | quiet pdf", "b | fires ocr"},
		"skills: [{name: pdf, should_trigger: [a]}, {name: ocr, distractors: [b]}]":       {"a | fires pdf", "b | quiet ocr"},
		"[{skill: pdf, queries: [a, b]}, {skill: ocr, queries: [c]}]":                     {"a | fires pdf", "b | fires pdf", "c | fires ocr"},
		"pdf: [a]\nocr: [b]": {"a | fires pdf", "b | fires ocr"},
		"[{prompt: a, expect: [pdf, ocr]}, {prompt: b, expect: [none]}, {prompt: c, fires: []}]": {"a | fires pdf | with [ocr]", "b | quiet", "c | quiet"},
		"[{prompt: a, kind: negative, expected: {route: ocr}}]":                                  {"a | fires ocr"},
		"[{prompt: a, skill: ocr, expect: [Reads it]}]":                                          {"a | fires ocr | judge Reads it"},
		"[{prompt: a, expect: helper}]":                                                          {"a | fires helper | skip it expects an agent or a command to be chosen, and only the choice of a skill can be seen"},
	} {
		c := fileTree{"skills/pdf/SKILL.md": plainSkill, "skills/ocr/SKILL.md": plainSkill, "agents/helper.md": plainSkill, "evals/triggers.yaml": text}.load(t, ".")
		assert.Equal(t, want, caseLines(c), text)
		for _, problem := range problemLines(c) {
			assert.Contains(t, problem, "warning: a case is skipped", text)
		}
	}
}

func TestTableTestsAreNotEvals(t *testing.T) {
	c := fileTree{"SKILL.md": plainSkill, "src/cases.json": `[{"input": "a", "want": true}, {"input": "b", "load": false}]`}.load(t, ".")
	assert.Empty(t, c.Suites)
}
