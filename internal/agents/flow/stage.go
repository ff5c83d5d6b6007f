package flow

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/evals/evals/discover"
	"github.com/evals/evals/internal/load/spec"
	"github.com/evals/evals/internal/sys/private"
	"github.com/evals/evals/internal/sys/repo"
	"github.com/evals/evals/internal/text/lazyregexp"
	"github.com/evals/evals/internal/text/textfile"
)

// sharedFolders are there for every agent to read.
var sharedFolders = []string{"knowledge", "memory", "state", "scripts"}

// withheldNames are suites and tools' litter, at any depth.
const withheldNames = "{evals,.evals,.results,.recordings,.git,node_modules,__pycache__,.venv,.ds_store,thumbs.db,*.eval.*}"

// withheldPaths hold what earlier runs produced.
const withheldPaths = "{runs,outputs,agents/*/outputs}/**"

// mention finds a path into the project in a prompt or a command.
var mention = lazyregexp.New(`(?:\bworkspace/|\.\./\.\./)([\pL\pN_./-]*[\pL\pN_])`)

// A collector lists files for a subject.
type collector struct {
	*Project
	problems []discover.Problem
}

func (p *Project) collectFiles(s *Subject) []discover.Problem {
	c := collector{Project: p}
	var wanted, texts, outputs []string
	for _, a := range s.files() {
		wanted, texts = append(wanted, a.dir()), append(texts, a.instructions)
		s.Sources = append(append(s.Sources, a.path), a.shared...)
		for name, file := range a.tools {
			wanted, s.Sources = append(wanted, rootOf(name, file)), append(s.Sources, file)
		}
		for _, skill := range a.skills {
			texts, s.Sources = append(texts, skill.Body), append(s.Sources, skill.file)
			s.Sources = append(s.Sources, c.walk(rootOf(skill.name, skill.file), nil)...)
		}
	}
	if s.flow != nil {
		texts, outputs = append(texts, s.flow.body), s.flow.outputs()
	}
	for _, m := range mention.FindAllStringSubmatch(strings.Join(texts, "\n"), -1) {
		wanted = append(wanted, path.Clean(m[1]))
	}
	for _, rel := range distinct(append(wanted, sharedFolders...)) {
		if inProject(rel) {
			s.Stage = append(s.Stage, c.walk(rel, nil)...)
		}
	}
	// An old copy of a file that a step must write would pass its verify. Skills are staged apart.
	outputs = append(outputs, "agents/*/skills/**")
	s.Stage = slices.DeleteFunc(distinct(s.Stage), func(file string) bool {
		return slices.ContainsFunc(outputs, func(glob string) bool { return matches(glob, file) || strings.HasPrefix(file, glob+"/") })
	})
	s.Sources = distinct(s.Sources)
	return c.problems
}

// outputs returns the paths that the steps' file checks look for.
func (f *flowFile) outputs() (paths []string) {
	for _, st := range f.steps {
		if st.verify != nil && st.verify.kind == "file" {
			paths = append(paths, filePath(st.agent.text, st.verify.value))
			if st.onFail.text != "" {
				paths = append(paths, filePath(st.onFail.text, st.verify.value))
			}
		}
	}
	return paths
}

func matches(glob, name string) bool {
	ok, _ := doublestar.Match(glob, name)
	return ok
}

// walk lists the regular files at or below rel. It follows links that stay in
// the repository; above holds the folders that it is inside, so that loops end.
func (c *collector) walk(rel string, above []string) (files []string) {
	target, err := filepath.EvalSymlinks(c.abs(rel))
	if err != nil || c.withheld(rel) || !c.mayReach(target) || slices.Contains(above, target) {
		return nil
	}
	if info, err := os.Stat(target); err == nil && !info.IsDir() {
		if info.Mode().IsRegular() && !private.Named(rel) {
			files = append(files, rel)
		}
		return files
	}
	entries, err := os.ReadDir(target)
	if err != nil {
		c.problems = append(c.problems, spec.Errorf(rel, 1, "cannot read the folder: %s", textfile.Cause(err)))
	}
	for _, entry := range entries {
		files = append(files, c.walk(path.Join(rel, entry.Name()), append(above, target))...)
	}
	return files
}

// mayReach reports whether a path with its links resolved may be staged.
func (c *collector) mayReach(target string) bool {
	root, errRoot := filepath.EvalSymlinks(c.root)
	dir, errDir := filepath.EvalSymlinks(c.Dir)
	return errRoot == nil && errDir == nil && repo.Contains(root, target) && !c.withheld(repo.Rel(dir, target))
}

func (c *collector) withheld(rel string) bool {
	if matches(withheldPaths, rel) || private.Named(rel+"/") || c.evals != "" && repo.Contains(c.evals, c.abs(rel)) {
		return true
	}
	return slices.ContainsFunc(strings.Split(strings.ToLower(rel), "/"), func(name string) bool { return matches(withheldNames, name) })
}
