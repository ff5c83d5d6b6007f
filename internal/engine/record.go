package engine

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/evals/evals/internal/httptape"
	"github.com/evals/evals/internal/recording"
)

// findRun returns the trial's recorded run if it is fresh, or else why the
// case's recording cannot be used. With no recording it returns neither.
func (t *trial) findRun(ctx context.Context, want recording.Want) (*recording.Run, error) {
	take, exists, err := t.tape.Find(t.take())
	switch {
	case err != nil || !exists:
		return nil, err
	case take.Run == nil:
		return nil, &recording.Stale{Changes: []string{t.take() + " was not recorded"}}
	}
	changes := take.Run.Changes(want)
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

func (t *trial) saveRun(ctx context.Context, want recording.Want, w *work) error {
	if !t.tape.Saves() {
		return nil
	}
	asked, _ := t.models()
	origin := recording.Origin{By: t.subject.traits.Name, Asked: asked, Model: w.Model, Date: now(), Inputs: want.Inputs}
	run := recording.NewRun(origin, masked(w.Output), w.changes)
	run.Failure = w.failure
	var err error
	if run.Repo, err = t.repoInputs(ctx, w); err != nil {
		return err
	}
	return t.save(func(take *recording.Take) { take.Run = run })
}

func (t *trial) save(change func(*recording.Take)) error {
	err := t.tape.Update(t.take(), change)
	if err != nil {
		t.saveErr.CompareAndSwap(nil, &err)
	}
	return err
}

// unsaved stops a recording run from paying for answers that it cannot keep.
func (e *Engine) unsaved() error {
	if err := e.saveErr.Load(); err != nil {
		return fmt.Errorf("nothing more is paid for, because a recording could not be saved: %w", *err)
	}
	return nil
}

// Recorded implements [httptape.Source].
func (t *trial) Recorded() ([]httptape.Exchange, bool, error) {
	take, exists, err := t.tape.Find(t.take())
	return take.Requests, exists, cmp.Or(err, t.unsaved())
}

// Folder implements [httptape.Source].
func (t *trial) Folder() string {
	root, _ := t.workspace.Made()
	return root
}

// saveRequests stores the host's new model calls. Recorded ones that went
// unused are dropped only at the trial's end, since a check may still make them.
func (t *trial) saveRequests(final bool) error {
	seen := t.session.Seen()
	if len(seen.Made) == 0 {
		return nil
	}
	requests := slices.Concat(seen.Replayed, seen.Made)
	if !final {
		requests = append(requests, seen.Unused...)
	}
	return t.save(func(take *recording.Take) { take.Requests = requests })
}

// finishRecording drops what the trial's new answers have superseded.
func (t *trial) finishRecording(w *work) error {
	if !t.tape.Saves() {
		return nil
	}
	if err := t.saveRequests(true); err != nil || !w.fresh && !t.gradings.fresh {
		return err
	}
	return t.save(func(take *recording.Take) {
		take.Gradings = t.gradings.used
		if w.fresh {
			take.Run.Failure = w.failure
		}
	})
}
