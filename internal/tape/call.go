package tape

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/evals/evals/internal/text/jsonenc"
	"github.com/evals/evals/internal/text/secret"
)

// A Role is the part that a call plays in a trial.
type Role string

// The roles. The first three are recorded whole: a call inside one is kept only
// until it has its answer, so that a failure halfway is not paid for twice.
const (
	Agent   Role = "agent"
	Judge   Role = "judge"
	Checker Role = "check"
	Request Role = "request"
	// User is a simulated user, whose every message is recorded whole.
	User Role = "user"
)

// grades reports whether r is on the side of the test, so that its calls are not the agent's.
func (r Role) grades() bool { return r == Judge || r == Checker || r == User }

// A Policy says when a call is made rather than replayed.
type Policy int

// The policies. The last two are for what is free, and cannot be done again in a replay.
const (
	ReplayOrPay Policy = iota
	AlwaysRun
	OnlyReplay
)

// A Call says who is asked, and what the answer depends on.
type Call struct {
	Role   Role
	Policy Policy
	// By names the agent or judge, and Model the model asked for, if any.
	By, Model string
	// OwnModel is set if Model was chosen in code, and not by the run.
	OwnModel bool
	// Unnamed is set if nobody named the judge, so that another's answer will do.
	// Borrowed says that Model is the agent's, which that other need not have used.
	Unnamed, Borrowed bool
	// Private marks the host's own code. Do passes the gate for it and, since
	// nobody can see into it, replays its answers only in the test that got them.
	Private bool

	Inputs Inputs
	// Changes, if set, says how a recorded value is out of date in ways that
	// only the value can tell.
	Changes func(value json.RawMessage) ([]string, error)

	// Key stands in for Inputs in a [Request], and Content, if set, is stored with it.
	Key     string
	Content Content
	// Endpoint tells a retry of a failed Request from a fallback, and Purpose which
	// requests can stand in for it. Neither is stored.
	Endpoint string
	Purpose  Purpose
}

// A Purpose is what a model is asked to do.
type Purpose string

// Generate is the purpose of any call that names none. Tool is that of a
// request which asks no model.
const (
	Generate Purpose = ""
	Tool     Purpose = "tool"
)

// Content is a request that is stored, so that people can read it and a change
// in how requests are compared stales nothing.
type Content interface {
	// Stored returns the request as JSON, with no secret in it.
	Stored() json.RawMessage
	// Fingerprint returns the [Call.Key] that a stored request would have now.
	// With version1, it leaves out what that format did not keep.
	Fingerprint(stored json.RawMessage, version1 bool) string
	// Rules differs wherever Fingerprint may.
	Rules() string
	// Explain says how the request differs from the recorded ones that are left.
	Explain(stored []json.RawMessage) *Stale
}

// A Reply is the answer to a [Call]. Value is stored as JSON, with keys masked.
type Reply[T any] struct {
	Value T
	Model string // as it was reported
	Usage Usage
	// Took is measured by [Do] if it is left zero.
	Took time.Duration
	// Fault says why Value is no answer, as with an HTTP 503, and Final that
	// asking again would not help. It is an error unless the host coped.
	Fault error
	Final bool
	// HeldKey is set if Value masks a key by itself as it is stored.
	HeldKey bool

	// Span is set by [Do].
	Span Span
	// By is who answered, where the answer is Replayed.
	By       string
	Replayed bool
}

// Do returns the recorded answer to call or, if there is none and the gate is
// open, gets one from pay and records it. Outside a [Trial] it only gates.
func Do[T any](ctx context.Context, call Call, pay func(context.Context) (Reply[T], error)) (Reply[T], error) {
	s := scopeOf(ctx)
	if call.Role.grades() && s.trial != nil {
		s.meter = &s.trial.JudgeMeter
	}
	if call.Private && call.Policy == ReplayOrPay {
		pay = gated(pay)
	}
	if call.Role.grades() {
		s.traffic = nil
		pay = halting(s, call.Role, pay)
	}
	if s.outer != nil && call.Role != Request {
		return pay(s.in(ctx))
	}
	q := newQuery(s, call)
	found, err := s.trial.decide(ctx, q)
	if err != nil {
		return Reply[T]{}, Refuse(ctx, err)
	}
	if found != nil {
		s.takePrepaid()
		return replay[T](ctx, s, found)
	}
	return record(ctx, s, q, pay)
}

func replay[T any](ctx context.Context, s scope, e *entry) (Reply[T], error) {
	e.used = e.priced(ctx)
	reply := Reply[T]{Model: e.Model, Usage: e.used, Took: e.took(), Fault: e.fault(), Final: e.Final, Span: e.span(), By: e.By, Replayed: true}
	if e.Value == nil {
		s.note(ctx, e)
		return reply, cmp.Or(reply.Fault, errors.New("the recording holds an empty answer"))
	}
	if err := json.Unmarshal(e.Value, &reply.Value); err != nil {
		return reply, Refuse(ctx, TrialOf(ctx).recording.damaged(err))
	}
	s.note(ctx, e)
	if err := TrialOf(ctx).distinct(e); err != nil {
		return reply, Refuse(ctx, err)
	}
	return reply, nil
}

// A payment is a call on its way to a model.
type payment struct {
	steps ledger
	bill  bill
	// query is the call, whose steps no other may take for its own.
	query *query
}

func record[T any](ctx context.Context, s scope, q *query, pay func(context.Context) (Reply[T], error)) (Reply[T], error) {
	inner, p := s, &payment{query: q}
	inner.outer, inner.traffic = p, nil
	start := time.Now()
	reply, err := pay(inner.in(ctx))
	settled, err := s.settle(ctx, p, start, withValue(reply, any(reply.Value)), err)
	return withValue(settled, reply.Value), err
}

func withValue[From, To any](r Reply[From], value To) Reply[To] {
	return Reply[To]{value, r.Model, r.Usage, r.Took, r.Fault, r.Final, r.HeldKey, r.Span, r.By, r.Replayed}
}

// settle bills and records what a payment got. It only encodes the value, so
// one copy of its code serves every type.
func (s scope) settle(ctx context.Context, p *payment, start time.Time, reply Reply[any], err error) (Reply[any], error) {
	q, steps := p.query, p.steps.list()
	inside, stepErr := summarise(steps), firstError(steps, 0)
	if q.Role != Request && s.trial != nil && s.trial.strayed.Load() {
		stepErr = errStray // or what the host made of the refusal would be kept as its answer
	}
	if stepErr != nil && !errors.Is(err, stepErr) {
		err = stepErr // which the host's code swallowed
	}
	if reply.Usage.Tokens() == 0 && inside.Usage.Tokens() > 0 {
		reply.Usage = inside.Usage
	}
	reply.Model = cmp.Or(reply.Model, inside.Model)
	reply.Took = inside.Duration(reply.Took, time.Since(start))

	e := q.entry(q.answer())
	e.cause, e.Model, e.Final = cmp.Or(err, reply.Fault), secret.Mask(reply.Model), reply.Final
	e.setUsage(ctx, reply.Usage, &p.bill)
	e.used = e.priced(ctx)
	reply.Usage = e.used
	e.Date, e.Millis = start.UTC().Truncate(time.Millisecond), max(1, reply.Took.Milliseconds())
	reply.Span = e.span()
	if e.cause != nil {
		e.setFault(e.cause)
	}
	switch {
	case err == nil && s.trial.saves():
		if err = e.setValue(reply.Value); err != nil {
			return reply, Refuse(ctx, err)
		}
		e.heldKey = e.heldKey || reply.HeldKey
	case err == nil:
	case q.Role == Request && q.By != HTTP && ctx.Err() != nil:
		return reply, err // our own caller knows why it gave up, as a flow does on a step's timeout
	default:
		if refused(steps) != nil || errors.Is(err, errStray) {
			e.refusal = err
		}
		// Where our own code rejects sound answers, replaying them would repeat the error for ever.
		if stepErr != nil || ctx.Err() != nil || q.Private {
			e.steps = steps
		}
	}
	s.note(ctx, e)
	if saveErr := cmp.Or(s.trial.journal(e), s.trial.distinct(e)); saveErr != nil {
		return reply, Refuse(ctx, saveErr)
	}
	return reply, err
}

// note adds a call that has ended to the ledger, and to what it was a part of.
func (s scope) note(ctx context.Context, e *entry) {
	if s.ledger().add(e); !e.answered() {
		return
	}
	if s.outer != nil {
		s.outer.bill.add(e.billed(ctx))
	}
	if s.traffic != nil && e.By != HTTP {
		Witness(ctx, Exchange{Reading: Reported, Model: e.Model, Usage: e.used})
	}
}

func (e *entry) setValue(value any) error {
	data, err := jsonenc.Marshal(value, "")
	if err != nil {
		return fmt.Errorf("the answer cannot be recorded: %w", err)
	}
	e.Value, e.heldKey = secret.MaskJSON(data)
	return nil
}

// gated has the host's code pass the gate as one call, with the usage that it
// reports. If it makes calls that pass the gate themselves, those count instead.
func gated[T any](pay func(context.Context) (Reply[T], error)) func(context.Context) (Reply[T], error) {
	return func(ctx context.Context) (Reply[T], error) {
		if err := Enter(ctx); err != nil {
			return Reply[T]{}, err
		}
		s := scopeOf(ctx)
		s.prepaid = new(atomic.Bool)
		s.prepaid.Store(true)
		reply, err := pay(s.in(ctx))
		if s.takePrepaid() {
			calls := max(1, reply.Usage.Calls)
			reply.Usage = Spend(ctx, reply.Model, reply.Usage)
			reply.Usage.Calls = calls
		}
		return reply, err
	}
}
