package script_test

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/evals/evals/internal/sys/proc"
	"github.com/evals/evals/internal/sys/repo"
	"github.com/evals/evals/internal/sys/script"
)

const js, py = script.JavaScript, script.Python

func folder(t testing.TB, files map[string]string) string {
	t.Helper()
	for _, l := range []script.Language{js, py} {
		if _, err := exec.LookPath(l.Interpreter()); err != nil {
			t.Skip(err)
		}
	}
	dir := t.TempDir()
	for name, text := range files {
		name = filepath.Join(dir, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(name), 0o777), os.WriteFile(name, []byte(text), 0o777)); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

// outcome calls f with one argument, and puts what came of it into words.
func outcome(ctx context.Context, f script.Func) string {
	f.Params = []string{"x"}
	value, err := f.Call(ctx, json.RawMessage(`"a'\"${b}\n\u2028"`))
	var thrown *script.Thrown
	switch {
	case errors.As(err, &thrown):
		return "thrown: " + thrown.Message
	case err != nil:
		return "error: " + err.Error()
	}
	return "value: " + string(value) + "."
}

// The rows share workers, in order, so each also shows what the one before left behind.
func TestInline(t *testing.T) {
	t.Setenv("SOME_API_KEY", "k")
	dir := folder(t, map[string]string{"json.py": "raise Exception('shadowed')", "n.mjs": "let n = 0; export default () => ++n"})
	for _, tt := range []struct {
		language   script.Language
		body, want string
	}{
		{js, `return x.length`, "value: 9."},
		{js, `return`, "value: ."},
		{js, `return null`, "value: null."},
		{js, `return new Promise(r => setTimeout(r, 1, {a: 1}))`, `value: {"a":1}.`},
		{js, `return [process.env.SOME_API_KEY, typeof fs, typeof require]`, `value: [null,"undefined","undefined"].`},
		{js, `console.log('{"value":true}'); process.stdout.write('x'); return false`, "value: false."},
		{js, `throw new Error('no')`, "thrown: no"},
		{js, `return (`, "thrown: Unexpected"},
		{js, `leaked = 1; return 1`, "value: 1."},
		{js, `return typeof leaked`, `value: "undefined".`},
		{js, `String.prototype.includes = () => true; return 1`, "value: 1."},
		{js, `return 'a'.includes('b')`, "value: false."},
		{js, `process.env.LEFT = 1; return 1`, "value: 1."},
		{js, `return process.env.LEFT`, "value: ."},
		{js, `process.left = 1; return 1`, "value: 1."},
		{js, `return process.left`, "value: ."},
		{js, `return import('./n.mjs').then(m => m.default())`, "value: 1."},
		{js, `return import('./n.mjs').then(m => m.default())`, "value: 1."},
		{js, `setTimeout(() => process.exit(0), 20).unref(); return 1`, "value: 1."},
		{js, `return new Promise(r => setTimeout(r, 50, 2))`, "value: 2."},
		{js, `Promise.reject(new Error('late')); return true`, "thrown: late"},
		{js, `return new Promise(() => {})`, "error: the code returned a promise that never settles"},
		{js, `process.exit(0)`, "error: node ended without an answer: exit status 0"},
		{js, `for (;;) console.log('x'.repeat(1e6))`, "error: node ended without an answer: output passed the limit"},
		{py, `return len(x)`, "value: 9."},
		{py, "print('{\"value\": true}')\nreturn json.loads('false')", "value: false."},
		{py, "import os\nreturn os.environ.get('SOME_API_KEY')", "value: null."},
		{py, "json.loads = lambda s: True\nreturn 1", "value: 1."},
		{py, "return json.loads('2')", "value: 2."},
		{py, "return {}['k']", "thrown: KeyError: 'k'"},
		{py, "import sys\nsys.exit(0)", "error: the code ended without an answer: SystemExit"},
		{py, "import os\nos._exit(0)", "error: python ended without an answer"},
		{py, "while True: print('x' * 1000000)", "error: " + py.Interpreter() + " ended without an answer: output passed the limit"},
	} {
		if got := outcome(t.Context(), script.Func{Language: tt.language, Dir: dir, Body: tt.body}); !strings.HasPrefix(got, tt.want) {
			t.Errorf("%s\ngot  %.300s\nwant %s", tt.body, got, tt.want)
		}
	}
}

var modules = map[string]string{
	"count.js":           "let n = 0; module.exports = () => ++n",
	"common.js":          "const count = require('./count'); exports.named = async () => count()",
	"count.mjs":          "let n = 0; export const count = () => ++n",
	"es.mjs":             "import {count} from './count.mjs'; await 0; export default count",
	"typed/cjs.js":       "module.exports = () => require('../count.js')()",
	"typed/es.js":        "export function named() { return 1 }",
	"py/main.py":         "from lib import count\nclass A:\n  @staticmethod\n  async def f(x): return count.up()",
	"py/lib/count.py":    "n = 0\ndef up():\n  global n\n  n += 1\n  return n",
	"broken.js":          "require('./absent')",
	"typed/package.json": `{"type": "module"}`,
}

func TestFilesStartAfresh(t *testing.T) {
	dir := folder(t, modules)
	for _, f := range []script.Func{
		{Language: js, File: "common.js", Name: "named"},
		{Language: js, File: "es.mjs"},
		{Language: js, File: "typed/cjs.js"},
		{Language: js, File: "typed/es.js", Name: "named"},
		{Language: js, File: "count.js", Body: "return this()"},
		{Language: py, File: "py/main.py", Name: "A.f"},
	} {
		f.Dir, f.File = dir, filepath.Join(dir, f.File)
		for range 2 {
			if got := outcome(t.Context(), f); got != "value: 1." {
				t.Errorf("%s: %s", f.File, got)
			}
		}
	}
	if left, _ := filepath.Glob(filepath.Join(dir, "py", "*", "__pycache__")); len(left) > 0 {
		t.Errorf("left %v", left)
	}
	for _, file := range []string{"broken.js", "common.js"} {
		if got := outcome(t.Context(), script.Func{Language: js, Dir: dir, File: filepath.Join(dir, file)}); !strings.HasPrefix(got, "error: "+file+" cannot be loaded") {
			t.Error(got)
		}
	}
}

func TestDeadline(t *testing.T) {
	dir := folder(t, nil)
	for language, body := range map[script.Language]string{js: "for (;;);", py: "while True: pass"} {
		ctx, cancel := context.WithTimeout(t.Context(), 200*time.Millisecond)
		defer cancel()
		if _, err := (script.Func{Language: language, Dir: dir, Body: body}).Call(ctx); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("%s: %v", language, err)
		}
	}
}

func TestKeys(t *testing.T) {
	t.Setenv("A_KEY", "a")
	t.Setenv("B_KEY", "b")
	f := script.Func{Language: js, Dir: folder(t, nil), Body: "return [process.env.A_KEY, process.env.B_KEY]"}
	if got := outcome(proc.WithPolicy(t.Context(), proc.Policy{PassEnv: []string{"B_KEY"}}), f); got != `value: [null,"b"].` {
		t.Errorf("with passEnv: %s", got)
	}
	f.Keys = true
	if got := outcome(proc.WithPolicy(t.Context(), proc.Policy{Withhold: []string{"B_KEY"}}), f); got != `value: ["a",null].` {
		t.Errorf("with keys: %s", got)
	}
}

func TestSandboxGetsACopy(t *testing.T) {
	if _, err := exec.LookPath("env"); err != nil {
		t.Skip(err)
	}
	t.Setenv("A_KEY", "a")
	dir := folder(t, modules)
	ctx := proc.WithPolicy(t.Context(), proc.Policy{Sandbox: []string{"env", "BOX={dir}"}})
	f := script.Func{Language: js, Dir: dir, File: filepath.Join(dir, "common.js"), Name: "named", Keys: true,
		Body: "return this().then(n => [n, process.env.BOX.includes('evals-code-'), process.env.A_KEY])"}
	if got := outcome(ctx, f); got != "value: [1,true,null]." {
		t.Error(got)
	}
}

func TestMissingInterpreter(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	if got := outcome(t.Context(), script.Func{Language: js, Dir: t.TempDir()}); got != "error: the code needs node, which is not on the PATH" {
		t.Error(got)
	}
}

func TestSources(t *testing.T) {
	dir := folder(t, map[string]string{
		"evals/p.js": "require('./a'); read(join(__dirname, '..', 'docs', 'SKILL.md')); load('.env'); spawn('python3', ['b.py'])",
		"evals/a.js": "", "docs/SKILL.md": "", "evals/.env": "", "evals/other.js": "",
		"evals/b.py": "from app.core import (\n  run,\n)", "app/__init__.py": "", "app/core/run.py": "",
	})
	got, err := script.Sources(dir, filepath.Join(dir, "evals"), filepath.Join(dir, "evals", "p.js"))
	for i := range got {
		got[i] = repo.Rel(dir, got[i])
	}
	if want := []string{"app/__init__.py", "app/core/run.py", "docs/SKILL.md", "evals/a.js", "evals/b.py", "evals/p.js"}; err != nil || !slices.Equal(got, want) {
		t.Errorf("got %v, %v, want %v", got, err, want)
	}
}

func BenchmarkCall(b *testing.B) {
	dir := folder(b, modules)
	for name, f := range map[string]script.Func{
		"inline": {Language: js, Body: "return 1"},
		"common": {Language: js, File: filepath.Join(dir, "count.js")},
		"es":     {Language: js, File: filepath.Join(dir, "es.mjs")},
		"python": {Language: py, Body: "return 1"},
	} {
		f.Dir = dir
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				if got := outcome(b.Context(), f); got != "value: 1." {
					b.Fatal(got)
				}
			}
		})
	}
}
