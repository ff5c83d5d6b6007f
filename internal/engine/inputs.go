package engine

import (
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/evals/evals/discover"
	"github.com/evals/evals/internal/recording"
	"github.com/evals/evals/internal/sys/repo"
	"github.com/evals/evals/internal/sys/workspace"
	"github.com/evals/evals/internal/text/digest"
)

// wantedRun fingerprints all that the agent is given. The labels are stored in
// recordings, so changing one would make every user's recordings stale.
func (t *trial) wantedRun() (recording.Want, error) {
	s := t.subject
	want := recording.Want{Role: "agent"}
	_, want.Model = t.models()
	if s.chosen {
		want.By = s.traits.Name
	}
	if t.mode == recording.Off {
		return want, nil
	}
	task := t.task()
	in := recording.Inputs{"the prompt": digest.Of(task.Prompt)}
	addText(in, "the list of follow-ups", strings.Join(task.FollowUps, "\n\x1e"))
	addText(in, "the text of the instructions", task.Instructions)
	addText(in, "the skill to follow", task.Follow)
	addText(in, "the model in the eval file", t.suite.Model)
	for name, value := range s.traits.Settings {
		addText(in, "the agent's setting "+name, value)
	}
	for _, skill := range t.skills() {
		in["the description of skill "+skill.Name] = skill.described
	}
	named, err := s.inputs()
	if err != nil {
		return want, err
	}
	maps.Copy(in, named)
	want.Inputs = in
	if task.TriggerOnly {
		return want, nil
	}
	if task.Shell {
		in["leave to use the shell"] = digest.Of("allowed")
	}
	if t.spec.Workspace != discover.Empty {
		in["the kind of workspace"] = digest.Of(string(t.spec.Workspace), t.startDir())
	}
	return want, t.addStagedInputs(in)
}

func (t *trial) addStagedInputs(in recording.Inputs) error {
	for _, skill := range t.skills() {
		digests, err := skill.digests()
		if err != nil {
			return err
		}
		maps.Copy(in, digests)
	}
	fixtures, err := t.fixtures()
	if err != nil {
		return err
	}
	return addFiles(in, "the fixture ", fixtures)
}

func addText(in recording.Inputs, label, text string) {
	if text != "" {
		in[label] = digest.Of(text)
	}
}

func addFiles(in recording.Inputs, prefix string, files []workspace.File) error {
	for _, f := range files {
		sum, err := f.Digest()
		if err != nil {
			return err
		}
		in[prefix+f.Path] = sum
	}
	return nil
}

// addNamedFiles adds the files that an agent says it depends on. What we write
// ourselves and eval files are left out, or a broad glob would stale itself.
func (e *Engine) addNamedFiles(in recording.Inputs, patterns []string) error {
	lister := workspace.Lister{Omit: func(resolved string) bool { return e.library.evalFiles()[resolved] }}
	for _, pattern := range patterns {
		matches, err := doublestar.FilepathGlob(pattern)
		if err == nil && len(matches) == 0 {
			err = fs.ErrNotExist
		}
		if err != nil {
			return fmt.Errorf("the agent depends on %q: %w", pattern, err)
		}
		for _, match := range matches {
			abs, err := filepath.Abs(match)
			if err != nil {
				return err
			}
			name := repo.Rel(e.catalog.Root, abs)
			if workspace.InStore(name) {
				continue
			}
			files, err := lister.List(abs, name)
			if err != nil {
				return err
			}
			if err := addFiles(in, "the file ", files); err != nil {
				return err
			}
		}
	}
	return nil
}
