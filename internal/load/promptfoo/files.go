package promptfoo

import (
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/evals/evals/internal/load/promptfoo/opener"
	"github.com/evals/evals/internal/load/source"
	"github.com/evals/evals/internal/load/spec"
	"github.com/evals/evals/internal/text/plain"
)

// A role says what a file is to the suite.
type role int

const (
	material role = iota // such as a prompt
	answers              // it may hold tests or assertions
)

// files keeps track of what a config names. It may be used concurrently.
type files struct {
	*opener.Opener

	mu     sync.Mutex
	opened map[string]*source.File
	roles  map[string]role
}

// A place is a name as a file writes it, with the catalog's path of the folder that it starts at.
type place struct{ dir, name string }

func newFiles(config *source.File) *files {
	return &files{Opener: opener.New(config), opened: map[string]*source.File{}, roles: map[string]role{}}
}

// beside returns the place of a name, with or without file://, from the config's folder.
func (f *files) beside(name string) place {
	return place{path.Dir(f.Config.Path), strings.TrimPrefix(name, fileURL)}
}

func (f *files) open(at place, r role) (*source.File, error) {
	file, err := f.OpenIn(at.dir, at.name)
	if err == nil {
		f.mu.Lock()
		defer f.mu.Unlock()
		f.opened[file.Path], f.roles[file.Path] = file, max(f.roles[file.Path], r)
	}
	return file, err
}

// data opens and parses a file that from names.
func (f *files) data(at place, r role, from written) (written, []spec.Problem) {
	file, err := f.open(at, r)
	if err != nil {
		return written{}, []spec.Problem{errorAt(from, "%v", err)}
	}
	root, errs := parse(file)
	return written{Path: file.Path, Value: root}, file.SyntaxProblems(errs)
}

func isGlob(name string) bool { return strings.ContainsAny(name, "*?[{") }

// glob returns the files that a pattern matches, in order. What is no pattern is its own match.
func (f *files) glob(at place) ([]place, error) {
	dir := f.Config.Catalog.Abs(at.dir)
	if !isGlob(at.name) {
		return []place{at}, nil
	}
	if _, err := os.Stat(filepath.Join(dir, filepath.FromSlash(at.name))); err == nil {
		return []place{at}, nil
	}
	none := fmt.Errorf("no file matches %s; add one, or correct the path", plain.Quote(at.name, 200))
	base, pattern := doublestar.SplitPattern(strings.ReplaceAll(at.name, `\`, "/"))
	folder, err := f.Config.Locate("folder", base, []string{dir})
	if err != nil {
		return nil, none
	}
	names, _ := doublestar.Glob(os.DirFS(f.Config.Catalog.Abs(folder)), pattern, doublestar.WithFilesOnly(), doublestar.WithNoFollow()) // a bad pattern matches nothing
	slices.Sort(names)
	var found []place
	for _, name := range slices.Compact(names) {
		if !strings.Contains("/"+name, "/.") || strings.Contains("/"+pattern, "/.") {
			found = append(found, place{at.dir, path.Join(base, name)})
		}
	}
	if found == nil {
		return nil, none
	}
	return found, nil
}

// used returns the files opened so far, with others that are only material.
// A config is left out, or its own suite would be dropped.
func (f *files) used(others []string) (datasets, uses []string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	roles := maps.Clone(f.roles)
	for _, file := range others {
		roles[file] = max(roles[file], material)
	}
	for _, o := range f.opened {
		if isData(o.Path) {
			if _, _, ok := sniff(o); ok {
				delete(roles, o.Path)
			}
		}
	}
	for _, file := range slices.Sorted(maps.Keys(roles)) {
		switch {
		case file == "":
		case roles[file] == answers:
			datasets = append(datasets, file)
		default:
			uses = append(uses, file)
		}
	}
	return datasets, uses
}
