package agents

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"syscall"

	"github.com/evals/evals/assert"
	"github.com/evals/evals/internal/model/transcript"
	"github.com/evals/evals/internal/sys/atomicfile"
	"github.com/evals/evals/internal/sys/repo"
	"github.com/evals/evals/internal/sys/workspace"
	"github.com/evals/evals/internal/tape"
	"github.com/evals/evals/internal/text/plain"
)

// A recorder takes one task through a paid agent's recording.
type recorder struct {
	*Known
	task  Task
	trial *tape.Trial
	site  *Site                // nil in a test written by hand
	space *workspace.Workspace // nil if the task has none

	// What the agent returned, where it ran.
	out assert.Output
	err error

	calls *callLog // of the task's tools
	read  readLog
}

func (k *Known) replayOrPay(ctx context.Context, task Task) (assert.Output, error) {
	r := &recorder{Known: k, task: task, trial: tape.TrialOf(ctx)}
	call := tape.Call{Role: tape.Agent, By: k.Name, Model: k.asked(task), OwnModel: k.Model != "", Private: k.Private || holdsHostCode(task)}
	if r.trial != nil && !tape.Nested(ctx) {
		r.site = SiteOf(r.trial)
	}
	records := r.trial.Records() && !tape.Nested(ctx)
	if records {
		release, err := r.findWorkspace()
		if err != nil {
			return assert.Output{}, tape.Refuse(ctx, err)
		}
		defer release()
		if call.Inputs, err = r.inputs(); err != nil {
			return assert.Output{}, tape.Refuse(ctx, err)
		}
		call.Changes = func(value json.RawMessage) ([]string, error) { return r.changes(ctx, value) }
	}
	got, err := tape.Do(ctx, call, func(ctx context.Context) (tape.Reply[run], error) {
		reply, err := r.answer(ctx)
		if err == nil && records {
			reply.Value, err = r.store(ctx)
			reply.HeldKey = slices.ContainsFunc(reply.Value.Files, workspace.Change.HoldsKey)
		}
		return reply, err
	})
	if got.Replayed && err == nil {
		err = r.restore(&got.Value)
		r.replayCalls(ctx, got.Value.Provided)
	}
	if err == nil && records {
		err = r.noteGaps(ctx, &got)
	}
	if err == nil && (records || r.site != nil) {
		r.out.Duration = got.Took
	}
	r.out.Model, r.out.Usage, r.out.Tools = got.Model, got.Usage, nil
	if !k.MoreTools && !got.Value.MoreTools {
		r.out.Tools = toolsOf(k.builtInOf(got.By), task)
	}
	tape.Relay(ctx, activityOf(r.out))
	return r.out, cmp.Or(err, r.err)
}

// activityOf returns what out's requests showed, which a wrapper could drop.
func activityOf(out assert.Output) tape.Activity {
	seen := tape.Activity{HadTools: out.Traffic.Observed, Hidden: out.Traffic.Hidden, Unfinished: out.Traffic.Unfinished}
	if out.Traffic.Observed {
		for _, call := range out.ToolCalls {
			seen.Calls = append(seen.Calls, tape.ToolUse{Name: call.Name, Args: call.Args, Result: call.Result, Failed: call.Failed})
		}
	} else {
		for _, name := range out.Traffic.Unlisted {
			seen.Calls = append(seen.Calls, tape.ToolUse{Name: name})
		}
	}
	return seen
}

// findWorkspace settles which folder is measured: the case's, or the one that
// the host put in the task.
func (r *recorder) findWorkspace() (release func(), err error) {
	if r.site != nil {
		r.space = r.site.Workspace
	}
	if r.task.Workspace == nil || r.space != nil && r.task.Workspace == Workspace(r.space) {
		return func() {}, nil
	}
	root, err := r.task.Workspace.Root()
	if err != nil || root == r.root() {
		return func() {}, err
	}
	if r.space, err = workspace.Adopt(root); err != nil {
		return nil, err
	}
	return func() { _ = r.space.Close() }, nil // only a temporary copy is left
}

func (r *recorder) adopted() bool {
	return r.space != nil && (r.site == nil || r.space != r.site.Workspace)
}

func (r *recorder) root() string {
	if r.space == nil {
		return ""
	}
	root, _ := r.space.Made()
	return root
}

func (r *recorder) answer(ctx context.Context) (tape.Reply[run], error) {
	if r.site != nil {
		if err := r.site.BeforePaying(); err != nil {
			return tape.Reply[run]{}, err
		}
	}
	elapsed := Stopwatch(r.task)
	ctx, task, calls := logCalls(context.WithValue(ctx, readKey{}, &r.read), r.task)
	r.calls = calls
	r.out, r.err = calls.settle(Observed(ctx, task, r.Answer))
	reply := tape.Reply[run]{Model: r.out.Model, Usage: r.out.Usage, Took: r.out.Duration}
	if r.task.User != nil { // or its time would be measured with the agent's
		reply.Took = cmp.Or(reply.Took, elapsed())
	}
	if errors.Is(r.err, ErrFailed) {
		return reply, nil
	}
	return reply, cmp.Or(r.err, Finished(r.task, r.out))
}

// Finished says why out is not the whole of task's conversation, if it is not.
func Finished(task Task, out assert.Output) error {
	if got, want := len(out.FollowUps), len(task.FollowUps); got < want && !task.TriggerOnly {
		return fmt.Errorf("the agent answered %d of the case's %s", got, plain.Count(want, "follow-up"))
	}
	if task.User != nil && out.UserEnd == "" && !task.TriggerOnly {
		return errUserIgnored
	}
	return nil
}

// Measure returns what has changed in space.
func Measure(space *workspace.Workspace) ([]workspace.Change, error) {
	if err := measurable(space); err != nil {
		return nil, err
	}
	return space.Changes()
}

func measurable(space *workspace.Workspace) error {
	root, err := space.Made()
	if err != nil {
		return err
	}
	// A program that met a full disk need not have said so.
	if root != "" && errors.Is(atomicfile.Probe(filepath.Dir(root)), syscall.ENOSPC) {
		return &fs.PathError{Op: "the disk filled while the agent worked in", Path: root, Err: syscall.ENOSPC}
	}
	return nil
}

func (r *recorder) store(ctx context.Context) (_ run, err error) {
	root := r.root()
	r.out.Prompt = r.task.Prompt
	r.out = transcript.Portable(r.out, root)
	stored := newRun(r.out)
	stored.StepJudge, stored.Programs, stored.MoreTools = r.StepJudge, r.programs().inherited, r.MoreTools
	stored.StepCLI = r.StepCLI
	stored.Provided = r.storeCalls()
	if r.task.User != nil {
		stored.UserModel = r.task.User.model
	}
	if r.err != nil {
		stored.Failure = workspace.Hide(r.err.Error(), root)
	}
	if r.space != nil {
		if err := measurable(r.space); err != nil {
			return stored, err
		}
		if stored.Files, stored.Gaps, err = r.space.ChangesAndGaps(); err != nil {
			return stored, err
		}
	}
	switch {
	case r.out.Dir == "":
	case root != "" && repo.Contains(root, r.out.Dir):
		stored.Dir = repo.Rel(root, r.out.Dir)
	case root == "":
		stored.Reported = cmp.Or(stored.Reported, &reported{})
		stored.Reported.Folder, stored.Gaps = true, []string{"."}
	}
	if stored.Read, err = r.readInputs(); err != nil {
		return stored, err
	}
	stored.Repo, err = r.repoInputs(ctx, &stored)
	return stored, err
}

func (r *recorder) restore(stored *run) error {
	if r.out = stored.output(); stored.Failure != "" {
		r.err = failure(stored.Failure)
	}
	if r.site != nil && stored.Reported != nil && stored.Reported.Folder {
		r.site.lost.Store(true)
		return nil
	}
	if r.space == nil {
		return nil
	}
	if err := r.space.Replay(stored.Files, stored.Gaps); err != nil {
		return err
	}
	if stored.Dir == "" || r.site != nil && r.site.Direct {
		return nil
	}
	root, err := r.space.Root()
	if err == nil && filepath.IsLocal(stored.Dir) {
		r.out.Dir = filepath.Join(root, filepath.FromSlash(stored.Dir))
	}
	return err
}

func (r *recorder) noteGaps(ctx context.Context, got *tape.Reply[run]) error {
	gaps := tape.Gaps{Paths: got.Value.Gaps, Start: got.Value.Dir, Replayed: got.Replayed}
	if r.site != nil && !r.adopted() && len(gaps.Paths) > 0 {
		gaps.Start = r.site.Start
		tree, err := r.site.seenTree(ctx)
		if tree != nil {
			gaps.Repo, err = digestTree(tree, 1, nil, nil)
		}
		if err != nil {
			return err
		}
	}
	r.trial.NoteGaps(gaps)
	return nil
}
