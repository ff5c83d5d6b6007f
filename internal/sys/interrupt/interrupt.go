// Package interrupt delays Ctrl-C just long enough to clean up. Child processes
// run in groups of their own, which the terminal's signal does not reach.
package interrupt

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"sync"
	"syscall"
	"time"
)

// ErrInterrupted is the cause of a context that a signal cancelled.
var ErrInterrupted = errors.New("interrupted")

var (
	mu      sync.Mutex
	guards  int
	current *watch // non-nil while guards > 0
)

// A watch is one spell of listening for signals, shared by all open guards.
type watch struct {
	signals chan os.Signal
	caught  chan os.Signal
	ctx     context.Context
}

// Guard returns a context that Ctrl-C, SIGTERM or SIGHUP cancels. Call release
// when all is cleaned up: once the last guard is released, a signal that was
// caught is raised again and ends the process. A second signal ends it at once.
func Guard(parent context.Context) (ctx context.Context, release func()) {
	mu.Lock()
	defer mu.Unlock()
	if guards++; guards == 1 {
		current = listen()
	}
	ctx, cancel := context.WithCancelCause(parent)
	if current.ctx.Err() != nil {
		cancel(ErrInterrupted) // AfterFunc would leave time to start new work
	}
	unlink := context.AfterFunc(current.ctx, func() { cancel(ErrInterrupted) })
	return ctx, sync.OnceFunc(func() {
		unlink()
		cancel(nil)
		mu.Lock()
		defer mu.Unlock()
		if guards--; guards == 0 {
			current.end()
		}
	})
}

func listen() *watch {
	ctx, cancel := context.WithCancel(context.Background())
	w := &watch{signals: make(chan os.Signal, 1), caught: make(chan os.Signal, 1), ctx: ctx}
	for _, sig := range []os.Signal{os.Interrupt, syscall.SIGTERM, syscall.SIGHUP} {
		if !signal.Ignored(sig) { // as Ctrl-C is in a shell's background job
			signal.Notify(w.signals, sig)
		}
	}
	go func() {
		sig := <-w.signals
		signal.Stop(w.signals)
		cancel()
		w.caught <- sig
	}()
	return w
}

func (w *watch) end() {
	signal.Stop(w.signals)
	close(w.signals)
	sig := <-w.caught
	if sig == nil {
		return
	}
	if self, err := os.FindProcess(os.Getpid()); err == nil && self.Signal(sig) == nil {
		time.Sleep(time.Second) // delivery is asynchronous
	}
	// Windows cannot signal itself, and another listener may have taken the signal.
	os.Exit(130)
}
