// Package repo finds the edges of the project that a folder belongs to.
package repo

import (
	"os"
	"path/filepath"
)

// Root returns the repository that holds dir, an absolute path: the nearest
// folder at or above it with a .git. Outside git it is the nearest with a
// go.mod or our settings, else the working directory if dir is inside that,
// else dir.
func Root(dir string) string {
	if root, ok := Above(dir, ".git"); ok {
		return root
	}
	if root, ok := Above(dir, "go.mod", ".evals", ".zoto"); ok {
		return root
	}
	if cwd, err := os.Getwd(); err == nil && Contains(cwd, dir) && cwd != filepath.Dir(cwd) {
		return cwd
	}
	return dir
}

// Above returns the nearest folder at or above dir that holds one of names.
func Above(dir string, names ...string) (string, bool) {
	for {
		for _, name := range names {
			if _, err := os.Lstat(filepath.Join(dir, name)); err == nil {
				return dir, true
			}
		}
		parent := filepath.Dir(dir)
		if parent == dir {
			return "", false
		}
		dir = parent
	}
}

// Contains reports whether path is dir or lies below it, by their names alone.
func Contains(dir, path string) bool {
	rel, err := filepath.Rel(dir, path)
	return err == nil && filepath.IsLocal(rel)
}

// Rel returns path as seen from dir, with forward slashes.
func Rel(dir, path string) string {
	if rel, err := filepath.Rel(dir, path); err == nil {
		path = rel
	}
	return filepath.ToSlash(path)
}
