package engine

import (
	"context"
	"errors"
	"slices"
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
	// Case ends a case. It need not return.
	Case(*result.Case)
	// Stage ends a stage that has something to say as a whole.
	Stage(result.StageNote)
}

// Silent is a [Host] that runs everything and shows nothing.
var Silent Host = silent{}

type silent struct{}

func (s silent) Sub(_ string, run func(Host)) { run(s) }
func (silent) Case(*result.Case)              {}
func (silent) Stage(result.StageNote)         {}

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
	ended := &result.Run{}
	n.collect(ended)
	notes := w.engine.notesOn(n, ended.Cases)
	ended.Stages = append(ended.Stages, notes...)
	n.ended, n.children = ended, nil
	for _, note := range notes {
		host.Stage(note)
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
		c := w.engine.runJob(ctx, n.job)
		if ratchet := w.engine.options.Ratchet; ratchet != nil {
			c.Ending = ratchet.Hold(c)
		}
		if c.Cause == result.Setup && w.refused.Swap(true) && c.Spent.Calls+c.JudgeSpent.Calls == 0 {
			c.Ending, c.Trials = skipped(result.Setup, "the run has stopped"), nil // it is said once
		}
		n.job.bar.count(c)
		n.result, n.job = c, nil // a large run lets go of what it can as it goes
		host.Case(c)
	})
}

// notesOn returns what there is to say of a stage, or of a group's suites, as a whole.
func (e *Engine) notesOn(n *node, cases []*result.Case) (notes []result.StageNote) {
	if n.stage != result.Triggers && n.stage != result.Content && len(n.bars) == 0 || len(cases) == 0 {
		return nil
	}
	stage := result.StageNote{Stage: n.stage}
	if n.stage == result.Triggers {
		stage.Lines, stage.Failed = skill.GradeStage(result.CountTriggers(cases), e.limits(n.target))
	} else if lift := result.DescribeLift(cases); lift != "" && n.stage == result.Content {
		stage.Lines = []string{lift}
	}
	notes = append(notes, stage)
	for _, b := range n.bars {
		notes = append(notes, b.note())
	}
	notes = slices.DeleteFunc(notes, func(note result.StageNote) bool { return len(note.Lines) == 0 })
	for i := range notes {
		if notes[i].Group = cases[0].Group; e.options.Ratchet != nil {
			e.options.Ratchet.HoldStage(&notes[i], cases)
		}
	}
	return notes
}
