//go:build unix

package assert_test

import (
	"context"
	"os/exec"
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
		run("echo wrong >&2; exit 1", fail, `exit status 1: "wrong"`),
	)
	testify.NoFileExists(t, filepath.Join(out.Dir, "made"))
}

func TestEveryPartOfACommandCounts(t *testing.T) {
	out := assert.Output{Reply: "a\nb\n", Dir: testenv.Dir(t, testenv.Files{"f": "a\n"})}
	for _, script := range []string{
		"yes | head -1",
		"yes | cat | cat | grep -q y && true\ntrue",
		"while :; do echo y; done | head -1",
		"if yes | grep -q y; then true; else false; fi",
		"sort | grep -q b",
		"cat missing | sort || true",
		"! grep -q z f\n! cat f | grep -q z",
		"grep -q z f && { echo bad; exit 1; }\ntrue",
		"if ! ls missing; then true; fi",
		`test "$(grep z f | wc -l)" -eq 0`,
		"cat <<EOF | grep -q 'b c' && true # why\na\nb c\nEOF\n! grep -q z <<-EOF\n\ta\n\tEOF\ntrue",
		"for x in 1 2\ndo\n  echo $x\ndone |\n  sort -r |\n  head -1 | grep -q 2",
		"x=1 && y=2\ntest $x$y = 12",
		"set +e; false; [ $? = 1 ]",
		"grep -c z f | grep -qx 0",
		"grep z f | wc -l | grep -q 0",
		"! grep -q a missing || true",
		"f() { cat missing | sort; false; true; }\nf || true",
		"n=$(grep -c z f)\n[ $n -eq 0 ]",
		`[ "$(<f)" = a ]`,
		"set -euo pipefail\ngrep -q z f && exit 1\n! grep -q z f\ncat f | grep -q a",
		"! ls *.tmp 2>/dev/null | grep -q .",
	} {
		verdicts(t, out, pass, assert.CommandSucceeds(script))
	}
	for _, script := range []string{
		"if grep -c z f | grep -qx 0; then exit 1; fi",
		"! grep -c z f | grep -qx 0",
		"true\ngrep -q z f",
		"grep -q z <f",
		"grep -q z f && grep -q a f",
		"grep z f | cat\n[ ${PIPESTATUS[0]} = 0 ]",
		"! yes | grep -q y",
		"yes | head -1 | grep -q z",
	} {
		verdicts(t, out, fail, assert.CommandSucceeds(script))
	}
	for _, script := range []string{
		"grep -q password missing",
		"false\ntrue",
		"false && true\ntrue",
		"! grep -q a f\ntrue",
		"grep -q z f\ngrep -q a f",
		"grep -q z f || exit 1\ngrep -q a f",
		"for x in z a; do grep -q $x f; done",
		"if grep -q password missing; then exit 1; fi",
		"grep -q password missing && exit 1\ntrue",
		"grep -q password missing || false",
		`test -z "$(grep password missing)"`,
		"grep -q password <missing",
		"while read x; do true; done <missing\ntrue",
		"cd missing && grep -q a f",
		"f() { test -f missing; true; }\nf && echo ok",
		"test -s missing && { grep -q a missing || exit 1; }\ntrue",
		"set -e; cat missing | sort",
		"exec 9>lock; cat missing | sort",
		"cat missing | sort",
		"cat missing | grep -q password",
		"false | yes | head -1",
		"{ false; true; } | cat",
		"! grep -q password missing",
		"! cat missing | grep -q password || exit 1",
		"if cat missing | grep -q password; then exit 1; fi",
		`test "$(cat missing | wc -l)" -eq 0`,
	} {
		expectMoot(t, out, assert.CommandSucceeds(script), "exit status")
	}
}

func TestAFailureNamesItsCommand(t *testing.T) {
	out := assert.Output{Dir: t.TempDir()}
	expectMoot(t, out, assert.CommandSucceeds("true\ntest -f a\ntrue"), `after "test -f a" failed with 1`)
	got, err := assert.CommandSucceeds("true\ntest -f a").Match(t.Context(), out)
	testify.NoError(t, err)
	testify.Equal(t, `exit status 1 from "test -f a"`, got.Found)
}

func TestACrashIsNotANo(t *testing.T) {
	testenv.Slow(t)
	if _, err := exec.LookPath("python3"); err != nil {
		t.Skip(err)
	}
	out := assert.Output{Dir: t.TempDir()}
	expectMoot(t, out, assert.CommandSucceeds(`python3 -c "open('missing')"`), "FileNotFoundError")
	expectMoot(t, out, assert.CommandSucceeds(`python3 -c "if"`), "SyntaxError")
	verdicts(t, out, fail, assert.CommandSucceeds(`python3 -c "assert False"`), assert.CommandSucceeds(`python3 -c "exit(1)"`))
}

func TestPythonMayMeetAClosedPipe(t *testing.T) {
	testenv.Slow(t)
	if _, err := exec.LookPath("python3"); err != nil {
		t.Skip(err)
	}
	out := assert.Output{Dir: t.TempDir()}
	verdicts(t, out, pass,
		assert.CommandSucceeds(`python3 -c "while True: print(1)" | head -1`),
		assert.CommandSucceeds("python3 - <<'E' | cat | grep -q 1\nwhile True:\n  print(1)\nE\ntrue"))
	expectMoot(t, out, assert.CommandSucceeds(`python3 -uc "print(1); 1/0" | head -1`), "ZeroDivisionError")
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
