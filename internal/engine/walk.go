package engine

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"

	"github.com/evals/evals/internal/engine/skill"
	"github.com/evals/evals/internal/result"
	"github.com/evals/evals/internal/sys/interrupt"
)

// A Host shows one subtest of a run. Its methods are called from several
// goroutines at once.
type Host interface {
	// Sub runs a child to its end, unless the host filters it out.
	Sub(name string, run func(Host))
	// Case ends the case at index in the plan. It need not return.
	Case(index int, c *result.Case)
	// Stage ends a stage that has something to say as a whole.
	Stage(result.StageNote)
}

// A walker runs a plan. Only cases take its slots, so groups cannot starve them.
type walker struct {
	engine *Engine
	slots  chan struct{}
	// refused is set once the settings prove unfit for a live run. No case starts after that.
	refused atomic.Bool
}

func (w *walker) walk(ctx context.Context, n *node, host Host) {
	workers := min(cap(w.slots), len(n.children))
	if n.staged {
		workers = 1
	}
	var next atomic.Int64
	var wg sync.WaitGroup
	for range workers {
		wg.Go(func() {
			for ctx.Err() == nil || !errors.Is(context.Cause(ctx), interrupt.ErrInterrupted) {
				i := int(next.Add(1)) - 1
				if i >= len(n.children) || w.refused.Load() {
					return
				}
				w.visit(ctx, n.children[i], host)
			}
		})
	}
	wg.Wait()
	if n.note = w.engine.stageNote(n); n.note != nil {
		host.Stage(*n.note)
	}
}

func (w *walker) visit(ctx context.Context, n *node, parent Host) {
	if n.job == nil {
		parent.Sub(n.name, func(host Host) { w.walk(ctx, n, host) })
		return
	}
	w.slots <- struct{}{}
	defer func() { <-w.slots }()
	if w.refused.Load() {
		return
	}
	parent.Sub(n.name, func(host Host) {
		var c *result.Case
		<-w.engine.workers.start(func() { c = w.engine.runJob(ctx, n.job) })
		if ratchet := w.engine.options.Ratchet; ratchet != nil {
			c.Ending = ratchet.Hold(c)
		}
		if c.Cause == result.Setup && w.refused.Swap(true) && c.Spent.Calls+c.JudgeSpent.Calls == 0 {
			c.Ending, c.Trials = skipped(result.Setup, "the run has stopped"), nil // it is said once
		}
		j := n.job
		n.result, n.job = c, nil // a large run lets go of what it can as it goes
		host.Case(j.index, c)
	})
}

func (e *Engine) stageNote(n *node) *result.StageNote {
	if n.stage != result.Triggers && n.stage != result.Content {
		return nil
	}
	var ran result.Run
	n.collect(&ran)
	if len(ran.Cases) == 0 {
		return nil
	}
	note := result.StageNote{Group: ran.Cases[0].Group, Stage: n.stage}
	if n.stage == result.Triggers {
		note.Lines, note.Failed = skill.GradeStage(result.CountTriggers(ran.Cases), e.limits(n.target))
	} else if lift := result.DescribeLift(ran.Cases); lift != "" {
		note.Lines = []string{lift}
	}
	if len(note.Lines) == 0 {
		return nil
	}
	if e.options.Ratchet != nil {
		e.options.Ratchet.HoldStage(&note, ran.Cases)
	}
	return &note
}
