// Package tempdir looks after the temporary folders that agents work in.
package tempdir

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
)

// Remove is [os.RemoveAll] that also removes folders that were made read-only,
// as a Go module cache is.
func Remove(dir string) error {
	defer disown(dir)
	return removeAll(dir)
}

func removeAll(dir string) error {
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

// Unusable reports whether err says that the temporary folder is full or read-only.
func Unusable(err error) bool {
	var failed *fs.PathError
	if !errors.As(err, &failed) || !errors.Is(err, syscall.ENOSPC) && !errors.Is(err, syscall.EROFS) {
		return false
	}
	return strings.Contains(filepath.ToSlash(failed.Path), "/"+prefix)
}
