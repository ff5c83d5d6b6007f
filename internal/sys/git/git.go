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

	"github.com/evals/evals/internal/sys/proc"
)

// Run runs git in dir, with no hooks, and returns its stdout.
func Run(ctx context.Context, dir string, args ...string) (string, error) {
	return Command{Dir: dir}.Run(ctx, args...)
}

// RunPristine is [Run] for a [Command] that is Pristine.
func RunPristine(ctx context.Context, dir string, args ...string) (string, error) {
	return Command{Dir: dir, Pristine: true}.Run(ctx, args...)
}

// A Command says how git is run.
type Command struct {
	Dir, Stdin string
	Env        []string // added to [proc.Env]
	// Pristine leaves out the user's own settings, and fixes the author and the
	// date, so that the same files always give the same commit.
	Pristine bool
	// mayFindNothing is for a search, which then exits with 1.
	mayFindNothing bool
}

// Run runs git with no hooks, and returns its stdout.
func (c Command) Run(ctx context.Context, args ...string) (string, error) {
	settings := userSettings
	if c.Pristine {
		settings = pristine
	}
	ran, err := proc.Run(ctx, proc.Command{
		Name: "git",
		Args: append([]string{"--no-optional-locks", "-c", "core.hooksPath=" + os.DevNull, "-c", "gc.auto=0", "-c", "maintenance.auto=false"}, args...),
		Dir:  c.Dir, Env: slices.Concat(proc.Env(ctx), settings(), c.Env), Stdin: c.Stdin, Unbounded: true,
	})
	switch {
	case errors.Is(err, exec.ErrNotFound):
		return "", errors.New("git is needed, and is not installed")
	case err != nil:
		return "", fmt.Errorf("git %s: %w", args[0], err)
	case ran.ExitCode != 0 && (ran.ExitCode != 1 || !c.mayFindNothing):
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
