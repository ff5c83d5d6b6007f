package tape

import (
	"context"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// begun starts a trial on the calling goroutine.
func begun(t *testing.T, mode Mode) (context.Context, *Trial) {
	trial := (&Recording{Store: &Store{Mode: mode}, Dir: t.TempDir()}).Trial("", 1)
	t.Cleanup(func() { assert.NoError(t, trial.Close(Ending{Broken: true})) })
	return trial.Begin(WithLive(t.Context(), true)), trial
}

// strayWorker starts a goroutine that sends a request with no context whenever it is told to.
func strayWorker() (send func() error, stop func()) {
	asks, answers := make(chan struct{}), make(chan error)
	go func() {
		for range asks {
			answers <- stray()
		}
	}()
	return func() error { asks <- struct{}{}; return <-answers }, func() { close(asks) }
}

// besideATrial runs f as a subtest while another has a trial open, and returns that trial's error.
func besideATrial(t *testing.T, f func(*testing.T)) error {
	opened, done, verdict := make(chan struct{}), make(chan struct{}), make(chan error, 1)
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		t.Run("bystander", func(t *testing.T) {
			_, trial := begun(t, Replay)
			close(opened)
			<-done
			verdict <- trial.Err()
		})
	}()
	<-opened
	t.Run("sender", f)
	close(done)
	<-ended
	return <-verdict
}

func TestOnlyItsSenderHearsOfAStray(t *testing.T) {
	for name, sender := range map[string]func(*testing.T){
		"a trial": func(t *testing.T) {
			_, trial := begun(t, Replay)
			assert.ErrorContains(t, stray(), "evaltest.Context")
			assert.ErrorIs(t, trial.Err(), errStray)
		},
		"a goroutine that a trial started": func(t *testing.T) {
			_, trial := begun(t, RecordMissing)
			send, stop := strayWorker()
			defer stop()
			assert.Error(t, send())
			assert.ErrorIs(t, trial.Err(), errStray)
		},
		"a worker that the test started before its cases": func(t *testing.T) {
			send, stop := strayWorker()
			defer stop()
			for _, ctx := range []context.Context{t.Context(), WithTest(t.Context())} {
				t.Run("case", func(t *testing.T) {
					trial := (&Recording{Store: &Store{Mode: Replay}}).Trial("", 1)
					trial.Begin(ctx)
					assert.Error(t, send())
					assert.ErrorIs(t, trial.Err(), errStray)
					assert.NoError(t, trial.Close(Ending{Broken: true}))
				})
			}
		},
		"a test whose inner trial has ended": func(t *testing.T) {
			ctx, outer := begun(t, Replay)
			inner := outer.recording.Trial("", 2)
			inner.Begin(ctx)
			require.NoError(t, inner.Close(Ending{}))
			assert.Error(t, stray())
			assert.ErrorIs(t, outer.Err(), errStray)
		},
		"a trial that keeps no recording": func(t *testing.T) {
			_, trial := begun(t, Off)
			assert.NoError(t, stray())
			assert.NoError(t, trial.Err())
		},
		"a test with no trial": func(t *testing.T) { assert.NoError(t, stray()) },
		"a goroutine of a test with no trial": func(t *testing.T) {
			send, stop := strayWorker()
			defer stop()
			assert.NoError(t, send())
		},
	} {
		t.Run(name, func(t *testing.T) { assert.NoError(t, besideATrial(t, sender)) })
	}
}

var sendFromInit, _ = strayWorker()

func TestAWorkerThatNoTestStartedFailsTheRunningTrials(t *testing.T) {
	assert.NoError(t, sendFromInit())
	assert.ErrorIs(t, besideATrial(t, func(t *testing.T) { assert.Error(t, sendFromInit()) }), errStray)
}

func TestWhatTheHostMadeOfAStrayIsNotRecorded(t *testing.T) {
	ctx, trial := begun(t, RecordMissing)
	_, err := Do(ctx, Call{Role: Agent, By: "host", Private: true}, func(context.Context) (Reply[string], error) {
		_ = stray()
		return Reply[string]{Value: "Sorry, try later."}, nil
	})
	assert.ErrorIs(t, err, errStray)
	require.NoError(t, trial.Close(Ending{Broken: true}))
	assert.NoFileExists(t, trial.recording.path())
}

func BenchmarkBegin(b *testing.B) {
	recording := &Recording{Store: &Store{Mode: Replay}}
	ctx := WithTest(b.Context())
	for b.Loop() {
		trial := recording.Trial("", 1)
		trial.Begin(ctx)
		_ = trial.Close(Ending{})
	}
}

func stray() error {
	_, err := Stray(context.Background())
	return err
}
