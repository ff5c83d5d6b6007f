package workspace

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/evals/evals/internal/sys/private"
)

// Adopt returns a workspace whose layout is a host's own folder as it is now.
// [Workspace.Close] removes only the copy that changes are compared with.
func Adopt(root string) (*Workspace, error) {
	abs, err := filepath.Abs(root)
	if err != nil {
		return nil, err
	}
	w := &Workspace{Outside: abs, ctx: context.Background(), root: abs, adopted: true, before: map[string]original{}}
	if err := w.adopt(); err != nil {
		return nil, errors.Join(fmt.Errorf("measuring the folder %s: %w", root, err), w.Close())
	}
	return w, nil
}

func (w *Workspace) adopt() error {
	root, err := os.OpenRoot(w.root)
	if err != nil {
		return err
	}
	defer root.Close()
	if err := w.makeScratch(); err != nil {
		return err
	}
	if err := w.findSecrets(root); err != nil {
		return err
	}
	if err := w.survey(); err != nil {
		return err
	}
	return w.eachFile(root, func(name string, _ fs.FileInfo) error {
		saved := filepath.Join(w.scratch, strconv.Itoa(len(w.before)))
		now, err := save(root, name, saved)
		w.before[name] = original{state: now, read: File{Source: saved}.read}
		return err
	})
}

// findSecrets notes the host's secrets, so that a change to one is only a gap.
func (w *Workspace) findSecrets(root *os.Root) error {
	w.secrets = map[string]bool{}
	return fs.WalkDir(root.FS(), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case w.unmeasured(entry.Name()):
			return skip(entry)
		case !entry.IsDir() && private.Named(name):
			w.secrets[entry.Name()] = true
		}
		return nil
	})
}

// ours reports whether name is one of our stores in a host's own folder, where
// other cases write.
func (w *Workspace) ours(name string) bool {
	return w.adopted && name != ".git" && slices.Contains(stores, name)
}
