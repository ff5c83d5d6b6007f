package engine_test

import (
	"context"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/evals/evals/evaltest/agent"
	"github.com/evals/evals/internal/result"
	"github.com/evals/evals/internal/testutil/testenv"
)

func TestWhatAScriptFindsAsItRunsIsAnInput(t *testing.T) {
	testenv.Slow(t)
	const class, python = "class { async callApi() { const n = 'w' + 'ord'; return { output: ", "import importlib, pathlib\nn = 'w' + 'ord'\ndef call_api(*args): return {'output': "
	for _, tt := range []struct{ name, provider, code, found, text string }{
		{"require", "p.js", "module.exports = " + class + "require('./' + n) } } }", "word.js", "module.exports = 'one'"},
		{"import", "p.mjs", "export default " + class + "(await import(`./${n}.mjs`)).default } } }", "word.mjs", "export default 'one'"},
		{"import in CommonJS", "p.js", "module.exports = " + class + "(await import(`./${n}.mjs`)).default } } }", "word.mjs", "export default 'one'"},
		{"readFile", "p.mjs", "import { readFile } from 'node:fs/promises'\nexport default " + class + "await readFile(n + '.txt', 'utf8') } } }", "word.txt", "one"},
		{"import_module", "p.py", python + "importlib.import_module(n).W}", "word.py", "W = 'one'"},
		{"read_text", "p.py", python + "pathlib.Path(n + '.txt').read_text()}", "word.txt", "one"},
	} {
		t.Run(tt.name, func(t *testing.T) {
			r := promptfooRig(t, "'{{q}}'", "file://"+tt.provider, "output.trim() === 'one'", files{tt.provider: tt.code, tt.found: tt.text})
			r.record().ends(result.Pass)
			r.replay().ends(result.Pass)
			r.edit(tt.found, "one", "two")
			assert.Contains(t, r.replay().ends(result.Error), tt.found+" changed")
			r.record().ends(result.Fail)
			require.NoError(t, os.Remove(filepath.Join(r.dir, tt.found)))
			assert.Contains(t, r.replay().ends(result.Error), tt.found+" is gone")
		})
	}
}

func TestNoAgentIsPaidForChecksThatCannotRun(t *testing.T) {
	for _, tt := range []struct {
		name, check, settings, want string
		outcome                     result.Outcome
	}{
		{"no shell", "true", "shell: false", "the shell is not allowed", result.Skip},
		{"syntax", "output.includes('a'", "shell: true", "missing )", result.Error},
		{"no function", "file://c.js:other", "shell: true", "exports no function other", result.Error},
		{"no node", "true", "shell: true", "not on the PATH", result.Error},
	} {
		t.Run(tt.name, func(t *testing.T) {
			r := promptfooRig(t, "'{{q}}'", "openai:m", tt.check, files{"c.js": "exports.f = () => true", ".evals/config.yml": tt.settings}).serve(obliging)
			if tt.name == "no node" {
				t.Setenv("PATH", t.TempDir())
			}
			assert.Contains(t, r.live().ends(tt.outcome), tt.want)
			assert.Zero(t, r.paid())
		})
	}
}

func TestAChatIsNeverCutToItsLastMessage(t *testing.T) {
	text := func(asks bool) agent.Agent {
		return agent.Text(func(ctx context.Context, _ string) (string, error) {
			if asks {
				agent.TaskFrom(ctx)
			}
			return "", nil
		})
	}
	for lost, chat := range map[string]string{
		"a system message": `[{"role": "system", "content": "Be brief."}, {"role": "user", "content": "{{q}}"}]`,
		"earlier turns":    `[{"role": "user", "content": "a"}, {"role": "assistant", "content": "b"}, {"role": "user", "content": "{{q}}"}]`,
	} {
		r := promptfooRig(t, "file://chat.json", "echo", "true", files{"chat.json": chat})
		r.live().ends(result.Pass)
		r.with(text(true)).live().ends(result.Pass)
		assert.Contains(t, r.with(text(false)).live().ends(result.Error), "agent.TaskFrom")
		assert.Contains(t, r.with(agent.Command("cat")).live().ends(result.Error), lost)
		r.with(nil).write(files{".evals/config.yml": "shell: true\nagent: app\nagents: {app: {url: 'http://127.0.0.1:1', body: {q: '{{prompt}}', id: '{{session}}'}}}"})
		assert.Contains(t, r.replay().ends(result.Error), lost)
	}
}
