// Package tempdir looks after the temporary folders that agents work in.
package tempdir

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/evals/evals/internal/sys/parallel"
)

// Remove is [os.RemoveAll] that also removes folders that were made read-only,
// as a Go module cache is.
func Remove(dir string) error {
	defer disown(dir)
	return removeAll(dir)
}

func removeAll(dir string) error {
	thinOut(dir)
	if os.RemoveAll(dir) == nil {
		return nil
	}
	_ = filepath.WalkDir(dir, func(name string, entry fs.DirEntry, _ error) error {
		if entry != nil && entry.IsDir() {
			_ = os.Chmod(name, 0o700) // the removal below reports what still fails
		}
		return nil
	})
	return os.RemoveAll(dir)
}

// thinOut removes what it can of a large tree, several folders at a time.
func thinOut(dir string) {
	const many, deepest = 16, 4
	if info, err := os.Lstat(dir); err != nil || !info.IsDir() { // OpenRoot would follow a link
		return
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return
	}
	defer root.Close()
	level := []string{"."}
	for range deepest {
		var below []string
		for _, name := range level {
			entries, _ := fs.ReadDir(root.FS(), name)
			for _, entry := range entries {
				if entry.IsDir() {
					below = append(below, path.Join(name, entry.Name()))
				}
			}
		}
		if level = below; len(level) >= many {
			parallel.Map(level, root.RemoveAll)
			return
		}
	}
}

// Unusable reports whether err says that the temporary folder is full or read-only.
func Unusable(err error) bool {
	var failed *fs.PathError
	if !errors.As(err, &failed) || !errors.Is(err, syscall.ENOSPC) && !errors.Is(err, syscall.EROFS) {
		return false
	}
	return strings.Contains(filepath.ToSlash(failed.Path), "/"+prefix)
}
