//go:build unix

package toolloop_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/evals/evals/evaltest/agent"
	"github.com/evals/evals/internal/sys/proc"
	"github.com/evals/evals/internal/testutil/scripted"
)

func TestFileToolsOnLinksAndPipes(t *testing.T) {
	workspace := newToolWorkspace(t, map[string]string{"../outside.txt": "outside", ".git/config": ""})
	require.NoError(t, os.Symlink("../..", filepath.Join(workspace.root, "app/out")))
	require.NoError(t, syscall.Mkfifo(filepath.Join(workspace.root, "app/pipe"), 0o644))
	toolResults(t, agent.Task{Workspace: workspace}, map[scripted.Call]string{
		scripted.Tool("read_file", "path", "missing"):                  `error: "missing": no such file or directory`,
		scripted.Tool("read_file", "path", "out/outside.txt"):          `error: "out/outside.txt": path escapes from parent`,
		scripted.Tool("list_files", "path", "out"):                     `error: "out": path escapes from parent`,
		scripted.Tool("write_file", "path", "out/new", "content", "x"): `error: "out/new": path escapes from parent`,
		scripted.Tool("read_file", "path", "pipe"):                     `error: "pipe": not a regular file`,
		scripted.Tool("list_files", "path", "pipe"):                    `error: "pipe": not a folder`,
		scripted.Tool("write_file", "path", "pipe", "content", "x"):    `error: "pipe": not a regular file`,
		scripted.Tool("read_file", "path", "pipe/a"):                   `error: "pipe/a": not a directory`,
	})
	require.NoFileExists(t, filepath.Join(workspace.root, "../new"))
}

func TestRunCommandTool(t *testing.T) {
	t.Setenv("OPENAI_API_KEY", scripted.Key)
	run := func(command string) scripted.Call { return scripted.Tool("run_command", "command", command) }
	toolResults(t, agent.Task{Workspace: newToolWorkspace(t, nil), Shell: true}, map[scripted.Call]string{
		run("pwd -P; cd ..; pwd"):             ".\n..\n",
		run("cat"):                            "(no output)",
		run(`echo "[$OPENAI_API_KEY]"`):       "[]\n",
		run("echo out; echo bad >&2; exit 3"): "error: exit status 3\nout\n[stderr]\nbad\n",
		run("echo \x00"):                      "error: the command is too long or holds a NUL byte",
	})
}

func TestRunCommandToolLimits(t *testing.T) {
	task := agent.Task{Workspace: newToolWorkspace(t, nil), Shell: true}
	calling := func(command string) scripted.Reply {
		return scripted.Calls(scripted.Tool("run_command", "command", command))
	}

	out, _, err := scriptedRun(t.Context(), t, task, calling("yes a long enough line"), scripted.Text("done"))
	require.NoError(t, err)
	require.Regexp(t, `(?s)^error: the command was ended: output passed the limit of 16 MiB\n.*\[cut: these are the first 65536 of \d+ bytes]$`, out.ToolCalls[0].Result)

	cause := errors.New("the case ran out of time")
	ctx, cancel := context.WithTimeoutCause(t.Context(), 200*time.Millisecond, cause)
	defer cancel()
	_, _, err = scriptedRun(ctx, t, task, calling("sleep 60"))
	require.ErrorIs(t, err, cause)

	ctx = proc.WithPolicy(t.Context(), proc.Policy{Sandbox: []string{"no-such-sandbox"}})
	_, _, err = scriptedRun(ctx, t, task, calling("true"))
	require.ErrorContains(t, err, `run_command: exec: "no-such-sandbox"`, "the host's mistake is not left to the model")

	ctx = proc.WithPolicy(t.Context(), proc.Policy{Sandbox: []string{"sh", "-c", "echo no namespaces >&2; exit 1"}})
	_, _, err = scriptedRun(ctx, t, task, calling("true"), scripted.Text("done"))
	require.ErrorContains(t, err, "the sandbox cannot start a shell (exit status 1): no namespaces")

	ctx = proc.WithPolicy(t.Context(), proc.Policy{Sandbox: []string{"env"}})
	out, _, err = scriptedRun(ctx, t, task, calling("exit 3"), scripted.Text("done"))
	require.NoError(t, err, "a command that fails in a sound sandbox is the model's to mend")
	require.Equal(t, "error: exit status 3\n", out.ToolCalls[0].Result)
}
