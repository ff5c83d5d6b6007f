package engine

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"sync/atomic"
	"time"

	"github.com/evals/evals/internal/agents"
	"github.com/evals/evals/internal/result"
	"github.com/evals/evals/internal/sys/proc"
	"github.com/evals/evals/internal/sys/shield"
	"github.com/evals/evals/internal/sys/workspace"
	"github.com/evals/evals/internal/tape"
	"github.com/evals/evals/internal/text/jsonenc"
	"github.com/evals/evals/internal/text/textfile"
)

// A trial is one run of a case's agent, in a folder of its own, and the checks on it.
type trial struct {
	*caseRun
	variant string
	tape    *tape.Trial
	site    agents.Site
	policy  proc.Policy // how its commands run
	// waitingFor names whose code has been called and has not returned.
	waitingFor atomic.Value

	res result.Trial
	// mask is set with res.Transcript, and hides in other text what that leaves out.
	mask func(string) string
	// changes are what the agent did to its folder, once measured is set.
	changes  []workspace.Change
	measured bool
	// lacksVerdict is set if a check needs what only a new run of the agent can show.
	lacksVerdict bool
	agentErred   bool
}

type timeout time.Duration

func (d timeout) Error() string {
	return fmt.Sprintf("timed out after %v (EVALS_TIMEOUT, or the case's timeout)", time.Duration(d))
}

var goexit = result.Ending{Outcome: result.Error, Summary: couldNot + "the host's code ended its goroutine, as t.Fatal and t.Skip do; return an error instead"}

func (r *caseRun) runTrial(ctx context.Context, number int, variant string) result.Trial {
	res, t := r.attempt(ctx, number, variant, false)
	if t != nil && r.estimates && wantsCall(res.Ending) {
		t.estimate(ctx)
	}
	if t != nil && tape.Check(ctx) == nil && (t.lacksVerdict || t.tape.Doubted()) {
		r.recording = r.recordingOf(r.job) // to read what has just been saved
		res, _ = r.attempt(ctx, number, variant, t.lacksVerdict)
	}
	return res
}

// attempt also returns the trial, if that came to an end.
func (r *caseRun) attempt(ctx context.Context, number int, variant string, afresh bool) (result.Trial, *trial) {
	if ctx.Err() != nil {
		return result.Trial{Ending: endingFor(fmt.Errorf("not started: %w", context.Cause(ctx)))}, nil
	}
	limit := cmp.Or(r.spec.Timeout, r.config.Timeout)
	ctx, cancel := context.WithTimeoutCause(ctx, limit, timeout(limit))
	defer cancel()

	t := r.newTrial(ctx, number, variant)
	t.tape.Afresh = afresh
	res, returned := t.await(ctx)

	ending := tape.Ending{Failed: res.Outcome == result.Fail, Partial: res.Outcome == result.Skip, Broken: res.Outcome == result.Error || res.Cause == result.Stale}
	ending.Rejected = returned && t.agentErred && ctx.Err() == nil && t.tape.Err() == nil
	if err := t.tape.Close(ending); err != nil {
		res.Ending = endingFor(err)
	}
	root, _ := t.site.Made()
	if err := t.site.Close(); err != nil {
		res.Notes = append(res.Notes, "the case's folder could not be removed: "+err.Error())
	} else if root != "" && t.site.Keep {
		res.Kept = root
	}
	r.out.Spent = r.out.Spent.Plus(t.tape.AgentMeter.Spent())
	r.out.JudgeSpent = r.out.JudgeSpent.Plus(t.tape.JudgeMeter.Spent())
	if !returned {
		return res, nil
	}
	return res, t
}

func (r *caseRun) newTrial(ctx context.Context, number int, variant string) *trial {
	t := &trial{caseRun: r, variant: variant, tape: r.recording.Trial(strings.TrimSpace(r.form+" "+variant), number)}
	site := &t.site
	site.Workspace = workspace.New(ctx, func() (workspace.Layout, error) { return t.layout(ctx) })
	site.Outside, site.Keep = r.source.GitRoot, r.config.KeepWorkspaces
	site.Start, site.Globs, site.HasSetup = t.startDir(), r.suite.Inputs, len(t.world().Setup) > 0
	site.Staged, site.Named, site.Tree, site.BeforePaying = t.stagedInputs, r.namedInputs, t.tree, func() error { return t.beforePaying(ctx) }
	t.tape.Folder, t.tape.Checks = site, r.checkInputs
	t.tape.Agent, t.tape.Judge = t.choices()
	return t
}

// checkInputs fingerprints all that may say what the case's checks are.
func (r *caseRun) checkInputs() (in tape.Inputs, err error) {
	err = shield.Apart("a matcher's String", func() (err error) {
		in, err = r.describeChecks()
		return err
	})
	return in, err
}

func (r *caseRun) describeChecks() (tape.Inputs, error) {
	in := tape.Inputs{}
	if !r.options.FromShell {
		source, err := tape.SourceInputs()
		if err != nil {
			return nil, err
		}
		in.Merge(source)
	}
	if r.options.InGo { // whose values may come from anywhere
		var wanted []string
		for _, c := range r.spec.Checks {
			wanted = append(wanted, wantOf(c))
		}
		in.Text(tape.Checks, strings.Join(wanted, "\n"))
		return in, nil
	}
	text, err := textfile.Read(r.catalog.Abs(r.file))
	if r.spec.Row != nil {
		text += jsonenc.Compact(r.spec.Vars)
	}
	for _, c := range r.spec.Checks {
		if c.Path != "" {
			text += wantOf(c)
		}
	}
	in.Text(tape.Checks, text)
	return in, err
}

// await runs the trial on a goroutine of its own, which is left behind if the
// host's code ignores its context.
func (t *trial) await(ctx context.Context) (_ result.Trial, returned bool) {
	done := t.workers.start(func() {
		t.res.Ending = goexit // stands only if run never returns
		end, err := shield.Call("the host's code", func() (result.Ending, error) { return t.run(t.withJudge(t.tape.Begin(ctx))), nil })
		if t.res.Ending = end; err != nil {
			t.res.Ending = endingFor(err)
		}
		t.noteCalls()
	})
	select {
	case <-done:
		return t.res, true
	case <-ctx.Done():
	}
	select {
	case <-done:
		return t.res, true
	case <-time.After(t.grace):
		return result.Trial{Ending: endingFor(fmt.Errorf("%v did not return when its context ended: %w", t.waitingFor.Load(), context.Cause(ctx)))}, false
	}
}

// watch returns a function that gives the error which counts for a call of the
// host's code, given the one that it returned.
func (t *trial) watch(ctx context.Context, who string) func(error) error {
	t.waitingFor.Store(who)
	swallowed := tape.Watch(ctx)
	return func(err error) error {
		if ctx.Err() != nil {
			return fmt.Errorf("%s: %w", who, context.Cause(ctx))
		}
		return swallowed(err)
	}
}

func (t *trial) run(ctx context.Context) result.Ending {
	ctx, err := t.enterWorld(ctx)
	if err != nil {
		return t.endingFor(err)
	}
	work, err := t.perform(ctx)
	switch {
	case err != nil:
		return t.endingFor(err)
	case work.failure != "":
		summary, detail, _ := strings.Cut(work.failure, "\n")
		return result.Ending{Outcome: result.Fail, Summary: summary, Detail: detail}
	case t.kind == triggerCase:
		return t.gradeChoice(work.Output)
	case t.options.AdHoc:
		return skipped(result.NotRunnable, "a single task has no checks")
	}
	return t.grade(ctx, work)
}

func (t *trial) noteCalls() {
	calls := t.tape.Summary()
	if choice := t.recorded(); choice != (result.Choice{}) {
		t.res.Recorded = &choice
	}
	if t.res.Notes = append(t.res.Notes, calls.Notes...); !calls.Replayed.IsZero() {
		t.res.Replayed = &result.Replay{Model: cmp.Or(calls.ReplayedModel, result.Unspecified), Date: calls.Replayed}
	}
}
