package workspace

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/aymanbagabas/go-udiff"

	"github.com/evals/evals/assert"
)

const (
	maxChangedBytes = 64 << 20
	maxDiffedBytes  = 1 << 20
)

var errTooMuchChange = fmt.Errorf("the files that the agent wrote pass the limit of %d MiB", maxChangedBytes>>20)

// A Change is a file that differs from the layout, with enough to write it again.
type Change struct {
	Path string // from the workspace's root
	Kind assert.ChangeKind
	Diff string

	Content    []byte
	Link       string
	Executable bool
	// Folder marks an empty folder. It is rebuilt, but is no changed file.
	Folder bool
	// RootMark, if set, stands for the workspace's path in Content and Link.
	RootMark string
}

// A state is what is compared to find a change.
type state struct {
	sum        [sha256.Size]byte
	size       int64
	link       string
	executable bool
}

// An original is a file as the workspace started with it.
type original struct {
	state
	read func() ([]byte, error)
}

func (c Change) state() state {
	if c.Link != "" {
		return state{link: c.Link}
	}
	// Windows keeps no such bit, so a copy would always seem changed.
	return state{sum: sha256.Sum256(c.Content), size: int64(len(c.Content)), executable: c.Executable && runtime.GOOS != "windows"}
}

// Changes measures how the workspace differs from its layout, sorted by path.
// Git's own folder and tools' litter are not measured.
func (w *Workspace) Changes() ([]Change, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.root == "" || w.err != nil {
		return nil, w.err
	}
	root, err := os.OpenRoot(w.root)
	if err != nil {
		return nil, err
	}
	defer root.Close()

	m := measurer{root: root, before: w.before, start: path.Clean(w.start), present: map[string]bool{}}
	if err := fs.WalkDir(root.FS(), ".", m.visit); err != nil {
		return nil, fmt.Errorf("measuring the changed files: %w", err)
	}
	for name, was := range w.before {
		if !m.present[name] && !slices.ContainsFunc(strings.Split(name, "/"), unmeasured) {
			m.add(Change{Path: name, Kind: assert.Removed}, was)
		}
	}
	slices.SortFunc(m.changes, func(a, b Change) int { return cmp.Compare(a.Path, b.Path) })
	return m.changes, nil
}

func unmeasured(name string) bool { return name == ".git" || slices.Contains(litter, name) }

type measurer struct {
	root    *os.Root
	before  map[string]original
	start   string
	present map[string]bool
	changes []Change
	bytes   int64
}

func (m *measurer) visit(name string, entry fs.DirEntry, err error) error {
	switch {
	case err != nil:
		return err
	case unmeasured(entry.Name()) && entry.IsDir():
		return fs.SkipDir
	case unmeasured(entry.Name()):
		return nil
	case entry.IsDir():
		inside, err := fs.ReadDir(m.root.FS(), name)
		if len(inside) == 0 && name != "." && name != m.start {
			m.changes = append(m.changes, Change{Path: name, Kind: assert.Created, Folder: true})
		}
		return err
	}
	was, existed := m.before[name]
	if info, err := entry.Info(); err == nil && info.Size() != was.size && info.Size() > maxChangedBytes {
		return errTooMuchChange
	}
	now, err := look(m.root, name, entry)
	m.present[name] = true
	if err != nil || existed && now.state() == was.state {
		return err
	}
	if m.bytes += int64(len(now.Content)); m.bytes > maxChangedBytes {
		return errTooMuchChange
	}
	now.Kind = assert.Created
	if existed {
		now.Kind = assert.Modified
	}
	m.add(now, was)
	return nil
}

func (m *measurer) add(c Change, was original) {
	c.Diff = describe(c, was)
	m.changes = append(m.changes, c)
}

// look reads a file or a link. Anything else, such as a pipe, counts as empty.
func look(root *os.Root, name string, entry fs.DirEntry) (Change, error) {
	c := Change{Path: name}
	info, err := entry.Info()
	switch {
	case err != nil:
	case info.Mode()&fs.ModeSymlink != 0:
		c.Link, err = root.Readlink(name)
		c.Link = filepath.ToSlash(c.Link)
	case info.Mode().IsRegular():
		c.Executable = info.Mode()&0o100 != 0
		c.Content, err = root.ReadFile(name)
	}
	return c, err
}

// IsText reports whether data can be shown and stored as lines.
func IsText(data []byte) bool { return utf8.Valid(data) && !bytes.Contains(data, []byte{0}) }

func describe(c Change, was original) string {
	if c.Link != "" {
		return fmt.Sprintf("%s is now a link to %s\n", c.Path, c.Link)
	}
	var old []byte
	if was.read != nil {
		var err error
		if old, err = was.read(); err != nil {
			return fmt.Sprintf("%s was %s; its earlier content could not be read\n", c.Path, c.Kind)
		}
	}
	if !IsText(old) || !IsText(c.Content) || max(len(old), len(c.Content)) > maxDiffedBytes {
		return fmt.Sprintf("%s was %s: %d bytes before and %d after, too long or not text, and so not shown\n",
			c.Path, c.Kind, len(old), len(c.Content))
	}
	from, to := "a/"+c.Path, "b/"+c.Path
	switch c.Kind {
	case assert.Created:
		from = "/dev/null"
	case assert.Removed:
		to = "/dev/null"
	}
	// Line ends are evened out so that the judge sees the same diff in every clone.
	lines := func(data []byte) string { return strings.ReplaceAll(string(data), "\r\n", "\n") }
	return cmp.Or(udiff.Unified(from, to, lines(old), lines(c.Content)),
		fmt.Sprintf("%s was %s; it is empty, or only its mode or line ends differ\n", c.Path, c.Kind))
}

// apply makes recorded changes again. A recording is a file that anyone may
// have edited, so root confines every write.
func apply(root *os.Root, changes []Change) error {
	// Removals go first: a file may have given way to a folder, or the reverse.
	for _, c := range changes {
		if c.Kind == assert.Removed {
			if err := remove(root, c.Path); err != nil {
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
func remove(root *os.Root, name string) error {
	err := root.RemoveAll(name)
	for dir := path.Dir(name); err == nil && dir != "." && root.Remove(dir) == nil; {
		dir = path.Dir(dir)
	}
	return err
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
	return root.WriteFile(c.Path, c.Content, fileMode(c.Executable))
}
