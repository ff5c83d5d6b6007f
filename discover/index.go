package discover

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/evals/evals/internal/repo"
)

// An index finds targets by place and by name, without a scan of them all.
// Its folders are absolute.
type index struct {
	catalog *Catalog
	skillAt map[string]*Target
	named   map[targetKey][]*Target
	// sole has an entry for each folder with skills below it: the skill if they
	// all have one name, else nil.
	sole map[string]*Target
	// files holds the paths of the data files, by their base names.
	files map[string][]string
}

type targetKey struct {
	kind TargetKind
	name string // in lower case
}

func newIndex(c *Catalog, targets []*Target, candidates []candidate) *index {
	x := &index{c, map[string]*Target{}, map[targetKey][]*Target{}, map[string]*Target{}, map[string][]string{}}
	for _, t := range targets {
		key := targetKey{t.Kind, strings.ToLower(t.Name)}
		x.named[key] = append(x.named[key], t)
		if declared := (targetKey{t.Kind, strings.ToLower(t.Declared)}); declared != key && declared.name != "" {
			x.named[declared] = append(x.named[declared], t)
		}
		if t.Kind == Skill {
			x.addSkill(t)
		}
	}
	for _, file := range candidates {
		if file.format != markdownFormat {
			x.files[path.Base(file.path)] = append(x.files[path.Base(file.path)], file.path)
		}
	}
	return x
}

func (x *index) addSkill(t *Target) {
	x.skillAt[x.catalog.folderOf(t.Path)] = t
	for _, dir := range x.catalog.foldersAbove(t.Path) {
		switch other, seen := x.sole[dir]; {
		case !seen, other != nil && other.Name == t.Name && precedence(t) < precedence(other):
			x.sole[dir] = t
		case other == nil:
			return // and so is every folder above
		case other.Name != t.Name:
			x.sole[dir] = nil
		}
	}
}

// find returns the target of that name which is nearest to the file from.
func (x *index) find(kind TargetKind, name, from string) *Target {
	matches := x.named[targetKey{kind, strings.ToLower(name)}]
	if len(matches) == 0 {
		return nil
	}
	if len(matches) > 1 {
		for _, dir := range x.catalog.foldersAbove(from) {
			near := slices.DeleteFunc(slices.Clone(matches), func(t *Target) bool { return !repo.Contains(dir, x.catalog.Abs(t.Path)) })
			if len(near) > 0 {
				matches = near
				break
			}
		}
	}
	rank := func(t *Target) int {
		if strings.EqualFold(t.Name, name) {
			return precedence(t)
		}
		return precedence(t) + 10 // only its frontmatter has the name
	}
	return slices.MinFunc(matches, func(a, b *Target) int { return rank(a) - rank(b) })
}

// names lists the names of one kind of target, in order.
func (x *index) names(kind TargetKind) (names []string) {
	for key := range x.named {
		if key.kind == kind {
			names = append(names, key.name)
		}
	}
	slices.Sort(names)
	return names
}

func (c *Catalog) folderOf(file string) string { return c.Abs(path.Dir(file)) }

// foldersAbove lists a file's folder and those above it in the repository.
func (c *Catalog) foldersAbove(file string) []string {
	dir := c.folderOf(file)
	folders := []string{dir}
	for len(dir) > len(c.Root) && dir != filepath.Dir(dir) {
		dir = filepath.Dir(dir)
		folders = append(folders, dir)
	}
	return folders
}
