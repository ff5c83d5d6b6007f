package agents

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"sync/atomic"

	"github.com/evals/evals/internal/sys/workspace"
	"github.com/evals/evals/internal/tape"
)

// A Site is what a case sets up around its agent, which a paid run depends on
// as much as on its task. It is the trial's [tape.Folder].
type Site struct {
	*workspace.Workspace
	// Task is the case's own, before any wrapper changed it.
	Task Task
	// Start is where the agent starts, from the workspace's root.
	Start string
	// Direct is set if the paid agent is the case's subject, so that nothing
	// looks at its folder before the checks do.
	Direct bool

	// Staged fingerprints what the workspace starts with, but for the Tree.
	Staged func() (tape.Inputs, error)
	// Named fingerprints the files that an agent says it depends on.
	Named func(patterns []string) (tape.Inputs, error)
	// Tree returns the repository as the case sees it, or nil. Globs are the
	// parts of it that the suite says it depends on.
	Tree  func(context.Context) (*workspace.Tree, error)
	Globs []string
	// HasSetup is set if commands ran before the agent, and may have read any of the Tree.
	HasSetup bool
	// BeforePaying says why the agent's work would be money wasted.
	BeforePaying func() error

	// lost is set in the replay of an agent that worked in a folder of its own.
	lost atomic.Bool
}

// ErrOwnFolder is the error for a check on a folder that is gone.
var ErrOwnFolder = fmt.Errorf("a check looks in the agent's own folder, which a recording cannot rebuild; run it live, or have the agent work in the case's folder (in Go, Task.Workspace)%.0w", errors.ErrUnsupported)

// Dir implements [tape.Folder].
func (s *Site) Dir() (string, error) {
	if s.lost.Load() {
		return "", ErrOwnFolder
	}
	return s.Workspace.Dir()
}

// View is [workspace.Workspace.View] for the folder that checks look in.
func (s *Site) View() fs.FS {
	if s.lost.Load() {
		return nil
	}
	return s.Workspace.View()
}

// seenTree is the Tree as the agent saw it, whatever the user has edited since.
func (s *Site) seenTree(ctx context.Context) (*workspace.Tree, error) {
	if copied := s.Copied(); copied != nil {
		return copied, nil
	}
	return s.Tree(ctx)
}

// Lost reports whether the agent worked in a folder that no longer exists.
func (s *Site) Lost() bool { return s.lost.Load() }

// SiteOf returns the site of a case's trial, and otherwise nil.
func SiteOf(trial *tape.Trial) *Site {
	if trial == nil {
		return nil
	}
	site, _ := trial.Folder.(*Site)
	return site
}
