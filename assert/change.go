package assert

import (
	"context"
	"errors"
	"path"
	"slices"
	"strings"

	"github.com/evals/evals/internal/tape"
)

var errNoChanges = errors.New("nobody measured which files changed (in Go, Output.Changes is nil)")

// FileCreated wants the agent to have created a matching file.
func FileCreated(pathOrGlob string) Matcher { return changed(Created, pathOrGlob) }

// FileModified wants the agent to have changed a matching file that was already there.
func FileModified(pathOrGlob string) Matcher { return changed(Modified, pathOrGlob) }

// FileRemoved wants the agent to have removed a matching file.
func FileRemoved(pathOrGlob string) Matcher { return changed(Removed, pathOrGlob) }

func changed(kind ChangeKind, pathOrGlob string) Matcher {
	return inDir("file-"+string(kind), pathOrGlob, func(ctx context.Context, out Output, _ folder, g glob) (Result, error) {
		changes, err := changesFor(ctx, out, g)
		if err != nil {
			return Result{}, err
		}
		if hits := listChanges(changes, func(c Change) bool { return c.Kind == kind && g.covers(c.Path) }); len(hits) > 0 {
			return Result{Pass: true, Found: list(hits)}, nil
		}
		return Result{Found: counted("change", listChanges(changes, func(Change) bool { return true }))}, nil
	})
}

// FileUnchanged wants a matching file to exist, and none to have been created,
// modified or removed. Where there never was one, it fails under [Not] as well.
//
// Like the other checks on changes, it sees into node_modules. __pycache__
// counts only where the path names it, or .pyc files.
func FileUnchanged(pathOrGlob string) Matcher {
	return inDir("file-unchanged", pathOrGlob, func(ctx context.Context, out Output, root folder, g glob) (Result, error) {
		changes, err := changesFor(ctx, out, g)
		if err != nil {
			return Result{}, err
		}
		files, err := g.files(root)
		if err != nil {
			return Result{}, err
		}
		if hits := listChanges(changes, func(c Change) bool { return g.covers(c.Path) }); len(hits) > 0 {
			return Result{Found: list(hits)}, nil
		}
		if len(files) == 0 {
			nothing, err := nothingAt(root)
			return Result{Moot: true, Found: nothing.Found}, err
		}
		return Result{Pass: true, Found: counted("unchanged file", paths(files))}, nil
	})
}

// A measuredFolder is a case's workspace, which cannot be imported from here.
type measuredFolder interface {
	Unlisted(dir string, wanted func(name string) bool) ([]Change, error)
}

// changesFor returns out's changes, and those within g's reach that are too
// many to list for every check, as an installed package's are.
func changesFor(ctx context.Context, out Output, g glob) ([]Change, error) {
	if out.Changes == nil {
		return nil, errNoChanges
	}
	var space measuredFolder
	if trial := tape.TrialOf(ctx); trial != nil {
		space, _ = trial.Folder.(measuredFolder)
	}
	if space == nil {
		return out.Changes, nil
	}
	// Python writes its cache when it only reads a module.
	aboutCache := strings.Contains(string(g), "pyc")
	unlisted, err := space.Unlisted(out.Dir, func(name string) bool {
		return g.reaches(name) && (aboutCache || path.Base(name) != "__pycache__")
	})
	return slices.Concat(out.Changes, unlisted), err
}

func listChanges(changes []Change, keep func(Change) bool) []string {
	var kept []string
	for _, c := range changes {
		if keep(c) {
			kept = append(kept, string(c.Kind)+" "+c.Path)
		}
	}
	return kept
}
