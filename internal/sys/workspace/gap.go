package workspace

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/evals/evals/internal/sys/repo"
)

// A folder is one as the workspace started with it.
type folder struct {
	mode  mode
	empty bool
}

// Gaps returns the sorted paths, from the root, under which the workspace
// differs from its layout in ways that [Workspace.Changes] cannot rebuild: tools'
// litter, git's state, special or very large files, folders' modes, and links to
// any of these. It includes the gaps that were replayed, and does not make the folder.
func (w *Workspace) Gaps() ([]string, error) {
	_, gaps, err := w.ChangesAndGaps()
	return gaps, err
}

// allGaps adds the others to those that measuring found.
func (w *Workspace) allGaps(gaps []string) ([]string, error) {
	unseen, links, err := w.overlooked()
	if err != nil {
		return nil, fmt.Errorf("measuring the changed files: %w", err)
	}
	gaps = w.withLinks(slices.Concat(gaps, unseen, w.replayedGaps), links)
	for i, gap := range gaps {
		gaps[i] = strings.ToValidUTF8(gap, "\uFFFD")
	}
	slices.Sort(gaps)
	return slices.Compact(gaps), nil
}

// overlooked returns the gaps that no change stands for, and the links outside them.
func (w *Workspace) overlooked() (gaps, links []string, err error) {
	for name, changed := range w.watched {
		if changed() {
			gaps = append(gaps, name)
		}
	}
	err = w.walkNames(func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case w.watched[name] != nil || w.ours(entry.Name()):
		case w.unmeasured(entry.Name()) || entry.IsDir() && w.oddMode(name, entry):
			gaps = append(gaps, name)
		case entry.Type()&fs.ModeSymlink != 0:
			links = append(links, name)
		default:
			return nil
		}
		return skip(entry)
	})
	return gaps, links, err
}

// oddMode reports whether a folder has a mode that no replay would give it.
func (w *Workspace) oddMode(name string, entry fs.DirEntry) bool {
	want := w.newFolder
	if was, existed := w.folders[name]; existed {
		want = was.mode
	}
	const inherited = 0o2000
	info, err := entry.Info()
	return err != nil || (modeOf(info)^want)&^inherited != 0
}

// withLinks adds to gaps those of links that lead into one or above one, since
// a check can look through them.
func (w *Workspace) withLinks(gaps, links []string) []string {
	// A link that is added may be what another leads to, so gaps grows as it is read.
	for i := 0; i < len(gaps); i++ {
		gap := w.abs(gaps[i])
		links = slices.DeleteFunc(links, func(link string) bool {
			target := w.target(link)
			meets := repo.Contains(gap, target) || repo.Contains(target, gap)
			if meets {
				gaps = append(gaps, link)
			}
			return meets
		})
	}
	return gaps
}

// target returns the absolute path that a link names, which need not exist.
func (w *Workspace) target(link string) string {
	target, _ := os.Readlink(w.abs(link)) // measuring reports the error
	if filepath.IsAbs(target) {
		return filepath.Clean(target)
	}
	return filepath.Join(filepath.Dir(w.abs(link)), target)
}

// walkNames is a walk that need not describe each file, as one through an [os.Root] does.
func (w *Workspace) walkNames(visit fs.WalkDirFunc) error {
	return fs.WalkDir(os.DirFS(w.root), ".", visit)
}

func (w *Workspace) abs(name string) string { return filepath.Join(w.root, filepath.FromSlash(name)) }

// survey notes the layout's folders, and what it has that is not measured.
func (w *Workspace) survey() error {
	w.folders, w.watched = map[string]folder{}, map[string]func() bool{}
	return w.walkNames(func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case w.ours(entry.Name()):
		case entry.Name() == ".git":
			w.watched[name] = watchGit(w.ctx, w.abs(name))
		case w.unmeasured(entry.Name()):
			w.watched[name] = watch([]string{w.abs(name)})
		default:
			parent := w.folders[path.Dir(name)]
			w.folders[path.Dir(name)] = folder{mode: parent.mode}
			if !entry.IsDir() {
				return nil
			}
			info, err := entry.Info()
			if err == nil {
				w.folders[name] = folder{mode: modeOf(info), empty: true} // until something measured is found in it
			}
			return err
		}
		return skip(entry)
	})
}
