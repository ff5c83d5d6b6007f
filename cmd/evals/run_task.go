package main

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/evals/evals/assert"
	"github.com/evals/evals/discover"
	"github.com/evals/evals/internal/engine/runner"
	"github.com/evals/evals/internal/project"
	"github.com/evals/evals/internal/result"
	"github.com/evals/evals/internal/text/overview"
	"github.com/evals/evals/internal/text/plain"
	"github.com/evals/evals/internal/text/suggest"
)

// planTask plans --task. Beside a skill, --agent says who is to follow it.
func (f *runFlags) planTask(p *project.Project, chosen selection) (*runner.Runner, error) {
	skill, err := f.skillOfTask(p, chosen)
	switch {
	case err != nil:
		return nil, err
	case skill == nil && (f.agent == "") == (f.flow == ""), skill != nil && f.flow != "":
		return nil, errors.New("--task needs one of --skill, --agent and --flow")
	case skill == nil:
		return runner.NewTask(p, f.agent, f.flow, f.task, f.dryRun)
	}
	if err := f.setAgent(p); err != nil {
		return nil, err
	}
	return runner.NewSkillTask(p, skill, f.task, f.dryRun)
}

// skillOfTask returns the skill that the command line names, or nil.
func (f *runFlags) skillOfTask(p *project.Project, chosen selection) (*discover.Target, error) {
	names := chosen.names
	if f.skill != "" {
		names = append(names, f.skill)
	}
	if names = slices.Compact(names); len(names) > 1 {
		return nil, fmt.Errorf("--task takes one skill, not %s", plain.Line(strings.Join(names, " and ")))
	}
	// A skill's folder may hold agent files and flows, which their flags then mean.
	byFolder := len(names) == 0 && f.flow == "" && (f.agent == "" || chosen.path != "." && p.Config.HasAgent(f.agent))
	var known []string
	for _, t := range slices.Concat(p.Catalog.Targets, p.Catalog.Neighbours) {
		if t.Kind != discover.Skill {
			continue
		}
		folder := filepath.Dir(p.Catalog.Abs(t.Path))
		if byFolder && folder == p.Catalog.Dir || len(names) == 1 && isSkill(t, folder, names[0]) {
			return t, nil
		}
		known = append(known, t.Name)
	}
	if len(names) == 1 {
		return nil, fmt.Errorf("%q is no skill in %s%s", names[0], chosen.path, suggest.Hint(names[0], known))
	}
	return nil, nil
}

func isSkill(t *discover.Target, folder, name string) bool {
	abs, _ := filepath.Abs(name) // without a working directory, it is no folder
	return t.ID == name || t.ID == "skill:"+name || abs == folder
}

// errUnanswered says why a task never reached its agent, where that is only a skip.
func errUnanswered(run *result.Run) error {
	if run.AdHoc && len(run.Cases) == 1 && run.Cases[0].Outcome == result.Skip && run.Cases[0].Transcript() == nil {
		return fmt.Errorf("the task was not run: %s", run.Cases[0].Summary)
	}
	return nil
}

// showTask adds the reply, and what became of the files.
func showTask(page *overview.Page, c *result.Case) {
	t := c.Transcript()
	if t == nil {
		return
	}
	page.Keep(plain.Block(t.Output().Text(), ""))
	for _, file := range c.TrialToShow().Files {
		page.Linef("file %s (%s): %s", file.Path, plain.Count(file.Size, "byte"), file.Where())
	}
	for _, change := range t.Changes {
		if change.Kind == assert.Removed {
			page.Linef("file %s: removed", change.Path)
		}
	}
}
