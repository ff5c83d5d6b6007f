package workspace

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/evals/evals/assert"
	"github.com/evals/evals/internal/text/order"
)

// Unlisted returns the changes that [Workspace.Changes] leaves out, such as
// those under node_modules, without their diffs. It looks only at the paths that
// wanted picks, each folder on the way included. All are from [Workspace.Dir],
// which must be dir for there to be any.
func (w *Workspace) Unlisted(dir string, wanted func(name string) bool) ([]assert.Change, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.root == "" || dir != w.abs(w.start) {
		return nil, nil
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, err
	}
	defer root.Close()

	changes, err := w.unlistedGone(root, wanted)
	if err != nil {
		return nil, err
	}
	err = fs.WalkDir(root.FS(), ".", func(name string, entry fs.DirEntry, err error) error {
		full := path.Join(w.start, name)
		switch {
		case err != nil || name == ".":
			return err
		case !wanted(name), entry.Name() == ".git" && w.watched[full] != nil:
			return skip(entry)
		case entry.IsDir() || !w.unlisted(full):
			return nil
		}
		kind, err := w.unlistedKind(root, name, entry)
		if kind != "" {
			changes = append(changes, assert.Change{Path: name, Kind: kind})
		}
		return err
	})
	order.By(changes, func(c assert.Change) string { return c.Path })
	return changes, err
}

func (w *Workspace) unlisted(name string) bool {
	return slices.ContainsFunc(strings.Split(name, "/"), w.unmeasured)
}

// unlistedKind says what happened to a file that is there, if anything did.
func (w *Workspace) unlistedKind(root *os.Root, name string, entry fs.DirEntry) (assert.ChangeKind, error) {
	was, existed := w.before[path.Join(w.start, name)]
	if !existed {
		return assert.Created, nil
	}
	// A file may be larger than memory, so its size is asked first.
	if info, err := entry.Info(); err == nil && info.Mode().IsRegular() && info.Size() != was.size {
		return assert.Modified, nil
	}
	if now, err := look(root, name); err != nil || now == was.state {
		return "", err
	}
	return assert.Modified, nil
}

// unlistedGone returns the removals. A change to git's own files is an error,
// since they were never read one by one.
func (w *Workspace) unlistedGone(root *os.Root, wanted func(string) bool) (gone []assert.Change, _ error) {
	prefix := strings.TrimPrefix(path.Clean(w.start)+"/", "./")
	for full, changed := range w.watched {
		if name, ok := strings.CutPrefix(full, prefix); ok && path.Base(name) == ".git" && wanted(name) && changed() {
			return nil, fmt.Errorf("%s changed, and its files are not measured one by one; ask git with a run check", name)
		}
	}
	for full := range w.before {
		if name, ok := strings.CutPrefix(full, prefix); ok && w.unlisted(full) && wanted(name) {
			if info, err := root.Lstat(name); err != nil || info.IsDir() {
				gone = append(gone, assert.Change{Path: name, Kind: assert.Removed})
			}
		}
	}
	return gone, nil
}
