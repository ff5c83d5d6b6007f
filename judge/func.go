package judge

import (
	"context"
	"errors"
	"fmt"

	"github.com/evals/evals/internal/tape"
	"github.com/evals/evals/internal/text/plain"
	"github.com/evals/evals/internal/traits"
)

var errNilJudge = errors.New("the judge is nil")

// Func is a [Judge] made of your own code, which returns one verdict for each
// criterion. It runs in every mode, so wrap it in [Paid] if it calls a model.
type Func func(ctx context.Context, req Request) ([]Verdict, error)

// Grade calls f.
func (f Func) Grade(ctx context.Context, req Request) (Response, error) {
	if f == nil {
		return Response{}, errNilJudge
	}
	verdicts, err := f(ctx, req)
	return counted(req, Response{Verdicts: verdicts}, err)
}

// counted lets verdicts through only if there is no error and one for each criterion.
func counted(req Request, resp Response, err error) (Response, error) {
	if err == nil && len(resp.Verdicts) != len(req.Criteria) {
		err = fmt.Errorf("the judge gave %s, want %d: one for each criterion", plain.Count(len(resp.Verdicts), "verdict"), len(req.Criteria))
	}
	if err != nil {
		resp.Verdicts = nil
	}
	return resp, err
}

// Paid marks j as a judge that calls a model. It then runs only with -tags
// evals_live, its verdicts can be recorded, and each Grade counts against the
// budget as one call, with the usage that j reports.
func Paid(j Judge) Judge {
	if traits.Of(j).Paid {
		return j
	}
	return paid{j}
}

type paid struct{ judge Judge }

func (paid) Traits() traits.Traits { return traits.Traits{Name: "host", Paid: true} }

func (p paid) Grade(ctx context.Context, req Request) (Response, error) {
	if p.judge == nil {
		return Response{}, errNilJudge
	}
	if err := tape.Enter(ctx); err != nil {
		return Response{}, err
	}
	// Calls that the judge makes through this library book themselves.
	inner := &tape.Meter{}
	resp, err := p.judge.Grade(tape.WithMeter(ctx, inner), req)
	booked, outer := inner.Read(), tape.MeterOf(ctx)
	outer.Add(booked.Model, booked.Usage)
	if booked.Refusal != nil {
		outer.Refuse(booked.Refusal)
		err = booked.Refusal // even if the judge swallowed it
	}
	if booked.Usage.Calls > 0 {
		resp.Usage = booked.Usage.Plus(tape.Usage{Calls: 1})
	} else {
		resp.Usage = tape.Spend(ctx, resp.Model, resp.Usage)
	}
	return counted(req, resp, err)
}
