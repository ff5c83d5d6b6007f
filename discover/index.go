package discover

import (
	"path"
	"slices"
	"strings"
)

// An index finds targets by place and by name, without a scan of them all.
// Its folders are absolute.
type index struct {
	catalog tree
	skillAt map[string]*Target
	named   map[targetKey]*Target
	clashes map[targetKey]bool // the names that several targets have
	// sole has an entry for each folder with skills below it: the skill if they
	// all have one name, else nil.
	sole map[string]*Target
	// files holds the paths of the data files, by their base names.
	files map[string][]string
}

type targetKey struct {
	kind  TargetKind
	name  string // in lower case
	below string // for a name that clashes, a folder to look in
}

func newIndex(c tree, targets []*Target, candidates []candidate) *index {
	x := &index{
		catalog: c, skillAt: map[string]*Target{}, sole: map[string]*Target{},
		named: map[targetKey]*Target{}, clashes: map[targetKey]bool{}, files: map[string][]string{},
	}
	for _, t := range targets {
		for _, key := range targetKeys(t) {
			if x.named[key] != nil {
				x.clashes[key] = true
			}
			x.offer(key, t)
		}
		if t.Kind == Skill {
			x.addSkill(t)
		}
	}
	for _, t := range targets {
		for _, key := range slices.DeleteFunc(targetKeys(t), func(key targetKey) bool { return !x.clashes[key] }) {
			for _, key.below = range c.foldersAbove(t.Path) {
				x.offer(key, t)
			}
		}
	}
	for _, file := range candidates {
		if formatOf(file.path) != markdownFormat {
			x.files[path.Base(file.path)] = append(x.files[path.Base(file.path)], file.path)
		}
	}
	return x
}

func targetKeys(t *Target) []targetKey {
	keys := []targetKey{{kind: t.Kind, name: strings.ToLower(t.Name)}}
	if t.Declared != "" && !strings.EqualFold(t.Declared, t.Name) {
		keys = append(keys, targetKey{kind: t.Kind, name: strings.ToLower(t.Declared)})
	}
	return keys
}

// offer keeps the better target for a key. One that has the name only in its
// frontmatter comes after any whose folder has it.
func (x *index) offer(key targetKey, t *Target) {
	rank := func(t *Target) int {
		if strings.EqualFold(t.Name, key.name) {
			return precedence(t)
		}
		return precedence(t) + lastPrecedence + 1
	}
	if best := x.named[key]; best == nil || rank(t) < rank(best) {
		x.named[key] = t
	}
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
	key := targetKey{kind: kind, name: strings.ToLower(name)}
	anywhere := x.named[key]
	if anywhere != nil && x.clashes[key] {
		for _, key.below = range x.catalog.foldersAbove(from) {
			if near := x.named[key]; near != nil {
				return near
			}
		}
	}
	return anywhere
}
