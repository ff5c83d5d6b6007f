// Package workspace makes the throwaway folders that agents work in, and
// measures what changed in them.
package workspace

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync"

	"github.com/evals/evals/internal/sys/filestamp"
	"github.com/evals/evals/internal/sys/git"
	"github.com/evals/evals/internal/sys/repo"
	"github.com/evals/evals/internal/sys/tempdir"
)

// A Layout says what a workspace starts with.
type Layout struct {
	// Tree, if set, makes it a git repository that holds those files.
	Tree *Tree
	// Files are laid over the tree.
	Files []File
	// StartDir is where the agent starts, from the root, with forward slashes.
	StartDir string
	// Prepare, if set, runs last. What it leaves in root is the start, and no change.
	// The folder that holds root is removed with it.
	Prepare func(root string) error
}

// A Workspace is a folder that is made when it is first asked for.
type Workspace struct {
	// Outside is the repository that the folder must not be in.
	Outside string
	// Keep leaves the folder in place after [Workspace.Close].
	Keep bool

	ctx    context.Context
	layout func() (Layout, error)

	mu        sync.Mutex
	scratch   string // holds root
	root      string
	start     string
	adopted   bool
	secrets   map[string]bool // names in an adopted folder, whose content must not be stored
	newFolder mode            // what the umask gives one
	err       error

	copied *Tree // the working tree, as it was copied

	// The layout, by path.
	before  map[string]original
	folders map[string]folder
	watched map[string]func() bool // whether what is not measured has changed
	settled int64                  // stamps from before this time can be trusted

	view         *view // of the layout with replay
	replay       []Change
	replayedGaps []string
	applied      map[string]state // how the replay left each of its paths
}

var errClosed = errors.New("the case has ended, and its folder is gone")

// New returns a workspace that is not yet made. ctx bounds the making.
func New(ctx context.Context, layout func() (Layout, error)) *Workspace {
	return &Workspace{ctx: ctx, layout: layout}
}

// Root makes the workspace if need be, and returns its top folder.
func (w *Workspace) Root() (string, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.root == "" && w.err == nil {
		if err := w.make(); err != nil {
			w.err = fmt.Errorf("making the case's folder: %w", err)
		}
	}
	if w.err != nil {
		return "", w.err
	}
	return w.root, nil
}

// Dir makes the workspace if need be, and returns the folder to start in.
func (w *Workspace) Dir() (string, error) {
	root, err := w.Root()
	if err != nil {
		return "", err
	}
	return filepath.Join(root, filepath.FromSlash(w.start)), nil
}

// Made returns the top folder, or "" if nothing has asked for it, and the
// error in making it, which an agent may have swallowed.
func (w *Workspace) Made() (root string, err error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.root, w.err
}

// Copied returns the layout's working tree as the folder got it, which the user
// may have edited since. It is nil if no such copy has been made.
func (w *Workspace) Copied() *Tree {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.copied
}

func (w *Workspace) make() error {
	layout, err := w.layout()
	if err != nil {
		return err
	}
	if err := CheckSize(layout.Files); err != nil {
		return err
	}
	if err := w.makeScratch(); err != nil {
		return err
	}
	w.root, w.start = filepath.Join(w.scratch, "work"), layout.StartDir
	if err := os.Mkdir(w.root, 0o777); err != nil {
		return err
	}
	root, err := os.OpenRoot(w.root)
	if err != nil {
		return err
	}
	defer root.Close()

	w.before = map[string]original{}
	if err := w.fill(root, layout); err != nil {
		return err
	}
	if err := root.MkdirAll(filepath.Join(".", filepath.FromSlash(w.start)), 0o777); err != nil {
		return err
	}
	if err := w.settle(); err != nil {
		return err
	}
	if err := w.prepare(root, layout); err != nil {
		return err
	}
	if err := w.survey(); err != nil {
		return err
	}
	return w.applyReplay(root)
}

func (w *Workspace) makeScratch() error {
	temp, err := filepath.EvalSymlinks(os.TempDir())
	if err != nil {
		return err
	}
	if outside, err := filepath.EvalSymlinks(w.Outside); w.Outside != "" && err == nil && repo.Contains(outside, temp) {
		return fmt.Errorf("the temporary folder %s is inside the repository; point TMPDIR elsewhere", temp)
	}
	if w.scratch, err = tempdir.MakeIn(temp, ""); err != nil {
		return err
	}
	// The umask cannot be read without setting it for every goroutine.
	info, err := w.probe()
	if err == nil {
		w.newFolder = modeOf(info)
	}
	return err
}

// fill lays the tree, and the files over it.
func (w *Workspace) fill(root *os.Root, layout Layout) error {
	tree := layout.Tree
	if tree == nil {
		return w.lay(root, layout.Files)
	}
	if err := tree.Complete(); err != nil {
		return err
	}
	if tree.commit != "" {
		if err := w.checkOut(root, tree); err != nil {
			return err
		}
		return w.lay(root, layout.Files)
	}
	first, err := git.Init(w.ctx, w.root)
	if err != nil {
		return err
	}
	defer first.Close()
	digests, err := w.copyTree(root, notUnder(tree.kept(), layout.Files), first)
	if err != nil {
		return err
	}
	w.copied = tree.withDigests(digests)
	if err := w.lay(root, layout.Files); err != nil {
		return err
	}
	return first.Commit(w.ctx, "Start")
}

func (w *Workspace) checkOut(root *os.Root, tree *Tree) error {
	if err := tree.cloneTo(w.ctx, w.root); err != nil {
		return err
	}
	return fs.WalkDir(root.FS(), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err == nil && name == ".git":
			return fs.SkipDir
		case err != nil || entry.IsDir():
			return err
		case entry.Type()&fs.ModeSymlink != 0 && innerLink(w.root, w.abs(name), name) == "":
			return w.remove(root, Change{Path: name})
		}
		now, err := look(root, name)
		w.before[name] = original{state: now, stamp: stampOf(entry), filtered: true, read: func() ([]byte, error) {
			text, err := git.Run(w.ctx, tree.root, "cat-file", "blob", tree.objects[name])
			return []byte(text), err
		}}
		return err
	})
}

// settle notes the time by the file system's own clock. A later write gives a
// file a stamp that is no older, so an older stamp that stands proves it untouched.
func (w *Workspace) settle() error {
	if !filestamp.Exact(w.scratch) {
		return nil
	}
	info, err := w.probe()
	if err == nil {
		w.settled = filestamp.Of(info).Changed
	}
	return err
}

// probe describes a folder that is made now.
func (w *Workspace) probe() (fs.FileInfo, error) {
	name := filepath.Join(w.scratch, "probe")
	if err := os.Mkdir(name, 0o777); err != nil {
		return nil, err
	}
	info, err := os.Stat(name)
	return info, errors.Join(err, os.Remove(name))
}

// Close removes the workspace, unless it is to be kept. It cannot be made afterwards.
func (w *Workspace) Close() error {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.err, w.copied = errClosed, nil
	switch {
	case w.scratch == "":
		return nil
	case w.Keep && !w.adopted:
		tempdir.Keep(w.scratch)
		return nil
	}
	return tempdir.Remove(w.scratch)
}
