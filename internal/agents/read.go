package agents

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"sync"

	"github.com/evals/evals/internal/sys/repo"
	"github.com/evals/evals/internal/sys/workspace"
	"github.com/evals/evals/internal/tape"
)

// A readLog holds the files that one run of an agent has read.
type readLog struct {
	mu    sync.Mutex
	files []string
}

type readKey struct{}

// NoteRead makes the answer under way depend on files, which are absolute and below [Spec.ReadsFrom].
func NoteRead(ctx context.Context, files []string) {
	if log, ok := ctx.Value(readKey{}).(*readLog); ok {
		log.mu.Lock()
		defer log.mu.Unlock()
		log.files = append(log.files, files...)
	}
}

// readInputs fingerprints what the agent has noted.
func (r *recorder) readInputs() (tape.Listing, error) {
	r.read.mu.Lock()
	defer r.read.mu.Unlock()
	var names []string
	for _, file := range r.read.files {
		names = append(names, repo.Rel(r.ReadsFrom, file))
	}
	return digestFiles(r.ReadsFrom, names)
}

// readChanges says which of the files that a run read are different now.
func (r *recorder) readChanges(recorded tape.Listing) ([]string, error) {
	now, err := digestFiles(r.ReadsFrom, slices.Collect(maps.Keys(recorded)))
	return recorded.Changes(now), err
}

// digestFiles leaves out those that are gone, and what we write ourselves.
func digestFiles(root string, names []string) (tape.Listing, error) {
	digests := tape.Listing{}
	for _, name := range names {
		if !filepath.IsLocal(name) || workspace.InStore(name) {
			continue
		}
		files, err := workspace.Lister{}.List(filepath.Join(root, name), name)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
		for _, f := range files {
			if digests[f.Path], err = f.Digest(); err != nil {
				return nil, err
			}
		}
	}
	return digests, nil
}
