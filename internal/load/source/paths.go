package source

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/evals/evals/internal/load/spec"
	"github.com/evals/evals/internal/sys/repo"
	"github.com/evals/evals/internal/text/plain"
)

// Folders lists the file's own folder and those above it in the repository.
func (s *File) Folders() []string { return s.Catalog.FoldersAbove(s.Path) }

// Fixture is like Locate, and refuses a folder that holds the eval file.
func (s *File) Fixture(from string, folders []string) (string, error) {
	found, err := s.Locate("fixture", from, folders)
	if err == nil && repo.Contains(s.Catalog.Abs(found), s.Catalog.Abs(s.Path)) {
		return "", fmt.Errorf("the fixture %s holds this eval file, which the agent must not see; name the files that it needs", plain.Quote(from, 200))
	}
	return found, err
}

// Locate returns the catalog's path for name in the first of folders that has it.
// It never gives a path outside the repository.
func (s *File) Locate(noun, name string, folders []string) (string, error) {
	fail := func(why string) (string, error) {
		return "", fmt.Errorf("the %s %s %s", noun, plain.Quote(name, 200), why)
	}
	slashed := strings.ReplaceAll(strings.TrimSpace(name), `\`, "/")
	switch {
	case slashed == "":
		return fail("has no path")
	case IsAbsolute(slashed):
		return fail("has an absolute path; put it in the repository and give its path from this file")
	}
	escapes, inside := false, false
	for _, folder := range folders {
		file := filepath.Join(folder, filepath.FromSlash(slashed))
		if !repo.Contains(s.Catalog.Root, file) {
			continue
		}
		inside = true
		if _, err := os.Stat(file); err != nil {
			continue
		}
		if s.Catalog.Holds(file) {
			return repo.Rel(s.Catalog.Dir, file), nil
		}
		escapes = true
	}
	if escapes || !inside {
		return fail("is outside the repository; copy it in")
	}
	return fail("is not beside this file or in a folder above it; add it, or correct the path")
}

// IsAbsolute reports whether a slashed path is absolute on any system.
func IsAbsolute(name string) bool {
	return strings.HasPrefix(name, "/") || strings.HasPrefix(name, "~/") || len(name) > 2 && name[1:3] == ":/"
}

// IsInputGlob reports whether glob is a valid pattern from the repository's root.
func IsInputGlob(glob string) bool { return fs.ValidPath(glob) && doublestar.ValidatePattern(glob) }

// A Tree is the catalog being loaded, seen as folders.
type Tree struct{ *spec.Catalog }

// FolderOf returns the absolute path of a file's folder.
func (c Tree) FolderOf(file string) string { return c.Abs(path.Dir(file)) }

// FoldersAbove lists a file's folder and those above it in the repository.
func (c Tree) FoldersAbove(file string) []string {
	dir := c.FolderOf(file)
	folders := []string{dir}
	for len(dir) > len(c.Root) && dir != filepath.Dir(dir) {
		dir = filepath.Dir(dir)
		folders = append(folders, dir)
	}
	return folders
}

// Holds reports whether file, with its links followed, is in the repository.
func (c Tree) Holds(file string) bool {
	root, rootErr := filepath.EvalSymlinks(c.Root)
	target, err := filepath.EvalSymlinks(file)
	return rootErr == nil && err == nil && repo.Contains(root, target)
}
