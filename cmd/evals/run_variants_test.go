package main

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/tidwall/gjson"

	"github.com/evals/evals/internal/testutil/scripted"
	"github.com/evals/evals/internal/testutil/testenv"
)

func TestRunTakesEachVariantInTurn(t *testing.T) {
	t.Chdir(testenv.Dir(t, testenv.Files{
		"e.eval.yaml":       "cases: [{name: c, task: Name yourself, expect: [contains: large]}]",
		".evals/config.yml": "variants:\n  small: {model: small}\n  big: {model: large}\n",
	}))
	server := scripted.Start(t, func(req scripted.Request) scripted.Reply { return scripted.Text(req.Model) })
	server.Setenv(t)

	stdout, _ := cli(t, 1, "run --live --record")
	assert.Contains(t, stdout, "FAIL  small/e/c: ")
	assert.Contains(t, stdout, "small: passed 0% (0/1)\nbig: passed 100% (1/1)\nside by side: evals compare small big\n")
	cli(t, 0, "run --variant big")
	stdout, _ = cli(t, 0, "run --dry-run")
	assert.Contains(t, stdout, "replay small/e/c\nreplay big/e/c\n")
	assert.Len(t, server.Requests(), 2)

	stdout, _ = cli(t, 1, "run --live --format json --model acme/large --model tiny")
	assert.Equal(t, `[["acme-large","pass"],["tiny","fail"]]`, gjson.Get(stdout, "runs.#.[variant,cases.0.outcome]").Raw)

	_, stderr := cli(t, 1, "run --variant smal")
	assert.Contains(t, stderr, `no variant "smal"; did you mean "small"?`)
	testenv.Write(t, ".", testenv.Files{".evals/config.yml": "variants:\n  a b: {agent: claud}\n  c: {instructionsFile: gone.txt, effort: odd}\n"})
	_, stderr = cli(t, 1, "run")
	for _, want := range []string{`:2: error: variants: "a b" cannot name`, `did you mean "claude"?`, `:3: error: variants.c.effort is "odd"`, "cannot read gone.txt"} {
		assert.Contains(t, stderr, want)
	}
}

func TestAVariantsModelWinsOverATier(t *testing.T) {
	t.Chdir(testenv.Dir(t, testenv.Files{
		"evals/e.eval.yaml": "agent: w\ncases: [{name: c, task: Name yourself, expect: [contains: large]}]",
		"agents/w.md":       "---\nmodel: fast\n---\nWrite.\n",
		".evals/config.yml": "tiers: {fast: quick}\n",
	}))
	scripted.Start(t, func(req scripted.Request) scripted.Reply { return scripted.Text(req.Model) }).Setenv(t)
	cli(t, 0, "run --live --model large-1 --model large-2")
}

func TestWhatAVariantCannotChangeIsRefused(t *testing.T) {
	t.Chdir(testenv.Dir(t, testenv.Files{
		"e.eval.yaml": "cases: [{name: c, task: Hello, expect: [contains: Hello]}]",
		".evals/config.yml": `agents:
  app: {url: "${OPENAI_BASE_URL}/chat", body: {message: "{{prompt}}"}}
  tool: {command: [go, version], free: true}
variants:
  terse: {agent: app, instructions: Be terse.}
  small: {agent: tool, model: small}
`,
	}))
	server := scripted.Start(t, func(scripted.Request) scripted.Reply { return scripted.Text("Hello") })
	server.Setenv(t)
	for flags, want := range map[string]string{
		"--variant terse":                 "the variant terse sets instructions, which its agent is never sent",
		"--variant small":                 "the variant small sets a model, which its agent is never sent",
		"--agent app --model a --model b": "the variant a sets a model, which its agent is never sent",
		"--variant small --model large":   "--model would change nothing in the variant small",
		"--variant terse --agent tool":    "--agent would change nothing in the variant terse",
	} {
		_, stderr := cli(t, 1, "run --live "+flags)
		assert.Contains(t, stderr, want)
	}
	assert.Empty(t, server.Requests())
}

func TestAFilesVariantsUnderThoseOfTheSettings(t *testing.T) {
	t.Chdir(testenv.Repo(t, testenv.Files{
		"promptfooconfig.yaml": "prompts: [{label: a, raw: A}, {label: b, raw: B}]\nproviders: [{id: 'openai:m', label: m}, {id: 'openai:n', label: n}]\n" +
			"tests: [{assert: [{type: equals, value: ok}]}]",
		".evals/config.yml": "variants: {x: {instructions: Hi}, y: {model: other}}",
	}))
	scripted.Start(t, func(scripted.Request) scripted.Reply { return scripted.Text("ok") }).Setenv(t)
	t.Setenv("EVALS_MODEL", "")
	cli(t, 0, "run --live --record")
	for _, name := range []string{"a", "a+m"} {
		stdout, _ := cli(t, 0, "run --variant "+name)
		assert.Contains(t, stdout, "1 passed")
	}

	_, stderr := cli(t, 1, "prune --variant a+m")
	assert.Contains(t, stderr, "still has the variant")
	testenv.Write(t, ".", testenv.Files{".evals/config.yml": "variants: {y: {model: other}}"})
	stdout, _ := cli(t, 0, "prune --variant x")
	assert.Contains(t, stdout, "4 runs of the variant x")
}
