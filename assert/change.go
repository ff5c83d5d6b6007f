package assert

import (
	"context"
	"errors"
)

var errNoChanges = errors.New("nobody measured which files changed (Output.Changes is nil)")

// FileCreated wants the agent to have created a matching file.
func FileCreated(pathOrGlob string) Matcher { return changed(Created, pathOrGlob) }

// FileModified wants the agent to have changed a matching file that was already there.
func FileModified(pathOrGlob string) Matcher { return changed(Modified, pathOrGlob) }

// FileRemoved wants the agent to have removed a matching file.
func FileRemoved(pathOrGlob string) Matcher { return changed(Removed, pathOrGlob) }

func changed(kind ChangeKind, pathOrGlob string) Matcher {
	return inDir("file-"+string(kind), pathOrGlob, func(_ context.Context, out Output, _ folder, g glob) (Result, error) {
		if out.Changes == nil {
			return Result{}, errNoChanges
		}
		if hits := listChanges(out, func(c Change) bool { return c.Kind == kind && g.covers(c.Path) }); len(hits) > 0 {
			return Result{Pass: true, Found: list(hits)}, nil
		}
		return Result{Found: counted("change", listChanges(out, func(Change) bool { return true }))}, nil
	})
}

// FileUnchanged wants a matching file to exist, and none to have been created,
// modified or removed.
func FileUnchanged(pathOrGlob string) Matcher {
	return inDir("file-unchanged", pathOrGlob, func(_ context.Context, out Output, root folder, g glob) (Result, error) {
		if out.Changes == nil {
			return Result{}, errNoChanges
		}
		files, err := g.files(root)
		if err != nil {
			return Result{}, err
		}
		if hits := listChanges(out, func(c Change) bool { return g.covers(c.Path) }); len(hits) > 0 {
			return Result{Found: list(hits)}, nil
		}
		if len(files) == 0 {
			return nothingAt(root), nil
		}
		return Result{Pass: true, Found: counted("unchanged file", paths(files))}, nil
	})
}

func listChanges(out Output, keep func(Change) bool) []string {
	var kept []string
	for _, c := range out.Changes {
		if keep(c) {
			kept = append(kept, string(c.Kind)+" "+c.Path)
		}
	}
	return kept
}
