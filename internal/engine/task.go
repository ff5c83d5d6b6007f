package engine

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/evals/evals/discover"
	"github.com/evals/evals/internal/agents"
	"github.com/evals/evals/internal/agents/mock"
	"github.com/evals/evals/internal/engine/skill"
	"github.com/evals/evals/internal/sys/repo"
	"github.com/evals/evals/internal/sys/workspace"
	"github.com/evals/evals/internal/tape"
	"github.com/evals/evals/internal/text/digest"
)

// task returns the case as its agent sees it.
func (t *trial) task() agents.Task {
	task := agents.Task{Prompt: t.spec.Prompt, Model: t.agentModel(t.writtenModel()), Effort: cmp.Or(t.config.Effort, t.spec.Generation.Effort), TriggerOnly: t.kind == triggerCase, Workspace: t.site.Workspace}
	task.Vars, task.Instructions = maps.Clone(t.spec.Vars), agents.Paragraphs(t.config.Instructions, t.spec.Instructions)
	task.History, task.Generation = slices.Clone(t.spec.History), t.spec.Generation
	if t.spec.Instructions != "" || len(t.spec.History) > 0 {
		task = agents.AsChat(task)
	}
	task.Tools = mock.Start(t.tools())
	if !task.TriggerOnly {
		task.FollowUps, task.ReadOnly = slices.Clone(t.spec.FollowUps), t.spec.ReadOnly
		task.Shell = t.config.Shell && !t.spec.NoShell && !t.spec.ReadOnly
	}
	task.Env = t.agentEnv()
	if h := t.hook(); h != nil {
		task.Instructions = agents.Paragraphs(task.Instructions, h.Instructions())
	}
	followed := t.followed()
	for _, s := range t.offered() {
		offered := s.Skill
		if task.TriggerOnly {
			offered.Body = ""
		}
		if task.Skills = append(task.Skills, offered); followed != nil && s.Target == followed {
			task.Follow = s.Name
		}
	}
	if t.instructs() {
		task.Instructions = agents.Paragraphs(task.Instructions, t.skills().Instructions(t.target, task.Prompt, t.startDir()))
	}
	return task
}

// followed returns the skill that the agent is told to follow, if any.
func (t *trial) followed() *discover.Target {
	if t.follows {
		return t.target
	}
	if t.spec.Follow != "" {
		if named := t.skills().In([]string{t.spec.Follow}); len(named) > 0 {
			return named[0].Target
		}
	}
	return nil
}

// instructs reports whether the target's text is the agent's instructions, as a command's is.
func (t *trial) instructs() bool {
	return t.stage != "" && t.target != nil && t.target.Kind != discover.Skill && t.kind != triggerCase && (t.subject == nil || t.subject.flow == nil)
}

// offered returns the skills that the agent may load.
func (t *trial) offered() []*skill.Skill {
	skills := t.ownSkills()
	if t.kind == triggerCase || len(skills) == 0 && !t.instructs() || t.subject == nil || t.subject.flow != nil {
		return skills
	}
	return t.skills().InPlugins(skills, t.target)
}

// stagedSkills returns those offered, and a command's part of its plugin.
func (t *trial) stagedSkills() []*skill.Skill {
	if t.instructs() {
		if command := t.skills().Command(t.target); command != nil {
			return append(t.offered(), command)
		}
	}
	return t.offered()
}

// ownSkills returns the skills that the case itself calls for.
func (t *trial) ownSkills() []*skill.Skill {
	switch {
	case t.variant == tape.NoSkill || t.subject == nil:
		return nil
	case t.subject.flow != nil && t.kind != triggerCase:
		return t.subject.skills
	case t.chooses() && t.variant != tape.SkillAlone:
		return t.skills().In(t.spec.Skills)
	case t.variant == tape.SkillAlone || t.follows && !t.regression:
		return []*skill.Skill{t.skills().Of(t.target)}
	case t.kind == triggerCase || t.ofSkill() || t.spec.Trigger != nil:
		return t.skills().Around(t.target)
	}
	return nil
}

// startDir returns where the agent and the checks start, from the workspace's root.
func (t *trial) startDir() string {
	switch {
	case t.kind == triggerCase:
	case t.subject != nil && t.subject.flow != nil:
		return t.subject.flow.StartDir
	case t.spec.Workspace != discover.Empty:
		return t.spec.StartDir
	}
	return ""
}

func (t *trial) layout(ctx context.Context) (layout workspace.Layout, err error) {
	if t.kind == triggerCase {
		for _, s := range t.offered() {
			stub, err := s.Stub()
			if err != nil {
				return layout, err
			}
			layout.Files = append(layout.Files, stub...)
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
	for _, s := range t.stagedSkills() {
		parts = append(parts, s.Files)
	}
	for _, list := range append(parts, t.fixtures) {
		files, err := list()
		if err != nil {
			return layout, err
		}
		layout.Files = append(layout.Files, files...)
	}
	return t.withWorld(ctx, layout), nil
}

// tree returns the repository as the case may see it, or nil if it needs none.
func (t *trial) tree(ctx context.Context) (*workspace.Tree, error) {
	if t.spec.Workspace == discover.Empty && len(t.world().SetupFolders) == 0 || t.kind == triggerCase {
		return nil, nil
	}
	// A worktree's history would hold the skill that the agent is to do without.
	tree, err := t.source.Tree(ctx, t.spec.Workspace == discover.Worktree && t.variant != tape.NoSkill)
	if err != nil {
		return nil, fmt.Errorf("the case cannot be isolated: %w", err)
	}
	hidden, isTrace := map[string]bool{}, func(string) bool { return false }
	for file := range t.suite.hidden() {
		hidden[repo.Rel(t.source.Root, file)] = true
	}
	if t.variant == tape.NoSkill && t.ofSkill() {
		isTrace = skill.Traces(t.source, t.target)
	}
	return tree.Without(func(name string) bool { return hidden[name] || isTrace(name) }), nil
}

// stagedInputs fingerprints what layout stages, but for the repository.
func (t *trial) stagedInputs() (tape.Inputs, error) {
	parts := []func() (tape.Inputs, error){t.subject.inputs, t.worldInputs}
	in := tape.Inputs{}
	if t.kind != triggerCase {
		for _, s := range t.stagedSkills() {
			parts = append(parts, s.Inputs)
		}
		parts = append(parts, func() (tape.Inputs, error) {
			fixtures, err := t.fixtures()
			if err != nil {
				return nil, err
			}
			return agents.FileInputs(tape.Fixtures, fixtures)
		})
		if t.spec.Workspace != discover.Empty {
			in[tape.Workspace] = digest.Of(string(t.spec.Workspace), t.startDir())
		}
	}
	all := make([]tape.Inputs, len(parts))
	for i, part := range parts {
		var err error
		if all[i], err = part(); err != nil {
			return nil, err
		}
	}
	in.Merge(all...)
	return in, nil
}
