package discover

import (
	"path"
	"path/filepath"
	"strings"

	"github.com/evals/evals/internal/sys/repo"
)

// enclosingSkill returns the nearest skill whose folder holds file.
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

// named returns the target that file calls name. A name may have a plugin's
// prefix ("docs:pdf"), or be the path of the target's folder or file.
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
	if around.answersTo(declared) {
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

func (t *Target) answersTo(name string) bool {
	return t != nil && name != "" && (strings.EqualFold(name, t.Name) || strings.EqualFold(name, t.Declared))
}

// packageOf returns the folder that holds a suite's skills or evals folder,
// from the repository's root.
func (l *loader) packageOf(suite *Suite) string {
	file, marker := suite.Path, "evals"
	if suite.Target != nil {
		file, marker = suite.Target.Path, string(suite.Target.Kind)+"s"
	}
	dir := "/" + repo.Rel(l.catalog.Root, l.catalog.folderOf(file)) + "/"
	dir = dir[:max(strings.LastIndex(dir, "/"+marker+"/"), 0)]
	if strings.HasPrefix(path.Base(dir), ".") {
		dir = path.Dir(dir)
	}
	if dir = strings.Trim(dir, "/"); dir == "." {
		return ""
	}
	return dir
}
