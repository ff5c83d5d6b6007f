package agent

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/evals/evals/assert"
	"github.com/evals/evals/internal/agents"
	"github.com/evals/evals/internal/sys/proc"
	"github.com/evals/evals/internal/sys/tempdir"
)

// Command adapts a program that reads a message on stdin and writes its reply
// on stdout. It is run once for each turn, with the test's environment less
// GIT_DIR and its kind, and any exit status but 0 is an error. If it calls a
// model, wrap it in [Paid].
//
// It runs in the case's throwaway folder. So that it still finds its script,
// name and any argument that names a file from the test's folder, or a folder
// written with a leading ./ or ../, are made absolute.
func Command(name string, args ...string) Agent {
	return newCommand(textWire{}, name, args)
}

// A wire is the way that a command is spoken to.
type wire interface {
	encode(task Task) (stdin string, err error)
	decode(stdout string) (assert.Output, error)
}

type textWire struct{}

func (textWire) encode(task Task) (string, error) { return task.Prompt, nil }

func (textWire) decode(stdout string) (assert.Output, error) {
	return assert.Output{Reply: strings.TrimRight(stdout, "\r\n"), TextOnly: true}, nil
}

type command struct {
	wire wire
	argv []string
}

func newCommand(w wire, name string, args []string) Agent {
	c := command{wire: w, argv: append([]string{name}, args...)}
	spec := agents.Spec{Name: "command", Private: true, Opaque: true, Settings: map[string]string{"command line": portableLine(c.argv)}, Variables: modelVariables(c.argv)}
	for i, word := range c.argv {
		if filepath.IsAbs(word) || i == 0 && filepath.Base(word) == word {
			continue
		}
		info, err := os.Stat(word)
		slashed := filepath.ToSlash(word)
		dotted := strings.HasPrefix(slashed, "./") || strings.HasPrefix(slashed, "../")
		if err != nil || info.IsDir() && !dotted {
			continue
		}
		if abs, err := filepath.Abs(word); err == nil {
			c.argv[i], spec.Files = abs, append(spec.Files, word)
		}
	}
	return &agents.Known{Spec: spec, Answer: c.Run}
}

func (c command) Run(ctx context.Context, task Task) (assert.Output, error) {
	dir, remove, err := workDir(task)
	if err != nil {
		return assert.Output{}, err
	}
	defer remove()
	return Func(func(ctx context.Context, turn Task) (assert.Output, error) {
		return c.turn(ctx, dir, turn)
	}).Run(ctx, task)
}

func (c command) turn(ctx context.Context, dir string, task Task) (assert.Output, error) {
	stdin, err := c.wire.encode(task)
	if err != nil {
		return assert.Output{}, err
	}
	name := filepath.Base(c.argv[0])
	ran, err := proc.Run(ctx, proc.Command{
		Name: c.argv[0], Args: c.argv[1:], Dir: dir, Env: append(proc.HostEnv(), "PWD="+dir), Stdin: stdin,
	})
	if err == nil && ran.ExitCode != 0 {
		err = fmt.Errorf("exit status %d", ran.ExitCode)
	}
	var out assert.Output
	if err == nil {
		out, err = c.wire.decode(ran.Stdout)
	}
	if err != nil {
		const shown = 2000
		return out, fmt.Errorf("%s: %w\n%s", name, err, ran.Stderr[max(0, len(ran.Stderr)-shown):])
	}
	return out, nil
}

// workDir returns the task's folder, or a temporary one for a Task made by hand.
func workDir(task Task) (dir string, remove func(), err error) {
	if task.Workspace != nil {
		dir, err = task.Workspace.Dir()
		return dir, func() {}, err
	}
	dir, err = os.MkdirTemp("", "evals-")
	return dir, func() { _ = tempdir.Remove(dir) }, err
}
