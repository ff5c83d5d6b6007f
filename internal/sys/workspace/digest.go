package workspace

import (
	"fmt"
	"io/fs"
	"os"

	"github.com/evals/evals/internal/text/digest"
)

// Digests makes the workspace if need be, and fingerprints each file that it
// now holds, by path. A plain file has its [File.Digest], and a program another.
// Litter, git's state and the workspace's own path do not count.
func (w *Workspace) Digests() (map[string]string, error) {
	dir, err := w.Root()
	if err != nil {
		return nil, err
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, err
	}
	defer root.Close()

	digests := map[string]string{}
	err = w.eachFile(root, func(name string, info fs.FileInfo) (err error) {
		if info.Size() > maxChangedBytes && !modeOf(info).executable() {
			digests[name], err = File{Source: w.abs(name)}.Digest()
			return err
		}
		now, content, err := read(root, name)
		if err != nil {
			return err
		}
		c := Change{Path: name, Content: content, Link: now.link}.portable(dir)
		parts := []string{c.Link + string(c.Content)}
		if now.mode.executable() {
			parts = append(parts, "executable")
		}
		digests[c.Path] = digest.Of(parts...)
		return nil
	})
	if err != nil {
		return nil, fmt.Errorf("reading the case's folder: %w", err)
	}
	return digests, nil
}

// eachFile calls use with each file that is measured.
func (w *Workspace) eachFile(root *os.Root, use func(name string, info fs.FileInfo) error) error {
	var size int64
	return fs.WalkDir(root.FS(), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case w.unmeasured(entry.Name()):
			return skip(entry)
		case entry.IsDir():
			return nil
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		if size += info.Size(); size > maxTreeBytes {
			return fmt.Errorf("it is past the limit of %d GiB", maxTreeBytes>>30)
		}
		return use(name, info)
	})
}
