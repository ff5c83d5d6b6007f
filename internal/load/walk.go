package load

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/evals/evals/internal/load/adk"
	"github.com/evals/evals/internal/load/claudeplugin"
	"github.com/evals/evals/internal/load/layout"
	"github.com/evals/evals/internal/load/source"
	"github.com/evals/evals/internal/load/spec"
	"github.com/evals/evals/internal/sys/parallel"
	"github.com/evals/evals/internal/sys/repo"
	"github.com/evals/evals/internal/text/textfile"
)

// A targetFile is where a target was found.
type targetFile struct {
	path   string
	kind   spec.TargetKind
	linked bool
}

// A folderInfo is a folder, with what the folders above it say about it.
type folderInfo struct {
	path         string // in the catalog
	real         string // absolute, with links followed
	inEvals      bool
	inSkill      bool
	ownSkill     bool // that skill is the folder being loaded
	inSideFolder bool // in a folder such as a skill's tests
	results      string
}

// A walker lists a tree's targets and candidates without opening a file.
type walker struct {
	*loader

	visited map[string]bool
	links   []folderInfo

	targets    []targetFile
	candidates []candidate
	projects   []string
	problems   []spec.Problem
}

// walk walks from dir. Links come last, so that a folder that can be
// reached both ways is known by its own path.
func (l *loader) walk(dir string) *walker {
	w, top := &walker{loader: l, visited: map[string]bool{}}, startingPlace(l.catalog, dir)
	w.folder(list(top), true)
	for len(w.links) > 0 { // following one may find more
		link := w.links[0]
		if w.links = w.links[1:]; !repo.Contains(link.real, top.real) && w.worthFollowing(link) {
			w.folder(list(link), false)
		}
	}
	return w
}

// startingPlace describes dir, which the walk does not reach from above.
func startingPlace(c source.Tree, dir string) folderInfo {
	p := folderInfo{path: repo.Rel(c.Dir, dir), real: dir}
	if resolved, err := filepath.EvalSymlinks(dir); err == nil {
		p.real = resolved
	}
	for ; !layout.Exists(dir, layout.SkillFile); dir = filepath.Dir(dir) {
		// A project that happens to be called evals is not an evals folder.
		project := dir == c.Root && (layout.Exists(dir, ".git") || layout.Exists(dir, "go.mod"))
		p.inEvals = p.inEvals || !project && layout.IsEvalsFolder(filepath.Base(dir))
		if dir == c.Root || dir == filepath.Dir(dir) {
			break
		}
	}
	return p
}

// A listing is a folder and what is in it.
type listing struct {
	folderInfo
	entries []fs.DirEntry
	err     error
}

func list(p folderInfo) listing {
	entries, err := os.ReadDir(p.real)
	return listing{p, entries, err}
}

// listFolders lists those of a folder's entries that the walk goes into, side by
// side. It returns them by name.
func (w *walker) listFolders(p folderInfo, entries []fs.DirEntry) map[string]listing {
	var children []folderInfo
	for _, entry := range entries {
		if entry.IsDir() {
			if child, ok := w.child(p, entry.Name()); ok {
				children = append(children, child)
			}
		}
	}
	byName := make(map[string]listing, len(children))
	for _, child := range parallel.Map(children, list) {
		byName[filepath.Base(child.real)] = child
	}
	return byName
}

func (w *walker) folder(l listing, top bool) {
	p, entries, err := l.folderInfo, l.entries, l.err
	if w.visited[p.real] {
		return
	}
	w.visited[p.real] = true
	if err != nil {
		problem := spec.Warnf(p.path, 1, "cannot read the folder: %s", textfile.Cause(err))
		if p.inEvals || top {
			problem.Severity = spec.Error
		}
		w.problems = append(w.problems, problem)
	}
	isSkill := slices.ContainsFunc(entries, isSkillFile)
	name := filepath.Base(w.catalog.Abs(p.path))
	if !top && isTemplateOrScratch(p, name, entries, isSkill) && !holdsSuite(p) {
		return
	}
	if isSkill {
		p.inEvals, p.inSideFolder, p.inSkill, p.ownSkill = false, false, true, top
	}
	if slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return e.Name() == "agents" || e.Name() == "flows" }) {
		w.projects = append(w.projects, p.path)
	}
	kind, folders := w.kindOfFiles(p, name, isSkill), w.listFolders(p, entries)
	for _, entry := range entries {
		if !entry.IsDir() {
			w.file(p, entry, kind)
		} else if child, ok := folders[entry.Name()]; ok {
			w.folder(child, false)
		}
	}
}

func isSkillFile(entry fs.DirEntry) bool {
	return !entry.IsDir() && entry.Name() == layout.SkillFile
}

var kindByFolder = map[string]spec.TargetKind{"commands": spec.Command, "agents": spec.Agent, "hooks": spec.Hook}

// kindOfFiles returns the kind of target that a folder's own files are, if any.
func (w *walker) kindOfFiles(p folderInfo, name string, isSkill bool) spec.TargetKind {
	kind := kindByFolder[name]
	switch {
	case name == ".cursor" && !layout.Exists(p.real, "hooks", "hooks.json"):
		return spec.Hook
	case kind == "" || isSkill || layout.IsEvalsFolder(path.Base(path.Dir(p.path))) && !layout.Exists(p.real, "evals"):
		return ""
	case !servesAgents(w.catalog.Abs(p.path), p.inSkill):
		return ""
	}
	return kind
}

func (w *walker) file(p folderInfo, entry fs.DirEntry, kind spec.TargetKind) {
	name, linked := entry.Name(), entry.Type()&fs.ModeSymlink != 0
	if linked && w.queueLink(p, name) {
		return
	}
	switch {
	case isSkillFile(entry):
		kind = spec.Skill
	case kind == spec.Hook && name == "hooks.json":
	case kind != spec.Hook && kind != "" && layout.FormatOf(name) == layout.Markdown && !strings.EqualFold(layout.Stem(name), "readme"):
	default:
		w.offer(p, name)
		return
	}
	if file := path.Join(p.path, name); !w.ignores(file) {
		w.targets = append(w.targets, targetFile{file, kind, linked})
	}
}

func (w *walker) child(p folderInfo, name string) (folderInfo, bool) {
	p.path, p.real = path.Join(p.path, name), filepath.Join(p.real, name)
	if strings.HasPrefix(p.path, "..") { // walking from above, back into the catalog's folder
		p.path = repo.Rel(w.catalog.Dir, w.catalog.Abs(p.path))
	}
	named := layout.IsEvalsFolder(name)
	if (p.inEvals || named) && p.results == "" && isResultsFolder(name, p.inEvals) {
		p.results = name
	}
	p.inEvals = p.inEvals || named
	p.inSideFolder = p.inSideFolder || p.inSkill && slices.Contains(layout.SideFolders, name)
	return p, (!slices.Contains(leftOut, name) || slices.Contains(dataFolders, name) && holdsSuite(p)) && !w.ignores(p.path)
}

// holdsSuite finds what its own tool would run, in a folder whose name says to leave it out.
func holdsSuite(p folderInfo) bool {
	return p.inEvals && claudeplugin.HoldsCase(p.real) || adk.HoldsSet(p.real)
}

// queueLink reports whether name is a link to a folder, and keeps it for later.
func (w *walker) queueLink(p folderInfo, name string) bool {
	target, err := filepath.EvalSymlinks(filepath.Join(p.real, name))
	if err != nil {
		return false
	}
	if info, err := os.Stat(target); err != nil || !info.IsDir() {
		return false
	}
	if child, ok := w.child(p, name); ok {
		child.real = target
		w.links = append(w.links, child)
	}
	return true
}

// worthFollowing keeps the walk out of linked build caches and home folders.
func (w *walker) worthFollowing(link folderInfo) bool {
	name := path.Base(link.path)
	if layout.IsEvalsFolder(name) || name == "commands" || name == "agents" || layout.Exists(link.real, layout.SkillFile) || layout.Exists(link.real, "skills") {
		return true
	}
	entries, _ := os.ReadDir(link.real) // unreadable: nothing to follow
	return link.inEvals || name == "skills" || slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return layout.Exists(link.real, e.Name(), layout.SkillFile) })
}

// offer keeps a file as a candidate, if a reader claims it.
func (w *walker) offer(p folderInfo, name string) {
	claims := w.claimsOn(source.Location{
		Dir: p.path, Name: name, InSkill: p.inSkill && !p.ownSkill, InSideFolder: p.inSideFolder,
		InEvals: p.inEvals, TopOfEvals: p.inEvals && layout.IsEvalsFolder(filepath.Base(p.real)),
	})
	// Editors and macOS leave copies and locks with such names.
	if claims == nil || strings.HasPrefix(name, "._") || strings.HasPrefix(name, ".#") || isTemplateOrSchema(name) {
		return
	}
	if file := path.Join(p.path, name); !w.ignores(file) {
		w.candidates = append(w.candidates, candidate{file, claims, p.results})
	}
}

// ignores takes a path like the catalog's.
func (l *loader) ignores(file string) bool {
	if len(l.options.Ignore) == 0 {
		return false
	}
	file = repo.Rel(l.options.IgnoreBase, l.catalog.Abs(file))
	return slices.ContainsFunc(l.options.Ignore, func(glob string) bool { return doublestar.MatchUnvalidated(glob, file) })
}

// servesAgents reports whether dir, a folder named commands, agents or hooks,
// holds those of an agent, and not source code or documentation.
func servesAgents(dir string, inSkill bool) bool {
	home := filepath.Dir(dir)
	switch name := filepath.Base(home); {
	case layout.Exists(dir, "evals"), layout.Exists(home, ".claude-plugin"), layout.Exists(home, ".cursor-plugin"):
		return true
	case inSkill:
		return false
	default:
		return strings.HasPrefix(name, ".") || name == "upstream-vendor" || filepath.Base(filepath.Dir(home)) == "plugins" ||
			name != "docs" && layout.Exists(home, "skills") || layout.Exists(home, "evals", filepath.Base(dir))
	}
}
