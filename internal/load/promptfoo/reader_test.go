package promptfoo_test

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/evals/evals/internal/load"
	"github.com/evals/evals/internal/load/spec"
	"github.com/evals/evals/internal/testutil/testenv"
)

type tree = testenv.Files

const (
	configFile = "promptfooconfig.yaml"
	checked    = "providers: [openai:m]\ndefaultTest: {assert: [{type: contains, value: hello}]}\n"
)

func catalogOf(t testing.TB, files tree) *spec.Catalog {
	t.Helper()
	catalog, err := load.Load(testenv.Dir(t, files), load.Options{PassEnv: []string{"PASSED", "PASSED_TOKEN"}})
	require.NoError(t, err)
	return catalog
}

// with returns files and a config whose every test has an assertion.
func with(config string, files tree) tree {
	all := tree{configFile: checked + config}
	for name, text := range files {
		all[name] = text
	}
	return all
}

func suiteOf(t *testing.T, files tree) *spec.Suite {
	t.Helper()
	catalog := catalogOf(t, files)
	require.Empty(t, catalog.AllProblems())
	require.Len(t, catalog.Suites, 1)
	return catalog.Suites[0]
}

func each[T any](suite *spec.Suite, f func(*spec.Case) T) (all []T) {
	for i := range suite.Cases {
		for _, c := range spec.Forms(&suite.Cases[i]) {
			all = append(all, f(c))
		}
	}
	return all
}

func promptOf(c *spec.Case) string { return c.Prompt }
func nameOf(c *spec.Case) string   { return c.Name }

func TestAConfigIsKnownByItsContent(t *testing.T) {
	config := checked + "prompts: [hi]"
	catalog := catalogOf(t, tree{
		"a/b/anything.yml":                config,
		"theirs.eval.yaml":                config,
		"chat/promptfooconfig.yaml":       config,
		"no-providers.yaml":               "prompts: [hi]\ntests: [{assert: [{type: is-json}]}]",
		"loose.json":                      `{"providers": ["echo"], "prompts": ["hi"], "tests": [{"assert": [{"type": "is-json"}]},]}`,
		"examples/promptfooconfig.yaml":   config + "\ntests: file://gone.csv",
		"ours.eval.yaml":                  "cases: [{name: a, task: list the providers and tests, expect: [contains: prompts]}]",
		"project.yml":                     "targets: {app: {}}\ntests: [unit]",
		"settings.yaml":                   "providers: [github, gitlab]\nprompts: [name]",
		"promptfoo-results.json":          `{"config": {"providers": ["echo"], "prompts": ["hi"]}}`,
		".github/workflows/promptfoo.yml": "jobs: {eval: {with: {prompts: a}}}",
	})
	found := map[string]string{}
	for _, s := range catalog.Suites {
		found[s.Path] = fmt.Sprint(s.Name, " ", len(s.Cases), " ", s.Skip != "")
		assert.Nil(t, s.Target)
	}
	assert.Equal(t, map[string]string{
		"a/b/anything.yml": "anything 1 false", "theirs.eval.yaml": "theirs 1 false", "chat/promptfooconfig.yaml": "chat 1 false",
		"no-providers.yaml": "no-providers 1 false", "loose.json": "loose 1 false", "ours.eval.yaml": "ours 1 false",
		"examples/promptfooconfig.yaml": "examples 0 true",
	}, found)
	assert.False(t, spec.HasError(catalog.AllProblems()), catalog.AllProblems())

	named, err := load.Load(filepath.Join(catalog.Dir, "examples"), load.Options{})
	require.NoError(t, err)
	assert.Empty(t, named.Suites[0].Skip)
}

func TestWhatSharesAConfigsWords(t *testing.T) {
	for text, want := range map[string]bool{
		"prompts: ['hi {{q}}']\ntests: t.csv":                        true,
		"prompts: [hi]\nproviders: [provider.js]\ntests: [t.csv]":    true,
		"prompts: [hi]\nproviders: {id: echo}\ntests: t.csv":         true,
		"providers: [echo]\ntests: [t.csv]":                          true,
		"# a\n---\n  providers: [echo]\n  'prompts': [hi]":           true,
		"targets: [dev]\ntests: [{name: a, vars: {a: 1}}]":           false,
		"prompts: {greet: hi}\ntests: [{assert: [{equals: 1}]}]":     false,
		"targets: ['app:lib']\ntests: 'app:test'":                    false,
		"targets: [a]\nscenarios: [{config: {a: 1}, tests: [unit]}]": false,
		"providers: ['openai:m']\nprompts: [system.md]\nport: 80":    false,
		"providers:\n{{- if .Values.a }}\ntests:\n  vars: {{ .b }}":  false,
	} {
		catalog := catalogOf(t, tree{"a.yaml": text, "t.csv": "q,__expected\na,b"})
		assert.Equal(t, want, len(catalog.Suites) > 0, text)
	}
}

func TestAPartOfAConfigMayBeNamedAfterIt(t *testing.T) {
	suiteOf(t, with("prompts: [hi]\ntests: promptfooconfig.tests.yaml", tree{
		"promptfooconfig.tests.yaml": "- vars: {a: 1}", "promptfooconfig-ci.yml": "on: push",
	}))
}

func TestNothingReadsAFileThatGitIgnores(t *testing.T) {
	for _, test := range []string{
		"{vars: {a: file://local.json}}",
		"{assert: [{type: llm-rubric, value: file://local.json}]}",
		"{options: {response_format: file://local.json}}",
	} {
		dir := testenv.Dir(t, with("prompts: [hi]\ntests: ["+test+"]", tree{".gitignore": "local.json", "local.json": `{"type": "text"}`}))
		require.NoError(t, exec.CommandContext(t.Context(), "git", "init", "-q", dir).Run())
		catalog, err := load.Load(dir, load.Options{})
		require.NoError(t, err)
		c := catalog.Suites[0].Cases[0]
		assert.Contains(t, fmt.Sprint(c.Problems, c.Provider.Problems), "ignore", test)
	}
}

func TestAnAgentSDKIsGivenItsToolsAndPlugins(t *testing.T) {
	catalog := catalogOf(t, tree{
		"kit/skills/pdf/SKILL.md": "---\nname: pdf\ndescription: Reads PDF files.\n---\nRead it.",
		configFile: `prompts: [hi]
tests: [{assert: [{type: skill-used, value: pdf}]}]
providers:
  - id: anthropic:claude-agent-sdk
    config: {max_turns: 4, append_allowed_tools: [Skill, Edit], permission_mode: acceptEdits, plugins: [{type: local, path: kit}]}`,
	})
	c := catalog.Suites[0].Cases[0]
	require.Empty(t, c.Provider.Problems)
	assert.Equal(t, "[kit/skills/pdf] 4 true false", fmt.Sprint(c.Skills, c.Generation.MaxTurns, c.NoShell, c.ReadOnly))
}

func TestWorkThatSendsLittleIsBoundedToo(t *testing.T) {
	many := "[" + strings.Repeat("a,", 300) + "a]"
	for _, config := range []string{
		"prompts: ['{% for i in range(9000) %}{% set a = big ~ i %}{% endfor %}hi']\ntests: [{vars: {big: " + strings.Repeat("x", 9000) + ", a: " + many + "}}]",
		"prompts: [hi]\ntests: [{vars: {big: file://big.txt, a: " + many + "}}]",
	} {
		catalog := catalogOf(t, with(config, tree{"big.txt": strings.Repeat("x", 1<<20)}))
		assert.Contains(t, fmt.Sprint(catalog.AllProblems()), "expand past the limit of 256 MiB")
	}
}

func TestPromptsAsTheyAreSent(t *testing.T) {
	t.Setenv("PASSED", "passed")
	const x = "\ntests: [{vars: {x: 'a \"b\"'}}]"
	for name, tc := range map[string]struct {
		config string
		files  tree
		want   []string
	}{
		"no prompts":       {"tests: [{vars: {prompt: hi}}]", nil, []string{"hi"}},
		"numbers":          {"prompts: ['{{a}} {{b}}']\ntests: [{vars: {a: 2024_01, b: 1.10}}]", nil, []string{"2024_01 1.1"}},
		"no tests":         {"prompts: hi", nil, []string{"hi"}},
		"like a path":      {"prompts: ['yes/no: {{x}}?', '2 * 3']" + x, nil, []string{`yes/no: a "b"?`, "2 * 3"}},
		"text is split":    {"prompts: p.txt" + x, tree{"p.txt": "\ufeff one\r\n --- \r\n\r\ntwo\r\n---\r\n"}, []string{"one", "two"}},
		"markdown is not":  {"prompts: {p.md: label}" + x, tree{"p.md": "one\n---\ntwo\n"}, []string{"one\n---\ntwo\n"}},
		"glob":             {"prompts: ['file://p/*.j2']" + x, tree{"p/a.j2": "a", "p/b.j2": "b", "p/.c.j2": "c"}, []string{"a", "b"}},
		"csv":              {"prompts: [file://p.csv]" + x, tree{"p.csv": "label,prompt\nl,\"a, b\"\n"}, []string{"a, b"}},
		"JSON is safe":     {`prompts: ['{"q": "{{x}}"}']` + x, nil, []string{"{\n  \"q\": \"a \\\"b\\\"\"\n}"}},
		"an open tag":      {"prompts: ['{{x}} {{ y']" + x, nil, []string{"{{x}} {{ y"}},
		"prefix":           {"prompts: [b]\ntests: [{vars: {x: 1}, options: {prefix: 'a{{x}}', suffix: c}}]", nil, []string{"a1bc"}},
		"lists multiply":   {"prompts: ['{{a}}{{b}}{{c}}']\ntests: [{vars: {a: [p, q], b: [r, s], c: [1, 2]}}]", nil, []string{"pr1,2", "ps1,2", "qr1,2", "qs1,2"}},
		"unless disabled":  {"prompts: ['{{a}}']\ntests: [{vars: {a: [p, q]}, options: {disableVarExpansion: true}}]", nil, []string{"p,q"}},
		"files":            {"prompts: ['{{a}}{{b}}']\ntests: [{vars: {a: 'file://d/*.txt', b: file://b.yaml}}]", tree{"d/1.txt": " 1\n", "d/2.txt": "2", "b.yaml": "k: [1.0]"}, []string{`1{"k":[1]}`, `2{"k":[1]}`}},
		"nested variables": {"prompts: ['{{a}} {{d}}']\ntests: [{vars: {a: '{{b}}', b: \"{{c | upper}}\\n\", c: c, d: '{{gone}}'}}]", nil, []string{"C {{gone}}"}},
		"files of tests":   {"prompts: ['{{a}}']\ntests: [file://t/*.yaml, t.jsonl, {vars: {a: 3}}]", tree{"t/t.yaml": "- vars: v.yml", "t/v.yml": "a: 1", "t.jsonl": `{"vars": {"a": 2}}`}, []string{"1", "2", "3"}},
		"scenarios":        {"prompts: ['{{a}}{{b}}']\ntests: [{vars: {a: t}}]\nscenarios: [file://s.yaml]", tree{"s.yaml": "config: [{vars: {a: 1, b: x}}, {vars: {a: 2}}]\ntests: [{}, {vars: {b: z}}]"}, []string{"t", "1x", "1z", "2", "2z"}},
		"$ref":             {"prompts: ['{{a}}{{b}}']\nshared: {a/b: {a: 1, b: 2}}\ntests: [{vars: {$ref: '#/shared/a~1b', b: 3}}, $ref: 'more.yaml#/0']", tree{"more.yaml": "- vars: {a: 4}"}, []string{"13", "4"}},
		"env":              {"env: {A: 'own {{env.PASSED}}'}\nprompts: ['{{env.A}} {{env.UNSET}}{{env.UNSET | default(1)}}']", nil, []string{"own passed 1"}},
		"chosen prompts":   {"prompts: [{raw: a, label: 'g:a'}, {raw: b, label: b}]\ntests: [{prompts: [g]}, {prompts: ['b*']}]", nil, []string{"a", "b"}},
	} {
		t.Run(name, func(t *testing.T) {
			assert.Equal(t, tc.want, each(suiteOf(t, with(tc.config, tc.files)), promptOf))
		})
	}
}

func TestAChatBecomesInstructionsHistoryAndPrompt(t *testing.T) {
	suite := suiteOf(t, with("prompts: [file://chat.yaml]\ntests: [{vars: {q: 'say \"hi\"'}}]", tree{
		"chat.yaml": "- {role: system, content: file://system.md}\n- {role: user, content: a}\n- {role: assistant, content: b}\n- {role: user, content: '{{q}}'}",
		"system.md": "Be brief.",
	}))
	c := suite.Cases[0]
	assert.Equal(t, `Be brief. [{a b false}] say "hi"`, fmt.Sprint(c.Instructions, " ", c.History, " ", c.Prompt))
	assert.Equal(t, []string{"chat.yaml", "system.md"}, suite.Uses)
}

func TestASheet(t *testing.T) {
	const sheet = "Text,expected,__expected1,__description,__prefix,__metadata:kind[],__threshold\n\"a, b\",e,icontains: A,first,>,\"x, y\\,z\",\nid,e,,,,,\n"
	for _, saved := range []string{sheet, "\ufeff" + strings.ReplaceAll(sheet, "\n", "\r\n,,,,,,\r\n")} {
		suite := suiteOf(t, with("prompts: ['{{Text}}']\ntests: file://evals/t.csv", tree{"evals/t.csv": saved}))
		assert.Equal(t, []string{">a, b", "id"}, each(suite, promptOf))
		assert.Equal(t, []int{2, 1}, each(suite, func(c *spec.Case) int { return len(c.Checks) }))
		c := suite.Cases[0]
		assert.Equal(t, "first", c.Name)
		assert.Equal(t, map[string]string{"Text": "a, b", "expected": "e"}, c.Vars)
		assert.Equal(t, []string{"kind=x", "kind=y,z"}, c.Tags)
		assert.Equal(t, "evals/t.csv", c.Row.Path)
		assert.Equal(t, 4, c.Line)
		assert.Equal(t, []string{"evals/t.csv"}, suite.Datasets)
	}
}

func TestDefaults(t *testing.T) {
	suite := suiteOf(t, tree{
		configFile: `providers: [openai:m]
prompts: ['{{a}}{{b}}']
evaluateOptions: {repeat: 2}
defaultTest: file://default.yaml
tests:
  - {vars: {b: 2}, assert: [{type: is-json}]}
  - {options: {disableDefaultAsserts: true, repeat: 3, temperature: 0.5}, assert: [{type: is-json}], provider: "openai:own"}`,
		"default.yaml": "vars: {a: 1, b: 1}\nassert: [{type: contains, value: hello}]",
	})
	assert.Equal(t, []string{"12 2 2 m", "11 1 3 own"}, each(suite, func(c *spec.Case) string {
		return fmt.Sprint(c.Prompt, " ", len(c.Checks), c.Trials, " ", c.Provider.Model)
	}))
	assert.Equal(t, "default.yaml", suite.Cases[0].Checks[0].Path)
	assert.InDelta(t, 0.5, *suite.Cases[1].Generation.Temperature, 0)
}

func TestNamesDoNotDependOnPlace(t *testing.T) {
	const tests = "{description: greets, vars: {l: [French, German]}}, {vars: {q: Where is it}}, {description: twin, vars: {q: 1}}, {description: twin, vars: {q: 2}}]"
	before := each(suiteOf(t, with("prompts: [hi]\ntests: ["+tests, nil)), nameOf)
	assert.Regexp(t, `^greets french\|greets german\|where-is-it-\w{8}\|twin \w{8}\|twin \w{8}$`, strings.Join(before, "|"))
	assert.Equal(t, before, each(suiteOf(t, with("prompts: [other]\ntests: [{description: twin}, "+tests, nil)), nameOf)[1:])

	var variants []string
	for _, v := range suiteOf(t, tree{
		configFile: "prompts: [file://p/terse.md, 'Answer as a pirate would, always', {raw: x, label: Mine}]\n" +
			"providers: [openai:a, {id: 'openai:b', label: b, prompts: [Mine]}]\ntests: [{assert: [{type: is-json}]}]",
		"p/terse.md": "t",
	}).Cases[0].Variants {
		variants = append(variants, v.Prompt+"+"+v.Provider)
	}
	assert.Equal(t, []string{"terse+openai:a", "answer-as-a-pirate-would+openai:a", "Mine+openai:a", "Mine+b"}, variants)
}

func TestWhatCannotBeRunIsAnErrorAtItsLine(t *testing.T) {
	t.Setenv("UNLISTED", "unlisted")
	t.Setenv("PASSED_TOKEN", "a-made-up-token-0123456789")
	const hi, at3, at4 = "prompts: [hi]\n", configFile + ":3: error: ", configFile + ":4: error: "
	lists := "prompts: [hi]\ntests: [{vars: {"
	for i := range 70 {
		lists += fmt.Sprintf("v%d: [a, b], ", i)
	}
	doubling := hi + "r0: [a]\n"
	for i := range 40 {
		doubling += fmt.Sprintf("r%d: [$ref: '#/r%d', $ref: '#/r%[2]d']\n", i+1, i)
	}
	for _, tc := range []struct {
		files tree
		want  string
		cases int
	}{
		{tree{"promptfooconfig.ts": "export default {}"}, "promptfooconfig.ts:1: error: a promptfoo config that is code", 0},
		{tree{configFile: ""}, "a promptfoo config is a map", 0},
		{tree{"src/any.yaml": checked + "prompts: [hi"}, "src/any.yaml:", 0},
		{tree{configFile: "providers: [echo]\n" + hi + "tests: [{vars: {a: 1}}]"}, at3 + "the test has no assertions", 1},
		{with("redteam: {plugins: [pii]}", nil), at3 + `promptfoo's "redteam" is not supported`, 1},
		{with(hi+"extensions: [file://h.js:f]", nil), at4 + `promptfoo's "extensions"`, 1},
		{with(hi+"test: [{vars: {}}]", nil), at4 + `the key "test" has no effect`, 1},
		{with(hi+"tests: [{asserts: [a]}, {}]", nil), at4 + `the key "asserts" is not supported`, 2},
		{with(hi+"tests: [{options: {storeOutputAs: a}}]", nil), at4 + `promptfoo's "storeOutputAs"`, 1},
		{with(hi+"tests: [{options: {transfor: a}}]", nil), at4 + `the key "transfor"`, 1},
		{with(hi+"tests: [{prompts: [other]}]", nil), at4 + "no prompt has the label", 1},
		{with(hi+"tests: [{providers: [other]}]", nil), at4 + "no provider has the label", 1},
		{with(hi+"tests: file://make.py:all", nil), at4 + "tests from code or from a URL", 0},
		{with(hi+"tests: [file://gone/*.yaml, {}]", nil), at4 + "no file matches", 1},
		{with(hi+"tests: t.yaml", tree{"t.yaml": "# none"}), at4 + `the file "t.yaml" holds no tests`, 0},
		{with(hi+"tests: t.csv", tree{"t.csv": "a,_expected\n1,2"}), `t.csv:1: error: the column "_expected"`, 1},
		{with("prompts: ['a {{text}}']\ntests: t.csv", tree{"t.csv": "Text\n1"}), "would not fill in {{text}}", 1},
		{with(hi+"tests: [{vars: {a: file://gone.txt, b: [x, y]}}]", nil), `there is no file "gone.txt"`, 2},
		{with(hi+"tests: [{vars: {a: file://.env}}]", tree{".env": "A=1"}), "named like a secret", 1},
		{with(hi+"tests: [{vars: {a: file://..}}]", nil), "outside the repository", 1},
		{with(hi+"tests: [{vars: {a: file://a.png}}]", tree{"a.png": "x"}), "images", 1},
		{with("prompts: [file://gone.txt]\ntests: [{}, {}]", nil), at3 + "there is no file", 2},
		{with("prompts: [file://p.md]", tree{"p.md": "a\n{{ a | nonesuch }}"}), "p.md:2: error: the prompt", 1},
		{with("prompts: ['{{ _conversation | length }}']", nil), "_conversation is not supported", 1},
		{with("prompts: ['{{a}}']", nil), "the prompt is empty", 1},
		{with(`prompts: ['[{"role": "system", "content": "a"}]']`, nil), "does not end with a message from the user", 1},
		{with("prompts: ['{{env.UNLISTED}}']", nil), at3 + `the environment variable "UNLISTED" is kept from templates`, 1},
		{with("prompts: [file://p.md]", tree{"p.md": "{{env.PASSED_TOKEN}}"}), "looks like a key", 1},
		{with("prompts: ['{{env.A}}']\nenv: {A: '{{env.PASSED_TOKEN}}'}", nil), "looks like a key", 1},
		{with("prompts: ['a {{env.TOPIC}}']", tree{".env": "TOPIC=1"}), "no .env file is read", 1},
		{with(hi+"a: {b: {$ref: '#/a'}, c: {$ref: '#/a'}}", nil), "leads back to itself", 1},
		{with(hi+"a: {$ref: '#/a/b'}", nil), "leads back to itself", 1},
		{with(doubling, nil), "expand past the limit", 1},
		{with(lists+"}}]", nil), "expand past the limit of 256 MiB", 0},
	} {
		t.Run(tc.want, func(t *testing.T) {
			catalog := catalogOf(t, tc.files)
			assert.Contains(t, fmt.Sprint(catalog.AllProblems()), tc.want)
			require.Len(t, catalog.Suites, 1)
			assert.Len(t, catalog.Suites[0].Cases, tc.cases)
			assert.NotContains(t, fmt.Sprint(each(catalog.Suites[0], promptOf)), "made-up")
		})
	}
}

func TestAnAddressInEnvIsNotOpenAIs(t *testing.T) {
	c := suiteOf(t, with("prompts: [hi]\nenv: {OPENAI_BASE_URL: 'http://localhost:1/v1'}", nil)).Cases[0]
	assert.Equal(t, "env.OPENAI_BASE_URL", c.Provider.Host)
}

func TestAConfigThatAnotherBorrowsFromStaysASuite(t *testing.T) {
	catalog := catalogOf(t, with("prompts: {$ref: 'base.yaml#/prompts'}", tree{"base.yaml": checked + "prompts: [hi]"}))
	assert.Empty(t, catalog.AllProblems())
	assert.Len(t, catalog.Suites, 2)
}

func BenchmarkTenThousandRows(b *testing.B) {
	sheet := []byte("text,__expected\n")
	for i := range 10_000 {
		sheet = fmt.Appendf(sheet, "question %d,icontains: answer %[1]d\n", i)
	}
	dir := testenv.Dir(b, with("prompts: ['Answer: {{text}}']\ntests: t.csv", tree{"t.csv": string(sheet)}))
	for b.Loop() {
		catalog, err := load.Load(dir, load.Options{})
		require.NoError(b, err)
		require.Len(b, catalog.Suites[0].Cases, 10_000)
	}
}

func FuzzConfig(f *testing.F) {
	f.Add(checked+"prompts: ['{{a}}', o.txt]\ntests: [o.csv, {vars: {a: [x, '{{a}}$&']}}]", "a,__expected,__config:__expected:threshold\n1,2,3")
	f.Add("prompts: {o.yaml: 1}\nscenarios: [~, {config: [~], tests: o.yaml}]\ndefaultTest: file://o.yaml", "- {role: user, content: file://o.txt}")
	f.Add("tests: [~, 1, {vars: o.yaml, options: 1, provider: []}]\nproviders: []\nprompts: []\nx: {$ref: 'o.yaml#/a'}", "a: {$ref: '#'}")
	f.Fuzz(func(t *testing.T, config, other string) {
		catalog := catalogOf(t, tree{configFile: config, "o.csv": other, "o.yaml": other, "o.txt": other})
		require.NotEmpty(t, catalog.Suites)
		for _, s := range catalog.Suites {
			assert.True(t, len(s.Cases) > 0 || spec.HasError(s.Problems), "a config is never passed over")
		}
	})
}
