package provider_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/evals/evals/internal/load/node"
	"github.com/evals/evals/internal/load/promptfoo/code"
	"github.com/evals/evals/internal/load/promptfoo/nunjucks"
	"github.com/evals/evals/internal/load/promptfoo/opener"
	"github.com/evals/evals/internal/load/promptfoo/provider"
	"github.com/evals/evals/internal/load/source"
	"github.com/evals/evals/internal/load/spec"
	"github.com/evals/evals/internal/text/jsonenc"
)

func config(t testing.TB) *opener.Opener {
	t.Helper()
	dir := t.TempDir()
	for name, text := range map[string]string{
		"one.yaml":   "id: groq:llama\nconfig: {seed: 1}",
		"loop.yaml":  "- file://loop.yaml",
		"tools.json": `[{"type": "function", "function": {"name": "f", "parameters": {"type": "object"}}}]`,
		".env":       "KEY=1",
	} {
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o666))
	}
	return opener.New(&source.File{Catalog: source.Tree{Catalog: &spec.Catalog{Root: dir, Dir: dir}}, Path: "promptfooconfig.yaml"})
}

func filled(t *testing.T, text string) (c spec.Case) {
	t.Helper()
	root, errs := node.ParseYAML(text)
	require.Empty(t, errs)
	all := provider.Read(config(t), node.Value{Node: root}, nunjucks.Scope{})
	require.Len(t, all, 1)
	all[0].Fill(&c, code.Context{})
	return c
}

func TestModels(t *testing.T) {
	for _, tt := range []struct{ written, agent, model, host, generation string }{
		{"openai:gpt-4o", "", "gpt-4o", "", `{"temperature":0,"bare":true}`},
		{"{id: 'openai:chat:gpt-5', config: {temperature: 1, max_tokens: 9, reasoning_effort: low}}", "", "gpt-5", "", `{"bare":true,"effort":"low"}`},
		{"{id: 'anthropic:messages:c', config: {top_p: 0.5, max_tokens: 9, stop_sequences: [x]}}", "", "c", "anthropic", `{"max_tokens":9,"bare":true,"top_p":0.5,"stop":["x"]}`},
		{"ollama:chat:mixtral:8x22b", "", "mixtral:8x22b", "ollama", `{"bare":true}`},
		{"{'google:g': {config: {generationConfig: {maxOutputTokens: 5}}}}", "", "g", "google", `{"max_tokens":5,"bare":true}`},
		{"{id: 'openai:m', config: {apiBaseUrl: 'https://u:p@example.com/v1?k=1', apiKey: '{{env.K}}', omitDefaults: true}}", "", "m", "example.com", `{"bare":true}`},
		{"{id: 'openai:m', env: {OPENAI_BASE_URL: x}}", "", "m", "OPENAI_BASE_URL", `{"temperature":0,"bare":true}`},
		{"file://one.yaml", "", "llama", "groq", `{"bare":true,"seed":1}`},
		{"{id: 'groq:m', config: {tools: 'file://tools.json'}}", "", "m", "groq", `{"bare":true,"functions":[{"name":"f","parameters":{"type":"object"}}]}`},
		{"{id: 'openai:codex-sdk', config: {model: m, model_reasoning_effort: high}}", "codex", "m", "", `{"effort":"high"}`},
	} {
		c := filled(t, tt.written)
		assert.Equal(t, &spec.Provider{Line: 1, Agent: tt.agent, Model: tt.model, Host: tt.host}, c.Provider, tt.written)
		assert.JSONEq(t, tt.generation, jsonenc.Compact(c.Generation), tt.written)
	}
}

func TestProblems(t *testing.T) {
	for written, want := range map[string]string{
		"https://example.com/?key=1":                                 `"https" is not supported; define it under agents`,
		"openai:embedding:e":                                         "is not supported",
		"{label: a, config: {}}":                                     "no id",
		"file://absent.py":                                           "absent.py",
		"file://absent.yaml":                                         "absent.yaml",
		"file://loop.yaml":                                           "is not supported",
		"{id: echo, inputs: {}}":                                     `"inputs" is not supported`,
		"{id: 'openai:m', config: {top_k: 1}}":                       `"top_k" is not supported`,
		"{id: 'openai:m', config: {seed: x}}":                        "seed must be a number",
		"{id: 'openai:m', config: {stop: 'file://.env'}}":            "named like a secret",
		"{id: 'openai:m', config: {passthrough: {api_base: x}}}":     `"api_base" is not supported`,
		"{id: 'openai:m', config: {tools: [{type: web_search}]}}":    "only tools that are functions",
		"{id: 'anthropic:claude-agent-sdk', config: {plugins: [a]}}": "a plugin needs a path",
	} {
		problems := filled(t, written).Provider.Problems
		if assert.NotEmpty(t, problems, written) {
			assert.Contains(t, problems[0].Message, want)
			assert.Equal(t, 1, problems[0].Line, written)
		}
	}
}

func FuzzRead(f *testing.F) {
	for _, seed := range []string{"[echo, ~, 1, []]", "{a: b}", "'exec:'", "{id: 'openai:m', config: {tools: [[~]], tool_choice: {}, response_format: 1}}"} {
		f.Add(seed)
	}
	file := config(f)
	f.Fuzz(func(t *testing.T, text string) {
		root, _ := node.ParseYAML(text)
		provider.Judge(file, node.Value{Node: root}, nunjucks.Scope{})
		for _, p := range provider.Read(file, node.Value{Node: root}, nunjucks.Scope{}) {
			var c spec.Case
			p.Fill(&c, code.Context{})
			assert.True(t, len(c.Provider.Problems) > 0 || c.Provider.Own != nil || c.Provider.Agent != "" || c.Generation.Bare, "nothing answers")
		}
	})
}
