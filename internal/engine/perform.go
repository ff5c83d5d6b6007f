package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"syscall"
	"time"

	"github.com/evals/evals/assert"
	"github.com/evals/evals/internal/agents/flow"
	"github.com/evals/evals/internal/recording"
	"github.com/evals/evals/internal/result"
	"github.com/evals/evals/internal/sys/atomicfile"
	"github.com/evals/evals/internal/sys/repo"
	"github.com/evals/evals/internal/sys/workspace"
	"github.com/evals/evals/internal/tape"
	"github.com/evals/evals/internal/tape/httptape"
	"github.com/evals/evals/internal/text/plain"
	"github.com/evals/evals/internal/text/secret"
	"github.com/evals/evals/internal/traits"
	"github.com/evals/evals/judge"
)

// A work is what a trial has to grade.
type work struct {
	assert.Output
	changes   []workspace.Change
	documents []judge.Document // an audit's
	// failure is why the run failed whatever its checks say, as a flow can.
	failure string
	// fresh is set if a paid agent has just done it.
	fresh bool
	// folderGone is set in the replay of an agent that worked in a folder of its own.
	folderGone bool
}

// perform gets the work: from the agent, its recording, or the judge.
func (t *trial) perform(ctx context.Context) (*work, error) {
	var w *work
	var err error
	switch {
	case t.spec.Meta != nil:
		w, err = t.applyRubrics(ctx)
	case t.stage == result.Audit:
		return t.readSuite()
	case t.subject.traits.Paid:
		w, err = t.replayOrPay(ctx)
	default:
		w, err = t.runHost(ctx)
	}
	if w != nil {
		if t.subject != nil {
			t.res.Agent, t.res.StandIn = cmp.Or(t.res.Agent, t.subject.traits.Name), t.subject.traits.StandIn
		}
		w.Changes = t.publicChanges(w)
		t.res.Transcript = result.NewTranscript(masked(w.Output))
	}
	return w, err
}

// runHost runs the host's own code, whose model calls the session replays.
func (t *trial) runHost(ctx context.Context) (*work, error) {
	w, err := t.runAgent(ctx)
	seen := t.session.Seen()
	// An answer that the host itself could not use would replay as that error for ever.
	if err != nil && len(seen.Made) > 0 && ctx.Err() == nil && t.refusal() == nil {
		err = errors.Join(err, t.tape.Revert(t.take()))
	}
	if err != nil {
		return w, err
	}
	var used assert.Usage
	for _, e := range slices.Concat(seen.Replayed, seen.Made) {
		w.Model = cmp.Or(w.Model, e.Model)
		used.Calls++
		used.InputTokens += e.InputTokens
		used.OutputTokens += e.OutputTokens
	}
	if w.Usage.Tokens() == 0 && used.Calls > 0 {
		w.Usage = used
	}
	w.Duration += httptape.Waited(seen.Replayed) // or a limit on time would pass in every replay
	for _, e := range seen.Replayed {
		w.failure = cmp.Or(w.failure, e.Failure)
		t.noteReplay(e.Model, e.Date)
	}
	return w, nil
}

// runAgent may return the work so far beside an error.
func (t *trial) runAgent(ctx context.Context) (*work, error) {
	task, subject := t.task(), t.subject.agentFor(t)
	watch, start := t.watch(theAgent), time.Now()
	out, err := shielded("the agent", func() (assert.Output, error) { return subject.Run(ctx, task) })
	out.Prompt, out.Duration = task.Prompt, cmp.Or(out.Duration, time.Since(start))

	root, unmade := t.workspace.Made()
	w := &work{Output: portable(out, root)}
	if failed := (*flow.Failed)(nil); errors.As(err, &failed) {
		w.failure, err = secret.Mask(withoutFolder(failed.Error(), root)), nil
	}
	if err = watch.settle(ctx, cmp.Or(unmade, err)); err != nil {
		return w, err
	}
	if got, want := len(out.FollowUps), len(task.FollowUps); got < want && w.failure == "" {
		return w, fmt.Errorf("the agent answered %d of the case's %s", got, plain.Count(want, "follow-up"))
	}
	if root == "" {
		return w, nil
	}
	return w, t.measure(w, root)
}

// measure adds what the agent did to the case's folder.
func (t *trial) measure(w *work, root string) (err error) {
	// A program that met a full disk need not have said so.
	if err := atomicfile.Probe(filepath.Dir(root)); errors.Is(err, syscall.ENOSPC) {
		return &fs.PathError{Op: "the disk filled while the agent worked in", Path: root, Err: syscall.ENOSPC}
	}
	if w.Dir, err = t.workspace.Dir(); err != nil {
		return err
	}
	w.changes, err = t.workspace.Changes()
	for i, c := range w.changes {
		w.changes[i] = portableChange(c, root)
	}
	return err
}

// errNoJudgeModel is raised before the agent is paid for work that nobody could grade.
var errNoJudgeModel = errors.New("the judge has no model: set EVALS_JUDGE_MODEL or EVALS_MODEL")

func (t *trial) replayOrPay(ctx context.Context) (*work, error) {
	want, err := t.wantedRun()
	if err != nil {
		return nil, err
	}
	run, stale := t.findRun(ctx, want)
	if run != nil {
		w := &work{failure: run.Failure, folderGone: run.Reported != nil && run.Reported.Folder}
		w.Output, w.changes = run.Output()
		if err := t.workspace.Replay(w.changes, nil); err != nil {
			return nil, err
		}
		t.res.Agent = run.By
		t.noteReplay(cmp.Or(run.Model, run.Asked), run.Date)
		return w, nil
	}
	if err := t.mayPay(ctx, stale); err != nil {
		return nil, err
	}
	if j := traits.Of(t.judge); len(t.criteria) > 0 && j.Name == "openai" && cmp.Or(j.Model, t.judgeModel()) == "" {
		return nil, errNoJudgeModel
	}
	// The run is recorded whole, so requests inside it are neither replayed nor kept.
	var inside httptape.Session
	w, err := t.runAgent(httptape.WithSession(ctx, &inside))
	if ctx.Err() == nil {
		err = cmp.Or(inside.Err(), err)
	}
	if err != nil {
		return w, err
	}
	w.fresh = true
	return w, t.saveRun(ctx, want, w)
}

// mayPay decides on a call that has no fresh recording. unusable is why the
// recording that there is cannot be used, if there is one.
func (t *trial) mayPay(ctx context.Context, unusable error) error {
	var stale *recording.Stale
	closed := tape.Check(ctx)
	if unusable != nil && (closed != nil || !errors.As(unusable, &stale)) {
		return unusable
	}
	return cmp.Or(closed, t.tape.MaySave())
}

func (t *trial) noteReplay(model string, date time.Time) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.res.Replayed == nil {
		t.res.Replayed = &result.Replay{Model: cmp.Or(model, result.Unspecified), Date: date}
	}
}

// reportsOwnFiles reports whether the agent worked in a folder of its own, and
// so is taken at its word.
func (t *trial) reportsOwnFiles(w *work) bool {
	root, _ := t.workspace.Made()
	return root == "" && (w.Dir != "" || w.Changes != nil || w.folderGone)
}

// publicChanges lists the changed files as matchers see them.
func (t *trial) publicChanges(w *work) []assert.Change {
	if t.reportsOwnFiles(w) {
		return w.Changes
	}
	changes := []assert.Change{}
	for _, c := range w.changes {
		if !c.Folder {
			changes = append(changes, assert.Change{Path: repo.Rel(path.Join("/", t.startDir()), "/"+c.Path), Kind: c.Kind, Diff: c.Diff})
		}
	}
	return changes
}
