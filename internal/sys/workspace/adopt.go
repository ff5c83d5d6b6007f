package workspace

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/evals/evals/internal/text/digest"
)

// Adopt returns a workspace whose layout is a host's own folder as it is now.
// [Workspace.Close] removes only the copy that changes are compared with.
func Adopt(root string) (*Workspace, error) {
	abs, err := filepath.Abs(root)
	if err != nil {
		return nil, err
	}
	w := &Workspace{Outside: abs, ctx: context.Background(), root: abs, adopted: true, before: map[string]original{}}
	if err := w.adopt(); err != nil {
		return nil, errors.Join(fmt.Errorf("measuring the folder %s: %w", root, err), w.Close())
	}
	return w, nil
}

func (w *Workspace) adopt() error {
	root, err := os.OpenRoot(w.root)
	if err != nil {
		return err
	}
	defer root.Close()
	if err := w.makeScratch(); err != nil {
		return err
	}
	if err := w.survey(root); err != nil {
		return err
	}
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
		if info, err := entry.Info(); err == nil {
			size += info.Size()
		}
		if size > maxTreeBytes {
			return fmt.Errorf("it is past the limit of %d GiB", maxTreeBytes>>30)
		}
		now, content, err := look(root, name)
		if err != nil {
			return err
		}
		saved := filepath.Join(w.scratch, strconv.Itoa(len(w.before)))
		w.before[name] = original{now, func() ([]byte, error) { return os.ReadFile(saved) }}
		return os.WriteFile(saved, content, 0o600)
	})
}

// ours reports whether name is one of our stores in a host's own folder, where
// other cases write.
func (w *Workspace) ours(name string) bool {
	return w.adopted && name != ".git" && slices.Contains(stores, name)
}

// Digests returns what [File.Digest] would for each file that an adopted
// workspace started with, by its path.
func (w *Workspace) Digests() (map[string]string, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.err != nil {
		return nil, w.err
	}
	digests := map[string]string{}
	for name, was := range w.before {
		content, err := was.read()
		if err != nil {
			return nil, err
		}
		digests[name] = digest.Of(cmp.Or(was.link, string(content)))
	}
	return digests, nil
}
