package project

import (
	"context"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/evals/evals/discover"
	"github.com/evals/evals/internal/load/spec"
	"github.com/evals/evals/internal/sys/git"
	"github.com/evals/evals/internal/sys/repo"
	"github.com/evals/evals/internal/tape"
)

// Changes are the targets and eval files that a set of changed files touches.
type Changes struct {
	project *Project
	files   []string // as the catalog's paths
	all     bool     // the settings changed
	targets map[*discover.Target]bool
	suites  map[string]bool
}

// Changed asks git what has changed since ref.
func (p *Project) Changed(ctx context.Context, ref string) (*Changes, error) {
	files, err := git.Changed(ctx, p.Catalog.Root, ref)
	if err != nil {
		return nil, err
	}
	c := &Changes{project: p, targets: map[*discover.Target]bool{}, suites: map[string]bool{}}
	for _, file := range files {
		abs := filepath.Join(p.Catalog.Root, filepath.FromSlash(file))
		c.all = c.all || abs == p.Config.Path
		c.files = append(c.files, repo.Rel(p.Catalog.Dir, evalFileOf(abs)))
	}
	for _, file := range c.files {
		for _, t := range p.Owners(file) {
			c.targets[t] = true
		}
	}
	for _, suite := range p.Catalog.Suites {
		if c.suites[suite.Path] = c.reach(suite); c.suites[suite.Path] && suite.Target != nil {
			c.targets[suite.Target] = true
		}
	}
	return c, nil
}

// evalFileOf lets a recording stand for its eval file, and returns any other file as it is.
func evalFileOf(file string) string {
	if filepath.Base(filepath.Dir(file)) != tape.Recordings {
		return file
	}
	if h, ok := tape.ReadHeader(file); ok && h.Eval != "" { // a deleted one touches every eval file beside it
		return h.EvalFile(file)
	}
	return file
}

// reach reports whether a changed file is one that suite may depend on.
func (c *Changes) reach(suite *discover.Suite) bool {
	folder := path.Dir(suite.Path)
	uses := append(spec.FilesUsedBy(suite), suite.Path, path.Join(folder, tape.Recordings))
	switch {
	case suite.Target != nil:
	case suite.TargetID != "": // it names a target that is not there
		uses = append(uses, repo.Rel(c.project.Catalog.Dir, c.project.Catalog.Root))
	default: // its agent, flow or skills lie somewhere beside its evals folder
		above, _, _ := strings.Cut("/"+folder+"/", "/evals/")
		uses = append(uses, path.Join(".", above), path.Join(folder, ".."))
	}
	return slices.ContainsFunc(uses, func(use string) bool { return use != "" && c.under(use) })
}

func (c *Changes) under(place string) bool {
	catalog := c.project.Catalog
	return slices.ContainsFunc(c.files, func(file string) bool { return repo.Contains(catalog.Abs(place), catalog.Abs(file)) })
}

// Picks reports whether a file, which may have an owner, is touched.
func (c *Changes) Picks(owner *discover.Target, file string) bool {
	return c.all || c.targets[owner] || c.suites[file] || slices.Contains(c.files, file)
}

// PicksAny reports whether there is anything to run: a skill, or an eval file.
func (c *Changes) PicksAny() bool {
	catalog := c.project.Catalog
	return slices.ContainsFunc(catalog.Targets, func(t *discover.Target) bool { return t.Kind == discover.Skill && c.Picks(t, t.Path) }) ||
		slices.ContainsFunc(catalog.Suites, func(s *discover.Suite) bool { return c.Picks(s.Target, s.Path) })
}

// Concerns reports whether a problem is in something that is touched.
func (c *Changes) Concerns(problem discover.Problem) bool {
	return c.Picks(nil, problem.Path) || slices.ContainsFunc(c.project.Owners(problem.Path), func(t *discover.Target) bool { return c.targets[t] })
}

// Owners returns the targets that a file belongs to: as their source, as one of
// their eval files or rubrics, or by lying in a skill's folder. file is a path
// like the catalog's, and need not exist.
func (p *Project) Owners(file string) []*discover.Target {
	var owners []*discover.Target
	for _, suite := range p.Catalog.Suites {
		uses := suite.Path == file || slices.ContainsFunc(suite.Rubrics, func(r discover.Rubric) bool { return r.Path == file })
		if uses && suite.Target != nil && !slices.Contains(owners, suite.Target) {
			owners = append(owners, suite.Target)
		}
	}
	if len(owners) > 0 {
		return owners
	}
	var innermost *discover.Target
	for _, t := range slices.Concat(p.Catalog.Targets, p.Catalog.Neighbours) {
		if t.Path == file {
			return []*discover.Target{t}
		}
		holds := t.Kind == discover.Skill && repo.Contains(p.Catalog.Abs(path.Dir(t.Path)), p.Catalog.Abs(file))
		if holds && (innermost == nil || len(p.Catalog.Abs(t.Path)) > len(p.Catalog.Abs(innermost.Path))) {
			innermost = t
		}
	}
	if innermost == nil {
		return nil
	}
	return []*discover.Target{innermost}
}
