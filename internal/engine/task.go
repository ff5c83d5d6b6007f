package engine

import (
	"context"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/evals/evals/discover"
	"github.com/evals/evals/evaltest/agent"
	"github.com/evals/evals/internal/sys/repo"
	"github.com/evals/evals/internal/sys/workspace"
)

// task returns the case as its agent sees it.
func (t *trial) task() agent.Task {
	task := agent.Task{Prompt: t.spec.Prompt, Model: t.config.AgentModel(t.suite.Model), TriggerOnly: t.asksTrigger(), Workspace: t.workspace}
	if !task.TriggerOnly {
		task.FollowUps, task.Shell = slices.Clone(t.spec.FollowUps), t.config.Shell
	}
	for _, s := range t.skills() {
		offered := s.Skill
		if task.TriggerOnly {
			offered.Body = ""
		}
		if task.Skills = append(task.Skills, offered); s.target == t.target && t.follows() {
			task.Follow = s.Name
		}
	}
	if t.stage != "" && t.target != nil && t.target.Kind != discover.Skill && !task.TriggerOnly {
		task.Instructions = t.target.Body
	}
	return task
}

// skills returns the skills that the agent may load.
func (t *trial) skills() []*skill {
	switch {
	case t.company == without || t.subject == nil:
		return nil
	case t.subject.flow != nil && !t.asksTrigger():
		return t.subject.skills
	case t.company == alone || t.follows() && !t.isRegression():
		return []*skill{t.library.skills().byTarget[t.target]}
	case t.asksTrigger() || t.ofSkill() || t.spec.Trigger != nil:
		return t.library.catalogueFor(t.target)
	}
	return nil
}

// startDir returns where the agent and the checks start, from the workspace's root.
func (t *trial) startDir() string {
	switch {
	case t.asksTrigger():
	case t.subject != nil && t.subject.flow != nil:
		return t.subject.flow.StartDir
	case t.spec.Workspace != discover.Empty:
		return t.spec.StartDir
	}
	return ""
}

func (t *trial) layout(ctx context.Context) (layout workspace.Layout, err error) {
	if t.asksTrigger() {
		for _, s := range t.skills() {
			layout.Files = append(layout.Files, s.stub())
		}
		return layout, nil
	}
	layout.StartDir = t.startDir()
	if layout.Tree, err = t.tree(ctx); err != nil {
		return layout, err
	}
	var parts []func() ([]workspace.File, error)
	if t.subject != nil && t.subject.staged != nil {
		parts = append(parts, t.subject.staged)
	}
	for _, s := range t.skills() {
		parts = append(parts, s.files)
	}
	for _, list := range append(parts, t.fixtures) {
		files, err := list()
		if err != nil {
			return layout, err
		}
		layout.Files = append(layout.Files, files...)
	}
	return layout, nil
}

func (t *trial) fixtures() ([]workspace.File, error) {
	var files []workspace.File
	for _, f := range t.spec.Fixtures {
		dest := path.Join(t.startDir(), f.Path)
		if f.From == "" {
			files = append(files, workspace.File{Path: dest, Content: f.Content})
			continue
		}
		hidden := t.suite.hidden()
		listed, err := workspace.Lister{
			Within: []string{t.library.root, resolve(filepath.Dir(t.catalog.Abs(t.file)))},
			Omit: func(resolved string) bool {
				return hidden[resolved] || t.company == without && resolved == resolve(t.catalog.Abs(t.target.Path))
			},
		}.List(t.catalog.Abs(f.From), dest)
		if err != nil {
			return nil, fmt.Errorf("the fixture %s: %w", f.Path, err)
		}
		files = append(files, listed...)
	}
	return files, nil
}

// tree returns the repository as the case may see it, or nil if it needs none.
func (t *trial) tree(ctx context.Context) (*workspace.Tree, error) {
	if t.spec.Workspace == discover.Empty || t.asksTrigger() {
		return nil, nil
	}
	l := t.library
	cache, list := &l.working, workspace.WorkingTree
	// A worktree's history would hold the skill that the agent is to do without.
	if t.spec.Workspace == discover.Worktree && t.company != without {
		cache, list = &l.head, workspace.HeadTree
	}
	tree, err := cache.get(func() (*workspace.Tree, error) { return list(ctx, l.root) })
	if err != nil {
		return nil, fmt.Errorf("the case cannot be isolated: %w", err)
	}
	hidden, isTrace := t.suite.hidden(), t.tracesOfSkill()
	return tree.Without(func(name string) bool {
		return hidden[filepath.Join(l.root, filepath.FromSlash(name))] || isTrace(name)
	}), nil
}

// tracesOfSkill picks the repository's copies of the skill, in a run without it.
func (t *trial) tracesOfSkill() func(name string) bool {
	if t.company != without {
		return func(string) bool { return false }
	}
	own := repo.Rel(t.library.root, resolve(filepath.Dir(t.catalog.Abs(t.target.Path))))
	return func(name string) bool {
		slashed := "/" + name + "/"
		return repo.Contains(own, name) ||
			strings.Contains(slashed, "/skills/"+t.target.Name+"/") || strings.Contains(slashed, "/skills/"+skillName(t.target)+"/")
	}
}
