package baseline

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/evals/evals/internal/result"
	"github.com/evals/evals/internal/sys/repo"
)

// A Ratchet holds a run to the baseline as it goes: the failures that were
// accepted are skips, and nothing that passed may stop passing.
type Ratchet struct {
	accepted entry
	// wider is set if accepted may have cases that are outside the run's folder.
	wider bool
	dir   string
	// lost names the variants that have passes, and are gone.
	lost []string
}

// NewRatchet returns the ratchet for run, which needs only its identity, By, Variants and InGo.
func NewRatchet(configBase string, run *result.Run) (*Ratchet, error) {
	saved, err := read(Path(configBase))
	if errors.Is(err, errMissing) {
		return nil, fmt.Errorf("%w; leave out --baseline (in Go, WithBaseline) for that run", err)
	} else if err != nil {
		return nil, err
	}
	saved.adopt(run)
	r := &Ratchet{dir: run.Dir, lost: saved.owner(run.Identity()).lost(run)}
	if r.accepted, _ = saved.entryFor(run); r.accepted.Cases == nil && !run.InGo {
		r.borrow(saved, run)
	}
	return r, nil
}

// borrow takes the entries of the folders above and below dir, whose cases have
// the same names there. A hook runs at the root, whichever folder was accepted.
func (r *Ratchet) borrow(saved *file, run *result.Run) {
	dir := run.Dir
	r.accepted = entry{Cases: outcomes{}, Stages: outcomes{}, Bars: map[string]count{}, Failing: map[string][]string{}}
	for _, other := range slices.Sorted(maps.Keys(saved.Folders)) {
		above := repo.Contains(path.Join("/", other), path.Join("/", dir))
		if !above && !repo.Contains(path.Join("/", dir), path.Join("/", other)) {
			continue
		}
		e, _ := saved.Folders[other].entryFor(run)
		if run.Test == "" && other != dir {
			r.lost = append(r.lost, saved.Folders[other].lost(run)...)
		}
		r.wider, r.accepted.Models = r.wider || above, r.accepted.With(e.Models)
		r.accepted.Chosen = cmp.Or(r.accepted.Chosen, e.Chosen)
		maps.Copy(r.accepted.Stages, e.Stages)
		maps.Copy(r.accepted.Bars, e.Bars)
		maps.Copy(r.accepted.Failing, e.Failing)
		for key, outcome := range e.Cases {
			if r.accepted.Cases[key] != result.Pass {
				r.accepted.Cases[key] = outcome
			}
		}
	}
}

// Hold returns how c ends, given the baseline. An error is never a known failure.
func (r *Ratchet) Hold(c *result.Case) result.Ending {
	end, key := c.Ending, Key(c)
	switch was := r.accepted.Cases[key]; {
	case end.Outcome == result.Fail && was == result.Fail:
		if fresh := r.accepted.newFailures(key, c.FailedChecks()); len(fresh) > 0 {
			end.Summary += "; " + describeNew(fresh)
		} else {
			end.Outcome, end.Cause, end.Summary = result.Skip, result.Known, "known failure: "+end.Summary
		}
	case was == "" && key != c.ID && r.accepted.Cases[c.ID] == result.Pass && !end.Outcome.Bad():
		end = result.Ending{Outcome: result.Error, Cause: result.StandIn, Summary: "it passes in the baseline with a model, and a lexical stand-in ran it"}
	case end.Outcome != result.Skip || was != result.Pass || end.Cause == result.OnRequest:
	case end.Cause == result.Tolerated:
		end.Outcome, end.Cause, end.Summary = result.Fail, "", "it passes in the baseline, so its miss is not "+end.Summary
	default:
		end.Outcome, end.Summary = result.Error, "it passes in the baseline, and did not run: "+end.Summary
	}
	return end
}

// HoldStage excuses a stage that the baseline has as failing, and a suite that is
// no further under its minimum. Their cases are held one by one.
func (r *Ratchet) HoldStage(note *result.StageNote, cases []*result.Case) {
	if note.Bar != nil {
		r.holdBar(note, cases)
		return
	}
	_, failed := observe(&result.Run{Cases: cases, Stages: []result.StageNote{*note}})
	if len(failed) > 0 && r.accepted.Stages[failed[0].key] == result.Fail {
		note.Failed, note.Known, note.Lines = false, true, append(note.Lines, "a known failure")
	}
}

func (r *Ratchet) holdBar(note *result.StageNote, cases []*result.Case) {
	now := newBar(r.dir, note, cases)
	switch was := r.accepted.Bars[now.key]; {
	case !note.Failed:
	case was.excuses(now.count):
		note.Failed, note.Known, note.Lines = false, true, append(note.Lines, "a known failure")
	case was.under():
		note.Lines = append(note.Lines, fmt.Sprintf("not a known failure: it passed %s in the baseline", was.rate()))
	}
}

func describeNew(wants []string) string { return "not a known failure: " + strings.Join(wants, ", ") }

// Finish notes in run what only the whole of it can show.
func (r *Ratchet) Finish(run *result.Run) {
	run.OtherModels = r.accepted.otherModels(run)
	if run.Partial == "" {
		run.Lost = slices.Compact(slices.Sorted(slices.Values(r.lost)))
	}
	if r.wider || run.Partial != "" || run.Shards > 1 {
		return
	}
	var c Comparison
	cases, _ := observe(run)
	c.findMissing(r.accepted.Cases, cases)
	for _, change := range c.Regressions {
		run.Lost = append(run.Lost, change.ID)
	}
}
