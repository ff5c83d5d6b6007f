package cli

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
)

// A stash keeps parts of a workspace out of a CLI's sight while it runs.
type stash struct {
	root  string   // the workspace's top
	dir   string   // beside root, so that a move stays on one file system
	paths []string // where each came from; its index is its name in dir
}

// hide moves those of paths that exist out of the workspace.
func (s *stash) hide(paths []string) (err error) {
	for _, path := range paths {
		if _, err := os.Lstat(path); err != nil {
			continue
		}
		if s.dir == "" {
			s.dir, err = os.MkdirTemp(filepath.Dir(s.root), "evals-aside-")
		}
		if err == nil {
			err = os.Rename(path, s.slot(len(s.paths)))
		}
		if err != nil {
			return fmt.Errorf("setting the project's own agent settings aside: %w", err)
		}
		s.paths = append(s.paths, path)
	}
	return nil
}

// restore puts everything back. If it cannot, the stash stays.
func (s *stash) restore() error {
	var errs []error
	for i, path := range s.paths {
		errs = append(errs, putBack(s.slot(i), path))
	}
	if err := errors.Join(errs...); err != nil {
		return fmt.Errorf("putting the project's own agent settings back: %w", err)
	}
	return os.RemoveAll(s.dir)
}

func (s *stash) slot(i int) string { return filepath.Join(s.dir, strconv.Itoa(i)) }

// putBack moves from to to, keeping any file that the agent has written there since.
func putBack(from, to string) error {
	there, err := os.Lstat(to)
	if errors.Is(err, fs.ErrNotExist) {
		if err := os.MkdirAll(filepath.Dir(to), 0o755); err != nil {
			return err
		}
		return os.Rename(from, to)
	}
	if err != nil || !there.IsDir() || !isFolder(from) {
		return err
	}
	entries, err := os.ReadDir(from)
	for _, entry := range entries {
		err = errors.Join(err, putBack(filepath.Join(from, entry.Name()), filepath.Join(to, entry.Name())))
	}
	return err
}

// isFolder is false for a link to one, which may lead out of the workspace.
func isFolder(path string) bool {
	info, err := os.Lstat(path)
	return err == nil && info.IsDir()
}
