package workspace

import (
	"io/fs"
	"maps"
	"path"
	"path/filepath"
	"strings"
	"time"

	"github.com/evals/evals/internal/text/fold"
)

// An outline is a hierarchy of files in memory. A fork shares the folders that
// it does not change, so it costs nothing for the size of a tree.
type outline struct {
	top  *node
	owns map[*node]bool
	// unsure is set by a step that might go another way on a disk, or fail there.
	unsure bool
}

// A node is a file, a link or a folder. It is its own [fs.FileInfo].
type node struct {
	name   string
	file   File
	size   int64
	inside map[string]*node // a folder's, by alike
	// unsure is set if only a disk can tell what reading it gives, and twins if
	// that is because it stands for several names that are alike.
	unsure, twins bool
}

func (n *node) Name() string       { return n.name }
func (n *node) Size() int64        { return n.size }
func (n *node) IsDir() bool        { return n.inside != nil }
func (n *node) ModTime() time.Time { return time.Time{} }
func (n *node) Sys() any           { return nil }

func (n *node) Mode() fs.FileMode {
	switch {
	case n.IsDir():
		return fs.ModeDir
	case n.file.Link != "":
		return fs.ModeSymlink
	}
	return 0
}

// alike is the same for names that some systems take for one.
func alike(name string) string { return strings.ToLower(strings.ToUpper(fold.Accents(name))) }

// ordinary reports whether a name is only that, on any system, and not git's.
func ordinary(name string) bool {
	const longest = 255
	return filepath.IsLocal(name) && len(name) <= longest && !strings.ContainsAny(name, "\\\x00") &&
		strings.TrimRight(name, ". ") == name && !strings.EqualFold(name, ".git")
}

func (o *outline) fork() outline { return outline{top: o.top, unsure: o.unsure} }

// own returns a folder like dir that may be changed.
func (o *outline) own(dir *node, name string) *node {
	if o.owns[dir] {
		return dir
	}
	own := &node{name: name, inside: map[string]*node{}}
	if dir != nil {
		maps.Copy(own.inside, dir.inside)
	}
	if o.owns == nil {
		o.owns = map[*node]bool{}
	}
	o.owns[own] = true
	return own
}

// folder makes the folder at name if need be, and returns it to be changed.
func (o *outline) folder(name string) *node {
	o.top = o.own(o.top, ".")
	at := o.top
	if name == "." {
		return at
	}
	for part := range strings.SplitSeq(name, "/") {
		key := alike(part)
		next := at.inside[key]
		if !ordinary(part) || next != nil && (!next.IsDir() || next.name != part) {
			o.unsure, next = true, nil
		}
		at.inside[key] = o.own(next, part)
		at = at.inside[key]
	}
	return at
}

// slot returns the folder that holds name, and its key there.
func (o *outline) slot(name string) (dir *node, key string) {
	o.unsure = o.unsure || !fs.ValidPath(name) || !ordinary(path.Base(name))
	return o.folder(path.Dir(name)), alike(path.Base(name))
}

// put replaces whatever is at name.
func (o *outline) put(name string, n *node) {
	dir, key := o.slot(name)
	n.name = path.Base(name)
	if was := dir.inside[key]; was != nil && (was.twins || was.name != n.name) {
		n.unsure, n.twins = true, true
	}
	dir.inside[key] = n
}

// remove is [Workspace.remove] for a file.
func (o *outline) remove(name, keep string) {
	dir, key := o.slot(name)
	was := dir.inside[key]
	o.unsure = o.unsure || was == nil || was.twins || was.name != path.Base(name)
	delete(dir.inside, key)
	o.prune(path.Dir(name), keep)
}

// prune removes an empty folder, and those above that this leaves empty, up to keep.
func (o *outline) prune(name, keep string) {
	for ; !o.unsure && name != "." && name != keep && len(o.folder(name).inside) == 0; name = path.Dir(name) {
		dir, key := o.slot(name)
		delete(dir.inside, key)
	}
}
