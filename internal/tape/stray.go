package tape

import (
	"context"
	"errors"
	"fmt"
	"runtime/pprof"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/evals/evals/internal/sys/testflag"
)

var errStray = errors.New("a request went through agent.HTTPClient without the case's context, so it can be neither recorded nor replayed; " +
	"pass on the ctx that the agent is given, or that evaltest.Context returns")

// trialLabel is the profiler's label that lists a goroutine's trials, innermost
// first. It is the one thing that a goroutine inherits without a context.
const trialLabel = "evaltest.trial"

var (
	lastID  atomic.Int64
	running sync.Map // of *Trial, by Trial.id
)

type testKey struct{}

// WithTest notes that the calling goroutine is the test of all trials under
// ctx. It only saves time: [Trial.Begin] would read its own stack for each.
func WithTest(ctx context.Context) context.Context {
	return context.WithValue(ctx, testKey{}, ownGoroutine())
}

// label marks the calling goroutine, and those that it starts, as t's.
func (t *Trial) label(ctx context.Context) context.Context {
	t.id = strconv.FormatInt(lastID.Add(1), 10)
	if t.goroutine, _ = ctx.Value(testKey{}).(string); t.goroutine == "" {
		t.goroutine = ownGoroutine()
	}
	running.Store(t.id, t)
	outer, _ := pprof.Label(ctx, trialLabel)
	ctx = pprof.WithLabels(ctx, pprof.Labels(trialLabel, strings.TrimSpace(t.id+" "+outer)))
	pprof.SetGoroutineLabels(ctx)
	return ctx
}

// Stray is for a request whose ctx is not [Scoped]. If a trial that records or
// replays is behind the calling goroutine, it refuses the request there and
// returns why. If one that does neither is, the request becomes that trial's.
func Stray(ctx context.Context) (_ context.Context, err error) {
	trials := senders()
	for _, t := range trials {
		if t.Records() {
			err = t.refuseOnce(errStray)
		} else if len(trials) == 1 {
			ctx = t.scope.in(ctx)
		}
	}
	return ctx, err
}

func (t *Trial) refuseOnce(err error) error {
	if !t.strayed.Swap(true) {
		t.calls.add(&entry{refusal: err})
	}
	return err
}

var (
	// unscoped holds the first refusal that a test met with no trial, by its goroutine.
	unscoped    sync.Map
	anyUnscoped atomic.Bool
)

func noteUnscoped(err error) {
	if !testflag.Defined() { // a host's own program
		return
	}
	all := goroutines()
	line := all.ancestry(ownGoroutine())
	if test := slices.IndexFunc(line, func(id string) bool { return all[id].isTest }); test >= 0 {
		unscoped.LoadOrStore(line[test], err)
		anyUnscoped.Store(true)
	}
}

// TakeUnscoped makes t answer for a call that the calling test, or one above it,
// was refused outside any trial. What its code made of that must not pass a check.
func (t *Trial) TakeUnscoped() {
	if !anyUnscoped.Load() {
		return
	}
	for _, test := range goroutines().ancestry(ownGoroutine()) {
		if err, ok := unscoped.Load(test); ok {
			_ = t.refuseOnce(fmt.Errorf("%w, and a call was made without evaltest.Context(t), so it has no recording", err.(error)))
		}
	}
}

// senders returns the trials that the calling goroutine may be working for.
func senders() []*Trial {
	var trials []*Trial
	for _, t := range running.Range {
		trials = append(trials, t.(*Trial))
	}
	if len(trials) == 0 {
		return nil
	}
	for _, id := range ownTrials() {
		if t, ok := running.Load(id); ok {
			return []*Trial{t.(*Trial)}
		}
	}

	// What no running trial started may be a worker that serves them. It serves
	// those under the test that started it or, if no test did, any of them.
	all, self := goroutines(), ownGoroutine()
	line := all.ancestry(self)
	test := slices.IndexFunc(line, func(id string) bool { return all[id].isTest })
	if test == 0 || self == mainGoroutine || test < 0 && all[self].startedByTest {
		return nil
	}
	return slices.DeleteFunc(trials, func(t *Trial) bool { return test >= 0 && !slices.Contains(all.ancestry(t.goroutine), line[test]) })
}
