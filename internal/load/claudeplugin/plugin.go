package claudeplugin

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"

	"github.com/tidwall/gjson"

	"github.com/evals/evals/internal/load/layout"
	"github.com/evals/evals/internal/load/node"
	"github.com/evals/evals/internal/load/source"
	"github.com/evals/evals/internal/load/spec"
	"github.com/evals/evals/internal/sys/repo"
	"github.com/evals/evals/internal/text/textfile"
)

const manifestFile = ".claude-plugin/plugin.json"

// A plugin is what a case is about.
type plugin struct {
	dir, name string
	skills    []skill
	hooks     []toolHook
	// problems are those of each of its cases.
	problems []spec.Problem
}

// A skill is called by its folder's name or its declared one.
type skill struct {
	folder string // in the catalog
	names  []string
}

// manifestOf returns the path of the manifest in dir, or "".
func manifestOf(dir string) string {
	for _, name := range []string{manifestFile, "plugin.json"} {
		if layout.Exists(dir, name) {
			return filepath.Join(dir, name)
		}
	}
	return ""
}

// movedEvals returns the folder that the manifest in dir names for its evals, or "".
func movedEvals(dir string) string {
	manifest, _ := textfile.Read(manifestOf(dir)) // readPlugin says what is wrong with it
	if moved := gjson.Get(manifest, "experimental.evals").Str; moved != "" {
		return filepath.Join(dir, moved)
	}
	return ""
}

// homeOf returns the folders of a case's plugin and of all that plugin's evals.
func homeOf(file *source.File) (home, evals string) {
	above := file.Folders()
	i := slices.IndexFunc(above, func(dir string) bool { return manifestOf(dir) != "" })
	if i < 0 {
		i = slices.IndexFunc(above[1:], func(dir string) bool { return layout.Exists(dir, layout.SkillFile) }) + 1
		if i == 0 {
			i = len(above) - 1
		}
	}
	home = above[i]
	if moved := movedEvals(home); moved != "" && repo.Contains(moved, above[0]) {
		return home, moved
	}
	for j := i - 1; j >= 0; j-- {
		if layout.IsEvalsFolder(filepath.Base(above[j])) {
			if manifestOf(home) == "" && !layout.Exists(home, layout.SkillFile) {
				home = above[j+1]
			}
			return home, above[j]
		}
	}
	return home, above[max(i-1, 0)]
}

func (r *Reader) pluginAt(file *source.File, dir string) *plugin {
	return once(&r.plugins, dir, func() *plugin { return (&decoder{file: file}).readPlugin(dir) })
}

func (d *decoder) readPlugin(dir string) *plugin {
	var manifest gjson.Result
	at := d.startOf(cmp.Or(manifestOf(dir), dir))
	if file := manifestOf(dir); file != "" {
		text, ok := d.read(at, file)
		if manifest = gjson.Parse(text); ok && !gjson.Valid(text) {
			d.errorf(at, "the plugin's manifest is not valid JSON")
		}
	}
	p := &plugin{dir: dir, name: manifest.Get("name").Str}
	places := []string{filepath.Join(dir, "skills")}
	for _, more := range manifest.Get("skills").Array() {
		if found := d.locate(at.holding("skills", more.Str), dir); found != "" {
			places = append(places, found)
		}
	}
	d.addSkill(p, dir)
	for _, place := range places {
		d.addSkill(p, place)
		entries, _ := os.ReadDir(place) // a plugin need have no skills
		for _, entry := range entries {
			d.addSkill(p, filepath.Join(place, entry.Name()))
		}
	}
	d.readHooks(p, at, manifest.Get("hooks"))
	p.problems = d.problems
	return p
}

func (d *decoder) addSkill(p *plugin, dir string) {
	text, err := textfile.Read(filepath.Join(dir, layout.SkillFile))
	if err != nil || slices.ContainsFunc(p.skills, func(s skill) bool { return s.folder == d.rel(dir) }) {
		return
	}
	if !d.file.Catalog.Holds(dir) {
		d.errorf(d.startOf(dir), "the skill is outside the repository; copy it in")
		return
	}
	front, _, _, _ := textfile.Frontmatter(text) // the skill's own checks report mistakes
	declared, _ := node.ParseFrontmatter(front)
	name := filepath.Base(dir)
	p.skills = append(p.skills, skill{d.rel(dir), slices.Compact([]string{name, cmp.Or(declared.Get("name").Word(), name)})})
}

// spellings returns what a model may call the skill.
func (p *plugin) spellings(s skill) (all []string) {
	for _, name := range s.names {
		all = append(all, cmp.Or(p.name, filepath.Base(p.dir))+":"+name, name)
	}
	return all
}
