package engine

import (
	"cmp"
	"context"
	"fmt"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/evals/evals/internal/result"
	"github.com/evals/evals/internal/sys/workspace"
	"github.com/evals/evals/internal/tape"
	"github.com/evals/evals/internal/tape/httptape"
)

// A trial is one run of a case's agent, in a folder of its own, and the checks on it.
type trial struct {
	*caseRun
	number  int
	company company

	workspace              *workspace.Workspace
	session                httptape.Session
	agentMeter, judgeMeter tape.Meter
	waitingFor             atomic.Int32 // a party

	mu       sync.Mutex // a flow's steps call the judge side by side
	res      result.Trial
	gradings gradings
	saving   sync.Mutex // so that a host's parallel requests are saved in turn
}

// take names the trial in its recording.
func (t *trial) take() string { return "trial " + strconv.Itoa(t.number) + string(t.company) }

type timeout time.Duration

func (d timeout) Error() string {
	return fmt.Sprintf("timed out after %v (EVALS_TIMEOUT, or the case's timeout)", time.Duration(d))
}

var goexit = result.Ending{Outcome: result.Error, Summary: couldNot + "the host's code ended its goroutine, as t.Fatal and t.Skip do; return an error instead"}

func (r *caseRun) runTrial(ctx context.Context, number int, with company) result.Trial {
	if ctx.Err() != nil {
		return result.Trial{Ending: endingFor(fmt.Errorf("not started: %w", context.Cause(ctx)))}
	}
	limit := cmp.Or(r.spec.Timeout, r.config.Timeout)
	ctx, cancel := context.WithTimeoutCause(ctx, limit, timeout(limit))
	defer cancel()

	t := &trial{caseRun: r, number: number, company: with}
	t.session.Source = t
	t.workspace = workspace.New(ctx, func() (workspace.Layout, error) { return t.layout(ctx) })
	t.workspace.Outside, t.workspace.Keep = r.library.gitRoot, r.config.KeepWorkspaces

	res := t.await(httptape.WithSession(tape.WithMeter(ctx, &t.agentMeter), &t.session))

	root, _ := t.workspace.Made()
	if err := t.workspace.Close(); err != nil {
		res.Notes = append(res.Notes, "the case's folder could not be removed: "+err.Error())
	} else if root != "" && t.workspace.Keep {
		res.Kept = root
	}
	r.out.Spent = r.out.Spent.Plus(t.agentMeter.Read().Usage)
	r.out.JudgeSpent = r.out.JudgeSpent.Plus(t.judgeMeter.Read().Usage)
	return res
}

// await runs the trial on a goroutine of its own, which is left behind if the
// host's code ignores its context.
func (t *trial) await(ctx context.Context) result.Trial {
	done := t.workers.start(func() {
		t.res.Ending = goexit // stands only if run never returns
		t.res.Ending = t.run(ctx)
	})
	select {
	case <-done:
		return t.res
	case <-ctx.Done():
	}
	select {
	case <-done:
		return t.res
	case <-time.After(t.grace):
		return result.Trial{Ending: endingFor(fmt.Errorf("%v did not return when its context ended: %w", party(t.waitingFor.Load()), context.Cause(ctx)))}
	}
}

func (t *trial) run(ctx context.Context) result.Ending {
	work, err := t.perform(ctx)
	if err != nil {
		return endingFor(err)
	}
	var end result.Ending
	switch {
	case work.failure != "":
		summary, detail, _ := strings.Cut(work.failure, "\n")
		end = result.Ending{Outcome: result.Fail, Summary: summary, Detail: detail}
	case t.asksTrigger():
		end = t.gradeTrigger(work.Output)
	case t.adHoc:
		end = skipped(result.NotRunnable, "a single task has no checks")
	default:
		end = t.grade(ctx, work)
	}
	if end.Outcome == result.Pass || end.Outcome == result.Fail {
		if err := t.finishRecording(work); err != nil {
			return endingFor(err)
		}
	}
	return end
}
