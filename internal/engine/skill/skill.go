// Package skill offers skills to an agent, and grades which of them it chose.
package skill

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/evals/evals/discover"
	"github.com/evals/evals/internal/agents"
	"github.com/evals/evals/internal/engine/staging"
	"github.com/evals/evals/internal/load/layout"
	"github.com/evals/evals/internal/load/spec"
	"github.com/evals/evals/internal/sys/repo"
	"github.com/evals/evals/internal/sys/workspace"
	"github.com/evals/evals/internal/tape"
	"github.com/evals/evals/internal/text/textfile"
)

const folder = ".agents/skills"

// A Skill is ready to be offered to an agent and staged in its folder.
type Skill struct {
	agents.Skill
	Target *discover.Target // nil for one of a flow's
	Files  func() ([]workspace.File, error)
	Inputs func() (tape.Inputs, error)
	stub   func() ([]workspace.File, error)
}

// New prepares the skill at source, which is its folder or its one file.
func New(from *staging.Source, name, description, body, source string) *Skill {
	s := &Skill{Skill: agents.Skill{Name: name, Description: description, Body: body, Path: path.Join(folder, name)}}
	s.Files = sync.OnceValues(func() ([]workspace.File, error) {
		files, err := list(from, source, s.Path)
		if err != nil {
			return nil, err
		}
		return files, s.hold(files)
	})
	s.Inputs = sync.OnceValues(func() (tape.Inputs, error) {
		files, err := s.Files()
		if err != nil {
			return nil, err
		}
		return fileInputs(folder, files)
	})
	s.stub = sync.OnceValues(func() ([]workspace.File, error) { return s.readStub(from, source) })
	return s
}

// hold fixes the skill's files for the run. SKILL.md stays as it was loaded, which
// is what the agent is told.
func (s *Skill) hold(files []workspace.File) error {
	if err := workspace.Hold(files); err != nil || s.Target == nil {
		return err
	}
	for i, f := range files {
		if f.Path != s.Path+"/SKILL.md" {
			continue
		}
		if now, err := textfile.Read(f.Source); err == nil && now != s.Target.Text {
			files[i] = f.Holding(s.Target.Text)
		}
	}
	return nil
}

// fileInputs fingerprints files by their paths from dir.
func fileInputs(dir string, files []workspace.File) (tape.Inputs, error) {
	labelled := slices.Clone(files)
	for i := range labelled {
		labelled[i].Path = strings.TrimPrefix(labelled[i].Path, dir+"/")
	}
	return agents.FileInputs(tape.SkillFiles, labelled)
}

func list(from *staging.Source, source, dest string) ([]workspace.File, error) {
	top := staging.Resolve(source)
	if strings.EqualFold(filepath.Ext(source), ".md") {
		if info, err := os.Stat(top); err == nil && !info.IsDir() {
			if _, err := from.Private.NamedFrom(filepath.Dir(source), source); err != nil {
				return nil, err
			}
			return []workspace.File{{Path: dest + "/SKILL.md", Source: top}}, nil
		}
	}
	if _, err := from.Private.NamedFrom(source, filepath.Join(source, "SKILL.md")); err != nil {
		return nil, err
	}
	otherEvals, err := from.EvalsOutside(source)
	if err != nil {
		return nil, err
	}
	isSkill := func(name string) bool { // even if git ignores it
		return name == top || strings.EqualFold(filepath.Base(name), "SKILL.md") && staging.Resolve(filepath.Dir(name)) == top
	}
	isPrivate := from.Private.Under(source)
	return workspace.Lister{
		Within: []string{from.Root, top},
		Omit: func(resolved string) bool {
			isEvals := filepath.Dir(resolved) == top && staging.IsEvalsFolder(filepath.Base(resolved))
			return !isSkill(resolved) && (isEvals || otherEvals[resolved] || from.IsEval(resolved))
		},
		Private: func(name string) (bool, error) {
			if isSkill(name) {
				return false, nil
			}
			return isPrivate(name)
		},
	}.List(source, dest)
}

// Stub returns what an agent lists the skill by: its frontmatter, less the fields
// that act once it is loaded, and its settings for Codex.
func (s *Skill) Stub() ([]workspace.File, error) { return s.stub() }

func (s *Skill) readStub(from *staging.Source, source string) ([]workspace.File, error) {
	front := agents.WithoutFields(strings.TrimSuffix(s.Target.Text, s.Target.Body), "hooks", "allowed-tools", "context", "agent")
	stub := []workspace.File{{Path: s.Path + "/SKILL.md", Content: front}}
	settings := filepath.Join(source, spec.CodexSettings)
	if !layout.Exists(settings) {
		return stub, nil
	}
	lister := workspace.Lister{Within: []string{from.Root, staging.Resolve(source)}, Private: from.Private.Under(source)}
	files, err := lister.List(settings, path.Join(s.Path, spec.CodexSettings))
	return append(stub, files...), err
}

// nameOf prefers the declared name: the folder of a skill at a repository's
// root is named by whoever cloned it.
func nameOf(target *discover.Target) string {
	if name := target.Declared; filepath.IsLocal(name) && !strings.ContainsAny(name, `/\:`) && !strings.HasPrefix(name, ".") {
		return name
	}
	return target.Name
}

// AnswersTo reports whether an eval file that says name means target.
func AnswersTo(target *discover.Target, name string) bool {
	return strings.EqualFold(name, target.Name) || strings.EqualFold(name, target.Declared)
}

// Traces picks a skill's copies among the paths of from's repository.
func Traces(from *staging.Source, target *discover.Target) func(name string) bool {
	own := repo.Rel(from.Root, staging.Resolve(filepath.Dir(from.Catalog.Abs(target.Path))))
	return func(name string) bool {
		slashed := "/" + name + "/"
		return repo.Contains(own, name) ||
			strings.Contains(slashed, "/skills/"+target.Name+"/") || strings.Contains(slashed, "/skills/"+nameOf(target)+"/")
	}
}
