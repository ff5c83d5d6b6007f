package nunjucks

import (
	"encoding/json"
	"errors"
	"os"
	"strings"
	"testing"

	"github.com/evals/evals/internal/load/node"
)

func readFile(t testing.TB, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func testScope(t testing.TB) Scope {
	t.Helper()
	vars, errs := node.ParseJSON(readFile(t, "testdata/vars.json"))
	if errs != nil {
		t.Fatal(errs)
	}
	return Scope{Vars: node.Value{Node: vars}, Env: func(name string) (string, bool, error) {
		if name == "API_KEY" {
			return "", false, errors.New("env.API_KEY is a secret")
		}
		return "Lima", name == "CITY", nil
	}}
}

// A rendering is what the real Nunjucks made of a template.
type rendering struct {
	Template, Output string
	Error            bool
}

func renderings(t testing.TB) (all []rendering) {
	t.Helper()
	for line := range strings.Lines(readFile(t, "testdata/rendered.jsonl")) {
		var r rendering
		if err := json.Unmarshal([]byte(line), &r); err != nil {
			t.Fatal(err)
		}
		all = append(all, r)
	}
	return all
}

func TestRenderAgreesWithNunjucks(t *testing.T) {
	scope := testScope(t)
	for _, want := range renderings(t) {
		if got, err := Render(want.Template, scope); got != want.Output || (err != nil) != want.Error {
			t.Errorf("%s\n got %q, error %v\nwant %q, error %v", want.Template, got, err, want.Output, want.Error)
		}
	}
}

func TestRenderReadsYAMLScalars(t *testing.T) {
	vars, _ := node.ParseYAML(`v: [1.0, 1e3, 0x1F, 010, "1.0", True, yes, ~, .inf]`)
	got, err := Render("{{ v | join(' ') }}", Scope{Vars: node.Value{Node: vars}})
	if want := "1 1000 31 10 1.0 true yes  Infinity"; got != want || err != nil {
		t.Errorf("got %q, %v, want %q", got, err, want)
	}
}

func TestRenderErrors(t *testing.T) {
	const double = `{% set a = "x" %}{% for i in range(90) %}{% set a = `
	scope := testScope(t)
	for _, tt := range []struct {
		template string
		line     int
		message  string
	}{
		{"a\n{% include 'b' %}", 2, "the tag {% include %} is not supported"},
		{"{% macro m() %}{% endmacro %}", 1, "the tag {% macro %} is not supported"},
		{"\n\n{{ list | random }}", 3, `the filter "random" is not supported`},
		{"{{ n is callable }}", 1, `the test "callable" is not supported`},
		{"{{ name.padEnd(9) }}", 1, `the method "padEnd" is not supported`},
		{"{{ cycler(1) }}", 1, `the function "cycler" is not supported`},
		{"{{ list | sort(reverse=true) }}", 1, "keyword arguments are not supported"},
		{"{{ name | replace(r/a/g, '') }}", 1, "regular expressions are not supported"},
		{"{{ env | dump }}", 1, "only as env.NAME"},
		{"{% raw %}open", 1, "has no {% endraw %}"},
		{"\n{{ env.API_KEY }}", 2, "env.API_KEY is a secret"},
		{"\n{% if yes %}\n{{ name }}\n", 2, "{% endif %} is missing"},
		{"{% if no %}\n{% elif missing | trim %}{% endif %}", 2, "needs text was given undefined"},
		{double + "a ~ a %}{% endfor %}", 1, "limit of 16 MiB"},
		{double + "[a, a] %}{% endfor %}", 1, "limit of 16 MiB"},
		{double + "a | replace('x', a ~ a) %}{% endfor %}", 1, "limit of 16 MiB"},
		{"{{ range(10 ** 12) }}", 1, "limit of 16 MiB"},
		{"{{ lines | indent(10 ** 12) }}", 1, "limit of 16 MiB"},
		{"{% for i in range(9999) %}" + strings.Repeat("x", 9999) + "{% endfor %}", 1, "limit of 16 MiB"},
		{"{% for i in range(9999) %}{% for j in range(9999) %}{% endfor %}{% endfor %}", 1, "limit of 2000000 steps"},
		{"{% set a = 1 %}{% for i in range(999) %}{% set a = [a] %}{% endfor %}", 1, "limit of 100 levels"},
		{strings.Repeat("{% if yes %}", 200), 1, "limit of 100 levels"},
		{"{{" + strings.Repeat("(", 20_000), 1, "limit of 10000 tokens"},
	} {
		_, err := Render(tt.template, scope)
		var e *Error
		if !errors.As(err, &e) || e.Line != tt.line || !strings.Contains(e.Message, tt.message) {
			t.Errorf("%.80q: got %#v, want line %d and %q", tt.template, err, tt.line, tt.message)
		}
	}
}

func FuzzRender(f *testing.F) {
	scope := testScope(f)
	for _, r := range renderings(f) {
		f.Add(r.Template)
	}
	f.Fuzz(func(t *testing.T, template string) {
		_, err := Render(template, scope)
		var e *Error
		if err != nil && (!errors.As(err, &e) || e.Line < 1 || e.Line > 1+strings.Count(template, "\n")) {
			t.Errorf("error %#v has no line of the template", err)
		}
	})
}
