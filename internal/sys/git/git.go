// Package git runs the git program.
package git

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"github.com/evals/evals/internal/sys/proc"
)

// Run runs git in dir, with no hooks, and returns its stdout. Variables such as
// GIT_DIR, which a calling hook sets, are not passed on.
func Run(ctx context.Context, dir string, args ...string) (string, error) {
	return run(ctx, dir, nil, args)
}

// RunPristine is [Run] without the user's own git settings, and with a fixed
// author and date, so that the same files always give the same commit.
func RunPristine(ctx context.Context, dir string, args ...string) (string, error) {
	env := []string{"GIT_CONFIG_NOSYSTEM=1", "GIT_CONFIG_GLOBAL=" + os.DevNull}
	for _, role := range []string{"GIT_AUTHOR", "GIT_COMMITTER"} {
		env = append(env, role+"_NAME=evals", role+"_EMAIL=evals@localhost", role+"_DATE=2000-01-01T00:00:00Z")
	}
	return run(ctx, dir, env, args)
}

func run(ctx context.Context, dir string, env, args []string) (string, error) {
	ran, err := proc.Run(ctx, proc.Command{
		Name: "git",
		Args: append([]string{"--no-optional-locks", "-c", "core.hooksPath=" + os.DevNull, "-c", "gc.auto=0", "-c", "maintenance.auto=false"}, args...),
		Dir:  dir,
		Env:  append(proc.Env(ctx), env...),
	})
	switch {
	case errors.Is(err, exec.ErrNotFound):
		return "", errors.New("git is needed, and is not installed")
	case err != nil:
		return "", fmt.Errorf("git %s: %w", args[0], err)
	case ran.ExitCode != 0:
		return "", fmt.Errorf("git %s: %s", args[0], strings.TrimSpace(ran.Stderr))
	}
	return ran.Stdout, nil
}

// Fields splits the output of a command that was given -z.
func Fields(out string) []string {
	return strings.FieldsFunc(out, func(r rune) bool { return r == 0 })
}

// Head returns the commit that dir is at, and whether any file differs from it.
// Outside git, or before the first commit, it returns "".
func Head(ctx context.Context, dir string) (commit string, dirty bool) {
	head, err := Run(ctx, dir, "rev-parse", "--verify", "HEAD")
	if err != nil {
		return "", false
	}
	status, err := Run(ctx, dir, "status", "--porcelain")
	return strings.TrimSpace(head), err != nil || status != ""
}

// Changed returns the files under dir, and from it, that differ from where ref
// and HEAD parted, whether committed, staged, unstaged or new.
func Changed(ctx context.Context, dir, ref string) ([]string, error) {
	if _, err := Run(ctx, dir, "rev-parse", "--git-dir"); err != nil {
		return nil, fmt.Errorf("only git can say what has changed: %w", err)
	}
	list := []string{"ls-files", "-z", "--others", "--exclude-standard"}
	commit, err := Run(ctx, dir, "rev-parse", "--verify", "--quiet", "--end-of-options", ref+"^{commit}")
	if err != nil && ref == "HEAD" { // before the first commit, everything is new
		out, err := Run(ctx, dir, append(list, "--cached")...)
		return Fields(out), err
	} else if err != nil {
		return nil, fmt.Errorf("git has no commit called %q; in a shallow clone, fetch it first", ref)
	}
	fork, err := Run(ctx, dir, "merge-base", strings.TrimSpace(commit), "HEAD")
	if err != nil {
		return nil, fmt.Errorf("git finds no commit that %q and HEAD share; in a shallow clone, fetch more history", ref)
	}
	diff := []string{"diff", "-z", "--name-only", "--no-renames", "--relative", strings.TrimSpace(fork)}
	var files []string
	for _, args := range [][]string{list, diff, append(diff, "--cached")} {
		out, err := Run(ctx, dir, args...)
		if err != nil {
			return nil, err
		}
		files = append(files, Fields(out)...)
	}
	return slices.Compact(slices.Sorted(slices.Values(files))), nil
}

// Cleanup is [Run] for a short command that must finish even after Ctrl-C.
func Cleanup(dir string, args ...string) error {
	ctx, cancel := context.WithTimeout(context.Background(), 10*time.Second)
	defer cancel()
	cmd := exec.CommandContext(ctx, "git", args...)
	cmd.Dir, cmd.Env = dir, proc.Env(ctx)
	return cmd.Run()
}
