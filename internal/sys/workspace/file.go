package workspace

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/evals/evals/internal/sys/private"
	"github.com/evals/evals/internal/sys/repo"
	"github.com/evals/evals/internal/text/digest"
)

// A File is something that a workspace starts with.
type File struct {
	Path string // from the workspace's root, with forward slashes
	// One of these gives its content.
	Source  string // a file to copy
	Link    string // a symbolic link's target
	Content string

	held *held // Source as it was, after [Hold]
}

func (f File) read() ([]byte, error) {
	if f.Source == "" {
		return []byte(f.Content), nil
	}
	if f.held != nil && f.held.whole {
		return []byte(f.held.text), nil
	}
	return os.ReadFile(f.Source)
}

// content is a [File] that is open.
type content interface {
	fs.File
	io.Seeker
}

func (f File) open() (content, error) {
	if f.Source == "" {
		return inline{strings.NewReader(f.Content), &node{size: int64(len(f.Content))}}, nil
	}
	if f.held != nil {
		return f.held.open(f.Source)
	}
	return os.OpenFile(f.Source, os.O_RDONLY|unpolled, 0)
}

type inline struct {
	*strings.Reader
	info fs.FileInfo
}

func (f inline) Stat() (fs.FileInfo, error) { return f.info, nil }
func (inline) Close() error                 { return nil }

func (f File) stat() (fs.FileInfo, error) {
	if f.held != nil {
		return f.held, nil
	}
	return os.Stat(f.Source)
}

func (f File) size() (int64, error) {
	if f.Source == "" {
		return int64(len(f.Content)), nil
	}
	info, err := f.stat()
	if err != nil {
		return 0, err
	}
	return info.Size(), nil
}

// CheckSize refuses files that are too much to lay in a workspace, without reading them.
func CheckSize(files []File) error {
	var total int64
	for _, f := range files {
		size, _ := f.size() // whoever reads it reports the error
		if total += size; total > maxTreeBytes {
			return fmt.Errorf("%s takes the case's files past the limit of %d GiB", f.Path, maxTreeBytes>>30)
		}
	}
	return nil
}

// Executable reports whether the file is laid as a program. On Windows none is.
func (f File) Executable() bool {
	if f.Source == "" {
		return false
	}
	info, err := f.stat()
	return err == nil && modeOf(info).executable()
}

// Digest fingerprints the file's content.
func (f File) Digest() (string, error) {
	if f.Link != "" {
		return digest.Of(f.Link), nil
	}
	file, err := f.open()
	if err != nil {
		return "", err
	}
	defer file.Close()
	buffer := buffers.Get().(*[maxHeldBytes]byte)
	defer buffers.Put(buffer)
	return digest.OfStream(file, buffer[:])
}

// stores are ours, and never part of a workspace.
var stores = []string{".git", ".recordings", ".results", ".evals"}

// litter is left by tools and file managers. It differs between clones, so it
// is not copied from a folder, and a change to it is only a gap.
var litter = []string{"node_modules", "__pycache__", ".DS_Store"}

// A Lister expands files and folders into the [File]s that copy them.
type Lister struct {
	// Within, if set, are the only folders that a symbolic link may lead to,
	// with their own links resolved.
	Within []string
	// Omit, if set, leaves out a file or folder, given its resolved path.
	Omit func(resolved string) bool
	// Private, if set, is asked about each link and what it leads to.
	Private private.Filter
}

// List returns the files that copy source, a file or a folder, to dest.
func (l Lister) List(source, dest string) ([]File, error) {
	return l.list(nil, source, dest, nil)
}

func (l Lister) list(files []File, source, dest string, parents []string) ([]File, error) {
	resolved, err := filepath.EvalSymlinks(source)
	if errors.Is(err, fs.ErrNotExist) && parents != nil {
		return files, nil // a dangling link
	}
	if err != nil {
		return nil, err
	}
	if left, err := l.leavesOut(source, resolved); left || err != nil || slices.Contains(parents, resolved) {
		return files, err
	}
	info, err := os.Stat(source)
	switch {
	case err != nil:
		return nil, err
	case info.Mode().IsRegular():
		return append(files, File{Path: dest, Source: source}), nil
	case !info.IsDir():
		return files, nil
	}
	entries, err := os.ReadDir(source)
	if err != nil {
		return nil, err
	}
	for _, entry := range entries {
		name := entry.Name()
		if slices.Contains(stores, name) || slices.Contains(litter, name) {
			continue
		}
		if files, err = l.list(files, filepath.Join(source, name), path.Join(dest, name), append(parents, resolved)); err != nil {
			return nil, err
		}
	}
	return files, nil
}

func (l Lister) leavesOut(source, resolved string) (bool, error) {
	if l.Omit != nil && l.Omit(resolved) {
		return true, nil
	}
	if is, err := l.isPrivate(source); is || err != nil {
		return true, err
	}
	if l.Within != nil && !slices.ContainsFunc(l.Within, func(dir string) bool { return repo.Contains(dir, resolved) }) {
		return true, fmt.Errorf("%s is a link that leads out of the repository", source)
	}
	if resolved == source {
		return false, nil
	}
	return l.isPrivate(resolved)
}

func (l Lister) isPrivate(name string) (bool, error) {
	if l.Private == nil {
		return false, nil
	}
	return l.Private(name)
}
