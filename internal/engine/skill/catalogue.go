package skill

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/evals/evals/discover"
	"github.com/evals/evals/internal/engine/staging"
)

// A Catalogue is the skills that an agent in a repository can choose from.
type Catalogue struct {
	byTarget map[*discover.Target]*Skill
	// sorted has one skill for each name.
	sorted []*Skill
	// all has the namesakes too.
	all     []*Skill
	catalog *discover.Catalog
	// byFolder returns them by their folders, with links resolved.
	byFolder func() map[string]*Skill
	// members returns the targets that are in plugins.
	members func() map[*discover.Target]*member
}

// NewCatalogue lists the skills of from's catalog, and their neighbours.
func NewCatalogue(from *staging.Source) *Catalogue {
	c, catalog := &Catalogue{byTarget: map[*discover.Target]*Skill{}}, from.Catalog
	for _, target := range slices.Concat(catalog.Targets, catalog.Neighbours) {
		if target.Kind == discover.Skill {
			s := New(from, nameOf(target), target.Description, target.Body, filepath.Dir(catalog.Abs(target.Path)))
			s.WhenToUse, s.Paths, s.UserOnly, s.ExplicitOnly = target.WhenToUse, target.Paths, target.UserOnly, target.ExplicitOnly
			s.Target, c.byTarget[target] = target, s
			c.sorted = append(c.sorted, s)
		}
	}
	c.members = sync.OnceValue(func() map[*discover.Target]*member { return c.findMembers(from) })
	// Of several skills with one name, the one under .agents/skills stands for them.
	rank := func(s *Skill) int {
		if strings.Contains(filepath.ToSlash(catalog.Abs(s.Target.Path)), folder) {
			return 0
		}
		return 1
	}
	slices.SortStableFunc(c.sorted, func(a, b *Skill) int {
		if a.Name != b.Name {
			return cmp.Compare(a.Name, b.Name)
		}
		return cmp.Or(cmp.Compare(rank(a), rank(b)), cmp.Compare(filepath.ToSlash(catalog.Abs(a.Target.Path)), filepath.ToSlash(catalog.Abs(b.Target.Path))))
	})
	c.all, c.catalog = slices.Clone(c.sorted), catalog
	c.byFolder = sync.OnceValue(func() map[string]*Skill {
		skills := map[string]*Skill{}
		for _, s := range c.all {
			skills[staging.Resolve(filepath.Dir(catalog.Abs(s.Target.Path)))] = s
		}
		return skills
	})
	c.sorted = onePerName(c.sorted)
	return c
}

// Of returns target's skill, or nil if it is none.
func (c *Catalogue) Of(target *discover.Target) *Skill { return c.byTarget[target] }

// In returns the skills whose folders those are, one for each name.
func (c *Catalogue) In(folders []string) (skills []*Skill) {
	for _, dir := range folders {
		if s := c.byFolder()[staging.Resolve(c.catalog.Abs(dir))]; s != nil {
			skills = append(skills, s)
		}
	}
	slices.SortStableFunc(skills, func(a, b *Skill) int { return cmp.Compare(a.Name, b.Name) })
	return onePerName(skills)
}

// Around returns every skill, with own in place of any other of its name.
func (c *Catalogue) Around(own *discover.Target) []*Skill {
	s := c.Of(own)
	if s == nil {
		return c.sorted
	}
	i, _ := slices.BinarySearchFunc(c.sorted, s.Name, func(other *Skill, name string) int { return cmp.Compare(other.Name, name) })
	if c.sorted[i] == s {
		return c.sorted
	}
	return slices.Replace(slices.Clone(c.sorted), i, i+1, s)
}
