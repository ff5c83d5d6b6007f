package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/evals/evals/assert"
	"github.com/evals/evals/internal/agents"
	"github.com/evals/evals/internal/engine/skill"
	"github.com/evals/evals/internal/model/transcript"
	"github.com/evals/evals/internal/project"
	"github.com/evals/evals/internal/result"
	"github.com/evals/evals/internal/sys/repo"
	"github.com/evals/evals/internal/sys/shield"
	"github.com/evals/evals/internal/sys/workspace"
	"github.com/evals/evals/internal/tape"
	"github.com/evals/evals/internal/text/secret"
	"github.com/evals/evals/judge"
)

// An output is what a trial has to grade.
type output struct {
	assert.Output
	documents []judge.Document // an audit's
	// failure is why the run failed whatever its checks say, as a flow can.
	failure string
}

// perform gets the output: from the agent, the suite's file, or the judge.
func (t *trial) perform(ctx context.Context) (out *output, err error) {
	switch t.kind {
	case auditCase:
		return t.readSuite()
	case metaCase:
		out, err = t.applyRubrics(ctx)
	default:
		t.noteWithheld()
		out, err = t.runAgent(ctx)
		if root, _ := t.site.Made(); err != nil && out != nil && !t.measured {
			_ = t.measure(out, root) // only to mask what it wrote to secret files
		}
		defer t.keepFiles() // once t.mask is known
	}
	if out != nil {
		if t.spec.Context != nil {
			out.Context = t.spec.Context
		}
		reported, mask := transcript.Reported(out.Output)
		t.res.Transcript, t.mask = result.NewTranscript(reported), mask
	}
	return out, err
}

// masked returns text as a report may show it.
func (t *trial) masked(text string) string {
	if t.mask == nil {
		return secret.Mask(text)
	}
	return t.mask(text)
}

// runAgent may return the output so far beside an error.
func (t *trial) runAgent(ctx context.Context) (*output, error) {
	if t.options.FromShell && !t.subject.chosen && t.recordedInGo(t.tape.Agents()) {
		// To call it stale would invite recording another agent beside it.
		return nil, fmt.Errorf("the agent that it was recorded with is %w", project.ErrInGo)
	}
	task, subject := t.task(), t.agentToRun()
	task.User = t.simulatedUser(ctx)
	spec := agents.SpecOf(subject)
	t.site.Task, t.site.Direct = task, spec.Paid

	settle, elapsed := t.watch(ctx, "the agent"), agents.Stopwatch(task)
	got, err := shield.Call("the agent", func() (assert.Output, error) { return agents.Observed(ctx, task, subject.Run) })
	calls := t.tape.Summary()
	got.Prompt, got.Model, got.Duration = task.Prompt, cmp.Or(got.Model, calls.Model), calls.Duration(got.Duration, elapsed())
	if got.Usage.Tokens() == 0 && calls.Usage.Calls > 0 {
		got.Usage = calls.Usage
	}
	if !spec.Paid { // a wrapper may have tools of its own
		got.Tools = nil
	}
	if got.Tools != nil && t.kind == contentCase { // a built-in agent, which has no skills but the task's
		got.Offered = make([]string, len(task.Skills))
		for i, s := range task.Skills {
			got.Offered[i] = s.Name
		}
	}
	root, unmade := t.site.Made()
	out := &output{Output: transcript.Portable(got, root), failure: calls.Failure}
	if errors.Is(err, agents.ErrFailed) {
		out.failure, err = secret.Mask(workspace.Hide(err.Error(), root)), nil
	}
	if err = settle(cmp.Or(unmade, err)); tape.Unanswered(err) && spec.Paid {
		return nil, err
	}
	if t.res.Agent, t.res.StandIn = spec.Name, spec.StandIn; spec.Paid {
		t.res.Agent = cmp.Or(calls.By, spec.Name)
	}
	if err == nil && out.failure == "" {
		err = agents.Finished(task, got)
	}
	if t.agentErred = err != nil; t.agentErred {
		return out, err
	}
	if tool, file := t.source.ReadBy(out.ToolCalls, t.suite.Suite, t.spec); file != "" {
		return out, fmt.Errorf("the agent read %s with %s, and so saw how it is graded; keep the file from it, and record the case again", file, tool)
	}
	if h := t.hook(); h != nil && !h.Fired(out.ToolCalls) {
		return out, errUnfired
	}
	out.failure = cmp.Or(out.failure, skill.Unfollowed(calls.By, task, got))
	if err := t.measure(out, root); err != nil {
		return out, err
	}
	return out, t.writeStubs(ctx, t.policy.Stubs) // the checks must not run what the agent made of them
}

// recordedInGo reports whether there are recorded runs, all by agents that only
// Go code can supply.
func (t *trial) recordedInGo(names []string) bool {
	return len(names) > 0 && !slices.ContainsFunc(names, t.config.HasAgent)
}

// measure adds what the agent did to the case's folder. One that worked in a
// folder of its own is taken at its word.
func (t *trial) measure(out *output, root string) error {
	changes, err := agents.Measure(t.site.Workspace)
	t.changes, t.measured = changes, err == nil
	if err != nil || root == "" && len(changes) == 0 && (out.Dir != "" || out.Changes != nil || t.site.Lost()) {
		return err
	}
	out.Changes = []assert.Change{}
	for _, c := range changes {
		if !c.Folder {
			out.Changes = append(out.Changes, assert.Change{Path: repo.Rel(path.Join("/", t.site.Start), "/"+c.Path), Kind: c.Kind, Diff: c.Diff})
		}
	}
	if root != "" {
		out.Dir, err = t.site.Workspace.Dir()
	}
	return err
}

// recorded returns what the trial's recording was made with, and nothing now names.
func (t *trial) recorded() (c result.Choice) {
	by, model := t.tape.Recorded(tape.Agent)
	if t.subject != nil && !t.subject.chosen && by != "openai" && t.config.HasAgent(by) {
		c.Agent = by
	}
	if t.subject != nil && t.config.HasAgent(by) {
		if asked, _ := t.models(); asked == "" {
			c.Model = model
		}
	}
	c.Judge, c.JudgeModel = t.recordedJudge()
	if user := t.spec.User; user != nil && user.Model == "" && t.config.UserModel == "" {
		_, c.UserModel = t.tape.Recorded(tape.User)
	}
	if t.config.EmbeddingModel == "" {
		_, c.EmbeddingModel = t.tape.Recorded(tape.Checker)
	}
	return c
}

// namedInputs fingerprints the files that an agent names, once in a run. Eval
// files are left out, or a broad glob would stale itself.
func (e *Engine) namedInputs(patterns []string) (tape.Inputs, error) {
	once, _ := e.named.LoadOrStore(strings.Join(patterns, "\x00"), sync.OnceValues(func() (tape.Inputs, error) {
		return agents.NamedInputs(patterns, e.catalog.Root, workspace.Lister{Omit: e.source.IsEval})
	}))
	return once.(func() (tape.Inputs, error))()
}
