package source

import (
	"errors"
	"path/filepath"

	"github.com/evals/evals/internal/sys/private"
	"github.com/evals/evals/internal/sys/repo"
)

// Permit says why an eval file may not use the file or folder at abs, if it may not.
func (c Tree) Permit(abs string) error {
	if _, err := filepath.EvalSymlinks(abs); err != nil {
		return err
	}
	switch {
	case !c.Holds(abs):
		return errors.New("it is outside the repository")
	case private.Named(repo.Rel(c.Root, abs)):
		return errors.New("it is named like a secret")
	}
	_, err := private.New(c.Root).NamedFrom(c.Root, abs)
	return err
}
