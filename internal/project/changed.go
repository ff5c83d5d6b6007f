package project

import (
	"context"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/bmatcuk/doublestar/v4"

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
	files = append(files, p.unlistedAfter(ctx, ref)...)
	c := &Changes{project: p, targets: map[*discover.Target]bool{}, suites: map[string]bool{}}
	for _, file := range files {
		abs := filepath.Join(p.Catalog.Root, filepath.FromSlash(file))
		c.all = c.all || p.governedBy(abs)
		c.files = append(c.files, repo.Rel(p.Catalog.Dir, evalFileOf(abs)))
	}
	for _, file := range c.files {
		for _, t := range p.Owners(file) {
			c.targets[t] = true
		}
	}
	for _, t := range p.Catalog.Targets {
		c.targets[t] = c.targets[t] || c.reachTarget(t)
	}
	offer := slices.ContainsFunc(files, func(file string) bool { return changesOffer(ctx, p.Catalog.Root, ref, file) })
	for _, suite := range p.Catalog.Suites {
		reached := c.reach(suite)
		if reached && suite.Target != nil {
			c.targets[suite.Target] = true
		}
		c.suites[suite.Path] = c.suites[suite.Path] || reached || offer && choosesSkills(suite)
	}
	return c, nil
}

// unlistedAfter returns the files that git has no version of, and that were written
// after ref and HEAD parted.
func (p *Project) unlistedAfter(ctx context.Context, ref string) []string {
	root := p.Catalog.Root
	fork, _ := git.Run(ctx, root, "merge-base", "--end-of-options", ref, "HEAD")
	date, _ := git.Run(ctx, root, "show", "--no-patch", "--format=%cI", strings.TrimSpace(fork))
	since, _ := time.Parse(time.RFC3339, strings.TrimSpace(date)) // with no commit, all are newer
	return newerThan(since, root, p.unlisted(ctx))
}

func isSettings(file string) bool {
	dir, name := path.Split("/" + filepath.ToSlash(file))
	return (name == "config.yml" || name == "config.yaml") && (strings.HasSuffix(dir, "/.evals/") || strings.HasSuffix(dir, "/.zoto/eval-system/"))
}

// governedBy reports whether file holds p's settings, or did before it was deleted.
func (p *Project) governedBy(file string) bool {
	return slices.Contains(p.Config.Files(), file) || isSettings(file) && repo.Contains(filepath.Dir(filepath.Dir(file)), p.Catalog.Dir)
}

// changesOffer reports whether a changed file alters the list that an agent picks
// skills from. One skill's description can take any other's prompts.
func changesOffer(ctx context.Context, root, ref, file string) bool {
	if !strings.EqualFold(path.Base(file), "SKILL.md") {
		return strings.HasSuffix(file, "agents/openai.yaml") // Codex may hide the skill by it
	}
	frontmatter := func(text string) string {
		head, _, _ := strings.Cut(strings.TrimSpace(text), "\n---")
		return head
	}
	// Where either is missing, it is empty, and so differs.
	fork, _ := git.Run(ctx, root, "merge-base", "--end-of-options", ref, "HEAD")
	before, _ := git.Run(ctx, root, "show", strings.TrimSpace(fork)+":./"+file)
	now, _ := os.ReadFile(filepath.Join(root, file))
	return fork == "" || frontmatter(before) != frontmatter(string(now))
}

// choosesSkills reports whether a case of suite is offered the other skills too.
func choosesSkills(suite *discover.Suite) bool {
	return slices.ContainsFunc(suite.Cases, func(c discover.Case) bool { return c.Trigger != nil || c.Kind == discover.Regression })
}

// CopiesRepository reports whether a case of suite runs on a copy of the repository.
func CopiesRepository(suite *discover.Suite) bool {
	return slices.ContainsFunc(suite.Cases, func(c discover.Case) bool { return c.Workspace != discover.Empty })
}

// reachTarget reports whether t names a changed file outside its folder, or links to one.
func (c *Changes) reachTarget(t *discover.Target) bool {
	place := t.Path
	if t.Kind == discover.Skill {
		place = path.Dir(t.Path)
	}
	looksOut := strings.Contains(t.Body, "../") || strings.Contains(t.Body, "PLUGIN_ROOT")
	return c.linkedFrom(place) || looksOut && slices.ContainsFunc(c.files, func(file string) bool { return strings.Contains(t.Body, "/"+path.Base(file)) })
}

// linkedFrom reports whether a link at or below place leads to a changed file.
func (c *Changes) linkedFrom(place string) (found bool) {
	catalog := c.project.Catalog
	root, _ := filepath.EvalSymlinks(catalog.Root)
	_ = filepath.WalkDir(catalog.Abs(place), func(file string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type()&fs.ModeSymlink != 0 {
			to, err := filepath.EvalSymlinks(file)
			found = found || err != nil || c.under(repo.Rel(catalog.Dir, filepath.Join(catalog.Root, repo.Rel(root, to))))
		}
		return nil
	})
	return found
}

// uses reports whether file is plainly one that p's evals read.
func (p *Project) uses(file string) bool {
	c := Changes{project: p, files: []string{file}}
	return p.governedBy(p.Catalog.Abs(file)) || len(p.Owners(file)) > 0 || slices.ContainsFunc(p.Catalog.Suites, c.named) ||
		slices.ContainsFunc(p.Catalog.Problems, func(problem discover.Problem) bool { return problem.Path == file })
}

// named reports whether a changed file is suite's own, one that it names, or part
// of an agent or a flow that it may run on.
func (c *Changes) named(suite *discover.Suite) bool {
	catalog := c.project.Catalog
	uses := append(spec.FilesUsedBy(suite), suite.Path)
	for i := range suite.Cases {
		uses = append(uses, suite.Cases[i].Skills...)
	}
	for _, home := range homes(suite) {
		if suite.Agent+suite.Flow == "" {
			break
		}
		shared := home
		if filepath.Base(filepath.Dir(catalog.Abs(home))) == "workspaces" {
			shared = path.Join(home, "../..")
		}
		for _, folder := range []string{"agents", "flows", "skills", "tools", "library"} {
			uses = append(uses, path.Join(home, folder), path.Join(shared, folder))
		}
	}
	isInput := func(file string) bool {
		file = repo.Rel(catalog.Root, catalog.Abs(file))
		return slices.ContainsFunc(suite.Inputs, func(glob string) bool {
			return doublestar.MatchUnvalidated(path.Clean(glob), file) || doublestar.MatchUnvalidated(path.Join(glob, "**"), file)
		})
	}
	return slices.ContainsFunc(c.files, isInput) || slices.ContainsFunc(uses, func(use string) bool { return use != "" && c.under(use) })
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
	uses := []string{path.Join(path.Dir(suite.Path), tape.Recordings)}
	switch {
	case CopiesRepository(suite), // even with inputs, its agent and its checks may read any file
		spec.RunsCode(suite),
		suite.Target == nil && suite.TargetID != "": // it names a target that is not there
		uses = append(uses, repo.Rel(c.project.Catalog.Dir, c.project.Catalog.Root))
	case suite.Target == nil, suite.Agent+suite.Flow != "": // its agent, flow or skills lie somewhere beside its evals folder
		uses = append(uses, homes(suite)...)
	}
	return c.named(suite) || slices.ContainsFunc(uses, c.under) || slices.ContainsFunc(spec.FilesUsedBy(suite), c.linkedFrom)
}

// homes returns the folders that may hold suite's evals folder.
func homes(suite *discover.Suite) []string {
	folder := path.Dir(suite.Path)
	above, _, _ := strings.Cut("/"+folder+"/", "/evals/")
	return []string{path.Join(".", above), path.Join(folder, "..")}
}

func (c *Changes) under(place string) bool {
	catalog := c.project.Catalog
	return slices.ContainsFunc(c.files, func(file string) bool { return repo.Contains(catalog.Abs(place), catalog.Abs(file)) })
}

// Picks reports whether a file, which may have an owner, is touched.
func (c *Changes) Picks(owner *discover.Target, file string) bool {
	return c.all || c.targets[owner] || c.suites[file] || slices.Contains(c.files, file)
}

// PicksAny reports whether there is anything to run: a skill, an eval file, or one that does not load.
func (c *Changes) PicksAny() bool {
	catalog := c.project.Catalog
	return slices.ContainsFunc(catalog.Targets, func(t *discover.Target) bool { return t.Kind == discover.Skill && c.Picks(t, t.Path) }) ||
		slices.ContainsFunc(catalog.Problems, func(p discover.Problem) bool { return p.Severity == discover.Error && c.Picks(nil, p.Path) }) ||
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

// Unstaged returns the files that bear on p's evals, and that the working tree has
// otherwise than the index. index names its file, if that is not the usual one.
func (p *Project) Unstaged(ctx context.Context, index string) ([]string, error) {
	command := git.Command{Dir: p.Catalog.Root}
	if index != "" {
		command.Env = []string{"GIT_INDEX_FILE=" + index}
	}
	edited, err := command.Run(ctx, "diff", "-z", "--name-only", "--no-renames", "--relative", "--ignore-submodules=dirty")
	if err != nil {
		return nil, err
	}
	untracked, err := command.Run(ctx, "ls-files", "-z", "--others", "--exclude-standard")
	if err != nil {
		return nil, err
	}
	unread := func(file string) bool {
		c := Changes{project: p, files: []string{repo.Rel(p.Catalog.Dir, filepath.Join(p.Catalog.Root, file))}}
		return !isRecording(file) && path.Base(path.Dir(file)) != ".evals" && !p.uses(c.files[0]) && !slices.ContainsFunc(p.Catalog.Targets, c.reachTarget)
	}
	copied := slices.ContainsFunc(p.Catalog.Suites, func(s *discover.Suite) bool { return CopiesRepository(s) && !s.Manual && !s.TestData })
	files := slices.DeleteFunc(git.Fields(edited), func(file string) bool { return !copied && !namedLikeEval(file) && unread(file) })
	return append(files, slices.DeleteFunc(git.Fields(untracked), unread)...), nil
}

// namedLikeEval covers the staged files that the catalog lacks, as when they are deleted on disk.
func namedLikeEval(file string) bool {
	name := strings.ToLower(path.Base(file))
	return name == "skill.md" || path.Ext(name) != ".go" && (strings.Contains("/"+file, "/evals/") || strings.Contains(name, ".eval."))
}
