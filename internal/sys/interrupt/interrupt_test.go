//go:build unix

package interrupt_test

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/evals/evals/internal/sys/interrupt"
)

// sceneVar makes the test binary play one of scenes, since most end in its death.
const sceneVar = "INTERRUPT_TEST_SCENE"

var scenes = map[string]struct {
	play         func()
	output, exit string
}{
	"Ctrl-C waits for the cleanup":  {func() { cleanUpAfter(syscall.SIGINT) }, "interrupted\n", "signal: interrupt"},
	"SIGTERM waits for the cleanup": {func() { cleanUpAfter(syscall.SIGTERM) }, "interrupted\n", "signal: terminated"},
	"a hangup waits for it too":     {func() { cleanUpAfter(syscall.SIGHUP) }, "interrupted\n", "signal: hangup"},
	"the last guard ends the process": {func() {
		ctx, releaseFirst := interrupt.Guard(context.Background())
		_, releaseSecond := interrupt.Guard(context.Background())
		raise(syscall.SIGINT)
		<-ctx.Done()
		releaseFirst()
		releaseFirst()
		fmt.Println("one guard is left")
		releaseSecond()
	}, "one guard is left\n", "signal: interrupt"},
	"a late guard starts cancelled": {func() {
		ctx, _ := interrupt.Guard(context.Background())
		raise(syscall.SIGINT)
		<-ctx.Done()
		late, _ := interrupt.Guard(context.Background())
		fmt.Println(context.Cause(late))
	}, "interrupted\n", "exit status 0"},
	"a second signal does not wait": {func() {
		ctx, _ := interrupt.Guard(context.Background())
		raise(syscall.SIGINT)
		<-ctx.Done()
		raise(syscall.SIGINT)
		time.Sleep(time.Minute)
	}, "", "signal: interrupt"},
	"with no guard open nothing is delayed": {func() {
		_, release := interrupt.Guard(context.Background())
		release()
		raise(syscall.SIGINT)
		time.Sleep(time.Minute)
	}, "", "signal: interrupt"},
	"an ignored signal stays ignored": {func() {
		signal.Ignore(syscall.SIGINT)
		ctx, release := interrupt.Guard(context.Background())
		raise(syscall.SIGINT)
		time.Sleep(100 * time.Millisecond)
		fmt.Println(ctx.Err())
		release()
	}, "<nil>\n", "exit status 0"},
}

func cleanUpAfter(sig syscall.Signal) {
	ctx, release := interrupt.Guard(context.Background())
	raise(sig)
	<-ctx.Done()
	fmt.Println(context.Cause(ctx))
	release()
	fmt.Println("outlived the signal")
}

func raise(sig syscall.Signal) { _ = syscall.Kill(os.Getpid(), sig) }

func TestMain(m *testing.M) {
	if scene, ok := scenes[os.Getenv(sceneVar)]; ok {
		scene.play()
		return
	}
	os.Exit(m.Run())
}

func TestSignals(t *testing.T) {
	// While we handle a signal, children start with its default action, even if we
	// were started with it ignored.
	_, stop := signal.NotifyContext(t.Context(), syscall.SIGINT, syscall.SIGHUP)
	defer stop()
	self, err := os.Executable()
	require.NoError(t, err)
	for name, scene := range scenes {
		t.Run(name, func(t *testing.T) {
			cmd := exec.CommandContext(t.Context(), self)
			cmd.Env = []string{sceneVar + "=" + name, "GORACE=atexit_sleep_ms=0"}
			output, _ := cmd.Output()
			assert.Equal(t, scene.output, string(output))
			assert.Equal(t, scene.exit, cmd.ProcessState.String())
		})
	}
}

func TestGuardEndsWithItsParentOrItsRelease(t *testing.T) {
	parent, cancel := context.WithCancel(t.Context())
	child, releaseChild := interrupt.Guard(parent)
	defer releaseChild()
	other, release := interrupt.Guard(t.Context())

	cancel()
	require.ErrorIs(t, context.Cause(child), context.Canceled)
	require.NoError(t, other.Err())
	release()
	require.ErrorIs(t, context.Cause(other), context.Canceled)
}
