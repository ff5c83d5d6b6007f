package cli

import (
	"cmp"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/evals/evals/internal/agents"
	"github.com/evals/evals/internal/sys/repo"
	"github.com/evals/evals/internal/sys/tempdir"
	"github.com/evals/evals/internal/text/jsonenc"
)

const (
	skillFile = "SKILL.md"
	// sharedSkills is where a workspace keeps its skills.
	sharedSkills = ".agents/skills"
)

// folders are the places that a session uses, with links resolved, as a CLI
// sees and prints them.
type folders struct {
	root, dir string // the workspace's top, and where the CLI starts
	scratch   string // holds home and tmp
	home, tmp string
	aliases   []alias
}

// open makes the scratch HOME and copies the skills into it. Every CLI finds
// them there, wherever it starts and whether or not the workspace is in git.
func (s *session) open() (err error) {
	if s.scratch, err = tempdir.Make(s.cli.Name + "-"); err != nil {
		return err
	}
	scratch, err := resolve(s.scratch)
	if err != nil {
		return err
	}
	s.home, s.tmp = filepath.Join(scratch, "home"), filepath.Join(scratch, "tmp")
	for _, dir := range []string{s.skillsHome(), s.tmp} {
		if err := os.MkdirAll(dir, 0o700); err != nil {
			return err
		}
	}
	root, dir, err := s.workspace(filepath.Join(scratch, "workspace"))
	if err != nil {
		return err
	}
	if s.root, err = resolve(root); err != nil {
		return err
	}
	if s.dir, err = resolve(dir); err != nil {
		return err
	}
	s.aliases = s.findAliases(root, dir)
	return s.install()
}

// workspace returns the task's folders. A task with none gets spare.
func (s *session) workspace(spare string) (root, dir string, err error) {
	for _, skill := range s.task.Skills {
		if !filepath.IsLocal(pathOf(skill)) || skill.Path == "" && folderOf(skill) != skill.Name {
			return "", "", fmt.Errorf("the skill %q needs a name that can be a folder's, or a Path inside the workspace", skill.Name)
		}
		if skill.Plugin != "" && (!filepath.IsLocal(skill.Plugin) || !repo.Contains(skill.Plugin, pathOf(skill))) {
			return "", "", fmt.Errorf("the skill %q needs a Path inside its Plugin, and that inside the workspace", skill.Name)
		}
	}
	if s.task.Workspace == nil {
		return spare, spare, writeSkills(spare, &s.task)
	}
	if dir, err = s.task.Workspace.Dir(); err != nil {
		return "", "", err
	}
	s.taskDir = dir
	root, err = s.task.Workspace.Root()
	return root, dir, err
}

func writeSkills(root string, task *task) error {
	for _, skill := range task.Skills {
		// A JSON string is a YAML string too.
		text := fmt.Sprintf("---\nname: %s\ndescription: %s\n", quote(skill.Name), quote(skill.Description))
		if skill.WhenToUse != "" {
			text += "when_to_use: " + quote(skill.WhenToUse) + "\n"
		}
		if skill.Paths != "" {
			text += "paths: " + quote(skill.Paths) + "\n"
		}
		if skill.UserOnly {
			text += "disable-model-invocation: true\n"
		}
		text += "---\n"
		if skill.ExplicitOnly {
			if err := writeFile(filepath.Join(root, pathOf(skill), "agents", "openai.yaml"), "policy:\n  allow_implicit_invocation: false\n"); err != nil {
				return err
			}
		}
		if !task.TriggerOnly {
			text += skill.Body
		}
		if err := writeFile(filepath.Join(root, pathOf(skill), skillFile), text); err != nil {
			return err
		}
	}
	return os.MkdirAll(root, 0o700)
}

// instructions returns the addition to the system prompt.
func (s *session) instructions() string {
	text := s.task.Instructions
	if skill, ok := s.task.skill(s.task.Follow); ok && !s.task.TriggerOnly {
		text += fmt.Sprintf("\n\nDo this task by the skill %s. Load the skill before anything else, or read %s, and then follow it.",
			quote(skill.Name), filepath.Join(s.copyOf(skill), skillFile))
	}
	return strings.TrimSpace(text)
}

// levels lists the folders from the workspace's top down to where the CLI starts.
func (f *folders) levels() []string {
	levels := []string{f.dir}
	for dir := f.dir; dir != f.root && repo.Contains(f.root, dir); {
		dir = filepath.Dir(dir)
		levels = append(levels, dir)
	}
	slices.Reverse(levels)
	return levels
}

func (s *session) skillsHome() string { return filepath.Join(s.home, s.cli.skillsDir) }
func (s *session) copyOf(skill agents.Skill) string {
	if skill.Plugin != "" {
		return filepath.Join(s.copyOfPlugin(skill.Plugin), repo.Rel(skill.Plugin, skill.Path))
	}
	return filepath.Join(s.skillsHome(), folderOf(skill))
}
func (s *session) originOf(skill agents.Skill) string { return filepath.Join(s.root, pathOf(skill)) }

func pathOf(s agents.Skill) string   { return cmp.Or(s.Path, sharedSkills+"/"+s.Name) }
func folderOf(s agents.Skill) string { return path.Base(pathOf(s)) }

// skill finds a skill by its name or by its folder's, which Claude Code uses.
func (t *task) skill(name string) (agents.Skill, bool) {
	for _, skill := range t.Skills {
		if name != "" && (skill.Name == name || folderOf(skill) == name || skill.Plugin != "" && name == path.Base(skill.Plugin)+":"+folderOf(skill)) {
			return skill, true
		}
	}
	return agents.Skill{}, false
}

func resolve(dir string) (string, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(dir)
}

func writeFile(file, text string) error {
	if err := os.MkdirAll(filepath.Dir(file), 0o700); err != nil {
		return err
	}
	return os.WriteFile(file, []byte(text), 0o600)
}

// quote writes a string or a list of them in the form that JSON, YAML and TOML share.
func quote[T string | []string](value T) string {
	return strings.ReplaceAll(jsonenc.Compact(value), "\x7f", `\u007f`)
}
