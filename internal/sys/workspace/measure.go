package workspace

import (
	"bytes"
	"errors"
	"fmt"
	"hash/maphash"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/evals/evals/assert"
	"github.com/evals/evals/internal/sys/filestamp"
	"github.com/evals/evals/internal/text/order"
)

// maxChangedBytes bounds the content of all changes. A file that passes it alone is a gap.
const maxChangedBytes = 64 << 20

var errTooMuchChange = fmt.Errorf("the files that the agent wrote pass the limit of %d MiB", maxChangedBytes>>20)

// A state is what is compared to find a change.
type state struct {
	sum  uint64
	size int64
	link string
	mode mode
}

// special is the state of what is neither a file nor a link, such as a pipe.
var special = state{mode: none}

// An original is a file as the workspace started with it.
type original struct {
	state
	read  func() ([]byte, error)
	stamp filestamp.Stamp
	// filtered is set if read gives what git stores, whose size may be another.
	filtered bool
}

var errSourceChanged = errors.New("a file has changed since it was copied")

// content reads the original again from the user's file, which they may have edited since.
func (o original) content() ([]byte, error) {
	data, err := o.read()
	if err == nil && !o.filtered && o.mode != none && maphash.Bytes(seed, data) != o.sum {
		return nil, errSourceChanged
	}
	return data, err
}

// Changes returns how the workspace differs from its layout, sorted by path and
// without the workspace's own path. What it leaves out is in [Workspace.Gaps].
// It does not make the folder.
func (w *Workspace) Changes() ([]Change, error) {
	changes, _, err := w.compare(false)
	return changes, err
}

// ChangesAndGaps returns [Workspace.Changes] and [Workspace.Gaps] for the price of one.
func (w *Workspace) ChangesAndGaps() ([]Change, []string, error) { return w.compare(true) }

func (w *Workspace) compare(withGaps bool) (changes []Change, gaps []string, err error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.root == "" || w.err != nil {
		return slices.Clone(w.replay), slices.Clone(w.replayedGaps), w.err
	}
	root, err := os.OpenRoot(w.root)
	if err != nil {
		return nil, nil, err
	}
	defer root.Close()

	if changes, gaps, err = w.measure(root); err == nil && withGaps {
		gaps, err = w.allGaps(gaps)
	}
	if err != nil {
		return nil, nil, err
	}
	for i, c := range changes {
		changes[i] = c.portable(w.root)
	}
	changes = w.asReplayed(root, changes)
	order.By(changes, func(c Change) string { return c.Path })
	return changes, gaps, nil
}

// measure returns the changes, and the paths of those that only stand in for
// what is there.
func (w *Workspace) measure(root *os.Root) (changes []Change, gaps []string, err error) {
	m := measurer{w: w, root: root, empty: map[string]bool{}, present: make(map[string]bool, len(w.before)+len(w.folders))}
	if err := fs.WalkDir(root.FS(), ".", m.visit); err != nil {
		return nil, nil, fmt.Errorf("measuring the changed files: %w", err)
	}
	for name := range m.empty {
		if name != "." && name != path.Clean(w.start) && !w.folders[name].empty {
			m.changes = append(m.changes, Change{Path: name, Kind: assert.Created, Folder: true})
		}
	}
	for name, was := range w.before {
		if !m.present[name] && !slices.ContainsFunc(strings.Split(name, "/"), w.unmeasured) {
			m.add(Change{Path: name, Kind: assert.Removed}, was)
		}
	}
	for name, was := range w.folders {
		if was.empty && !m.present[name+"/"] {
			m.changes = append(m.changes, Change{Path: name, Kind: assert.Removed, Folder: true})
		}
	}
	return m.changes, m.gaps, nil
}

// unmeasured reports whether a file or folder of that name is left out of the
// changes.
func (w *Workspace) unmeasured(name string) bool {
	return name == ".git" || slices.Contains(litter, name) || w.ours(name) || w.secrets[name]
}

// skip has a walk pass over entry.
func skip(entry fs.DirEntry) error {
	if entry.IsDir() {
		return fs.SkipDir
	}
	return nil
}

type measurer struct {
	w       *Workspace
	root    *os.Root
	present map[string]bool // folders end in a slash
	empty   map[string]bool
	changes []Change
	gaps    []string
	bytes   int64
}

func (m *measurer) visit(name string, entry fs.DirEntry, err error) error {
	switch {
	case err != nil:
		return err
	case m.w.unmeasured(entry.Name()):
		return skip(entry)
	}
	delete(m.empty, path.Dir(name))
	if entry.IsDir() {
		m.present[name+"/"] = true
		m.empty[name] = true // until something measured is found in it
		return nil
	}
	m.present[name] = true
	return m.file(name, entry)
}

func (m *measurer) file(name string, entry fs.DirEntry) error {
	c := Change{Path: name, Kind: assert.Created}
	was, existed := m.w.before[name]
	if existed {
		c.Kind = assert.Modified
	}
	if m.w.untouched(was, entry) {
		return nil
	}
	info, err := entry.Info()
	if err != nil {
		return err
	}
	// A file may be larger than memory, so it is held only once it is known to differ.
	if existed && (info.Size() == was.size || !info.Mode().IsRegular()) {
		if now, err := look(m.root, name); err != nil || now == was.state {
			return err
		}
	}
	if info.Size() > maxChangedBytes {
		m.addUnread(c, info.Size())
		return nil
	}
	now, content, err := read(m.root, name)
	if err != nil {
		return err
	}
	if m.bytes += now.size; m.bytes > maxChangedBytes {
		return errTooMuchChange
	}
	c.Content, c.Link = content, now.link
	if now == special || c.garbled(m.w.root) {
		m.gaps = append(m.gaps, name)
	}
	m.add(c.withMode(now.mode), was)
	return nil
}

func (m *measurer) add(c Change, was original) {
	c.Diff = describe(c, was)
	m.changes = append(m.changes, c)
}

// addUnread lists a file without its content, so that no check takes it for untouched.
func (m *measurer) addUnread(c Change, size int64) {
	c.Diff = fmt.Sprintf("%s was %s: %d bytes, too long, and so not shown\n", c.Path, c.Kind, size)
	m.changes, m.gaps = append(m.changes, c), append(m.gaps, c.Path)
}

// untouched reports whether a file's stamp proves it to be as it was.
func (w *Workspace) untouched(was original, entry fs.DirEntry) bool {
	return was.stamp.Changed != 0 && was.stamp.Changed < w.settled && stampOf(entry) == was.stamp
}

func stampOf(entry fs.DirEntry) filestamp.Stamp {
	info, err := entry.Info()
	if err != nil {
		return filestamp.Stamp{}
	}
	return filestamp.Of(info)
}

// look returns the state of a file or a link. Anything else, such as a pipe, counts as empty.
func look(root *os.Root, name string) (state, error) { return copyOut(root, name, io.Discard) }

// read is [look] that also returns a file's content.
func read(root *os.Root, name string) (state, []byte, error) {
	var content bytes.Buffer
	s, err := copyOut(root, name, &content)
	return s, content.Bytes(), err
}

// save is [look] that also copies a file's content to a new one.
func save(root *os.Root, name, to string) (state, error) {
	file, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return special, err
	}
	s, err := copyOut(root, name, file)
	return s, errors.Join(err, file.Close())
}

func copyOut(root *os.Root, name string, to io.Writer) (s state, err error) {
	s = special
	info, err := root.Lstat(name)
	switch {
	case err != nil:
	case info.Mode()&fs.ModeSymlink != 0:
		s.link, err = root.Readlink(name)
		s.link = filepath.ToSlash(s.link)
	case info.Mode().IsRegular():
		var file *os.File
		if file, err = root.OpenFile(name, os.O_RDONLY|unpolled, 0); err != nil {
			return s, err
		}
		defer file.Close()
		s.mode = modeOf(info)
		s.sum, s.size, err = sumOf(io.TeeReader(file, to))
	}
	return s, err
}
