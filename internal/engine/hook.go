package engine

import (
	"errors"
	"fmt"
	"path/filepath"
	"sync"

	"github.com/evals/evals/discover"
	"github.com/evals/evals/internal/agents"
	"github.com/evals/evals/internal/engine/hook"
	"github.com/evals/evals/internal/sys/workspace"
	"github.com/evals/evals/internal/tape"
)

var errUnfired = errors.New("the agent ran none of the hook's commands, so the case shows nothing about the hook; name the event in its prompt")

// hookSubject is the run's agent, in a folder that has the hook's files.
func (e *Engine) hookSubject(target *discover.Target) *subject {
	h, err := hook.Read(e.catalog.Abs(target.Path), target.Text)
	switch {
	case err != nil:
		return &subject{skip: fmt.Sprintf("%v; only an agent written in Go can fire it, with evaltest.WithNamedAgent(%q, ...)", err, target.ID)}
	case !e.config.Shell:
		return &subject{skip: "a hook runs commands, and " + shellIsOff}
	}
	s := *e.agent
	s.hook = h
	s.staged = sync.OnceValues(func() (files []workspace.File, _ error) {
		lister, err := e.source.PluginLister(h.Dir)
		if err != nil {
			return nil, err
		}
		for _, name := range h.Stage {
			listed, err := lister.List(filepath.Join(h.Dir, name), name)
			if err != nil {
				return nil, err
			}
			files = append(files, listed...)
		}
		return files, nil
	})
	s.inputs = sync.OnceValues(func() (tape.Inputs, error) {
		files, err := s.staged()
		if err != nil {
			return nil, err
		}
		return agents.FileInputs(tape.ProjectFiles, files)
	})
	return &s
}

// hook returns the hook that the case's agent is to fire, if there is one.
func (t *trial) hook() *hook.Hook {
	if t.subject == nil || t.kind != contentCase {
		return nil
	}
	return t.subject.hook
}
