package skill

import (
	"cmp"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/tidwall/gjson"

	"github.com/evals/evals/discover"
	"github.com/evals/evals/internal/agents"
	"github.com/evals/evals/internal/engine/staging"
	"github.com/evals/evals/internal/sys/repo"
	"github.com/evals/evals/internal/sys/workspace"
	"github.com/evals/evals/internal/tape"
	"github.com/evals/evals/internal/text/lazyregexp"
	"github.com/evals/evals/internal/text/textfile"
)

const pluginsFolder = ".agents/plugins"

var (
	manifests  = []string{".claude-plugin/plugin.json", ".codex-plugin/plugin.json", ".cursor-plugin/plugin.json", "gemini-extension.json", ".claude-plugin/marketplace.json"}
	pluginName = lazyregexp.New(`^\w[\w.-]*$`)
)

// A plugin is a folder of skills and commands, and of the files that they share.
type plugin struct {
	from      *staging.Source
	dir, dest string
	// declared is set if it has a manifest. Otherwise only its layout shows it.
	declared bool
	// byName and byFolder hold its skills.
	byName, byFolder map[string]*member
}

// A member is a skill, command or agent of a plugin.
type member struct {
	plugin *plugin
	target *discover.Target
	source string // a skill's folder, or else the file
	alone  *Skill // the skill as it is staged by itself
	// placed returns it as it is staged in its plugin.
	placed func() *placement
}

// A placement is a member in its plugin, with the files that it refers to.
type placement struct {
	*Skill
	siblings []*member
	// reachesOut is set if it needs anything of the plugin, or may.
	reachesOut bool
}

// findPlugin returns the plugin that source is in, with nothing in it yet, or nil.
func findPlugin(from *staging.Source, source string) *plugin {
	p := &plugin{from: from, byName: map[string]*member{}, byFolder: map[string]*member{}}
	var name string
	for dir := filepath.Dir(source); !p.declared && repo.Contains(from.Catalog.Root, dir) && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		for _, manifest := range manifests {
			if text, err := textfile.Read(filepath.Join(dir, manifest)); err == nil && !p.declared {
				p.dir, p.declared, name = dir, true, gjson.Get(text, "name").String()
			}
		}
	}
	if parent := filepath.Dir(source); !p.declared {
		if p.dir = filepath.Dir(parent); !slices.Contains([]string{"skills", "commands"}, filepath.Base(parent)) || !repo.Contains(from.Catalog.Root, p.dir) {
			return nil
		}
	}
	if p.dir != from.Catalog.Root { // which is named by whoever cloned it
		name = cmp.Or(name, strings.TrimPrefix(filepath.Base(p.dir), "."))
	}
	if !pluginName.MatchString(name) {
		name = "plugin"
	}
	p.dest = path.Join(pluginsFolder, name)
	return p
}

// findMembers groups the catalogue's targets by plugin.
func (c *Catalogue) findMembers(from *staging.Source) map[*discover.Target]*member {
	members, plugins, taken := map[*discover.Target]*member{}, map[string]*plugin{}, map[string]bool{}
	for _, target := range slices.Concat(from.Catalog.Targets, from.Catalog.Neighbours) {
		m := &member{target: target, source: from.Catalog.Abs(target.Path), alone: c.Of(target)}
		if m.alone != nil {
			m.source = filepath.Dir(m.source)
		}
		found := findPlugin(from, m.source)
		if found == nil || target.Kind == discover.Hook {
			continue
		}
		if plugins[found.dir] == nil {
			for taken[found.dest] {
				found.dest += "-copy"
			}
			plugins[found.dir], taken[found.dest] = found, true
		}
		m.plugin, m.placed, members[target] = plugins[found.dir], sync.OnceValue(m.place), m
		if m.alone != nil {
			m.plugin.byName[m.alone.Name], m.plugin.byFolder[m.source] = m, m
		}
	}
	return members
}

func (m *member) place() *placement {
	p, s := m.plugin, &Skill{Target: m.target}
	own, err := []workspace.File{{Source: m.source}}, error(nil)
	if m.alone != nil {
		s.Skill = m.alone.Skill
		s.Path = path.Join(p.dest, repo.Rel(p.dir, m.source))
		own, err = list(p.from, m.source, s.Path)
	}
	s.Plugin = p.dest
	r := &references{member: m, seen: map[string]bool{}}
	if err == nil {
		err = r.follow(own)
	}
	if m.alone == nil {
		own = nil // its text is the agent's instructions
	}
	files := slices.Concat(own, r.files)
	if err == nil {
		err = s.hold(files)
	}
	s.Files = func() ([]workspace.File, error) { return files, err }
	s.Inputs = sync.OnceValues(func() (tape.Inputs, error) {
		if err != nil {
			return nil, err
		}
		return fileInputs(pluginsFolder, files)
	})
	return &placement{s, r.siblings, err != nil || r.namesRoot || len(r.files)+len(r.siblings) > 0}
}

// list returns the files that copy a part of the plugin, less those never staged.
func (p *plugin) list(source string) ([]workspace.File, error) {
	if _, err := os.Lstat(source); err != nil || workspace.InStore(repo.Rel(p.dir, source)) {
		return nil, nil //nolint:nilerr // the real plugin lacks it too
	}
	lister, err := p.from.PluginLister(p.dir)
	if err != nil {
		return nil, err
	}
	return lister.List(source, path.Join(p.dest, repo.Rel(p.dir, source)))
}

// Command returns a command or an agent file as it is staged: with no name, and
// with its plugin's files. It is nil if it needs none of them.
func (c *Catalogue) Command(target *discover.Target) *Skill {
	if m := c.members()[target]; m != nil && m.alone == nil && m.placed().reachesOut {
		return m.placed().Skill
	}
	return nil
}

// InPlugins returns skills as an agent is to work with them: those that refer to
// their plugin are in it, beside the skills that they or user, a command, refer to.
func (c *Catalogue) InPlugins(skills []*Skill, user *discover.Target) []*Skill {
	var needed []*member
	seen := map[*member]bool{}
	need := func(members ...*member) {
		for _, m := range members {
			if !seen[m] {
				needed, seen[m] = append(needed, m), true
			}
		}
	}
	if c.Command(user) != nil {
		need(c.members()[user].placed().siblings...)
	}
	at := map[string]int{}
	for i, s := range skills {
		at[s.Name] = i
		if m := c.members()[s.Target]; m != nil && m.placed().reachesOut {
			need(m)
		}
	}
	skills = slices.Clone(skills)
	for ; len(needed) > 0; needed = needed[1:] {
		placed := needed[0].placed()
		need(placed.siblings...)
		if j, ok := at[placed.Name]; !ok {
			at[placed.Name], skills = len(skills), append(skills, placed.Skill)
		} else if skills[j].Target == placed.Target {
			skills[j] = placed.Skill
		}
	}
	return skills
}

// Instructions returns a command's or an agent file's text as its model gets it, in
// a case that starts at start.
func (c *Catalogue) Instructions(target *discover.Target, prompt, start string) string {
	body := target.Body
	if staged := c.Command(target); staged != nil {
		body = agents.FillPluginRoot(body, repo.Rel(path.Join("/", start), "/"+staged.Plugin))
	}
	if target.Kind == discover.Command {
		body = agents.FillArguments(body, agents.Arguments(prompt, target.Name))
	}
	return body
}
