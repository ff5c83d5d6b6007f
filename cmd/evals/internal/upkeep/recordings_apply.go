package upkeep

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/evals/evals/internal/tape"
	"github.com/evals/evals/internal/tape/pack"
)

// applyEdits changes recordings under their lock, as a run may be recording.
// Shared files follow them, so that a killed process leaves no dangling reference.
func (pr *Pruning) applyEdits() error {
	c := pr.project.Catalog
	var others, journals, recordings, shared []Edit
	for _, e := range pr.Edits {
		if err := pr.unchanged(e); err != nil {
			return err
		}
		switch file := c.Abs(e.Path); {
		case pack.IsShared(file):
			shared = append(shared, e)
		case filepath.Base(filepath.Dir(file)) != tape.Recordings:
			others = append(others, e)
		case filepath.Ext(file) == tape.JournalExt:
			journals = append(journals, e)
		default:
			recordings = append(recordings, e)
		}
	}
	if err := applyEdits(c, journals); err != nil {
		return err
	}
	for _, e := range slices.Concat(recordings, shared) {
		if err := pack.Update(c.Abs(e.Path), func([]byte, error) ([]byte, error) { return e.after, pr.unchanged(e) }); err != nil {
			return err
		}
	}
	return applyEdits(c, others)
}

// unchanged returns an error if e's file is not as it was when e was planned.
func (pr *Pruning) unchanged(e Edit) error {
	file := pr.project.Catalog.Abs(e.Path)
	now, err := os.ReadFile(file)
	switch {
	case errors.Is(err, fs.ErrNotExist) && pack.IsShared(file): // it went with its last user
		return nil
	case err != nil && !errors.Is(err, fs.ErrNotExist):
		return err
	case !bytes.Equal(now, e.before), pack.IsShared(file) && touchedSince(file, pr.planned):
		return fmt.Errorf("%s changed while the command ran; run it again", e.Path)
	}
	return nil
}

// touchedSince reports whether a recording has begun to use a shared file. A
// time in the future came from another clock.
func touchedSince(file string, t time.Time) bool {
	info, err := os.Stat(file)
	return err == nil && info.ModTime().After(t) && !info.ModTime().After(time.Now())
}
