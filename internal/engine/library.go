package engine

import (
	"cmp"
	"context"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"gopkg.in/yaml.v3"

	"github.com/evals/evals/discover"
	"github.com/evals/evals/evaltest/agent"
	"github.com/evals/evals/internal/recording"
	"github.com/evals/evals/internal/sys/git"
	"github.com/evals/evals/internal/sys/repo"
	"github.com/evals/evals/internal/sys/workspace"
	"github.com/evals/evals/internal/text/digest"
)

const skillsFolder = ".agents/skills"

// A skill is ready to be offered to an agent and staged in its folder.
type skill struct {
	agent.Skill
	target    *discover.Target // nil for one of a flow's
	described string           // a digest of the description
	files     func() ([]workspace.File, error)
	digests   func() (recording.Inputs, error)
}

// A library holds what the cases of a run share, each part made when first needed.
type library struct {
	catalog *discover.Catalog
	options discover.Options
	root    string // the repository, with links resolved
	gitRoot string // the same, if it is a git repository

	skills    func() *skillIndex
	evalFiles func() map[string]bool // by resolved path
	ignored   func() map[string]bool // by resolved path

	working, head lazyTree

	mu      sync.Mutex
	outside map[string]map[string]bool // evalFiles, for each folder that the run did not take in
}

type skillIndex struct {
	byTarget map[*discover.Target]*skill
	// catalogue has one skill for each name, in order.
	catalogue []*skill
}

func newLibrary(catalog *discover.Catalog, options discover.Options) *library {
	l := &library{catalog: catalog, options: options, root: resolve(catalog.Root), outside: map[string]map[string]bool{}}
	if _, err := os.Lstat(filepath.Join(l.root, ".git")); err == nil {
		l.gitRoot = l.root
	}
	var grading []string
	for _, suite := range catalog.Suites {
		grading = append(grading, gradingFiles(suite)...)
	}
	l.evalFiles = l.resolveLater(grading)
	l.skills, l.ignored = sync.OnceValue(l.indexSkills), sync.OnceValue(l.listIgnored)
	return l
}

func resolve(name string) string {
	if resolved, err := filepath.EvalSymlinks(name); err == nil {
		return resolved
	}
	return name
}

// resolveLater returns the set of the catalog's paths with their links resolved.
func (l *library) resolveLater(paths []string) func() map[string]bool {
	return sync.OnceValue(func() map[string]bool {
		files := map[string]bool{}
		for _, name := range paths {
			files[resolve(l.catalog.Abs(name))] = true
		}
		return files
	})
}

// gradingFiles lists the files that say how a suite's cases are graded.
func gradingFiles(suite *discover.Suite) []string {
	files := []string{suite.Path}
	for _, rubric := range suite.Rubrics {
		files = append(files, rubric.Path)
	}
	return files
}

// evalFilesOutside finds the eval files of a skill that the run did not take in
// whole, so that it is staged the same way whatever path is run.
func (l *library) evalFilesOutside(skill string) (map[string]bool, error) {
	if l.catalog.File == "" && repo.Contains(l.catalog.Dir, skill) {
		return nil, nil
	}
	dir := filepath.Dir(skill) // one reading serves its neighbours too
	if !repo.Contains(l.catalog.Root, dir) {
		dir = skill
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.outside[dir] == nil {
		catalog, err := discover.Load(dir, l.options)
		if err != nil {
			return nil, err
		}
		l.outside[dir] = map[string]bool{}
		for _, suite := range catalog.Suites {
			for _, name := range gradingFiles(suite) {
				l.outside[dir][resolve(catalog.Abs(name))] = true
			}
		}
	}
	return l.outside[dir], nil
}

// listIgnored finds what git ignores: it differs between clones, and may hold keys.
func (l *library) listIgnored() map[string]bool {
	ignored := map[string]bool{}
	if l.gitRoot == "" {
		return ignored
	}
	// Without git there is no such list, and nothing is left out.
	out, _ := git.Run(context.Background(), l.root, "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
	for _, name := range git.Fields(out) {
		ignored[filepath.Join(l.root, filepath.FromSlash(name))] = true
	}
	return ignored
}

// private reports whether a file beside an agent's or a skill's own is kept from it.
func (l *library) private(resolved string) bool {
	return filepath.Base(resolved) == ".env" || l.evalFiles()[resolved] || l.ignored()[resolved]
}

func (l *library) indexSkills() *skillIndex {
	index := &skillIndex{byTarget: map[*discover.Target]*skill{}}
	for _, target := range slices.Concat(l.catalog.Targets, l.catalog.Neighbours) {
		if target.Kind == discover.Skill {
			s := l.newSkill(skillName(target), target.Description, target.Body, filepath.Dir(l.catalog.Abs(target.Path)))
			s.target, index.byTarget[target] = target, s
			index.catalogue = append(index.catalogue, s)
		}
	}
	// Of several skills with one name, the one under .agents/skills stands for them.
	rank := func(s *skill) int {
		if strings.Contains(filepath.ToSlash(l.catalog.Abs(s.target.Path)), skillsFolder) {
			return 0
		}
		return 1
	}
	slices.SortStableFunc(index.catalogue, func(a, b *skill) int {
		if a.Name != b.Name {
			return cmp.Compare(a.Name, b.Name)
		}
		return cmp.Compare(rank(a), rank(b))
	})
	index.catalogue = slices.CompactFunc(index.catalogue, func(a, b *skill) bool { return a.Name == b.Name })
	return index
}

// skillName prefers the declared name: the folder of a skill at a repository's
// root is named by whoever cloned it.
func skillName(target *discover.Target) string {
	if name := target.Declared; filepath.IsLocal(name) && !strings.ContainsAny(name, `/\:`) && !strings.HasPrefix(name, ".") {
		return name
	}
	return target.Name
}

func answersTo(target *discover.Target, name string) bool {
	return strings.EqualFold(name, target.Name) || strings.EqualFold(name, target.Declared)
}

// catalogueFor returns every skill, with own in place of any other of its name.
func (l *library) catalogueFor(own *discover.Target) []*skill {
	index := l.skills()
	s := index.byTarget[own]
	if s == nil {
		return index.catalogue
	}
	i, _ := slices.BinarySearchFunc(index.catalogue, s.Name, func(other *skill, name string) int { return cmp.Compare(other.Name, name) })
	if index.catalogue[i] == s {
		return index.catalogue
	}
	return slices.Replace(slices.Clone(index.catalogue), i, i+1, s)
}

// newSkill prepares the skill at source, which is its folder or its one file.
func (l *library) newSkill(name, description, body, source string) *skill {
	s := &skill{
		Skill:     agent.Skill{Name: name, Description: description, Body: body, Path: path.Join(skillsFolder, name)},
		described: digest.Of(description),
	}
	s.files = sync.OnceValues(func() ([]workspace.File, error) { return l.listSkill(source, s.Path) })
	s.digests = sync.OnceValues(func() (recording.Inputs, error) {
		files, err := s.files()
		if err != nil {
			return nil, err
		}
		labelled := slices.Clone(files)
		for i := range labelled {
			labelled[i].Path = strings.TrimPrefix(labelled[i].Path, skillsFolder+"/")
		}
		in := recording.Inputs{}
		return in, addFiles(in, "the skill's file ", labelled)
	})
	return s
}

var evalFolders = []string{"evals", "eval", "evaluations"}

func (l *library) listSkill(source, dest string) ([]workspace.File, error) {
	top := resolve(source)
	if strings.EqualFold(filepath.Ext(source), ".md") {
		if info, err := os.Stat(top); err == nil && !info.IsDir() {
			return []workspace.File{{Path: dest + "/SKILL.md", Source: top}}, nil
		}
	}
	otherEvals, err := l.evalFilesOutside(source)
	if err != nil {
		return nil, err
	}
	return workspace.Lister{
		Within: []string{l.root, top},
		Omit: func(resolved string) bool {
			isEvals := filepath.Dir(resolved) == top && slices.Contains(evalFolders, strings.ToLower(filepath.Base(resolved)))
			isSkill := resolved == top || resolved == filepath.Join(top, "SKILL.md") // even if git ignores it
			return !isSkill && (isEvals || otherEvals[resolved] || l.private(resolved))
		},
	}.List(source, dest)
}

// stub returns a SKILL.md that has the skill's name and description, and nothing else.
func (s *skill) stub() workspace.File {
	front, _ := yaml.Marshal(struct{ Name, Description string }{s.Name, s.Description}) // two strings always encode
	return workspace.File{Path: s.Path + "/SKILL.md", Content: "---\n" + string(front) + "---\n"}
}

// A lazyTree lists a repository once. A listing that one case's deadline cut
// short is tried again for the next.
type lazyTree struct {
	mu   sync.Mutex
	tree *workspace.Tree
}

func (l *lazyTree) get(list func() (*workspace.Tree, error)) (tree *workspace.Tree, err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.tree == nil {
		l.tree, err = list()
	}
	return l.tree, err
}
