package engine

import (
	"context"
	"fmt"
	"slices"

	"github.com/evals/evals/internal/project"
	"github.com/evals/evals/internal/recording"
	"github.com/evals/evals/internal/tape/httptape"
)

// findRun returns the trial's recorded run if it is fresh, or else why the
// case's recording cannot be used. With no recording it returns neither.
func (t *trial) findRun(ctx context.Context, want recording.Want) (*recording.Run, error) {
	take, exists, err := t.tape.Find(t.take())
	switch {
	case err != nil || !exists:
		return nil, err
	case t.options.FromShell && !t.subject.chosen && cameFromGo(take):
		// To call it stale would invite recording another agent over it.
		return nil, fmt.Errorf("the agent that it was recorded with is %w", project.ErrInGo)
	case take.Run == nil:
		return nil, &recording.Stale{Changes: []string{t.take() + " was not recorded"}}
	}
	changes := take.Run.Changes(want)
	if _, named := t.stepJudge(); named != "" && take.Run.StepJudge != "" && named != take.Run.StepJudge {
		changes = append(changes, fmt.Sprintf("the model that judges the flow's steps is %s, and was %s", named, take.Run.StepJudge))
	}
	if len(changes) == 0 {
		if changes, err = t.repoChanges(ctx, take.Run.Repo); err != nil {
			return nil, err
		}
	}
	if len(changes) > 0 {
		return nil, &recording.Stale{Changes: changes}
	}
	return take.Run, nil
}

// cameFromGo reports whether a take is of an agent that only Go code can supply.
func cameFromGo(take recording.Take) bool {
	if take.Run != nil {
		return builtIn[take.Run.By] == nil
	}
	return len(take.Requests)+len(take.Gradings) > 0
}

func (t *trial) saveRun(ctx context.Context, want recording.Want, w *work) error {
	if !t.tape.Saves() {
		return nil
	}
	asked, _ := t.models()
	origin := recording.Origin{By: t.subject.traits.Name, Asked: asked, Model: w.Model, Date: now(), Inputs: want.Inputs}
	run := recording.NewRun(origin, masked(w.Output), w.changes)
	run.Failure = w.failure
	if run.StepJudge, _ = t.stepJudge(); t.reportsOwnFiles(w) {
		run.Reported = recording.NewReported(masked(w.Output))
	}
	var err error
	if run.Repo, err = t.repoInputs(ctx, w); err != nil {
		return err
	}
	return t.tape.Update(t.take(), func(take *recording.Take) { take.Run = run })
}

// Recorded implements [httptape.Source].
func (t *trial) Recorded() ([]httptape.Exchange, bool, error) {
	take, exists, err := t.tape.Find(t.take())
	return take.Requests, exists, err
}

// Folder implements [httptape.Source].
func (t *trial) Folder() string {
	root, _ := t.workspace.Made()
	return root
}

// MaySave implements [httptape.Source].
func (t *trial) MaySave() error { return t.tape.MaySave() }

// Save implements [httptape.Source]. Recorded requests that have gone unused are
// dropped only at the trial's end, since they may still be made.
func (t *trial) Save() error {
	return t.saveRequests(func(seen httptape.Seen) []httptape.Exchange {
		return slices.Concat(seen.Replayed, seen.Made, seen.Unused)
	})
}

func (t *trial) saveRequests(choose func(httptape.Seen) []httptape.Exchange) error {
	t.saving.Lock()
	defer t.saving.Unlock()
	seen := t.session.Seen()
	if len(seen.Made) == 0 {
		return nil
	}
	return t.tape.Update(t.take(), func(take *recording.Take) { take.Requests = choose(seen) })
}

// finishRecording drops what the trial's new answers have superseded.
func (t *trial) finishRecording(w *work) error {
	if !t.tape.Saves() {
		return nil
	}
	err := t.saveRequests(func(seen httptape.Seen) []httptape.Exchange {
		for i, e := range seen.Made {
			if e.HeldKey {
				seen.Made[i].Failure = w.failure
			}
		}
		return slices.Concat(seen.Replayed, seen.Made)
	})
	if err != nil || !w.fresh && !t.gradings.fresh {
		return err
	}
	return t.tape.Update(t.take(), func(take *recording.Take) {
		take.Gradings = t.gradings.used
		if w.fresh {
			take.Run.Failure = w.failure
		}
	})
}
