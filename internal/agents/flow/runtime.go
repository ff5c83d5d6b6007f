package flow

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/evals/evals/assert"
	"github.com/evals/evals/internal/agents"
	"github.com/evals/evals/judge"
)

// JudgeTier is the tier that a verify's judge runs on.
const JudgeTier = "fast"

// A Runtime is what a [Subject] runs on.
type Runtime struct {
	// Base runs the agent files.
	Base agents.Agent
	// Registered holds the agents that the host provides by name.
	Registered map[string]agents.Agent
	// Model turns a tier or id, as a file writes it, into the id to ask for.
	// Where it is nil or gives nothing, the task's model stands.
	Model func(written string) string

	// Judge decides a verify's judge checks.
	Judge judge.Judge
	// JudgeModel is the judge's model for the fast tier. It defaults to Model's.
	JudgeModel string
}

// Agent returns the agent that runs the agent file, or the whole flow, in a
// workspace whose root mirrors Project.Dir. A flow that fails gives [agents.ErrFailed].
// With any error, the output holds what was done up to then.
func (s *Subject) Agent(rt Runtime) *agents.Known {
	return &agents.Known{Spec: s.spec(rt), Answer: runner{s, rt}.Run}
}

type runner struct {
	*Subject
	rt Runtime
}

// HasFiles reports whether any of its agents is a file, which runs on Runtime.Base.
func (s *Subject) HasFiles() bool { return len(s.files()) > 0 }

// spec is that of the agent underneath, widened by what else a flow calls. The
// judge is left out: in a flow of free agents it is recorded by itself.
func (s *Subject) spec(rt Runtime) agents.Spec {
	all := agents.Spec{Name: "host"}
	if s.HasFiles() {
		all = agents.SpecOf(rt.Base)
	}
	for _, name := range slices.Sorted(maps.Keys(s.agents)) {
		if s.agents[name] == nil {
			all = all.With(name, agents.SpecOf(rt.Registered[name]))
		}
	}
	return all
}

func (r runner) Run(ctx context.Context, task agents.Task) (assert.Output, error) {
	this := &run{r, task}
	if r.flow == nil {
		return this.call(ctx, r.name, &step{}, task.Prompt)
	}
	if task.User != nil {
		return assert.Output{}, errors.New("a flow takes one task, and cannot talk to a simulated user; test the agent alone")
	}
	if len(task.FollowUps) > 0 || len(task.History) > 0 {
		return assert.Output{}, errors.New("a flow takes one task and no follow-ups; make each a case of its own, or test the agent alone")
	}
	return this.wholeFlow(ctx)
}

// A run is one case on its way through a subject.
type run struct {
	runner
	task agents.Task
}

func (r *run) model(written string) string {
	if r.rt.Model == nil {
		return r.task.Model
	}
	return cmp.Or(r.rt.Model(written), r.task.Model)
}

// call gives a prompt to the named agent, with the step's model and effort.
func (r *run) call(ctx context.Context, name string, st *step, prompt string) (assert.Output, error) {
	task, on := r.task, r.rt.Registered[name]
	task.Prompt, task.Workspace, task.Model = prompt, r.workspace(name), r.model(r.modelOf(st, name))
	task.Skills, task.Follow = nil, ""
	if a := r.agents[name]; a != nil {
		on = r.rt.Base
		task.Instructions, task.Effort = agents.Paragraphs(task.Instructions, a.instructions), cmp.Or(a.effort, task.Effort)
		task.Shell, task.ReadOnly = task.Shell && a.can&canRun != 0, task.ReadOnly || a.can&canWrite == 0
		for _, s := range a.skills {
			skill := agents.Skill{Name: s.name, Description: s.Description, Path: path.Join(".agents/skills", s.Name)}
			if !task.TriggerOnly {
				skill.Body = s.Body
			}
			task.Skills = append(task.Skills, skill)
		}
	}
	if r.flow != nil {
		task.Effort = cmp.Or(st.effort, r.flow.effort, task.Effort)
	}
	if on == nil {
		return assert.Output{}, fmt.Errorf("there is no agent to run %q on", name)
	}
	return on.Run(ctx, task)
}

// folder returns the name of an agent's folder, which a flow may spell in another case.
func (s *Subject) folder(name string) string {
	if a := s.agents[name]; a != nil {
		return a.name
	}
	return name
}

func (r *run) workspace(name string) agents.Workspace {
	if r.task.Workspace == nil {
		return nil
	}
	return agentFolder{r.task.Workspace, r.folder(name)}
}

// An agentFolder is the case's workspace, entered at one agent's folder.
type agentFolder struct {
	agents.Workspace
	name string
}

func (f agentFolder) Dir() (string, error) {
	top, err := f.Root()
	if err != nil {
		return "", err
	}
	// An earlier step may have left a link here that leads out of the workspace.
	root, err := os.OpenRoot(top)
	if err != nil {
		return "", err
	}
	defer root.Close()
	dir := filepath.Join("agents", f.name)
	return filepath.Join(top, dir), root.MkdirAll(dir, 0o755)
}
