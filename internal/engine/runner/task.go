package runner

import (
	"os"

	"github.com/evals/evals/discover"
	"github.com/evals/evals/internal/engine"
	"github.com/evals/evals/internal/project"
	"github.com/evals/evals/internal/project/config"
)

// NewTask plans a run of one task on the named agent or flow, with no checks.
// The agent's file is looked for as if the task stood in one of p's eval files.
func NewTask(p *project.Project, agentName, flowName, task string) (*Runner, error) {
	path := "task"
	if info, err := os.Stat(p.Catalog.Abs("evals")); err == nil && info.IsDir() {
		path = "evals/task"
	}
	catalog := discover.Catalog{Dir: p.Catalog.Dir, Root: p.Catalog.Root, Suites: []*discover.Suite{{
		Path: path, Name: agentName + flowName, Agent: agentName, Flow: flowName,
		Cases: []discover.Case{{Name: "task", Line: 1, Kind: discover.EdgeCase, Prompt: task, Trials: 1}},
	}}}
	single := project.Project{Catalog: &catalog, Config: p.Config}
	single.Config.Record, single.Config.Shard = config.RecordNothing, config.Shard{}
	return New(&single, Options{Options: engine.Options{FromShell: true, AdHoc: true}})
}
