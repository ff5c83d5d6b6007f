package tape

import (
	"bytes"
	"context"
	"errors"
	"flag"
	"fmt"
	"regexp"
	"runtime"
	"runtime/pprof"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
)

var errStray = errors.New("a request went through agent.HTTPClient without the case's context, so it can be neither recorded nor replayed; " +
	"pass on the ctx that the agent is given, or that evaltest.Context returns")

// trialLabel is the profiler's label that lists a goroutine's trials, innermost
// first. It is the one thing that a goroutine inherits without a context.
const trialLabel = "evaltest.trial"

var (
	lastID  atomic.Int64
	running sync.Map // of runner, by Trial.id
)

// A runner is a trial that has begun and is not closed.
type runner struct {
	trial *Trial
	// goroutine began the trial, or is its test's.
	goroutine string
}

type testKey struct{}

// WithTest notes that the calling goroutine is the test of all trials under
// ctx. It only saves time: [Trial.Begin] would read its own stack for each.
func WithTest(ctx context.Context) context.Context {
	return context.WithValue(ctx, testKey{}, ownGoroutine())
}

// label marks the calling goroutine, and those that it starts, as t's.
func (t *Trial) label(ctx context.Context) context.Context {
	t.id = strconv.FormatInt(lastID.Add(1), 10)
	goroutine, known := ctx.Value(testKey{}).(string)
	if !known {
		goroutine = ownGoroutine()
	}
	running.Store(t.id, runner{t, goroutine})
	outer, _ := pprof.Label(ctx, trialLabel)
	ctx = pprof.WithLabels(ctx, pprof.Labels(trialLabel, strings.TrimSpace(t.id+" "+outer)))
	pprof.SetGoroutineLabels(ctx)
	return ctx
}

// Stray is for a request that is not [Scoped]. If a trial that records or
// replays is behind the calling goroutine, it refuses the request there and
// returns why. Otherwise it returns nil.
func Stray() (err error) {
	for _, t := range senders() {
		if !t.Records() {
			continue
		}
		if err = errStray; !t.strayed.Swap(true) {
			t.calls.add(&entry{refusal: err})
		}
	}
	return err
}

// unscoped holds the first refusal that a test met with no trial, by its goroutine.
var unscoped sync.Map

func noteUnscoped(err error) {
	if flag.Lookup("test.short") == nil { // a host's own program
		return
	}
	all := goroutines()
	line := all.ancestry(ownGoroutine())
	if test := slices.IndexFunc(line, func(id string) bool { return all[id].isTest }); test >= 0 {
		unscoped.LoadOrStore(line[test], err)
	}
}

// TakeUnscoped makes t answer for a call that the calling test was refused
// before it had a trial. What its code made of that must not pass a check.
func (t *Trial) TakeUnscoped() {
	if err, ok := unscoped.LoadAndDelete(ownGoroutine()); ok {
		t.calls.add(&entry{refusal: fmt.Errorf("%w, and a call was made without evaltest.Context(t), so it has no recording", err.(error))})
	}
}

// senders returns the trials that the calling goroutine may be working for.
func senders() []*Trial {
	var runners []runner
	for _, r := range running.Range {
		runners = append(runners, r.(runner))
	}
	if !slices.ContainsFunc(runners, func(r runner) bool { return r.trial.Records() }) {
		return nil
	}
	for _, id := range ownTrials() {
		if r, ok := running.Load(id); ok {
			return []*Trial{r.(runner).trial}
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
	var trials []*Trial
	for _, r := range runners {
		if test < 0 || slices.Contains(all.ancestry(r.goroutine), line[test]) {
			trials = append(trials, r.trial)
		}
	}
	return trials
}

var (
	// profiling lets a goroutine find itself in the profile, as the one that is writing it.
	profiling    sync.Mutex
	labelPattern = regexp.MustCompile(`"` + regexp.QuoteMeta(trialLabel) + `": ?"([\d ]+)"`)
)

// ownTrials reads the calling goroutine's label, which only a profile shows.
func ownTrials() []string {
	profiling.Lock()
	defer profiling.Unlock()
	var profile strings.Builder
	_ = pprof.Lookup("goroutine").WriteTo(&profile, 1) // a Builder does not fail
	for record := range strings.SplitSeq(profile.String(), "\n\n") {
		if strings.Contains(record, "pprof.writeGoroutine") && strings.Contains(record, "tape.ownTrials") {
			if label := labelPattern.FindStringSubmatch(record); label != nil {
				return strings.Fields(label[1])
			}
		}
	}
	return nil
}

const mainGoroutine = "1"

func ownGoroutine() string {
	var header [32]byte
	return goroutineID(header[:runtime.Stack(header[:], false)])
}

func goroutineID(stack []byte) string {
	id, _, _ := bytes.Cut(bytes.TrimPrefix(stack, []byte("goroutine ")), []byte(" "))
	return string(id)
}

type goroutine struct {
	parent                string
	isTest, startedByTest bool
}

// A family holds the live goroutines, by id.
type family map[string]goroutine

var (
	creatorPattern = regexp.MustCompile(`\ncreated by (\S+) in goroutine (\d+)`)
	testPattern    = regexp.MustCompile(`^(.*/)?[^.]+\.Test([^a-z]|$)`)
)

func goroutines() family {
	var stacks []byte
	for size := 1 << 16; len(stacks) == cap(stacks); size *= 4 {
		stacks = make([]byte, size)
		stacks = stacks[:runtime.Stack(stacks, true)]
	}
	all := family{}
	for stack := range bytes.SplitSeq(stacks, []byte("\n\n")) {
		g := goroutine{isTest: bytes.Contains(stack, []byte("\ntesting.tRunner("))}
		if creator := creatorPattern.FindSubmatch(stack); creator != nil {
			g.parent = string(creator[2])
			g.startedByTest = g.parent != mainGoroutine && testPattern.Match(creator[1]) // TestMain is none
		}
		all[goroutineID(stack)] = g
	}
	return all
}

// ancestry lists id, the goroutine that started it, and so on to one that has ended.
func (f family) ancestry(id string) (line []string) {
	for ; id != ""; id = f[id].parent {
		line = append(line, id)
	}
	return line
}
