//go:build unix

package proc_test

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"runtime"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/evals/evals/internal/sys/proc"
)

// roleVar makes the test binary play a part, in place of running tests.
const roleVar = "PROC_TEST_ROLE"

func TestMain(m *testing.M) {
	role := os.Getenv(roleVar)
	if role == "" {
		os.Exit(m.Run())
	}
	if err := play(role, os.Args[1]); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func play(role, lifeline string) error {
	switch role {
	case "holder": // holds the lifeline for as long as it lives
		pipe, err := os.OpenFile(lifeline, os.O_WRONLY, 0)
		if err != nil {
			return err
		}
		defer pipe.Close()
		fmt.Fprintln(pipe, "alive")
	case "host": // a program that uses this package
		_, err := proc.Run(context.Background(), as("session", lifeline))
		return fmt.Errorf("the run returned: %w", err)
	case "daemon":
		if err := command(as("leaver", lifeline)).Run(); err != nil {
			return err
		}
	default:
		holder := command(as("holder", lifeline))
		holder.SysProcAttr = &syscall.SysProcAttr{Setpgid: role == "group", Setsid: role == "session" || role == "leaver"}
		if err := holder.Start(); err != nil || role == "leaver" {
			return err
		}
	}
	time.Sleep(time.Minute)
	return nil
}

func as(role, lifeline string) proc.Command {
	self, _ := os.Executable()
	return proc.Command{Name: self, Args: []string{lifeline}, Env: []string{roleVar + "=" + role, "GORACE=atexit_sleep_ms=0"}}
}

func command(c proc.Command) *exec.Cmd {
	cmd := exec.Command(c.Name, c.Args...)
	cmd.Env = c.Env
	return cmd
}

// A lifeline is a named pipe, which ends when the process that holds it does.
// Unlike a look at its id, this cannot take a zombie for the living.
type lifeline struct {
	path        string
	alive, dead chan struct{}
}

func newLifeline(t *testing.T) lifeline {
	l := lifeline{filepath.Join(t.TempDir(), "lifeline"), make(chan struct{}), make(chan struct{})}
	require.NoError(t, syscall.Mkfifo(l.path, 0o600))
	go func() {
		pipe, err := os.Open(l.path)
		if err != nil {
			return
		}
		defer pipe.Close()
		if _, err := bufio.NewReader(pipe).ReadString('\n'); err == nil {
			close(l.alive)
			_, _ = io.Copy(io.Discard, pipe)
			close(l.dead)
		}
	}()
	return l
}

func await(t *testing.T, event <-chan struct{}, what string) {
	t.Helper()
	select {
	case <-event:
	case <-time.After(20 * time.Second):
		t.Fatalf("waited in vain for %s", what)
	}
}

func TestCancelKillsDescendants(t *testing.T) {
	for _, role := range []string{"child", "group", "session", "daemon"} {
		t.Run(role, func(t *testing.T) {
			if role == "daemon" && runtime.GOOS != "linux" {
				t.Skip("only Linux can find a daemon")
			}
			l := newLifeline(t)
			ctx, cancel := context.WithCancel(t.Context())
			go func() {
				<-l.alive
				time.Sleep(50 * time.Millisecond) // for a daemon's parent to leave
				cancel()
			}()
			_, err := proc.Run(ctx, as(role, l.path))
			require.ErrorIs(t, err, context.Canceled)
			await(t, l.dead, "the descendant to die")
		})
	}
}

func TestExitKillsLeftovers(t *testing.T) {
	l := newLifeline(t)
	// The leftover holds stdout too, which must not keep Run waiting.
	c := script(t, `exec 3>"$LIFELINE"; echo alive >&3; sleep 60 & echo done`)
	c.Env = append(c.Env, "LIFELINE="+l.path)
	got, err := proc.Run(t.Context(), c)
	require.NoError(t, err)
	assert.Equal(t, proc.Result{Stdout: "done\n"}, got)
	await(t, l.dead, "the leftover to die")
}

func TestOtherRunsAreSpared(t *testing.T) {
	l := newLifeline(t)
	ctx, cancel := context.WithCancel(t.Context())
	ended := make(chan error)
	go func() {
		_, err := proc.Run(ctx, as("session", l.path))
		ended <- err
	}()
	await(t, l.alive, "the other run to start")
	_, err := proc.Run(t.Context(), script(t, "true"))
	require.NoError(t, err)
	select {
	case <-l.dead:
		t.Error("the other run's process was killed")
	case <-time.After(100 * time.Millisecond):
	}
	cancel()
	require.ErrorIs(t, <-ended, context.Canceled)
}

func TestSignalEndsTheTreeAndThenTheHost(t *testing.T) {
	for _, sig := range []syscall.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGKILL} {
		t.Run(sig.String(), func(t *testing.T) {
			// A child starts with the default action for a signal that we handle,
			// even if we were started with it ignored.
			heard := make(chan os.Signal, 1)
			signal.Notify(heard, sig)
			l := newLifeline(t)
			host := command(as("host", l.path))
			err := host.Start()
			signal.Stop(heard)
			require.NoError(t, err)

			await(t, l.alive, "the tree to start")
			require.NoError(t, host.Process.Signal(sig))
			require.EqualError(t, host.Wait(), "signal: "+sig.String())
			await(t, l.dead, "the descendant to die")
		})
	}
}
