// Package program runs any program as an agent, once for each turn.
package program

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/evals/evals/assert"
	"github.com/evals/evals/internal/agents"
	"github.com/evals/evals/internal/sys/proc"
	"github.com/evals/evals/internal/sys/tempdir"
	"github.com/evals/evals/internal/tape"
	"github.com/evals/evals/internal/text/secret"
)

// A Config says which program to run, and how.
type Config struct {
	Argv []string
	// JSON is set if it speaks JSON, and not plain text.
	JSON bool
	// Dir is where the paths in Argv start, if not in the working directory.
	Dir string
	// Withhold names the environment variables that it does not get.
	Withhold []string
}

// A wire is the way that a command is spoken to.
type wire interface {
	encode(task agents.Task) (stdin string, err error)
	decode(stdout string) (assert.Output, error)
}

type textWire struct{}

func (textWire) encode(task agents.Task) (string, error) { return task.Prompt, nil }

func (textWire) decode(stdout string) (assert.Output, error) {
	return assert.Output{Reply: strings.TrimRight(stdout, "\r\n"), TextOnly: true}, nil
}

type command struct {
	wire     wire
	argv     []string
	withhold []string
}

// New returns the program as a free agent. Its Spec lists the files that its
// arguments name, as they are written.
func New(config Config) *agents.Known {
	c := command{wire: textWire{}, argv: slices.Clone(config.Argv), withhold: config.Withhold}
	if config.JSON {
		c.wire = jsonWire{}
	}
	spec := agents.Spec{Name: "command", Private: true, Opaque: true, Settings: map[string]string{"command line": portableLine(c.argv)}, Variables: modelVariables(c.argv)}
	spec.NoTools, spec.NoHistory = true, !config.JSON
	spec.AllVars, spec.NoModel, spec.NoInstructions = config.JSON, !config.JSON, !config.JSON
	for i, word := range c.argv {
		if filepath.IsAbs(word) || i == 0 && filepath.Base(word) == word {
			continue
		}
		path := filepath.Join(config.Dir, word)
		info, err := os.Stat(path)
		slashed := filepath.ToSlash(word)
		dotted := strings.HasPrefix(slashed, "./") || strings.HasPrefix(slashed, "../")
		if err != nil || info.IsDir() && !dotted {
			continue
		}
		if abs, err := filepath.Abs(path); err == nil {
			c.argv[i], spec.Files = abs, append(spec.Files, word)
		}
	}
	return &agents.Known{Spec: spec, Answer: c.Run}
}

func (c command) Run(ctx context.Context, task agents.Task) (assert.Output, error) {
	if err := refuse(proc.PolicyOf(ctx)); err != nil {
		return assert.Output{}, err
	}
	dir, remove, err := workDir(task)
	if err != nil {
		return assert.Output{}, err
	}
	defer remove()
	return agents.Converse(ctx, task, func(ctx context.Context, turn agents.Task) (assert.Output, error) {
		return c.turn(ctx, dir, turn)
	})
}

func (c command) turn(ctx context.Context, dir string, task agents.Task) (assert.Output, error) {
	stdin, err := c.wire.encode(task)
	if err != nil {
		return assert.Output{}, err
	}
	name := filepath.Base(c.argv[0])
	ran, err := proc.Run(ctx, proc.Command{
		Name: c.argv[0], Args: c.argv[1:], Dir: dir, Env: slices.Concat(proc.HostEnv(c.withhold...), task.Env, []string{"PWD=" + dir}), Stdin: stdin,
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
		stderr := secret.Mask(ran.Stderr) // first, since the cut could halve a key
		return out, fmt.Errorf("%s: %w\n%s", name, err, stderr[max(0, len(stderr)-shown):])
	}
	return out, nil
}

// refuse says what of a case cannot be given to a program that has the user's keys.
func refuse(policy proc.Policy) error {
	if i := slices.IndexFunc(policy.Env, proc.Connects); i >= 0 {
		name, _, _ := strings.Cut(policy.Env[i], "=")
		return fmt.Errorf("env cannot set %s for a program, since it looks like a key, an address or a command; set it where the evals are run", name)
	}
	if policy.Stubs != "" && len(policy.Sandbox) > 0 {
		return errors.New("a program would run the case's stubs outside the configured sandbox; drop the sandbox, and confine the program itself")
	}
	return nil
}

// workDir returns the task's folder, or a temporary one for a Task made by hand.
func workDir(task agents.Task) (dir string, remove func(), err error) {
	if task.Workspace != nil {
		dir, err = task.Workspace.Dir()
		return dir, func() {}, err
	}
	dir, err = tempdir.Make("")
	return dir, func() { _ = tempdir.Remove(dir) }, err
}

// An Answer is an agent's work on a task.
type Answer = func(context.Context, agents.Task) (assert.Output, error)

// Metered puts a program that calls a model behind the gate, and books what it says that it spent.
func Metered(answer Answer) Answer {
	return func(ctx context.Context, task agents.Task) (assert.Output, error) {
		if err := tape.Enter(ctx); err != nil {
			return assert.Output{}, err
		}
		out, err := answer(ctx, task)
		if err == nil && out.Usage.Tokens() == 0 && out.Usage.Cost == 0 {
			tape.BudgetOf(ctx).Uncounted("a run of the program")
		}
		out.Usage.Calls, out.Usage.Cost = max(1, out.Usage.Calls), tape.Spend(ctx, out.Model, out.Usage, task.Model).Cost
		return out, err
	}
}
