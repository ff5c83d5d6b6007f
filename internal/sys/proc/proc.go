// Package proc runs child processes that cannot hang a test or outlive it.
package proc

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"time"

	"github.com/evals/evals/internal/sys/interrupt"
	"github.com/evals/evals/internal/sys/testcache"
)

const (
	// MaxOutput is the most that a process may write to either stream.
	MaxOutput = 16 << 20

	defaultTimeout = 5 * time.Minute
	// drainTime bounds the wait for pipes that an escaped descendant holds open.
	drainTime = 500 * time.Millisecond
)

// ErrOutputLimit reports a process that was killed for writing too much.
var ErrOutputLimit = fmt.Errorf("output passed the limit of %d MiB", MaxOutput>>20)

var errStopped = errors.New("stopped by its reader")

// A Command is a program to run.
type Command struct {
	Name  string
	Args  []string
	Dir   string
	Env   []string // the whole environment; nothing is inherited
	Stdin string   // written, then closed

	// In, Out and Err, if set, are the streams of a process that is talked to.
	// The caller then limits what it takes.
	In       *os.File
	Out, Err io.Writer

	// Unbounded lifts [MaxOutput] from stdout, for a program whose output is known to end.
	Unbounded bool

	// OnLine, if set, gets each line of stdout as it arrives. Returning false
	// ends the process, which is not an error.
	OnLine func(line []byte) (more bool)
}

// A Result is what a process left behind.
type Result struct {
	Stdout, Stderr string
	ExitCode       int  // -1 if a signal ended it
	Stopped        bool // OnLine ended it
}

// WithDeadline gives ctx the default deadline, if it has none.
func WithDeadline(ctx context.Context) (context.Context, context.CancelFunc) {
	if _, ok := ctx.Deadline(); ok {
		return ctx, func() {}
	}
	return context.WithTimeoutCause(ctx, defaultTimeout, fmt.Errorf("timed out after %v", defaultTimeout))
}

// Run runs c to its end, then kills whatever it left running. A non-zero exit
// is not an error. Failing to start, too much output and the end of ctx are;
// the Result then holds what was written so far. A ctx with no deadline gets
// one of five minutes.
func Run(ctx context.Context, c Command) (Result, error) {
	if c.Name != "git" { // which plain replays run too; git.Files disables the cache itself
		testcache.Disable()
	}
	ctx, release := interrupt.Guard(ctx)
	defer release()
	ctx, cancel := WithDeadline(ctx)
	defer cancel()
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)

	stdout, stderr := &capture{onLine: c.OnLine, unbounded: c.Unbounded, stop: stop}, &capture{stop: stop}
	cmd := exec.CommandContext(ctx, c.Name, c.Args...)
	cmd.Dir, cmd.Env = c.Dir, append([]string{}, c.Env...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(c.Stdin), stdout, stderr
	if c.In != nil {
		cmd.Stdin, cmd.Stdout, cmd.Stderr = c.In, c.Out, c.Err
	}
	cmd.WaitDelay = drainTime
	tree := newTree()
	cmd.Cancel = func() error {
		tree.kill(cmd.Process)
		return nil
	}
	isolate(cmd)
	if err := cmd.Start(); err != nil {
		if ctx.Err() != nil {
			err = context.Cause(ctx)
		}
		return Result{}, err
	}
	tree.claim(cmd.Process)
	if c.Name != "git" { // which ends by itself
		defer tree.watch(cmd.Process.Pid)()
	}
	waitErr := cmd.Wait()
	tree.killLeftovers(cmd.Process)
	stdout.flush()

	result := Result{Stdout: stdout.buf.String(), Stderr: stderr.buf.String(), ExitCode: cmd.ProcessState.ExitCode()}
	var exit *exec.ExitError
	switch cause := context.Cause(ctx); {
	case errors.Is(cause, errStopped):
		result.Stopped = true
	case cause != nil:
		return result, cause
	case waitErr != nil && !errors.As(waitErr, &exit) && !errors.Is(waitErr, exec.ErrWaitDelay):
		return result, waitErr
	}
	return result, nil
}
