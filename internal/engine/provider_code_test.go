package engine_test

import (
	"fmt"
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/evals/evals/internal/result"
	"github.com/evals/evals/internal/testutil/scripted"
	"github.com/evals/evals/internal/testutil/testenv"
)

const promptfooFile = "promptfooconfig.yaml"

// promptfooRig has one test, which passes if the JavaScript in check says so.
func promptfooRig(t *testing.T, prompt, provider, check string, more files) *rig {
	t.Helper()
	for _, program := range []string{"node", "python3", "sh"} {
		if _, err := exec.LookPath(program); err != nil {
			t.Skip(err)
		}
	}
	r := newRig(t, files{".evals/config.yml": "shell: true", promptfooFile: fmt.Sprintf(
		"prompts: [%s]\nproviders: [%s]\ntests:\n- {description: a, vars: {q: hi}, assert: [{type: javascript, value: %q}]}", prompt, provider, check)})
	r.write(more)
	return r
}

// ends describes the run's one case, which must have that outcome.
func (r results) ends(want result.Outcome) string {
	r.t.Helper()
	require.Len(r.t, r.Cases, 1)
	text := r.text(r.Cases[0].ID)
	require.Equal(r.t, want, r.Cases[0].Outcome, text)
	return text
}

const scriptsKey = "made-up-key-0123456789"

func TestAScriptProviderIsAPaidAgent(t *testing.T) {
	for _, tt := range []struct {
		name, id, check, imported string
		files                     files
	}{
		{"javascript", "file://p.js", "output.said === 'hi one hi true' && context.metadata.n === 1 && context.providerResponse.tokenUsage.total === 3", "lib.js", files{
			"lib.js": "module.exports = 'one'",
			"p.js": `module.exports = class {
				constructor(options) { this.config = options.config }
				async callApi(prompt, { vars, test }) {
					const said = [prompt, require('./lib'), vars.q, process.env.MY_API_KEY.length > 0 && this.config.n === 7 && !test.assert].join(' ')
					return { output: { said }, metadata: { n: 1 }, tokenUsage: { prompt: 1, completion: 2 }, cost: 0.5 }
				}
			}`,
		}},
		{"python", "python:p.py:ask", "output === 'hi one 7'", "lib.py", files{
			"lib.py": "WORD = 'one'",
			"p.py":   "import lib\ndef ask(prompt, options, context):\n  return {'output': '%s %s %d' % (prompt, lib.WORD, options['config']['n'])}",
		}},
		{"exec", "exec:sh p.sh", "output === 'hi one'", "word.txt", files{"word.txt": "one", "p.sh": `echo "$1" $(cat word.txt)`}},
	} {
		t.Run(tt.name, func(t *testing.T) {
			t.Setenv("MY_API_KEY", scriptsKey)
			r := promptfooRig(t, "'{{q}}'", fmt.Sprintf("{id: '%s', config: {n: 7}}", tt.id), tt.check, tt.files)
			r.replay().ends(result.Skip)
			r.record().ends(result.Pass)
			r.edit(promptfooFile, "output", "true && output")
			r.replay().ends(result.Pass)

			stale := func() string { got := r.replay(); return got.text(got.Cases[0].ID) }
			r.edit(tt.imported, "one", "two")
			assert.Contains(t, stale(), tt.imported+" changed")
			r.record().ends(result.Fail)
			r.edit(promptfooFile, "n: 7", "n: 8")
			assert.Contains(t, stale(), "options changed")

			r.write(files{".evals/config.yml": "shell: false"})
			r.live().ends(result.Skip)
		})
	}
}

func TestAScriptProvidersErrorIsNoAnswer(t *testing.T) {
	r := promptfooRig(t, "'{{q}}'", "file://p.py", "true", files{"p.py": "def call_api(*args): return {'output': 'x', 'error': 'a scripted outage'}"})
	text := r.live().ends(result.Error)
	assert.Contains(t, text, "a scripted outage")
}

func TestAScriptProvidersMetadataIsStoredWithoutKeys(t *testing.T) {
	t.Setenv("MY_API_KEY", scriptsKey)
	r := promptfooRig(t, "'{{q}}'", "file://p.py", "output === 'x'", files{
		"p.py": "import os\ndef call_api(*args): return {'output': 'x', 'metadata': {'sent': os.environ['MY_API_KEY']}}",
	})
	r.record().ends(result.Pass)
	require.Len(t, r.recordings(), 1)
	assert.NotContains(t, fmt.Sprint(testenv.Read(t, r.dir)), scriptsKey)
}

func TestACommandMakesThePrompt(t *testing.T) {
	promptfooRig(t, "'exec:sh p.sh'", "echo", "JSON.parse(output).vars.q === 'hi'", files{"p.sh": `echo "$1"`}).replay().ends(result.Pass)
}

func TestAProvidersSettingsReachTheRequest(t *testing.T) {
	const provider = `{id: "openai:m", config: {top_p: 0.5, apiKey: other, headers: {X-A: b}, tool_choice: {type: function, function: {name: f}},
	  response_format: {type: json_schema, json_schema: {name: r, schema: {type: object}}}, tools: [{type: function, function: {name: f, description: "{{q}}"}}]}}`
	for api, want := range map[string]map[string]string{
		"chat":      {"top_p": "0.5", "tool_choice.function.name": "f", "response_format.json_schema.name": "r", "tools.0.function.description": "hi", "tools.#": "1"},
		"responses": {"top_p": "0.5", "tool_choice.name": "f", "text.format.name": "r", "tools.0.description": "hi", "response_format": ""},
	} {
		t.Run(api, func(t *testing.T) {
			r := promptfooRig(t, "'{{q}}'", provider, "JSON.parse(output[0].function.arguments).city === 'Oslo'", nil)
			r.serve(func(req scripted.Request) scripted.Reply {
				if strings.Contains(req.Body, `"temperature"`) {
					return scripted.Error(400, "Unsupported parameter: 'temperature'")
				}
				return scripted.Calls(scripted.Tool("f", "city", "Oslo"))
			})
			t.Setenv("EVALS_API", api)
			r.record().ends(result.Pass)
			sent, _ := r.requests()
			require.Len(t, sent, 2)
			for path, value := range want {
				assert.Equal(t, value, gjson.Get(sent[1].Body, path).String(), path)
			}
			assert.Equal(t, "Bearer "+scripted.Key, sent[1].Header.Get("Authorization"))
			assert.Empty(t, sent[1].Header.Get("X-A"))
			r.server.Close()
			r.replay().ends(result.Pass)
		})
	}
}
