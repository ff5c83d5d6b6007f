package waza

import (
	"encoding/json"
	"fmt"
	"os/exec"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/evals/evals/internal/sys/script"
	"github.com/evals/evals/internal/text/jsonenc"
)

func TestConditionsAgreeWithTheInterpreter(t *testing.T) {
	outputs := []string{"", "ab", "abc", " a ", "e\u0301a", "😀a", "\x1fa\u00a0", "İ", "ΟΔΟΣ", "A or b", "a\r\n"}
	for language, expressions := range map[script.Language][]string{
		script.Python: {
			"len(output) > 2", "len(output)>=2", "len(output) != 3", "len(output.strip()) == 1", "len(output.lower()) <= 1", "len(output) < 1",
			"'a' in output", `"a or" in output.lower()`, "'é' not in output", "'ος' in output.lower()", "'' in output",
			"'a' in output or 'b' in output and 'c' in output", "('a' in output or 'b' in output) and 'c' in output", "not 'a' in output and not len(output) > 2",
		},
		script.JavaScript: {"output.length > 2", "output.length == 3"},
	} {
		t.Run(string(language), func(t *testing.T) {
			if _, err := exec.LookPath(language.Interpreter()); err != nil {
				t.Skip(err)
			}
			f := script.Func{Language: language, Dir: t.TempDir(), Params: []string{"expression", "names"}, Body: evaluators[language]}
			for _, expression := range expressions {
				holds := parseCondition(language, expression)
				require.NotNil(t, holds, expression)
				for _, output := range outputs {
					want, err := f.Call(t.Context(), json.RawMessage(jsonenc.Compact(expression)), json.RawMessage(jsonenc.Compact(names{Output: output})))
					require.NoError(t, err)
					assert.Equal(t, string(want), fmt.Sprint(holds(output)), "%s on %q", expression, output)
				}
			}
		})
	}
}

func TestOtherExpressionsGoToTheInterpreter(t *testing.T) {
	for _, expression := range []string{
		"", "len(output) > 1.5", "len(output) > 1e3", "len(output) > 1_000", "len(output) > 01", "len(output) > 1 + 1", "len(output) > 1 > 0",
		`'\n' in output`, "'a' in output[:5]", "'a' in outputs", "'a' in outputor 'b' in output", "'a' in output or", "('a' in output", "()", "'a' or 'b' in output",
	} {
		assert.Nil(t, parseCondition(script.Python, expression), expression)
	}
}

func FuzzCondition(f *testing.F) {
	f.Add("len(output) > 1 and not ('a' in output.lower())", "Ab")
	f.Fuzz(func(t *testing.T, expression, output string) {
		holds, negated := parseCondition(script.Python, expression), parseCondition(script.Python, "not ("+expression+")")
		if holds != nil && negated != nil {
			assert.NotEqual(t, holds(output), negated(output))
		}
	})
}
