// Package flow runs agent files (agents/<name>/agent.md) and flows of them
// (flows/<name>.md) on any [agent.Agent], and checks both for free.
package flow

import (
	"errors"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/evals/evals/discover"
	"github.com/evals/evals/internal/sys/repo"
	"github.com/evals/evals/internal/text/suggest"
	"github.com/evals/evals/internal/text/textfile"
)

// ErrNotFound matches the error for a name that has no file.
var ErrNotFound = errors.New("no such file")

// A Project is a folder with agents/ or flows/ in it. It reads files when it is
// asked, and may be used by several goroutines at once.
type Project struct {
	Dir string // absolute

	root  string // the repository: nothing outside it is staged
	evals string // the folder of the suite that led here, if one did
}

// Find returns the project beside an eval file's evals folder, or nil. Both
// paths are absolute.
func Find(evalFile, repoRoot string) *Project {
	own := filepath.Dir(evalFile)
	for dir := own; dir != repoRoot && repo.Contains(repoRoot, dir); dir = filepath.Dir(dir) {
		p := &Project{Dir: filepath.Dir(dir), root: repoRoot, evals: dir}
		if (dir == own || strings.EqualFold(filepath.Base(dir), "evals")) && (p.isDir("agents") || p.isDir("flows")) {
			return p
		}
	}
	return nil
}

// At returns the project in dir, whether or not it has evals, or nil. Both paths
// are absolute.
func At(dir, repoRoot string) *Project {
	if p := (&Project{Dir: dir, root: repoRoot}); p.inUse() {
		return p
	}
	return nil
}

// inUse tells a project from folders that only share its names.
func (p *Project) inUse() bool {
	if len(p.agentFolders()) > 0 {
		return true
	}
	for _, file := range p.flowFiles() {
		text, _ := textfile.Read(p.abs(file))
		for line := range strings.Lines(text) {
			if m := stepLine.FindStringSubmatch(strings.TrimSpace(line)); m != nil && validName.MatchString(m[3]) {
				return true
			}
		}
	}
	return false
}

// HasSubjects reports whether p, which may be nil, has any agent or flow file.
func (p *Project) HasSubjects() bool { return p != nil && len(p.agentFiles())+len(p.flowFiles()) > 0 }

// Hint ends the message for an agent or flow that neither p nor the host has. p may be nil.
func (p *Project) Hint(name string, isFlow bool, registered []string) string {
	if p == nil {
		return suggest.Hint(name, registered)
	}
	meant, other := p.agentFiles().names(), p.flowFiles().names()
	if isFlow {
		meant, other = other, meant
	}
	if slices.Contains(other, name) {
		return `; "agent:" and "flow:" may be mixed up`
	}
	return suggest.Hint(name, slices.Concat(meant, registered))
}

// Rebase returns p's problems with their paths from dir, which is absolute.
func (p *Project) Rebase(dir string, problems []discover.Problem) []discover.Problem {
	problems = slices.Clone(problems)
	for i := range problems {
		problems[i].Path = repo.Rel(dir, p.abs(problems[i].Path))
	}
	return problems
}

func (p *Project) abs(rel string) string { return filepath.Join(p.Dir, filepath.FromSlash(rel)) }

func (p *Project) isDir(rel string) bool {
	info, err := os.Stat(p.abs(rel))
	return err == nil && info.IsDir()
}

// account returns the folder above workspaces/<this project>, if there is one.
func (p *Project) account() (rel string, ok bool) {
	return "../..", filepath.Base(filepath.Dir(p.Dir)) == "workspaces" && repo.Contains(p.root, p.abs("../.."))
}

// child returns the entry of dir with that name, in any letter case, so that
// every file system gives the same answer.
func (p *Project) child(dir, name string) (rel string, ok bool) {
	entries, _ := os.ReadDir(p.abs(dir))
	for _, entry := range entries {
		if entry.Name() == name || !ok && strings.EqualFold(entry.Name(), name) {
			rel, ok = path.Join(dir, entry.Name()), true
		}
	}
	return rel, ok
}

// An index maps names to their files, from the project's folder.
type index map[string]string

func (x index) names() []string { return slices.Sorted(maps.Keys(x)) }

// lookup returns name as the project spells it, and its file.
func (x index) lookup(name string) (spelt, file string, ok bool) {
	if file, ok := x[name]; ok {
		return name, file, true
	}
	for _, known := range x.names() {
		if strings.EqualFold(known, name) {
			return known, x[known], true
		}
	}
	return "", "", false
}

// list indexes <dir>/<name>/<main> and <dir>/<name>.md. The first dir wins, and
// in one dir a folder wins.
func (p *Project) list(main string, dirs ...string) index {
	found := index{}
	for _, dir := range dirs {
		entries, _ := os.ReadDir(p.abs(dir))
		for _, entry := range entries { // sorted, so "x" comes before "x.md"
			name, file := entry.Name(), path.Join(dir, entry.Name())
			ok := strings.EqualFold(path.Ext(name), ".md") && !strings.EqualFold(name, "README.md")
			if p.isDir(file) {
				file, ok = p.child(file, main)
			} else {
				name = strings.TrimSuffix(name, path.Ext(name))
			}
			if ok && found[name] == "" && !strings.HasPrefix(entry.Name(), ".") {
				found[name] = file
			}
		}
	}
	return found
}

// rootOf returns what an indexed file stands for: its folder if it is that
// folder's main file, and otherwise itself.
func rootOf(name, file string) string {
	if dir := path.Dir(file); path.Base(dir) == name {
		return dir
	}
	return file
}

func (p *Project) flowFiles() index  { return p.list("", "flows") }
func (p *Project) agentFiles() index { return p.list("agent.md", "agents") }

// agentFolders leaves out flat files, which are often another tool's subagents.
func (p *Project) agentFolders() index {
	found := p.agentFiles()
	maps.DeleteFunc(found, func(_, file string) bool { return path.Dir(file) == "agents" })
	return found
}
