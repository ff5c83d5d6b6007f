package load

import (
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/evals/evals/internal/load/layout"
	"github.com/evals/evals/internal/load/spec"
	"github.com/evals/evals/internal/sys/repo"
)

// This file finds what the loaded folder depends on and does not hold.

// rootFor returns the repository that holds dir. Outside git, a skill's evals
// folder would be a repository by itself, so there the search starts at the skill or plugin.
func rootFor(dir string) string {
	root := repo.Root(dir)
	skill, ok := repo.Above(dir, layout.SkillFile, ".claude-plugin")
	if !ok || repo.Contains(root, skill) || layout.Exists(root, ".git") {
		return root
	}
	if between := repo.Rel(skill, dir); layout.HasWord(between, layout.EvalWords) || layout.HasWord(between, layout.SideFolders) {
		return repo.Root(skill)
	}
	return root
}

func (l *loader) outsideSkill(dir string) *spec.Target {
	if !layout.Exists(dir, layout.SkillFile) {
		return nil
	}
	return l.target(targetFile{path: repo.Rel(l.catalog.Dir, filepath.Join(dir, layout.SkillFile)), kind: spec.Skill})
}

// indexRepository walks the whole repository. It is called only when a file
// names something that the loaded folder lacks.
func (l *loader) indexRepository() *index {
	c := l.catalog
	if c.Dir == c.Root && c.File == "" {
		return l.index
	}
	found := l.walk(c.Root)
	targets, _ := l.readTargets(found.targets)
	targets = slices.DeleteFunc(targets, func(t *spec.Target) bool { return l.fixtures.covers(c.Abs(t.Path)) })
	return newIndex(c, targets, found.candidates)
}

// addNeighbours lists the skills outside the folder that own a suite in it or
// stand beside one that does, and names every owner from outside.
func (l *loader) addNeighbours() {
	c := l.catalog
	outside, parents := map[string]*spec.Target{}, map[string]bool{}
	for _, t := range l.offeredSkills() {
		if t.ID == "" {
			outside[t.Path] = t
		}
	}
	for _, suite := range c.Suites {
		t := suite.Target
		if t == nil {
			continue
		}
		if t.ID == "" {
			outside[t.Path] = t
		}
		if t.Kind == spec.Skill && (t.ID == "" || t.Path == layout.SkillFile) {
			parents[filepath.Dir(c.FolderOf(t.Path))] = true
		}
	}
	owners := slices.SortedFunc(maps.Values(outside), byTargetPath)
	assignIDs(c, owners, l.ids)
	for _, parent := range slices.Sorted(maps.Keys(parents)) {
		others := slices.DeleteFunc(l.skillsIn(parent), func(t *spec.Target) bool { return t.ID != "" })
		assignIDs(c, others, l.ids)
		owners = append(owners, others...)
	}
	c.Neighbours = slices.DeleteFunc(owners, func(t *spec.Target) bool { return t.Kind != spec.Skill })
	slices.SortFunc(c.Neighbours, byTargetPath)
}

// offeredSkills returns the skills that cases name by their folders.
func (l *loader) offeredSkills() (skills []*spec.Target) {
	seen := map[string]bool{}
	for _, suite := range l.catalog.Suites {
		for i := range suite.Cases {
			for _, folder := range suite.Cases[i].Skills {
				if dir := l.catalog.Abs(folder); !seen[dir] && l.index.skillAt[dir] == nil {
					if seen[dir] = true; layout.Exists(dir, layout.SkillFile) {
						skills = append(skills, l.outsideSkill(dir))
					}
				}
			}
		}
	}
	return skills
}

// skillsIn returns the skills that stand side by side in dir.
func (l *loader) skillsIn(dir string) (skills []*spec.Target) {
	c := l.catalog
	if !repo.Contains(c.Root, dir) && (filepath.Base(dir) != "skills" || layout.Exists(c.Root, ".git")) {
		return nil
	}
	entries, _ := os.ReadDir(dir) // unreadable: no neighbours
	for _, entry := range entries {
		folder := filepath.Join(dir, entry.Name())
		rel := repo.Rel(c.Dir, folder)
		if isTemplate(entry.Name()) || slices.Contains(leftOut, entry.Name()) || l.ignores(rel) || l.ignores(rel+"/"+layout.SkillFile) {
			continue
		}
		if skill := l.outsideSkill(folder); skill != nil {
			skills = append(skills, skill)
		}
	}
	return skills
}
