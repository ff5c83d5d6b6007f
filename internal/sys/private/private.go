// Package private is the one rule for which of the user's files are never given
// to an agent, a model or a recording: what git ignores, and what is named like
// a secret.
package private

import (
	"context"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"sync"

	"golang.org/x/text/unicode/norm"

	"github.com/evals/evals/internal/sys/git"
	"github.com/evals/evals/internal/sys/repo"
)

// A Rule judges one project's files. It asks git once about each folder.
type Rule struct {
	root   string
	listed sync.Map // the func that returns [Rule.list], by folder
}

// New returns the rule for the project at root, which need not be in git.
//
// Git ignores by .gitignore, .git/info/exclude and the user's global file, and never
// ignores a file that it tracks.
func New(root string) *Rule { return &Rule{root: resolve(root)} }

// A Filter reports whether the file, link or folder at an absolute path is
// private. If it cannot tell, it returns an error.
type Filter func(name string) (bool, error)

// Under returns the filter for what is reached through top, a file or folder
// that the user has named. top itself is never private.
func (r *Rule) Under(top string) Filter {
	written, top := inResolvedFolder(top), resolve(top)
	return func(name string) (bool, error) {
		switch name = inResolvedFolder(name); {
		case name == written || name == top:
			return false, nil
		case repo.Contains(top, name):
			return r.judge(top, name)
		case repo.Contains(r.root, name): // a link led there
			return r.judge(r.root, name)
		}
		return r.judge(filepath.Dir(name), name)
	}
}

// NamedFrom is [Rule.Under] for a top that was named by a file in dir. Naming a
// link is not naming what it leads to, so it is an error if that is private.
func (r *Rule) NamedFrom(dir, top string) (Filter, error) {
	for !repo.Contains(dir, top) && dir != filepath.Dir(dir) {
		dir = filepath.Dir(dir)
	}
	if !linked(dir, top) {
		under := sync.OnceValue(func() Filter { return r.Under(top) }) // many callers want only the error
		return func(name string) (bool, error) { return under()(name) }, nil
	}
	isPrivate, written, target := r.Under(dir), inResolvedFolder(top), resolve(top)
	is, err := isPrivate(target)
	if err != nil {
		return nil, err
	}
	// Outside the project, the filter looks only at the last part of a path.
	if is || Named(repo.Rel(resolve(dir), target)) {
		return nil, fmt.Errorf("a link leads from %s to %s, which is ignored by git or named like a secret; to use it, put a copy in the link's place",
			repo.Rel(dir, top), repo.Rel(r.root, target))
	}
	return func(name string) (bool, error) {
		if inResolvedFolder(name) == written {
			return false, nil
		}
		return isPrivate(name)
	}, nil
}

// linked reports whether the way from dir down to name has a link that leads somewhere.
func linked(dir, name string) bool {
	for ; name != dir && name != filepath.Dir(name); name = filepath.Dir(name) {
		if info, err := os.Lstat(name); err == nil && info.Mode()&os.ModeSymlink != 0 {
			return resolve(name) != name
		}
	}
	return false
}

func (r *Rule) judge(dir, name string) (bool, error) {
	rel := repo.Rel(dir, name)
	if info, err := os.Lstat(name); err == nil && info.IsDir() {
		rel += "/"
	}
	if Named(rel) {
		return true, nil
	}
	once, _ := r.listed.LoadOrStore(dir, sync.OnceValues(func() (map[string]bool, error) { return r.list(dir) }))
	kept, err := once.(func() (map[string]bool, error))()
	if err == nil {
		return !kept[norm.NFC.String(path.Clean(rel))], nil
	}
	// Where nothing is written for git, a project can do without it.
	if _, needsGit := repo.Above(filepath.Dir(name), ".git", ".gitignore"); !needsGit && !git.HasUserSettings() {
		return false, nil
	}
	return true, fmt.Errorf("git must say what it ignores in %s, which may hold secrets: %w", dir, err)
}

// list returns the files and folders in dir that git does not ignore. Their names
// are composed, since git and macOS may spell an accent differently.
func (r *Rule) list(dir string) (map[string]bool, error) {
	top, inGit := repo.Above(dir, ".git")
	if !inGit {
		if top = dir; repo.Contains(r.root, dir) {
			top = r.root
		}
	}
	files, err := git.Files(context.Background(), top, dir)
	kept := map[string]bool{".": true}
	for _, name := range files {
		for name = norm.NFC.String(name); !kept[name]; name = path.Dir(name) {
			kept[name] = true
		}
	}
	return kept, err
}

func resolve(name string) string {
	if resolved, err := filepath.EvalSymlinks(name); err == nil {
		return resolved
	}
	return name
}

// inResolvedFolder resolves all of a path but its last part, which may be a link.
func inResolvedFolder(name string) string {
	return filepath.Join(resolve(filepath.Dir(name)), filepath.Base(name))
}
