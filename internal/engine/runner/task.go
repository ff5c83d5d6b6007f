package runner

import (
	"fmt"
	"os"
	"path"
	"slices"

	"github.com/evals/evals/discover"
	"github.com/evals/evals/internal/agents/flow"
	"github.com/evals/evals/internal/engine"
	"github.com/evals/evals/internal/project"
	"github.com/evals/evals/internal/project/config"
	"github.com/evals/evals/internal/result"
	"github.com/evals/evals/internal/sys/repo"
)

// NewTask plans a run of one task on the named agent or flow, with no checks.
// The agent's file is looked for as if the task stood in one of p's eval files.
func NewTask(p *project.Project, agentName, flowName, task string, dryRun bool) (*Runner, error) {
	file := "task"
	// A project may have no evals folder yet.
	if info, err := os.Stat(p.Catalog.Abs("evals")); err == nil && info.IsDir() || flow.Find(p.Catalog.Abs(file), p.Catalog.Root) == nil {
		file = "evals/task"
	}
	suite := &discover.Suite{Path: file, Name: agentName + flowName, Agent: agentName, Flow: flowName}
	return newTask(p, &discover.Catalog{Dir: p.Catalog.Dir, Root: p.Catalog.Root}, suite, task, dryRun)
}

// NewSkillTask is [NewTask] for one of p's skills. The task runs as a content case
// would that stood among the skill's evals, which is where its result places it.
func NewSkillTask(p *project.Project, skill *discover.Target, task string, dryRun bool) (*Runner, error) {
	if slices.ContainsFunc(skill.Problems, func(p discover.Problem) bool { return p.Severity == discover.Error }) {
		return nil, fmt.Errorf("the skill cannot be run\n%s", p.Describe(skill.Problems))
	}
	// However the skill was named, the run is saved where promote looks first.
	dir := p.Catalog.Dir
	if cwd, err := os.Getwd(); err == nil && repo.Contains(cwd, dir) && repo.Contains(p.Catalog.Root, cwd) {
		dir = cwd
	}
	target := *skill
	target.Path = repo.Rel(dir, p.Catalog.Abs(skill.Path))
	suite := &discover.Suite{Path: path.Join(path.Dir(target.Path), "evals", "task"), Name: skill.Name, Target: &target, TargetID: skill.ID}
	r, err := newTask(p, &discover.Catalog{Dir: dir, Root: p.Catalog.Root, Targets: []*discover.Target{&target}}, suite, task, dryRun)
	if err == nil {
		r.skill = skill.Name
	}
	return r, err
}

func newTask(p *project.Project, catalog *discover.Catalog, suite *discover.Suite, task string, dryRun bool) (*Runner, error) {
	suite.Cases = []discover.Case{{Name: "task", Line: 1, Kind: discover.EdgeCase, Prompt: task, Trials: 1}}
	catalog.Suites = []*discover.Suite{suite}
	single := project.Project{Catalog: catalog, Config: p.Config, LoadOptions: p.LoadOptions}
	single.Config.Record, single.Config.Shard, single.Config.Compare = config.RecordNothing, config.Shard{}, false
	return New(&single, Options{Options: engine.Options{FromShell: true, AdHoc: true, Stage: result.Content, DryRun: dryRun}})
}

// nameSkill makes the skill the subject of a task's run, which is whole without
// the skill's other stages.
func (r *Runner) nameSkill(run *result.Run) {
	if run.Partial == result.Filtered {
		run.Partial = ""
	}
	for _, c := range run.Cases {
		c.Subject = &result.Subject{Skill: r.skill}
	}
}
