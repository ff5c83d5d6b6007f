package toolloop

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"github.com/evals/evals/internal/sys/proc"
)

// commandTimeout lets the model go on after a command that never ends, such as a server.
const commandTimeout = 2 * time.Minute

var errCommandTimeout = fmt.Errorf("still running after %v", commandTimeout)

var runCommandTool = tool{
	Name: "run_command", Description: "Run a shell command in the working folder. It gets no input, and whatever it leaves running is ended.",
	params: []param{{name: "command", description: "The command line."}},
	run:    runCommand,
}

func runCommand(ctx context.Context, b *toolbox, args map[string]string) (string, error) {
	folder, err := b.open()
	if err != nil {
		return "", err
	}
	policy := proc.PolicyOf(ctx)
	policy.Root = cmp.Or(policy.Root, folder.root.Name())
	ctx, cancel := context.WithTimeoutCause(proc.WithPolicy(ctx, policy), commandTimeout, errCommandTimeout)
	defer cancel()

	ran, err := proc.Run(ctx, proc.Shell(ctx, folder.dir, args["command"]))
	output := folder.relativize(ran.Stdout)
	if ran.Stderr != "" { // capped apart, so that a flood of output cannot hide it
		output = strings.TrimLeft(strings.TrimRight(output, "\n")+"\n[stderr]\n", "\n") + folder.relativize(ran.Stderr)
	}
	switch {
	case errors.Is(err, errCommandTimeout), errors.Is(err, proc.ErrOutputLimit):
		return "", usageErrorf("the command was ended: %v\n%s", err, output)
	case errors.Is(err, syscall.E2BIG), errors.Is(err, syscall.EINVAL):
		return "", usageErrorf("the command is too long or holds a NUL byte")
	case err != nil:
		return "", err
	case ran.ExitCode != 0:
		if err := checkSandbox(ctx, folder); err != nil {
			return "", err
		}
		return "", usageErrorf("exit status %d\n%s", ran.ExitCode, output)
	}
	return cmp.Or(output, "(no output)"), nil
}

// checkSandbox tells a sandbox that can start no shell from a command that
// failed in it. The exit status does not.
func checkSandbox(ctx context.Context, folder *workspace) error {
	if len(proc.PolicyOf(ctx).Sandbox) == 0 {
		return nil
	}
	ran, err := proc.Run(ctx, proc.Shell(ctx, folder.root.Name(), "exit 0"))
	if err != nil || ran.ExitCode == 0 {
		return err
	}
	return fmt.Errorf("the sandbox cannot start a shell (exit status %d): %s", ran.ExitCode, strings.TrimSpace(folder.relativize(ran.Stderr)))
}

// relativize caps a command's output, with the workspace's location written as
// the file tools runTurn it. That location differs on every run.
func (f *workspace) relativize(output string) string {
	var pairs []string
	for _, place := range [][2]string{{f.dir, "."}, {f.root.Name(), f.fromStart(".")}} {
		if resolved, err := filepath.EvalSymlinks(place[0]); err == nil {
			pairs = append(pairs, resolved, place[1])
		}
		pairs = append(pairs, place[0], place[1])
	}
	output = strings.NewReplacer(pairs...).Replace(output)
	return truncate(output, int64(len(output)))
}
