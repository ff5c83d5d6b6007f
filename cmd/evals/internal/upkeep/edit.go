// Package upkeep writes generated cases, renews them when their target drifts,
// and removes them when it is gone. Each job makes a plan, which changes
// nothing until it is applied.
//
// Every function here takes a project from [project.OpenWhole], so a catalog's
// paths and a manifest's are the same.
package upkeep

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/evals/evals/discover"
	"github.com/evals/evals/internal/sys/atomicfile"
	"github.com/evals/evals/internal/sys/repo"
)

// An Action is what an [Edit] does to its file.
type Action string

// The actions.
const (
	Create  Action = "create"
	Rewrite Action = "rewrite"
	Delete  Action = "delete"
)

// An Edit is a planned change to one file.
type Edit struct {
	Path   string `json:"path"`
	Action Action `json:"action"`
	// Added and Removed count generated cases, and Kept a person's.
	Added   int    `json:"added"`
	Removed int    `json:"removed"`
	Kept    int    `json:"kept"`
	Reason  string `json:"reason,omitempty"`

	before, after []byte
}

// confine refuses a path that a link leads out of the repository, and one
// that is itself a link: replacing that would cut it off from what it points at.
func confine(c *discover.Catalog, path string) error {
	if info, err := os.Lstat(c.Abs(path)); err == nil && info.Mode()&fs.ModeSymlink != 0 {
		return fmt.Errorf("%s is a link, and is left alone", path)
	}
	nearest, _ := repo.Above(c.Abs(path), ".")
	folder, err := filepath.EvalSymlinks(nearest)
	if err != nil {
		return err
	}
	root, err := filepath.EvalSymlinks(c.Root)
	if err != nil {
		return err
	}
	if !repo.Contains(root, folder) {
		return fmt.Errorf("%s lies outside the repository, by way of a link, and is left alone", path)
	}
	return nil
}

// applyEdits makes none of the edits if a file has changed since they were
// planned, as it may while a model is at work.
func applyEdits(c *discover.Catalog, edits []Edit) error {
	for _, e := range edits {
		now, err := os.ReadFile(c.Abs(e.Path))
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		if !bytes.Equal(now, e.before) {
			return fmt.Errorf("%s changed while the command ran; run it again", e.Path)
		}
	}
	for _, e := range edits {
		if err := e.apply(c.Abs(e.Path)); err != nil {
			return err
		}
	}
	return nil
}

func (e Edit) apply(file string) error {
	if e.Action != Delete {
		return atomicfile.Write(file, e.after)
	}
	if err := os.Remove(file); err != nil {
		return err
	}
	_ = os.Remove(filepath.Dir(file)) // it goes only if that was its last file
	return nil
}

// touched returns the paths that edits write, and those that they delete.
func touched(edits []Edit) (written, deleted []string) {
	for _, e := range edits {
		if e.Action == Delete {
			deleted = append(deleted, e.Path)
		} else {
			written = append(written, e.Path)
		}
	}
	return written, deleted
}
