package workspace

import (
	"cmp"
	"io/fs"
	"path"
	"slices"
	"strings"
	"syscall"

	"github.com/evals/evals/assert"
)

// View returns what [Workspace.Dir] would hold, but for git's folder, without
// making it. It is nil if the folder is made, or only making it can tell. Where
// the answer would depend on the system, a method returns [assert.ErrNoDir].
func (w *Workspace) View() fs.FS {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.root != "" || w.err != nil || w.Keep {
		return nil
	}
	if w.view == nil {
		layout, err := w.layout()
		if err != nil { // making the folder reports it
			return nil
		}
		w.view = newView(layout, w.replay)
	}
	if w.view.start == nil {
		return nil
	}
	return w.view
}

// A view is a workspace in memory. Files' content stays where it is.
type view struct {
	outline
	start *node // nil if there can be no view
}

// newView takes the steps of [Workspace.make].
func newView(layout Layout, replay []Change) *view {
	v := &view{}
	if layout.Prepare != nil {
		return v
	}
	if tree := layout.Tree; tree != nil {
		if tree.commit != "" || tree.Complete() != nil { // a checkout may run filters
			return v
		}
		v.outline = tree.outline().fork()
		for _, i := range tree.left {
			v.remove(tree.files[i].Path, ".")
		}
	}
	for _, f := range layout.Files {
		size, err := f.size()
		v.put(f.Path, &node{file: f, size: size, unsure: err != nil})
	}
	start := path.Clean(layout.StartDir)
	v.folder(start)
	for _, c := range replay {
		if c.Kind == assert.Removed && c.Folder {
			v.prune(c.Path, start)
		} else if c.Kind == assert.Removed {
			v.remove(c.Path, start)
		}
	}
	for _, c := range replay {
		switch {
		case c.Kind == assert.Removed:
		case c.Folder:
			v.folder(c.Path)
		default:
			mode, err := c.fileMode()
			file := File{Link: c.Link, Content: string(c.Content)}
			v.put(c.Path, &node{file: file, size: int64(len(c.Content)), unsure: c.RootMark != "" || err != nil || mode&0o400 == 0})
		}
	}
	if top := v.folder(start); !v.unsure {
		v.start = top
	}
	return v
}

// find follows links, as an [os.Root] at the start does.
func (v *view) find(name string) (*node, error) {
	const mostLinks = 4 // well below any system's limit
	trail, parts := []*node{v.start}, strings.Split(name, "/")
	for links := 0; len(parts) > 0; {
		at, part := trail[len(trail)-1], parts[0]
		parts = parts[1:]
		next := at.inside[alike(part)]
		switch {
		case !at.IsDir():
			return nil, syscall.ENOTDIR
		case part == ".":
		case part == ".." && len(trail) > 1:
			trail = trail[:len(trail)-1]
		case !ordinary(part):
			return nil, assert.ErrNoDir
		case next == nil:
			return nil, fs.ErrNotExist
		case next.unsure || next.name != part || next.file.Link != "" && links == mostLinks:
			return nil, assert.ErrNoDir
		case next.file.Link != "":
			parts = append(strings.Split(next.file.Link, "/"), parts...)
			links++
		default:
			trail = append(trail, next)
		}
	}
	return trail[len(trail)-1], nil
}

// Stat implements [fs.StatFS].
func (v *view) Stat(name string) (fs.FileInfo, error) {
	n, err := v.find(name)
	if err != nil {
		return nil, err
	}
	return n, nil
}

// ReadDir implements [fs.ReadDirFS].
func (v *view) ReadDir(name string) ([]fs.DirEntry, error) {
	n, err := v.find(name)
	if err != nil {
		return nil, err
	}
	entries := make([]fs.DirEntry, 0, len(n.inside))
	for _, inner := range n.inside {
		if inner.twins {
			return nil, assert.ErrNoDir
		}
		entries = append(entries, fs.FileInfoToDirEntry(inner))
	}
	slices.SortFunc(entries, func(a, b fs.DirEntry) int { return cmp.Compare(a.Name(), b.Name()) })
	return entries, nil
}

// Open implements [fs.FS], for files.
func (v *view) Open(name string) (fs.File, error) {
	switch n, err := v.find(name); {
	case err != nil:
		return nil, err
	case n.IsDir():
		return nil, syscall.EISDIR
	default:
		return n.file.open()
	}
}
