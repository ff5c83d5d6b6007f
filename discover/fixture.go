package discover

import (
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/evals/evals/internal/sys/repo"
	"github.com/evals/evals/internal/text/plain"
)

// fixtureFrom finds the file or folder that an eval file calls from: beside
// the eval file, else from each folder above it up to the repository's root.
// It never gives a path outside the repository.
func (s *source) fixtureFrom(from string, line int) (catalogPath string, problem *Problem) {
	return s.locate("fixture", from, line, s.catalog.foldersAbove(s.path))
}

// locate returns the catalog's path for name in the first of folders that has it.
func (s *source) locate(noun, name string, line int, folders []string) (string, *Problem) {
	fail := func(why string) (string, *Problem) {
		problem := s.errorf(line, "the %s %s %s", noun, plain.Quote(name, 200), why)
		return "", &problem
	}
	slashed := strings.ReplaceAll(strings.TrimSpace(name), `\`, "/")
	switch {
	case slashed == "":
		return fail("has no path")
	case isAbsolute(slashed):
		return fail("has an absolute path; put it in the repository and give its path from this file")
	}
	escapes, inside := false, false
	for _, folder := range folders {
		file := filepath.Join(folder, filepath.FromSlash(slashed))
		if !repo.Contains(s.catalog.Root, file) {
			continue
		}
		inside = true
		if _, err := os.Stat(file); err != nil {
			continue
		}
		if s.catalog.holds(file) {
			return repo.Rel(s.catalog.Dir, file), nil
		}
		escapes = true
	}
	if escapes || !inside {
		return fail("is outside the repository; copy it in")
	}
	return fail("is not beside this file or in a folder above it; add it, or correct the path")
}

// isAbsolute reports whether a slashed path is absolute on any system.
func isAbsolute(name string) bool {
	return strings.HasPrefix(name, "/") || strings.HasPrefix(name, "~/") || len(name) > 2 && name[1:3] == ":/"
}

// A tree is the catalog being loaded, seen as folders.
type tree struct{ *Catalog }

// folderOf returns the absolute path of a file's folder.
func (c tree) folderOf(file string) string { return c.Abs(path.Dir(file)) }

// foldersAbove lists a file's folder and those above it in the repository.
func (c tree) foldersAbove(file string) []string {
	dir := c.folderOf(file)
	folders := []string{dir}
	for len(dir) > len(c.Root) && dir != filepath.Dir(dir) {
		dir = filepath.Dir(dir)
		folders = append(folders, dir)
	}
	return folders
}

// holds reports whether file, with its links followed, is in the repository.
func (c tree) holds(file string) bool {
	root, rootErr := filepath.EvalSymlinks(c.Root)
	target, err := filepath.EvalSymlinks(file)
	return rootErr == nil && err == nil && repo.Contains(root, target)
}
