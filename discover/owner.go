package discover

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/evals/evals/internal/sys/repo"
	"github.com/evals/evals/internal/text/plain"
	"github.com/evals/evals/internal/text/suggest"
)

// This file implements [source.Owners].

func (l *loader) assign(file *source, suite *Suite, declared declaration) *Problem {
	if declared.kind == "" {
		declared.kind, declared.name = l.ownerByFolder(file.path)
	}
	kind, name, line := declared.kind, declared.name, max(declared.line, 1)
	if name != "" {
		suite.TargetID = string(kind) + ":" + name
	}
	if kind == Skill {
		suite.Target = l.skillFor(file.path, name, declared.spansSkills && name == "")
	} else {
		suite.Target = l.named(kind, name, file.path)
	}
	switch owner := suite.Target; {
	case kind == Skill && name == "", answersTo(owner, name):
	case owner == nil:
		return file.unresolved(kind, name, line)
	case kind == Skill && l.loadedSkill(path.Base(name), file.path) != owner && !strings.HasSuffix(name, ":"+owner.Name):
		problem := file.warnf(line, "the file names the skill %s, but by its place it belongs to %q, and runs against that", plain.Quote(name, 80), owner.Name)
		return &problem
	}
	return nil
}

// ownerByFolder returns the target that a file in commands/evals or
// evals/commands is named after. Any other file is for a skill yet to be found.
func (l *loader) ownerByFolder(file string) (TargetKind, string) {
	for _, kind := range []TargetKind{Command, Agent} {
		dir, folder := "/"+filepath.ToSlash(l.catalog.folderOf(file)), string(kind)+"s"
		if (strings.HasSuffix(dir, "/"+folder+"/evals") || strings.HasSuffix(dir, "/evals/"+folder)) && l.named(kind, fileStem(file), file) != nil {
			return kind, fileStem(file)
		}
	}
	return Skill, ""
}

func (l *loader) skillOfEvals(file string) *Target {
	if skill := l.enclosingSkill(file); skill != nil {
		inside := repo.Rel(l.catalog.folderOf(skill.Path), l.catalog.Abs(file))
		if nameHas(inside, evalWords) || nameHas(path.Dir(inside), sideFolders) {
			return skill
		}
	}
	return nil
}

func (l *loader) loadedSkill(name, file string) *Target { return l.index.find(Skill, name, file) }

func (l *loader) filesNamed(base string) []string { return l.repository().files[base] }

func (l *loader) enclosingSkill(file string) *Target {
	for _, dir := range l.catalog.foldersAbove(file) {
		if skill := l.index.skillAt[dir]; skill != nil {
			return skill
		}
		if len(dir) < len(l.catalog.Dir) || l.catalog.File != "" {
			if skill := l.outsideSkill(dir); skill != nil {
				return skill
			}
		}
	}
	return nil
}

func (l *loader) named(kind TargetKind, name, file string) *Target {
	if t := l.ids[string(kind)+":"+name]; t != nil && strings.Contains(name, "/") {
		return t
	}
	name = strings.TrimSuffix(strings.TrimSuffix(name, "/"+skillFile), "/")
	name = name[strings.LastIndexAny(name, ":/$")+1:]
	if t := l.index.find(kind, name, file); t != nil {
		return t
	}
	return l.repository().find(kind, name, file)
}

// skillFor returns the skill that owns an eval file. declared is the name that
// the file gives, if any; shared says that the file may span skills.
func (l *loader) skillFor(file, declared string, shared bool) *Target {
	around := l.enclosingSkill(file)
	if answersTo(around, declared) {
		return around
	}
	for _, name := range l.namesFor(file, declared, around) {
		t := l.named(Skill, name, file)
		// A file in one skill's folder can belong to another only if that is inside it too.
		if t != nil && (around == nil || repo.Contains(l.catalog.folderOf(around.Path), l.catalog.Abs(t.Path))) {
			return t
		}
	}
	if around != nil || shared {
		return around
	}
	return l.soleSkill(file, declared != "")
}

// namesFor lists the names that may be those of a file's skill, likeliest first.
func (l *loader) namesFor(file, declared string, around *Target) (names []string) {
	if declared != "" {
		names = append(names, declared)
	}
	// pdf-trigger-evals.json gives pdf-trigger-evals, pdf-trigger and pdf.
	for stem := fileStem(file); !isGenericName(stem); {
		names = append(names, stem)
		cut := strings.LastIndexAny(stem, "-_.")
		if cut < 0 || !hasUsualName(stem[cut:]) {
			break
		}
		stem = stem[:cut]
	}
	for _, dir := range l.catalog.foldersAbove(file) {
		if dir == l.catalog.Root || around != nil && dir == l.catalog.folderOf(around.Path) {
			break
		}
		if name := filepath.Base(dir); name != "evals" && name != "eval" && name != "tests" {
			names = append(names, name)
		}
	}
	return names
}

// soleSkill returns the one skill in the nearest folder above file that has any.
func (l *loader) soleSkill(file string, wanted bool) *Target {
	for _, dir := range l.catalog.foldersAbove(file) {
		x := l.index
		if len(dir) < len(l.catalog.Dir) || l.catalog.File != "" {
			x = l.repository()
		}
		skill, found := x.sole[dir]
		// A skill in a dot folder is more often a tool of the project than its subject.
		if skill != nil && (wanted || !strings.Contains("/"+repo.Rel(dir, l.catalog.Abs(skill.Path)), "/.")) {
			return skill
		}
		if found {
			break
		}
	}
	return nil
}

// nearest does not look among a great many targets, since each mistake would
// cost a pass over them all.
func (l *loader) nearest(kind TargetKind, name string) (string, bool) {
	const many = 500
	x := l.repository()
	if len(x.named) > many {
		return "", false
	}
	var names []string
	for key := range x.named {
		if key.kind == kind && key.below == "" {
			names = append(names, key.name)
		}
	}
	slices.Sort(names)
	nearest, distance := suggest.Nearest(name, names)
	return nearest, nearest != "" && distance <= min(2, len(name)/3)
}

// isGenericName is true of trigger-evals, and not of pdf-evals.
func isGenericName(stem string) bool {
	return !slices.ContainsFunc(nameWords(stem), func(word string) bool { return !hasUsualName(word) })
}
