// Package gotest gives a Go test that is written by hand a trial of its own, so
// that its model calls are gated, recorded and replayed. It does not import
// package testing, which must stay out of a host's program.
package gotest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/evals/evals/internal/project/config"
	"github.com/evals/evals/internal/sys/gosource"
	"github.com/evals/evals/internal/sys/proc"
	"github.com/evals/evals/internal/sys/repo"
	"github.com/evals/evals/internal/sys/testcache"
	"github.com/evals/evals/internal/sys/testflag"
	"github.com/evals/evals/internal/tape"
	"github.com/evals/evals/internal/text/plain"
	"github.com/evals/evals/internal/text/secret"
)

// A Reporter is the least that a test can be.
type Reporter interface {
	Errorf(format string, args ...any)
}

// A test is what it takes to have a recording. [testing.TB] is one.
type test interface {
	Reporter
	Helper()
	Name() string
	Context() context.Context
	Cleanup(func())
	Failed() bool
	Skipped() bool
	Logf(format string, args ...any)
}

// A Scope is one test's.
type Scope struct {
	t        Reporter
	ctx      context.Context
	cancel   context.CancelFunc
	trial    *tape.Trial // nil if t is no test
	settings config.Config
	// mistake is one in the settings, which matters only to a test that asks for a model.
	mistake error
	// expected is set once the test has said that it means to call one.
	expected atomic.Bool

	mu       sync.Mutex
	reported []error
}

const badSettings = "the settings are not valid\n"

var (
	scopes sync.Map // of func() *Scope, by test
	trials sync.Map // of *tape.Trial, by its test's name
	stores sync.Map // of *tape.Store, by storeKey
)

type storeKey struct {
	function string
	mode     tape.Mode
}

// Of returns t's scope, which ends with t. Call [Scope.Release] afterwards.
func Of(reporter Reporter) *Scope {
	t, ok := reporter.(test)
	if !ok || t.Name() == "" || t.Context() == nil || t.Context().Err() != nil {
		return newScope(reporter)
	}
	t.Helper()
	open, known := scopes.LoadOrStore(t, sync.OnceValue(func() *Scope {
		s := newScope(t)
		s.begin(t)
		return s
	}))
	s := open.(func() *Scope)()
	if s.trial.TakeUnscoped(); !known {
		t.Cleanup(func() {
			t.Helper()
			scopes.Delete(t)
			trials.Delete(t.Name())
			defer s.cancel()
			s.end(t)
		})
	}
	return s
}

func newScope(t Reporter) *Scope {
	secret.AddEnv()
	s := &Scope{t: t}
	s.settings, s.mistake = config.Load(gosource.Here)
	s.mistake = errors.Join(s.mistake, CheckRecord(&s.settings))
	s.ctx, s.cancel = beforeDeadline(t)
	s.ctx = proc.WithPolicy(s.ctx, proc.Policy{Sandbox: s.settings.Sandbox, PassEnv: s.settings.PassEnv})
	if s.mistake != nil {
		s.ctx = tape.WithLive(s.ctx, false)
	}
	return s
}

// CheckRecord refuses settings that ask a test to record when it cannot.
func CheckRecord(settings *config.Config) error {
	if settings.Record != config.RecordNothing && !tape.Tagged {
		return fmt.Errorf("EVALS_RECORD is set, and nothing can be recorded without the tag: add -tags %s", tape.Tag)
	}
	return nil
}

func (s *Scope) begin(t test) {
	function, subtest, _ := strings.Cut(t.Name(), "/")
	key := storeKey{function, s.settings.Mode(tape.Check(s.ctx) == nil)}
	fresh := &tape.Store{Mode: key.mode, Package: gosource.Here, Test: function}
	fresh.Claim = func(_ string, h tape.Header) tape.Claim { return fresh.ClaimOfTest(function, h) }
	store, _ := stores.LoadOrStore(key, fresh)
	recording := &tape.Recording{Store: store.(*tape.Store), Dir: filepath.Join(gosource.Here, "testdata"), Header: tape.Header{Test: function, Case: subtest}}
	tape.BudgetOf(s.ctx).Fill(s.settings.Budget, s.settings.Prices)
	s.trial = recording.Trial("", 1)
	s.trial.Filtered = filtersSubtests()
	s.ctx = s.trial.Begin(s.ctx)
	trials.Store(t.Name(), s.trial)
}

// Context returns the context under which calls belong to the test.
func (s *Scope) Context() context.Context { return s.ctx }

// Activity returns what the test's requests say of a reply that it put in an output by hand.
func (s *Scope) Activity(reply string) tape.Activity {
	if s.trial != nil {
		if seen := s.trial.Unobserved.Behind(reply); seen.Usage.Calls > 0 {
			return seen
		}
	}
	return s.Doubts()
}

// AskedLast reports whether the test has made requests of its own since it last ran an agent.
func (s *Scope) AskedLast() bool { return s.trial != nil && s.trial.Unobserved.Fresh() }

// Doubts returns what is put in doubt by the requests of the test, and of those above it, whose context it may have used.
func (s *Scope) Doubts() (all tape.Activity) {
	t, ok := s.t.(test)
	if !ok || s.trial == nil {
		return all
	}
	for name := t.Name(); name != path.Dir(name); name = path.Dir(name) {
		if trial, ok := trials.Load(name); ok {
			doubts := trial.(*tape.Trial).Unobserved.Doubts()
			all.Hidden, all.Unfinished = cmp.Or(all.Hidden, doubts.Hidden), cmp.Or(all.Unfinished, doubts.Unfinished)
		}
	}
	return all
}

// Release frees a scope that has no test to end it.
func (s *Scope) Release() {
	if s.trial == nil {
		s.cancel()
	}
}

// Expect says that the test means to call a model. It returns why no call could
// be answered, if none could.
func (s *Scope) Expect() error {
	if s.trial == nil {
		return errors.New("the test has ended, or has no name")
	}
	if s.expected.Store(true); s.mistake != nil {
		return fmt.Errorf("%s%w", badSettings, s.mistake)
	}
	proc.LeaveHook()
	return s.trial.Expect(s.ctx)
}

func (s *Scope) end(t test) {
	t.Helper()
	err := s.trial.Err()
	// After a failure, or under a filter, the test may not have made every call.
	partial := t.Failed() || t.Skipped() || s.trial.Filtered
	if saveErr := s.trial.Close(tape.Ending{Failed: t.Failed(), Partial: partial, Broken: err != nil}); saveErr != nil {
		t.Errorf("saving the recording: %v", saveErr)
	}
	calls := s.trial.Summary()
	for _, note := range calls.Notes {
		t.Logf("%s", plain.Line(note))
	}
	if !calls.Replayed.IsZero() && err == nil {
		t.Logf("replayed: %s, recorded %s", plain.Line(cmp.Or(calls.ReplayedModel, "unspecified")), calls.Replayed.Format(time.DateOnly))
	}
	if paid := s.trial.AgentMeter.Spent().Plus(s.trial.JudgeMeter.Spent()); paid.Calls > 0 {
		testcache.Disable()
	} else if s.expected.Load() || !calls.Replayed.IsZero() || err != nil {
		testcache.Audit(repo.Root(gosource.Here))
	}
	switch {
	case err == nil && s.mistake != nil && !calls.Replayed.IsZero():
		t.Errorf("%s%v", badSettings, s.mistake)
	case err == nil && calls.Failure != "":
		t.Errorf("%s", calls.Failure)
	case err == nil || s.wasReported(err):
	case !tape.Unanswered(err):
		t.Errorf("could not evaluate: %s", plain.Line(secret.Mask(err.Error())))
	default:
		if why := s.Unanswered(err, plain.Line(err.Error())); why != "" {
			t.Errorf("%s", why)
		}
	}
}

func filtersSubtests() bool {
	return strings.Contains(testflag.Value("run"), "/") || testflag.Value("skip") != ""
}

// beforeDeadline ends early enough for a failure to be printed before go test
// gives up and dumps its goroutines.
func beforeDeadline(t Reporter) (context.Context, context.CancelFunc) {
	ctx := context.Background()
	if with, ok := t.(interface{ Context() context.Context }); ok && with.Context() != nil { // nil in a new(testing.T)
		ctx = with.Context()
	}
	deadline, ok := deadlineOf(t)
	if !ok {
		return context.WithCancel(ctx)
	}
	left := time.Until(deadline)
	grace := min(max(left/10, time.Second), left/2)
	return context.WithDeadlineCause(ctx, deadline.Add(-grace), errors.New("the test is about to time out; raise go test's -timeout"))
}

func deadlineOf(t Reporter) (deadline time.Time, ok bool) {
	defer func() { _ = recover() }() // Deadline panics in a synctest bubble
	if with, has := t.(interface{ Deadline() (time.Time, bool) }); has {
		return with.Deadline()
	}
	return time.Time{}, false
}
