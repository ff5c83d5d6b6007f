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

	"github.com/evals/evals/internal/load/source"
	"github.com/evals/evals/internal/load/spec"
	"github.com/evals/evals/internal/sys/private"
	"github.com/evals/evals/internal/text/plain"
	"github.com/evals/evals/internal/text/textfile"
)

// A role says what a file is to the suite.
type role int

const (
	material role = iota // such as a prompt
	answers              // it may hold tests or assertions
)

// files opens what a config names, each file once. It may be used concurrently.
type files struct {
	config  *source.File
	private *private.Rule

	mu     sync.Mutex
	opened map[place]openFile
	roles  map[string]role
}

// A place is a name as a file writes it, with the catalog's path of the folder that it starts at.
type place struct{ dir, name string }

type openFile struct {
	*source.File
	err error
}

func newFiles(config *source.File) *files {
	return &files{config: config, private: private.New(config.Catalog.Root), opened: map[place]openFile{}, roles: map[string]role{}}
}

// beside returns the place of a name, with or without file://, from the config's folder.
func (f *files) beside(name string) place {
	return place{path.Dir(f.config.Path), strings.TrimPrefix(name, fileURL)}
}

func (f *files) open(at place, r role) (*source.File, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	o, ok := f.opened[at]
	if !ok {
		o.File, o.err = f.read(at)
		f.opened[at] = o
	}
	if o.err == nil {
		f.roles[o.Path] = max(f.roles[o.Path], r)
	}
	return o.File, o.err
}

func (f *files) read(at place) (*source.File, error) {
	tree, name := f.config.Catalog, plain.Quote(at.name, 200)
	dir := tree.Abs(at.dir)
	if _, err := os.Stat(filepath.Join(dir, filepath.FromSlash(strings.ReplaceAll(at.name, `\`, "/")))); os.IsNotExist(err) && !source.IsAbsolute(at.name) {
		return nil, fmt.Errorf("there is no file %s; add it, or correct the path", name)
	}
	found, err := f.config.Locate("file", at.name, []string{dir})
	if err != nil {
		return nil, err
	}
	if _, err := f.private.NamedFrom(dir, tree.Abs(found)); err != nil {
		return nil, err
	}
	if is, err := f.private.Under(tree.Root)(tree.Abs(found)); err != nil {
		return nil, err
	} else if is {
		return nil, fmt.Errorf("the file %s is ignored by git or named like a secret, and so is never read into a case", name)
	}
	file, err := f.config.Open(found)
	if err != nil {
		return nil, fmt.Errorf("cannot read the file %s: %s", name, textfile.Cause(err))
	}
	return file, nil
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
	dir := f.config.Catalog.Abs(at.dir)
	if !isGlob(at.name) {
		return []place{at}, nil
	}
	if _, err := os.Stat(filepath.Join(dir, filepath.FromSlash(at.name))); err == nil {
		return []place{at}, nil
	}
	none := fmt.Errorf("no file matches %s; add one, or correct the path", plain.Quote(at.name, 200))
	base, pattern := doublestar.SplitPattern(strings.ReplaceAll(at.name, `\`, "/"))
	folder, err := f.config.Locate("folder", base, []string{dir})
	if err != nil {
		return nil, none
	}
	names, _ := doublestar.Glob(os.DirFS(f.config.Catalog.Abs(folder)), pattern, doublestar.WithFilesOnly(), doublestar.WithNoFollow()) // a bad pattern matches nothing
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
		if o.err == nil && isData(o.Path) {
			if _, _, ok := sniff(o.File); ok {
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
