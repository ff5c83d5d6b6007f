package assert

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/bmatcuk/doublestar/v4"
)

// A glob is a clean path or pattern from Output.Dir. It is first tried as a
// plain path, since names such as [id].tsx are real.
type glob string

func parseGlob(pattern string) (glob, error) {
	if err := needed("path", pattern); err != nil {
		return "", err
	}
	clean := path.Clean(filepath.ToSlash(pattern))
	switch {
	case path.IsAbs(clean) || filepath.IsAbs(pattern) || !fs.ValidPath(clean):
		return "", fmt.Errorf("the path %s is outside the agent's folder", quote(pattern))
	case !doublestar.ValidatePattern(clean):
		return "", fmt.Errorf("the glob %s has an unpaired bracket or brace; a backslash makes one literal", quote(pattern))
	}
	return glob(clean), nil
}

// covers reports whether g matches name, or names a folder above it.
func (g glob) covers(name string) bool {
	return g == "." || name == string(g) || strings.HasPrefix(name, string(g)+"/") ||
		doublestar.MatchUnvalidated(string(g), name)
}

// An entry is a file or folder that a glob found.
type entry struct {
	path string
	fs.FileInfo
}

// entries returns the files and folders that g matches.
func (g glob) entries(root *os.Root) ([]entry, error) {
	found, err := stat(root, []string{string(g)})
	if !strings.ContainsAny(string(g), `*?[{\`) || len(found) > 0 {
		return found, err
	}
	return search(root, string(g))
}

// files returns the regular files that g matches, or that are in the folder it names.
func (g glob) files(root *os.Root) ([]entry, error) {
	found, err := g.entries(root)
	if len(found) == 1 && found[0].path == string(g) && found[0].IsDir() {
		escape := strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`, "]", `\]`, "{", `\{`, "}", `\}`)
		found, err = search(root, path.Join(escape.Replace(string(g)), "**"))
	}
	return slices.DeleteFunc(found, func(e entry) bool { return !e.Mode().IsRegular() }), err
}

// search leaves out git's own files unless the pattern names them, and the
// folder that a final /** would otherwise match by being empty.
func search(root *os.Root, pattern string) ([]entry, error) {
	if path.Base(pattern) == "**" {
		pattern += "/*"
	}
	names, err := doublestar.Glob(folders{root.FS()}, pattern, doublestar.WithFailOnIOErrors(), doublestar.WithNoFollow())
	if err != nil {
		return nil, unreadable(pattern, err)
	}
	inGit := func(name string) bool { return strings.Contains("/"+name+"/", "/.git/") }
	if !inGit(pattern) {
		names = slices.DeleteFunc(names, inGit)
	}
	slices.Sort(names)
	return stat(root, slices.Compact(names))
}

// folders is a file system in which only a folder is ever opened for listing:
// opening a pipe that the agent left would block.
type folders struct{ fs.FS }

func (f folders) Stat(name string) (fs.FileInfo, error) {
	info, err := fs.Stat(f.FS, name)
	if missing(err) {
		return nil, fs.ErrNotExist
	}
	return info, err
}

func (f folders) ReadDir(name string) ([]fs.DirEntry, error) {
	if info, err := f.Stat(name); err != nil || !info.IsDir() {
		return nil, err
	}
	return fs.ReadDir(f.FS, name)
}

// stat returns the entries for those of names that exist.
func stat(root *os.Root, names []string) ([]entry, error) {
	var found []entry
	for _, name := range names {
		info, err := root.Stat(name)
		if err == nil {
			found = append(found, entry{name, info})
		} else if !missing(err) {
			return nil, unreadable(name, err)
		}
	}
	return found, nil
}

func missing(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR)
}

// unreadable words err without the folder's own path, which differs on each run.
func unreadable(name string, err error) error {
	var inner *fs.PathError
	if errors.As(err, &inner) {
		err = inner.Err
	}
	return fmt.Errorf("cannot read %s: %w", quote(name), err)
}

func paths(entries []entry) []string {
	names := make([]string, len(entries))
	for i, e := range entries {
		names[i] = e.path
	}
	return names
}
