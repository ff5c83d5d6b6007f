//go:build unix

package proc_test

import (
	"context"
	"errors"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/evals/evals/internal/sys/proc"
)

func script(t *testing.T, text string) proc.Command {
	return proc.Shell(t.Context(), t.TempDir(), text)
}

func TestRun(t *testing.T) {
	for name, test := range map[string]struct {
		script, stdin string
		want          proc.Result
	}{
		"both streams":           {script: "echo out; echo err >&2", want: proc.Result{Stdout: "out\n", Stderr: "err\n"}},
		"an exit code":           {script: "exit 3", want: proc.Result{ExitCode: 3}},
		"a signal":               {script: "kill -9 $$", want: proc.Result{ExitCode: -1}},
		"stdin is closed":        {script: "cat; echo end", stdin: "in\n", want: proc.Result{Stdout: "in\nend\n"}},
		"empty stdin is closed":  {script: "cat; echo end", want: proc.Result{Stdout: "end\n"}},
		"stdin need not be read": {script: "echo end", stdin: strings.Repeat("x", 1<<20), want: proc.Result{Stdout: "end\n"}},
	} {
		t.Run(name, func(t *testing.T) {
			c := script(t, test.script)
			c.Stdin = test.stdin
			got, err := proc.Run(t.Context(), c)
			require.NoError(t, err)
			assert.Equal(t, test.want, got)
		})
	}
}

func TestRunInheritsNoEnvironment(t *testing.T) {
	got, err := proc.Run(t.Context(), proc.Command{Name: "env"})
	require.NoError(t, err)
	assert.Empty(t, got.Stdout)
}

func TestRunCannotStart(t *testing.T) {
	_, err := proc.Run(t.Context(), proc.Command{Name: "no-such-program-anywhere"})
	require.ErrorIs(t, err, exec.ErrNotFound)

	cause := errors.New("too late")
	ctx, cancel := context.WithCancelCause(t.Context())
	cancel(cause)
	c := script(t, "touch ran")
	_, err = proc.Run(ctx, c)
	require.ErrorIs(t, err, cause)
	assert.NoFileExists(t, filepath.Join(c.Dir, "ran"))
}

func TestRunTimesOut(t *testing.T) {
	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	_, err := proc.Run(ctx, script(t, "trap '' TERM INT; sleep 60"))
	require.ErrorIs(t, err, context.DeadlineExceeded)
}

func TestOnLine(t *testing.T) {
	for name, test := range map[string]struct {
		script  string
		want    []string
		stopped bool
	}{
		"whole lines, however written": {script: `printf 'o'; sleep 0.05; printf 'ne\r\n\nlast'`, want: []string{"one", "", "last"}},
		"false ends the process":       {script: `printf 'one\nstop\nmore\n'; sleep 60`, want: []string{"one", "stop"}, stopped: true},
	} {
		t.Run(name, func(t *testing.T) {
			var lines []string
			c := script(t, test.script)
			c.OnLine = func(line []byte) bool {
				lines = append(lines, string(line))
				return string(line) != "stop"
			}
			got, err := proc.Run(t.Context(), c)
			require.NoError(t, err)
			assert.Equal(t, test.want, lines)
			assert.Equal(t, test.stopped, got.Stopped)
		})
	}
}

func TestOutputLimit(t *testing.T) {
	for _, text := range []string{"cat /dev/zero", "cat /dev/zero >&2"} {
		got, err := proc.Run(t.Context(), script(t, text))
		require.ErrorIs(t, err, proc.ErrOutputLimit)
		kept := len(got.Stdout) + len(got.Stderr)
		assert.LessOrEqual(t, kept, proc.MaxOutput)
		assert.Greater(t, kept, proc.MaxOutput/2)
	}
}

func TestShellEnvironment(t *testing.T) {
	t.Setenv("SOME_SECRET", "hidden")
	t.Setenv("PASSED", "shown")
	ctx := proc.WithPolicy(t.Context(), proc.Policy{PassEnv: []string{"PASSED", "NOT_SET_ANYWHERE"}})
	got, err := proc.Run(ctx, proc.Shell(ctx, t.TempDir(), `echo "${SOME_SECRET-unset} $PASSED ${NOT_SET_ANYWHERE-unset}"`))
	require.NoError(t, err)
	assert.Equal(t, "unset shown unset\n", got.Stdout)
}

func TestShellSandbox(t *testing.T) {
	dir := t.TempDir()
	for root, want := range map[string]string{"": dir, "/top": "/top"} {
		ctx := proc.WithPolicy(t.Context(), proc.Policy{Sandbox: []string{"env", "WRITABLE={dir}"}, Root: root})
		got, err := proc.Run(ctx, proc.Shell(ctx, dir, `echo "$WRITABLE"`))
		require.NoError(t, err)
		assert.Equal(t, want+"\n", got.Stdout)
	}
}
