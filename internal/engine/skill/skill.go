// Package skill offers skills to an agent, and grades which of them it chose.
package skill

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"gopkg.in/yaml.v3"

	"github.com/evals/evals/discover"
	"github.com/evals/evals/internal/agents"
	"github.com/evals/evals/internal/engine/staging"
	"github.com/evals/evals/internal/sys/repo"
	"github.com/evals/evals/internal/sys/workspace"
	"github.com/evals/evals/internal/tape"
)

const folder = ".agents/skills"

// A Skill is ready to be offered to an agent and staged in its folder.
type Skill struct {
	agents.Skill
	Target *discover.Target // nil for one of a flow's
	Files  func() ([]workspace.File, error)
	Inputs func() (tape.Inputs, error)
}

// New prepares the skill at source, which is its folder or its one file.
func New(from *staging.Source, name, description, body, source string) *Skill {
	s := &Skill{Skill: agents.Skill{Name: name, Description: description, Body: body, Path: path.Join(folder, name)}}
	s.Files = sync.OnceValues(func() ([]workspace.File, error) { return list(from, source, s.Path) })
	s.Inputs = sync.OnceValues(func() (tape.Inputs, error) {
		files, err := s.Files()
		if err != nil {
			return nil, err
		}
		labelled := slices.Clone(files)
		for i := range labelled {
			labelled[i].Path = strings.TrimPrefix(labelled[i].Path, folder+"/")
		}
		return agents.FileInputs(tape.SkillFiles, labelled)
	})
	return s
}

var evalFolders = []string{"evals", "eval", "evaluations"}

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
			isEvals := filepath.Dir(resolved) == top && slices.Contains(evalFolders, strings.ToLower(filepath.Base(resolved)))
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

// Stub returns a SKILL.md that has the skill's name and description, and nothing else.
func (s *Skill) Stub() workspace.File {
	front, _ := yaml.Marshal(struct{ Name, Description string }{s.Name, s.Description}) // two strings always encode
	return workspace.File{Path: s.Path + "/SKILL.md", Content: "---\n" + string(front) + "---\n"}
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
