package code

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/evals/evals/internal/load/node"
	"github.com/evals/evals/internal/sys/script"
	"github.com/evals/evals/internal/text/jsonenc"
	"github.com/evals/evals/internal/text/lazyregexp"
)

// adapter gives JavaScript what JSON cannot carry: a provider's id(), and a way
// to require. It then calls the file's export, or the inline body.
const adapter = `
for (const provider of [args[1]?.provider, args[3]]) {
  const id = provider?.id;
  if (typeof id === 'string') provider.id = () => id;
}
if (!params) return this(...args);
return import('node:module').then(({ createRequire }) => {
  const mainModule = { require: createRequire(process.cwd() + '/') };
  const shim = new Proxy(process, { get: (target, key) => key === 'mainModule' ? mainModule : target[key] });
  return new Function(...params, 'process', body)(...args, shim);
});`

// function returns the file's, which in Python is fallback unless one is named,
// or else body, whose parameters are input and context.
func (r Ref) function(fallback, input, body string) script.Func {
	f := r.fn
	if f.File == "" {
		f.Params, f.Body = []string{input, "context"}, body
	} else if f.Language == script.Python {
		f.Name = cmp.Or(f.Name, fallback)
	}
	return f
}

// call calls f, which is one of r's functions.
func (r Ref) call(ctx context.Context, f script.Func, args ...any) (node.Value, error) {
	if r.argv != nil {
		return node.Value{}, errors.New("exec: is only for prompts and providers")
	}
	if f.Language == script.JavaScript {
		f.Params, f.Body, args = []string{"params", "body", "args"}, adapter, []any{f.Params, f.Body, args}
	}
	return invoke(ctx, f, args...)
}

// invoke returns f's value, which is absent for undefined.
func invoke(ctx context.Context, f script.Func, args ...any) (node.Value, error) {
	encoded := make([]json.RawMessage, len(args))
	for i, arg := range args {
		encoded[i] = json.RawMessage(jsonenc.Compact(arg))
	}
	value, err := f.Call(ctx, encoded...)
	if err != nil || value == nil {
		return node.Value{}, err
	}
	root, errs := node.ParseJSON(string(value))
	if root == nil || len(errs) > 0 {
		return node.Value{}, fmt.Errorf("the code's value cannot be read: %v", errs)
	}
	return node.Value{Node: root}, nil
}

var escapes = lazyregexp.New(`\x1b(?:\[[0-?]*[ -/]*[@-~]|[@-Z\\-_])`)

// run returns what a command prints, without colours or the space around it.
func (r Ref) run(ctx context.Context, argv []string, args ...string) (string, error) {
	out, err := script.Program{Argv: argv, Dir: r.fn.Dir, Root: r.fn.Root, Keys: r.fn.Keys}.Run(ctx, args...)
	return escapes.ReplaceAllString(strings.TrimSpace(out), ""), err
}

// raw returns v as JSON, or nil if it is absent.
func raw(v node.Value) json.RawMessage {
	if v.Node == nil {
		return nil
	}
	return json.RawMessage(v.JSON())
}

// object is like raw, with an empty object for null.
func object(v node.Value) json.RawMessage {
	if v.IsNull() {
		return json.RawMessage("{}")
	}
	return raw(v)
}

// Field returns the value of exactly that key, as code would find it.
func Field(v node.Value, name string) node.Value {
	for key, value := range v.Pairs() {
		if key.Text() == name {
			return value
		}
	}
	return node.Value{}
}

// textOf returns a string as it is, and any other value as JSON.
func textOf(v node.Value) string {
	if v.IsString() {
		return v.Value
	}
	return v.JSON()
}

// IsTruthy reports whether JavaScript takes v for true.
func IsTruthy(v node.Value) bool {
	if v.IsString() {
		return v.Value != ""
	}
	number, isNumber := v.Number()
	return !v.IsNull() && (!v.IsBool() || v.IsTrue()) && (!isNumber || number != 0)
}
