// Package tempdir removes folders that an agent has had its way with.
package tempdir

import (
	"io/fs"
	"os"
	"path/filepath"
)

// Remove is [os.RemoveAll] that also removes folders that were made read-only,
// as a Go module cache is.
func Remove(dir string) error {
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
