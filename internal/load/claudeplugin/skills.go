package claudeplugin

import (
	"github.com/evals/evals/internal/load/source"
	"github.com/evals/evals/internal/load/spec"
)

// SkillsOf returns the catalog's paths of the skills of the plugin in dir, which file names.
func SkillsOf(file *source.File, dir string) (folders []string, _ []spec.Problem) {
	p := (&decoder{file: file}).readPlugin(dir)
	for _, s := range p.skills {
		folders = append(folders, s.folder)
	}
	return folders, p.problems
}
