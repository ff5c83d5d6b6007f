// Package staging says which of a repository's files an agent may be given.
package staging

import (
	"context"
	"os"
	"path/filepath"
	"sync"

	"github.com/evals/evals/discover"
	"github.com/evals/evals/internal/sys/private"
	"github.com/evals/evals/internal/sys/repo"
	"github.com/evals/evals/internal/sys/tempdir"
	"github.com/evals/evals/internal/sys/workspace"
)

// A Source is the repository that a run's workspaces are filled from. Each part
// is worked out when first needed.
type Source struct {
	Catalog *discover.Catalog
	// Root is the repository, with links resolved, and GitRoot the same if it is a git repository.
	Root, GitRoot string
	// Private says which of its files are never given out.
	Private *private.Rule

	options   discover.Options
	evalFiles func() map[string]bool // by resolved path

	working, head lazyTree
	answerKeys    sync.Map // *answerKey, by the catalog's path
	caseStarts    sync.Map // []int, by suite

	mu      sync.Mutex
	outside map[string]map[string]bool // evalFiles, for each folder that the run did not take in
}

// New returns the source for a catalog, and the options that loaded it.
func New(catalog *discover.Catalog, options discover.Options) *Source {
	tempdir.Sweep()
	s := &Source{Catalog: catalog, options: options, Root: Resolve(catalog.Root), outside: map[string]map[string]bool{}}
	if _, err := os.Lstat(filepath.Join(s.Root, ".git")); err == nil {
		s.GitRoot = s.Root
	}
	s.evalFiles, s.Private = s.GradingFiles(catalog.Suites...), private.New(s.Root)
	return s
}

// Resolve returns name with its links resolved, if it exists.
func Resolve(name string) string {
	if resolved, err := filepath.EvalSymlinks(name); err == nil {
		return resolved
	}
	return name
}

// GradingFiles returns the resolved paths of the files that say how the suites'
// cases are graded.
func (s *Source) GradingFiles(suites ...*discover.Suite) func() map[string]bool {
	var paths []string
	for _, suite := range suites {
		paths = append(append(paths, suite.Path), suite.Datasets...)
		for _, rubric := range suite.Rubrics {
			paths = append(paths, rubric.Path)
		}
	}
	return sync.OnceValue(func() map[string]bool {
		files := map[string]bool{}
		for _, name := range paths {
			files[Resolve(s.Catalog.Abs(name))] = true
		}
		return files
	})
}

// IsEval reports whether a resolved path is one of the run's eval files.
func (s *Source) IsEval(resolved string) bool { return s.evalFiles()[resolved] }

// EvalsOutside finds the eval files of a skill that the run did not take in
// whole, so that it is staged the same way whatever path is run.
func (s *Source) EvalsOutside(skill string) (map[string]bool, error) {
	if s.Catalog.File == "" && repo.Contains(s.Catalog.Dir, skill) {
		return nil, nil
	}
	dir := filepath.Dir(skill) // one reading serves its neighbours too
	if !repo.Contains(s.Catalog.Root, dir) {
		dir = skill
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.outside[dir] == nil {
		catalog, err := discover.Load(dir, s.options)
		if err != nil {
			return nil, err
		}
		s.outside[dir] = New(catalog, s.options).evalFiles()
	}
	return s.outside[dir], nil
}

// Tree lists the repository: as it is at HEAD, or else its working tree.
func (s *Source) Tree(ctx context.Context, atHead bool) (*workspace.Tree, error) {
	cache, list := &s.working, workspace.WorkingTree
	if atHead {
		cache, list = &s.head, workspace.HeadTree
	}
	return cache.get(func() (*workspace.Tree, error) { return list(ctx, s.Root) })
}

// A lazyTree lists a repository once. A listing that one case's deadline cut
// short is tried again for the next.
type lazyTree struct {
	mu   sync.Mutex
	tree *workspace.Tree
}

func (l *lazyTree) get(list func() (*workspace.Tree, error)) (tree *workspace.Tree, err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.tree == nil {
		l.tree, err = list()
	}
	return l.tree, err
}
