package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/evals/evals/internal/recording"
	"github.com/evals/evals/internal/tape/httptape"
)

// A party is what a trial can be waiting for.
type party int32

const (
	theAgent party = iota
	aCheck
	theJudge
)

func (p party) String() string { return [...]string{"the agent", "a check", "the judge"}[p] }

// A watch notices what went wrong inside a call of the host's code, whatever
// that code returned.
type watch struct {
	trial   *trial
	earlier error
	strays  int64
}

var errStray = errors.New("a request went through agent.HTTPClient without the case's context, so it can be neither recorded nor replayed; " +
	"pass on the ctx that the agent is given")

func (t *trial) watch(who party) watch {
	t.waitingFor.Store(int32(who))
	return watch{t, t.refusal(), httptape.Strays()}
}

func (t *trial) refusal() error {
	return cmp.Or(t.session.Err(), t.agentMeter.Read().Refusal, t.judgeMeter.Read().Refusal)
}

// settle returns the error that counts for the call, given the one it returned.
func (w watch) settle(ctx context.Context, err error) error {
	t := w.trial
	if ctx.Err() != nil {
		return fmt.Errorf("%v: %w", party(t.waitingFor.Load()), context.Cause(ctx))
	}
	if refusal := t.refusal(); refusal != nil && w.earlier == nil {
		return refusal
	}
	if httptape.Strays() != w.strays && t.mode != recording.Off {
		return errStray
	}
	return err
}
