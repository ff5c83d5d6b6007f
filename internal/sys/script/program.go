package script

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/evals/evals/internal/sys/proc"
	"github.com/evals/evals/internal/text/secret"
)

// A Program is a command line from an eval file. No shell reads it.
type Program struct {
	Argv []string
	// Dir, Root and Keys are as in a [Func].
	Dir, Root string
	Keys      bool
}

// Files returns the paths that its words would be, if they name files.
func (p Program) Files() (files []string) {
	for _, word := range p.Argv {
		if !filepath.IsAbs(word) {
			files = append(files, filepath.Join(p.Dir, word))
		}
	}
	return files
}

// Run adds args to the command line, and returns what the program printed. It is
// an error if that fails, or prints only to stderr.
func (p Program) Run(ctx context.Context, args ...string) (string, error) {
	at, err := enter(ctx, p.Root, p.Dir, p.Files()...)
	if err != nil {
		return "", err
	}
	defer at.leave()
	ran, err := proc.Run(ctx, at.command(ctx, slices.Concat(p.Argv, args), p.Keys))
	if err != nil || ran.ExitCode != 0 || strings.TrimSpace(ran.Stdout) == "" && strings.TrimSpace(ran.Stderr) != "" {
		return "", noAnswer(p.Argv[0], ran.ExitCode, ran.Stderr, err)
	}
	return ran.Stdout, nil
}

// noAnswer says why the named program ended without an answer.
func noAnswer(name string, status int, stderr string, err error) error {
	var missing *exec.Error
	if errors.As(err, &missing) {
		return fmt.Errorf("the code needs %s, which is not on the PATH", missing.Name)
	}
	if err == nil {
		err = fmt.Errorf("exit status %d", status)
	}
	const shown = 2000
	if stderr = strings.TrimSpace(secret.Mask(stderr)); stderr != "" { // masked first, since the cut could halve a key
		stderr = "\n" + stderr[max(0, len(stderr)-shown):]
	}
	return fmt.Errorf("%s ended without an answer: %w%s", name, err, stderr)
}
