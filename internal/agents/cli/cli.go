// Package cli runs a coding agent's own program as the subject of an eval, or as
// its judge: in a scratch HOME, with few environment variables, one process for each turn.
// A [CLI] holds what differs between programs; a [Runner] does the rest.
package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"sync/atomic"

	"github.com/tidwall/gjson"

	"github.com/evals/evals/assert"
	"github.com/evals/evals/internal/agents"
	"github.com/evals/evals/internal/sys/interrupt"
	"github.com/evals/evals/internal/sys/proc"
	"github.com/evals/evals/internal/sys/tempdir"
	"github.com/evals/evals/internal/tape"
)

// retries is how often a CLI repeats a request after a 429 or a 5xx. Their own
// defaults take minutes to give up.
const retries = 3

// A CLI describes one coding agent's program.
type CLI struct {
	// Name is the program's name, and the agent's.
	Name string

	npmPackage string
	keyVars    []string // any one signs in; the first carries Config.Key
	urlVar     string
	skillsDir  string // where it looks for the user's skills, from HOME
	toolPrefix string // what its stream puts before the name of one of the task's tools
	addedArg   string // a parameter that it adds to each of them, for its own use
	pluginsDir string // where it is given plugins, from HOME
	manifest   string // the file that makes a folder a plugin, if it needs one

	noTurnLimit  bool // it can neither limit nor show its turns
	runningUsage bool // a resumed session reports the usage of earlier turns too

	// findLogin, if set, looks for the user's stored login, to be used at baseURL.
	findLogin func(ctx context.Context, baseURL string) (credentials, error)
	// configure writes its settings into the scratch HOME, and returns the
	// arguments and the variables for the session's next turn.
	configure func(s *session) (args, env []string, err error)
	// read takes in one event of its stream.
	read func(t *turn, event gjson.Result)
	// unwanted, if set, lists what it would load from the workspace and cannot be told to ignore.
	unwanted func(s *session) []string
	// invoke, if set, returns what a user types to load a skill, where the model cannot.
	invoke func(agents.Skill) string
	// literal, if set, guards a bare prompt against what the CLI cannot be told not to expand.
	literal func(s *session, prompt string) string
	// complete, if set, adds what its stream leaves out.
	complete func(s *session, t *turn, result proc.Result)
}

// Named returns the CLI with that name, or nil.
func Named(name string) *CLI {
	return map[string]*CLI{Claude.Name: Claude, Codex.Name: Codex, Gemini.Name: Gemini}[name]
}

// Config is the host's choices for one agent. The zero value suits any CLI.
type Config struct {
	Program      string // in place of a search of PATH
	Args         []string
	PassEnv      []string
	BaseURL, Key string // either one replaces the CLI's sign-in variables
	MaxTurns     int
	// Package is the one whose options made the choices, for messages.
	Package string
}

func (c *Config) option(name string) string { return cmp.Or(c.Package, "agent") + "." + name }

// A task is [agents.Task] with what a CLI asks of it.
type task struct {
	agents.Task
	// bare asks for the model alone: Instructions are the whole system prompt,
	// there are no tools, and nothing in the prompt is expanded.
	bare bool
}

// A Runner gives tasks to one CLI, any number at once.
type Runner struct {
	cli      *CLI
	config   Config
	rejected atomic.Pointer[error]  // set once the endpoint has refused the key
	behind   atomic.Pointer[string] // the real program, if a script starts it, once it has been seen
}

// New returns a Runner for cli.
func New(cli *CLI, config Config) *Runner { return &Runner{cli: cli, config: config} }

// Run holds the conversation. With an error, the output holds what came before it.
func (r *Runner) Run(ctx context.Context, t agents.Task) (assert.Output, error) {
	return r.run(ctx, task{Task: t})
}

func (r *Runner) run(ctx context.Context, t task) (assert.Output, error) {
	if err := tape.Check(ctx); err != nil {
		return assert.Output{}, err
	}
	s, err := r.newSession(ctx, t)
	if err != nil {
		return assert.Output{}, err
	}
	if s.tools, err = s.startTools(ctx); err != nil {
		return assert.Output{}, err
	} else if s.tools != nil {
		defer s.tools.Close()
	}
	if err := tape.Enter(ctx); err != nil {
		return assert.Output{}, err
	}
	ctx, release := interrupt.Guard(ctx)
	defer release()
	defer func() { _ = tempdir.Remove(s.scratch) }() // what is left behind is not worth a paid answer
	if err := s.open(); err != nil {
		return assert.Output{}, fmt.Errorf("preparing to run %s: %w", r.cli.Name, err)
	}

	elapsed := agents.Stopwatch(t.Task)
	out, err := agents.Converse(ctx, t.Task, s.answer)
	out.Skills, out.Dir, out.Duration = s.skills, s.taskDir, elapsed()
	if errors.Is(err, errBadKey) {
		r.rejected.CompareAndSwap(nil, &err)
	}
	return out, err
}

// newSession makes the checks that need no process, so that a task that cannot
// start uses none of the budget.
func (r *Runner) newSession(ctx context.Context, t task) (*session, error) {
	if rejected := r.rejected.Load(); rejected != nil {
		return nil, *rejected
	}
	s := &session{cli: r.cli, config: r.config, task: t, behind: &r.behind, recorded: map[string]tape.Usage{}}
	if t.bare { // these are for the agent's work, and could give it tools
		s.config.Args, s.config.MaxTurns = nil, 0
	}
	if err := s.supported(ctx); err != nil {
		return nil, err
	}
	var missing, keyless error
	s.program, missing = r.locate()
	s.credentials, keyless = r.findCredentials(ctx)
	return s, errors.Join(missing, keyless)
}

// supported refuses what the CLI would otherwise ignore.
func (s *session) supported(ctx context.Context) error {
	_, followed := s.task.skill(s.task.Follow)
	switch {
	case len(s.task.History) > 0:
		return fmt.Errorf("%s cannot take up a Task's History: give it the turns as Prompt and FollowUps", s.cli.Name)
	case s.config.MaxTurns > 0 && s.cli.noTurnLimit:
		return fmt.Errorf("%s cannot limit its turns: drop maxTurns (in Go, agent.MaxTurns), and bound the run with a timeout", s.cli.Name)
	case s.task.mayRunCommands() && len(proc.PolicyOf(ctx).Sandbox) > 0:
		return fmt.Errorf("%s starts commands itself, so they would run outside the configured sandbox: "+
			"turn the shell off, or drop the sandbox and set program in the settings (in Go, agent.Program) to a script that confines %[1]s", s.cli.Name)
	case s.task.Follow != "" && !followed:
		return fmt.Errorf("the task follows the skill %q, which is not one of its Skills", s.task.Follow)
	}
	return nil
}

// locate returns the program's absolute path, since it starts in another folder.
func (r *Runner) locate() (string, error) {
	program, err := exec.LookPath(cmp.Or(r.config.Program, r.cli.Name))
	switch {
	case err == nil:
		return filepath.Abs(program)
	case r.config.Program != "":
		return "", fmt.Errorf("%s: %w; to install %s: npm install -g %s", r.config.option("Program"), err, r.cli.Name, r.cli.npmPackage)
	}
	return "", fmt.Errorf("%s is not on PATH: install it (npm install -g %s), or give its path to %s", r.cli.Name, r.cli.npmPackage, r.config.option("Program"))
}

func (t *task) mayWrite() bool { return !t.ReadOnly && !t.TriggerOnly && !t.bare }

// mayRunCommands is false in a read-only task, because a shell can write.
func (t *task) mayRunCommands() bool { return t.Shell && t.mayWrite() }
