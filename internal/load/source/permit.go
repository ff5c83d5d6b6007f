package source

import (
	"errors"
	"path/filepath"

	"github.com/evals/evals/internal/sys/private"
	"github.com/evals/evals/internal/sys/repo"
)

// Permit says why the file may not use the file or folder at abs, if it may not.
// What an eval names goes to models and into recordings, so every reader asks.
func (s *File) Permit(abs string) error {
	if _, err := filepath.EvalSymlinks(abs); err != nil {
		return err
	}
	dir, from := s.Catalog.FolderOf(s.Path), s.Catalog.Root
	if repo.Contains(dir, abs) { // a skill that is called "secrets" may use its evals' own files
		from = dir
	}
	switch {
	case !s.Catalog.Holds(abs):
		return errors.New("it is outside the repository")
	case private.Named(repo.Rel(from, abs)):
		return errors.New("it is named like a secret; if it holds none, rename it")
	}
	_, err := private.New(s.Catalog.Root).NamedFrom(dir, abs)
	return err
}
