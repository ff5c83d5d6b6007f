package code

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/evals/evals/assert"
	"github.com/evals/evals/internal/agents"
	"github.com/evals/evals/internal/load/node"
	"github.com/evals/evals/internal/sys/repo"
	"github.com/evals/evals/internal/sys/script"
	"github.com/evals/evals/internal/text/jsonenc"
	"github.com/evals/evals/internal/text/lazyregexp"
)

// A Context is what code is told of its test. Any part may be absent.
type Context struct {
	// Prompt is the rendered one.
	Prompt                       string
	Vars, Test, Config, Provider node.Value

	response response
}

type promptInfo struct {
	Raw    string          `json:"raw"`
	Label  string          `json:"label"`
	Config json.RawMessage `json:"config,omitempty"`
}

func (r Ref) assertion() script.Func {
	body := r.inline
	if r.fn.Language == script.JavaScript {
		body = strings.TrimRight(body, " \t\r\n")
	}
	if !strings.Contains(body, "\n") {
		body = returning(r.fn.Language, body)
	}
	return r.function("get_assert", "output", body)
}

// CanAssert says why [Ref.Assert] would fail on any output.
func (r Ref) CanAssert(ctx context.Context) error { return r.assertion().Load(ctx) }

// Assert returns what an assertion's code, or a computed value's, makes of output.
// An exception is a [*script.Thrown].
func (r Ref) Assert(ctx context.Context, output node.Value, c Context) (node.Value, error) {
	return r.call(ctx, r.assertion(), raw(output), struct {
		Prompt   string          `json:"prompt"`
		Vars     json.RawMessage `json:"vars"`
		Test     json.RawMessage `json:"test"`
		Provider json.RawMessage `json:"provider,omitempty"`
		Response response        `json:"providerResponse"`
		Config   json.RawMessage `json:"config,omitempty"`
		Metadata json.RawMessage `json:"metadata,omitempty"`
	}{c.Prompt, object(c.Vars), object(c.Test), raw(c.Provider), c.response, raw(c.Config), c.response.Metadata})
}

var (
	declaration = lazyregexp.New(`^(const|let|var)\s`)
	// statementEnd matches a semicolon, and the strings and escapes in which one does not count.
	statementEnd = lazyregexp.New(`\\.|"(?:\\.|[^"\\])*"?|'(?:\\.|[^'\\])*'?|` + "`(?:\\\\.|[^`\\\\])*`?|;")
)

// returning makes a function's body of an assertion of one line. In JavaScript,
// declarations may come before the expression.
func returning(language script.Language, line string) string {
	if language == script.Python {
		return "return " + line
	}
	line = strings.TrimRight(strings.TrimSpace(line), ";")
	if !declaration.MatchString(line) {
		return "return " + line
	}
	last := 0
	for _, at := range statementEnd.FindAllStringIndex(line, -1) {
		if line[at[0]] == ';' {
			last = at[1]
		}
	}
	if last == 0 {
		return line
	}
	return line[:last] + " return " + line[last:]
}

// Transform returns what a transform makes of an output.
func (r Ref) Transform(ctx context.Context, input node.Value, c Context) (node.Value, error) {
	return r.transform(ctx, "output", input, struct {
		Vars     json.RawMessage `json:"vars"`
		Prompt   promptInfo      `json:"prompt"`
		Metadata json.RawMessage `json:"metadata,omitempty"`
	}{object(c.Vars), promptInfo{Raw: c.Prompt, Label: c.Prompt}, c.response.Metadata})
}

// TransformVars returns what a transform makes of a test's variables.
func (r Ref) TransformVars(ctx context.Context, vars node.Value) (node.Value, error) {
	var id [16]byte
	rand.Read(id[:])
	return r.transform(ctx, "vars", vars, struct {
		Prompt struct{} `json:"prompt"`
		UUID   string   `json:"uuid"`
	}{UUID: fmt.Sprintf("%x-%x-%x-%x-%x", id[:4], id[4:6], id[6:8], id[8:10], id[10:])})
}

// CanTransform says why [Ref.Transform] would fail on any output.
func (r Ref) CanTransform(ctx context.Context) error { return r.transformer("output").Load(ctx) }

func (r Ref) transformer(input string) script.Func {
	body := r.inline
	if !strings.Contains(body, "\n") {
		body = "return " + body
	}
	return r.function("get_transform", input, body)
}

func (r Ref) transform(ctx context.Context, name string, input node.Value, told any) (node.Value, error) {
	value, err := r.call(ctx, r.transformer(name), object(input), told)
	if err == nil && value.IsNull() {
		err = errors.New("the transform returned no value")
	}
	return value, err
}

// Prompt returns what a prompt's function gives, as text.
func (r Ref) Prompt(ctx context.Context, c Context) (string, error) {
	type provider struct {
		ID    json.RawMessage `json:"id,omitempty"`
		Label json.RawMessage `json:"label,omitempty"`
	}
	told := struct {
		Vars     json.RawMessage `json:"vars"`
		Provider provider        `json:"provider"`
		Config   json.RawMessage `json:"config"`
	}{object(c.Vars), provider{raw(Field(c.Provider, "id")), raw(Field(c.Provider, "label"))}, object(c.Config)}
	switch {
	case r.argv != nil:
		return r.run(ctx, r.argv, jsonenc.Compact(told))
	case r.fn.Language == script.Python && r.fn.Name == "":
		file := "./" + repo.Rel(r.fn.Dir, r.fn.File)
		return r.run(ctx, []string{script.Python.Interpreter(), filepath.FromSlash(file)}, jsonenc.Compact(told))
	}
	value, err := invoke(ctx, r.fn, told)
	if err != nil {
		return "", err
	}
	if prompt := Field(value, "prompt"); prompt.Node != nil {
		for key := range Field(value, "config").Pairs() {
			return "", fmt.Errorf("the prompt's function sets config.%s, which is not supported; set it on the provider", key.Text())
		}
		return textOf(prompt), nil
	}
	if !value.IsString() && !value.IsMap() && !value.IsList() {
		return "", fmt.Errorf("the prompt's function returned %s, and not a string, a list or an object", value.JSON())
	}
	return textOf(value), nil
}

// Variable returns the value of the named variable. c.Prompt is the template.
func (r Ref) Variable(ctx context.Context, name string, c Context) (node.Value, error) {
	args := []any{name, c.Prompt, object(c.Vars)}
	if r.fn.Language == script.JavaScript {
		args = append(args, raw(c.Provider))
	}
	value, err := r.call(ctx, r.function("get_var", "", ""), args...)
	switch output, failure := Field(value, "output"), Field(value, "error"); {
	case err != nil:
		return node.Value{}, err
	case IsTruthy(failure):
		return node.Value{}, errors.New(textOf(failure))
	case !IsTruthy(output) || r.fn.Language == script.Python && !output.IsString():
		return node.Value{}, errors.New("the variable's function must return an object with a string in output")
	case r.fn.Language == script.Python:
		return node.Value{Node: node.Literal(strings.TrimSpace(output.Value), output.Line)}, nil
	default:
		return output, nil
	}
}

// Answer returns what a provider's code responds to c.Prompt. c.Provider holds
// its options. Only this code gets the user's keys.
func (r Ref) Answer(ctx context.Context, c Context) (assert.Output, error) {
	r.fn.Keys, r.fn.Read = true, func(files []string) { agents.NoteRead(ctx, files) }
	f, options := r.fn, object(c.Provider)
	told := struct {
		Vars   json.RawMessage `json:"vars"`
		Prompt promptInfo      `json:"prompt"`
		Test   json.RawMessage `json:"test"`
	}{object(c.Vars), promptInfo{c.Prompt, c.Prompt, raw(c.Config)}, object(c.Test)}
	switch {
	case r.argv != nil:
		out, err := r.run(ctx, r.argv, c.Prompt, string(options), jsonenc.Compact(told))
		return assert.Output{Reply: out, TextOnly: true}, err
	case f.Language == script.JavaScript:
		f.Params = []string{"prompt", "options", "context"}
		f.Body = "return new this(options).callApi(prompt, { ...context, logger: console }, {})"
	case f.Name == "":
		f.Name = "call_api"
	}
	response, err := invoke(ctx, f, c.Prompt, options, told)
	switch failure := Field(response, "error"); {
	case err != nil:
	case IsTruthy(failure):
		err = errors.New(textOf(failure))
	case Field(response, "output").IsNull():
		err = errors.New("the provider must return an object with an output or an error")
	}
	out := outputFrom(response)
	if err != nil {
		return assert.Output{Usage: out.Usage}, err
	}
	return out, nil
}
