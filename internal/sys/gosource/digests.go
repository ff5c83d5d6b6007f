package gosource

import (
	"go/parser"
	"go/token"
	"maps"
	"os"
	"path/filepath"
	"strconv"
	"sync"

	"github.com/evals/evals/internal/text/digest"
)

var digestsByDir sync.Map // absolute path to func() (map[string]string, error)

// Digests fingerprints the files that the package in dir depends on, by slash
// path relative to dir: its Go files and what they embed, and the same, less
// tests, for each package of its module that it imports, directly or not.
// Formatting, line ends and comments do not count, but the directives
// build, debug and embed do. A process reads dir once.
func Digests(dir string) (map[string]string, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	once, _ := digestsByDir.LoadOrStore(dir, sync.OnceValues(func() (map[string]string, error) { return readDigests(dir) }))
	digests, err := once.(func() (map[string]string, error))()
	return maps.Clone(digests), err
}

func readDigests(dir string) (map[string]string, error) {
	m, err := moduleOf(dir)
	if err != nil {
		return nil, err
	}
	w := walker{module: m, start: dir, seen: map[string]bool{}, digests: map[string]string{}, embeds: map[string]string{}}
	if err := w.addPackage(dir); err != nil {
		return nil, err
	}
	maps.Copy(w.digests, w.embeds) // an embedded Go file is text to the program, comments and all
	return w.digests, nil
}

type walker struct {
	module  module
	start   string
	seen    map[string]bool
	digests map[string]string
	embeds  map[string]string
}

func (w *walker) addPackage(dir string) error {
	if w.seen[dir] {
		return nil
	}
	w.seen[dir] = true
	paths, err := goFiles(dir)
	if err != nil {
		return err
	}
	for _, path := range paths {
		if isTestFile(path) && dir != w.start {
			continue
		}
		if err := w.addGoFile(path); err != nil {
			return err
		}
	}
	return nil
}

func (w *walker) addGoFile(path string) error {
	src, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	tokens, patterns := scan(src)
	w.digests[w.name(path)] = digest.Of(tokens...)
	for _, pattern := range patterns {
		if err := w.addEmbedded(filepath.Dir(path), pattern); err != nil {
			return err
		}
	}
	// A file that a build tag excludes need not parse.
	file, _ := parser.ParseFile(token.NewFileSet(), path, src, parser.ImportsOnly)
	for _, spec := range file.Imports {
		importPath, _ := strconv.Unquote(spec.Path.Value)
		if dir, ok := w.module.folderOf(importPath); ok {
			if err := w.addPackage(dir); err != nil {
				return err
			}
		}
	}
	return nil
}

func (w *walker) addEmbedded(dir, pattern string) error {
	paths, err := embedded(dir, pattern)
	if err != nil {
		return err
	}
	for _, path := range paths {
		data, err := os.ReadFile(path)
		if err != nil {
			return err
		}
		w.embeds[w.name(path)] = digest.Of(string(data))
	}
	return nil
}

func (w *walker) name(path string) string {
	rel, _ := filepath.Rel(w.start, path) // both are in one module
	return filepath.ToSlash(rel)
}
