package engine

import (
	"path"
	"slices"
	"sync"

	"github.com/evals/evals/assert"
	"github.com/evals/evals/internal/result"
	"github.com/evals/evals/internal/sys/private"
	"github.com/evals/evals/internal/sys/repo"
	"github.com/evals/evals/internal/text/secret"
)

// KeepFiles has each trial list the files that its agent made or changed, as keep
// returns them. Call it before [Engine.Run]. keep is called concurrently.
func (e *Engine) KeepFiles(keep func(name string, content []byte) result.File) { e.keep = keep }

// keepFiles takes the files as the agent left them, also if it did not finish.
func (t *trial) keepFiles() {
	if t.keep == nil {
		return
	}
	changes := t.changes
	if !t.measured {
		changes, _ = t.site.Changes() // a folder that cannot be measured fails the trial by itself
	}
	gaps := sync.OnceValues(t.site.Gaps)
	unread := func(name string) bool {
		names, err := gaps()
		return err != nil || slices.Contains(names, name)
	}
	for _, c := range changes {
		if c.Folder || c.Kind == assert.Removed {
			continue
		}
		file := result.File{Path: secret.Mask(repo.Rel(path.Join("/", t.site.Start), "/"+c.Path)), Size: len(c.Content)}
		switch {
		case c.Link != "":
			file.LeftOut = "it is a link"
		case private.Named(c.Path):
			file.LeftOut = "it is named like a secret"
		case len(c.Content) == 0 && unread(c.Path):
			file.LeftOut = "it is too large to read, or no regular file"
		default:
			file = t.keep(file.Path, []byte(t.masked(string(c.Content))))
		}
		t.res.Files = append(t.res.Files, file)
	}
}
