package workspace

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
)

// prepare runs the layout's own step, and takes what that leaves as the start.
func (w *Workspace) prepare(root *os.Root, layout Layout) error {
	if layout.Prepare == nil {
		return nil
	}
	if err := layout.Prepare(w.root); err != nil {
		return err
	}
	laid := w.before
	w.before = map[string]original{}
	return fs.WalkDir(root.FS(), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err == nil && entry.Name() == ".git":
			return skip(entry)
		case err != nil || entry.IsDir():
			return err
		}
		was, existed := laid[name]
		if w.untouched(was, entry) {
			w.before[name] = was
			return nil
		}
		now, err := look(root, name)
		if err != nil || existed && was.state == now {
			was.stamp = stampOf(entry)
			w.before[name] = was
			return err
		}
		saved := File{Source: filepath.Join(w.scratch, "start-"+strconv.Itoa(len(w.before)))}
		w.before[name] = original{state: now, read: saved.read, stamp: stampOf(entry)}
		if !w.unlisted(name) { // which is never shown or put back
			_, err = save(root, name, saved.Source)
		}
		return err
	})
}

// CopyTo makes the folder dir, with the files of a [WorkingTree].
func (t *Tree) CopyTo(ctx context.Context, dir string) error {
	if err := t.Complete(); err != nil {
		return err
	}
	if err := os.Mkdir(dir, 0o777); err != nil {
		return err
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	w := &Workspace{ctx: ctx, root: dir, before: map[string]original{}}
	if t.commit != "" {
		return w.checkOut(root, t)
	}
	// The digests are taken now, so that a later edit makes the recording stale.
	if _, err := t.DigestUnder("."); err != nil {
		return err
	}
	_, err = w.copyTree(root, t.kept(), nil)
	return err
}
