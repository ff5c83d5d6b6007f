package native

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"mvdan.cc/sh/v3/syntax"
)

// FuzzTemplate holds that any text can be written around a placeholder, with its braces escaped.
func FuzzTemplate(f *testing.F) {
	for _, seed := range []string{"", `{{a}} {{ "{{" }} {{'"'}}`, `{"a": {"b": "{{c d}}"}}`, "{{{", "{{}}"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		raw, _ := parseTemplate(text)
		require.Len(t, raw.texts, len(raw.names)+1)
		escaped := strings.ReplaceAll(text, "{", `{{"{"}}`)
		parsed, err := parseTemplate(escaped + "{{ a }}" + escaped)
		require.NoError(t, err)
		assert.Equal(t, text+"{{b}}"+text, parsed.join(func(int) string { return "{{b}}" }))
	})
}

// FuzzScript holds that the shell never splits or globs a cell, wherever its placeholder stands.
func FuzzScript(f *testing.F) {
	for _, seed := range []string{`test {{a}} = "x{{b}}" # {{c}}`, `echo '{{a}}' $'\n{{b}}' "$(echo {{c}})"`, "cat <<E\n{{a}}\nE", "eval {{a}}", `echo \{{a}}`} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		parsed, err := parseTemplate(text)
		if err != nil || strings.Contains(text, "EVALS_VALUE") {
			return
		}
		script, err := withVariables(parsed)
		if err != nil {
			return
		}
		file, err := syntax.NewParser().Parse(strings.NewReader(script), "")
		require.NoError(t, err, script)
		syntax.Walk(file, func(n syntax.Node) bool {
			switch n := n.(type) {
			case *syntax.SglQuoted:
				assert.NotContains(t, n.Value, "EVALS_VALUE", script)
			case *syntax.CallExpr:
				for _, arg := range n.Args {
					for _, part := range arg.Parts {
						bare, ok := part.(*syntax.ParamExp)
						assert.False(t, ok && bare.Param != nil && strings.HasPrefix(bare.Param.Value, "EVALS_VALUE"), script)
					}
				}
			}
			return true
		})
	})
}
