package workspace

import (
	"bytes"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/evals/evals/assert"
)

// Replay sets the workspace to its layout with changes, and notes the gaps that
// they came with. Both are cumulative, as [Workspace.Changes] and
// [Workspace.Gaps] return them, so they replace those of an earlier call. It
// does not make the folder.
func (w *Workspace) Replay(changes []Change, gaps []string) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.replay, w.replayedGaps, w.view = slices.Clone(changes), slices.Clone(gaps), nil
	if w.root == "" || w.err != nil {
		return w.err
	}
	root, err := os.OpenRoot(w.root)
	if err != nil {
		return err
	}
	defer root.Close()
	if err = w.undo(root); err == nil {
		err = w.applyReplay(root)
	}
	if err != nil {
		w.err = fmt.Errorf("replaying the changed files: %w", err) // half a replay must not be graded
	}
	return w.err
}

// undo returns all that is measured to the layout.
func (w *Workspace) undo(root *os.Root) error {
	changes, _, err := w.measure(root)
	if err != nil {
		return err
	}
	for i, c := range changes {
		was, existed := w.before[c.Path]
		if !existed || c.Folder {
			changes[i].Kind = assert.Removed
			continue
		}
		changes[i] = Change{Path: c.Path, Link: was.link}.withMode(was.mode)
		if changes[i].Content, err = was.content(); err != nil {
			return fmt.Errorf("%s: %w", c.Path, err)
		}
	}
	if err := w.apply(root, changes); err != nil {
		return err
	}
	for name := range w.folders {
		if err := root.MkdirAll(name, 0o777); err != nil {
			return err
		}
	}
	return nil
}

func (w *Workspace) applyReplay(root *os.Root) error {
	if err := w.apply(root, w.replay); err != nil {
		return err
	}
	w.applied = map[string]state{}
	for _, c := range w.replay {
		w.applied[c.Path], _ = look(root, c.Path) // a removed file has a state too
	}
	return nil
}

// asReplayed swaps in the replayed changes that nothing has touched since. A
// diff that is measured again may differ, as when a key was masked.
func (w *Workspace) asReplayed(root *os.Root, measured []Change) []Change {
	var kept []Change
	untouched := map[string]bool{}
	for _, c := range w.replay {
		if now, _ := look(root, c.Path); !c.Folder && now == w.applied[c.Path] {
			kept, untouched[c.Path] = append(kept, c), true
		}
	}
	return append(slices.DeleteFunc(measured, func(c Change) bool { return !c.Folder && untouched[c.Path] }), kept...)
}

// apply makes changes. A recording is a file that anyone may have edited, so
// root confines every write.
func (w *Workspace) apply(root *os.Root, changes []Change) error {
	// Removals go first: a file may have given way to a folder, or the reverse.
	for _, c := range changes {
		if c.Kind == assert.Removed {
			if err := w.remove(root, c); err != nil {
				return err
			}
		}
	}
	for _, c := range changes {
		if c.Kind != assert.Removed {
			if err := c.write(root); err != nil {
				return err
			}
		}
	}
	return nil
}

// remove also removes the folders that this leaves empty. One that the agent
// left empty is a change of its own.
func (w *Workspace) remove(root *os.Root, c Change) error {
	dir := c.Path
	if !c.Folder {
		if err := root.RemoveAll(c.Path); err != nil {
			return err
		}
		dir = path.Dir(dir)
	}
	for dir != "." && dir != path.Clean(w.start) && root.Remove(dir) == nil {
		dir = path.Dir(dir)
	}
	return nil
}

func (c Change) write(root *os.Root) error {
	if c.Folder {
		return root.MkdirAll(c.Path, 0o777)
	}
	if err := root.MkdirAll(path.Dir(c.Path), 0o777); err != nil {
		return err
	}
	if err := root.RemoveAll(c.Path); err != nil {
		return err
	}
	if c.RootMark != "" {
		c.Content = bytes.ReplaceAll(c.Content, []byte(c.RootMark), []byte(root.Name()))
		c.Link = strings.ReplaceAll(c.Link, c.RootMark, root.Name())
	}
	if c.Link != "" {
		return root.Symlink(filepath.FromSlash(c.Link), c.Path)
	}
	mode, err := c.fileMode()
	if err != nil {
		return err
	}
	if err := root.WriteFile(c.Path, c.Content, 0o600); err != nil {
		return err
	}
	return root.Chmod(c.Path, mode)
}
