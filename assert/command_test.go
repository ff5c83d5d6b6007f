//go:build unix

package assert_test

import (
	"context"
	"path/filepath"
	"testing"
	"time"

	testify "github.com/stretchr/testify/assert"

	"github.com/evals/evals/assert"
	"github.com/evals/evals/internal/testutil/testenv"
)

func TestCommand(t *testing.T) {
	t.Setenv("OPENAI_API_KEY", "a-dummy-key")
	out := assert.Output{Reply: "$(touch made)", Dir: testenv.Dir(t, testenv.Files{"a.txt": "here"})}
	run := func(script string, passes bool, found string) row {
		return row{assert.CommandSucceeds(script), passes, `run "` + script + `"`, found}
	}
	expect(t, out,
		run("cat a.txt", pass, `exit status 0: "here"`),
		run("cat", pass, `exit status 0: "$(touch made)"`),
		run(`cat "$EVALS_REPLY_FILE" # a comment`, pass, `exit status 0: "$(touch made)"`),
		run(`test -n "$OPENAI_API_KEY"`, fail, "exit status 1"),
		run("echo wrong >&2; exit 3", fail, `exit status 3: "wrong"`),
	)
	testify.NoFileExists(t, filepath.Join(out.Dir, "made"))
}

func TestCommandThatGivesNoAnswerIsAnError(t *testing.T) {
	out := assert.Output{Dir: testenv.Dir(t, testenv.Files{"plain.sh": "true"})}
	for script, message := range map[string]string{
		"no-such-program":        "the command was not found",
		"! no-such-program":      "the command was not found",
		"no-such-program | sort": "the command was not found",
		"./plain.sh":             "the command is not executable",
		"if true":                "the command did not start",
		"# only a comment":       "the command did not start",
		"kill -9 $$":             "the command was killed",
	} {
		_, err := assert.Not(assert.CommandSucceeds(script)).Match(t.Context(), out)
		testify.ErrorContains(t, err, message, script)
	}

	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	_, err := assert.Not(assert.CommandSucceeds("sleep 60")).Match(ctx, out)
	testify.ErrorContains(t, err, "the command did not finish")
}
