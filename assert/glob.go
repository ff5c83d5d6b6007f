package assert

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/bmatcuk/doublestar/v4"
	"golang.org/x/text/unicode/norm"

	"github.com/evals/evals/internal/text/excerpt"
	"github.com/evals/evals/internal/text/fold"
	"github.com/evals/evals/internal/text/lazyregexp"
	"github.com/evals/evals/internal/text/order"
)

// A glob is a clean path or pattern from Output.Dir. It is first tried as a
// plain path, since names such as [id].tsx are real.
type glob string

// A backslash that escapes nothing was typed as a separator.
var windowsSeparator = lazyregexp.New(`\\([\pL\pN._])`)

func parseGlob(pattern string) (glob, error) {
	if err := needed("path", pattern); err != nil {
		return "", err
	}
	clean := path.Clean(windowsSeparator.ReplaceAllString(filepath.ToSlash(pattern), "/$1"))
	switch {
	case path.IsAbs(clean) || filepath.IsAbs(pattern) || !fs.ValidPath(clean):
		return "", fmt.Errorf("the path %s is outside the agent's folder", excerpt.Quote(pattern))
	case !doublestar.ValidatePattern(clean):
		return "", fmt.Errorf("the glob %s has an unpaired bracket or brace; a backslash makes one literal", excerpt.Quote(pattern))
	}
	return glob(clean), nil
}

// covers reports whether g matches name, or names a folder above it.
func (g glob) covers(name string) bool {
	pattern, name := fold.Accents(string(g)), fold.Accents(name)
	if within(name, pattern) {
		return true
	}
	for !doublestar.MatchUnvalidated(pattern, name) {
		if name = path.Dir(name); name == "." || name == "/" || !g.endsInName() {
			return false
		}
	}
	return true
}

// endsInName reports whether g may stand for whole folders, as **/dist does and src/* does not.
func (g glob) endsInName() bool { return !strings.ContainsAny(path.Base(string(g)), "*?") }

// An entry is a file or folder that a glob found.
type entry struct {
	path string
	fs.FileInfo
}

// entries returns the files and folders that g matches, with their names'
// accents composed or not.
func (g glob) entries(root folder) (found []entry, err error) {
	for _, form := range slices.Compact([]string{string(g), norm.NFC.String(string(g)), norm.NFD.String(string(g))}) {
		if found, err = glob(form).exactly(root); len(found) > 0 || err != nil {
			break
		}
	}
	return found, err
}

func (g glob) exactly(root folder) ([]entry, error) {
	found, err := stat(root, []string{string(g)})
	if !strings.ContainsAny(string(g), `*?[{\`) || len(found) > 0 || errors.Is(err, ErrNoDir) {
		return found, err
	}
	return search(root, string(g))
}

// files returns the regular files that g matches, or that are in the folders it names.
func (g glob) files(root folder) ([]entry, error) {
	found, err := g.entries(root)
	if err != nil {
		return nil, err
	}
	escape := strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`, "]", `\]`, "{", `\{`, "}", `\}`)
	for _, e := range found {
		if e.IsDir() && (e.path == string(g) || g.endsInName()) {
			inside, err := search(root, path.Join(escape.Replace(e.path), "**"))
			if err != nil {
				return nil, err
			}
			found = append(found, inside...)
		}
	}
	found = slices.DeleteFunc(found, func(e entry) bool { return !e.Mode().IsRegular() })
	order.By(found, func(e entry) string { return e.path })
	return slices.CompactFunc(found, func(a, b entry) bool { return a.path == b.path }), nil
}

// A folder is Output.Dir, with what the agent changed in it.
type folder struct {
	fs.FS
	changes []Change
}

// scenery is what git and the staging of skills put in a workspace. A wildcard
// that found a skill's own text there would pass an agent that wrote nothing.
var scenery = []string{".git", ".agents/skills", ".claude/skills", ".gemini/skills"}

// hides reports whether name is scenery that neither the pattern nor the agent touched.
func (f folder) hides(pattern, name string) bool {
	return slices.ContainsFunc(scenery, func(dir string) bool {
		top, _, _ := strings.Cut(dir, "/")
		return under(name, dir) && !under(pattern, top)
	}) && !slices.ContainsFunc(f.changes, func(c Change) bool { return c.Path == name })
}

// under reports whether dir is among the parts of name.
func under(name, dir string) bool { return strings.Contains("/"+name+"/", "/"+dir+"/") }

// search leaves out scenery, and the folder that a final /** would otherwise
// match by being empty.
func search(root folder, pattern string) ([]entry, error) {
	if path.Base(pattern) == "**" {
		pattern += "/*"
	}
	names, err := doublestar.Glob(listing{root.FS}, pattern, doublestar.WithFailOnIOErrors(), doublestar.WithNoFollow())
	if err != nil {
		return nil, unreadable(pattern, err)
	}
	names = slices.DeleteFunc(names, func(name string) bool { return root.hides(pattern, name) })
	slices.Sort(names)
	return stat(root, slices.Compact(names))
}

// listing is a file system in which only a folder is ever opened for listing:
// opening a pipe that the agent left would block.
type listing struct{ fs.FS }

func (f listing) Stat(name string) (fs.FileInfo, error) {
	info, err := fs.Stat(f.FS, name)
	if missing(err) {
		return nil, fs.ErrNotExist
	}
	return info, err
}

func (f listing) ReadDir(name string) ([]fs.DirEntry, error) {
	if info, err := f.Stat(name); err != nil || !info.IsDir() {
		return nil, err
	}
	return fs.ReadDir(f.FS, name)
}

// stat returns the entries for those of names that exist.
func stat(root folder, names []string) ([]entry, error) {
	var found []entry
	for _, name := range names {
		info, err := fs.Stat(root.FS, name)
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
	return fmt.Errorf("cannot read %s: %w", excerpt.Quote(name), err)
}

func paths(entries []entry) []string {
	names := make([]string, len(entries))
	for i, e := range entries {
		names[i] = e.path
	}
	return names
}
