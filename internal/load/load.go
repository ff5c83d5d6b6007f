// Package load walks a folder, offers each file to a list of readers, and works
// out which target owns each suite. Each format is a package below it.
package load

import (
	"cmp"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/evals/evals/assert"
	"github.com/evals/evals/internal/load/claudeplugin"
	"github.com/evals/evals/internal/load/custom"
	"github.com/evals/evals/internal/load/source"
	"github.com/evals/evals/internal/load/spec"
	"github.com/evals/evals/internal/sys/parallel"
	"github.com/evals/evals/internal/sys/private"
	"github.com/evals/evals/internal/text/order"
	"github.com/evals/evals/internal/text/plain"
)

// Options mirror discover.Options, which describes them.
type Options struct {
	Ignore     []string
	IgnoreBase string
	Matchers   map[string]func(value string) (assert.Matcher, error)
	Readers    []custom.Reader
	NoteKeys   []string
	PassEnv    []string
}

// Load implements discover.Load.
func Load(path string, opts Options) (*spec.Catalog, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	dir, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	c := source.Tree{Catalog: &spec.Catalog{Dir: dir}}
	if !info.IsDir() {
		c.Dir, c.File = filepath.Dir(dir), filepath.Base(dir)
	}
	c.Root = rootFor(c.Dir)
	if opts.IgnoreBase, err = filepath.Abs(cmp.Or(opts.IgnoreBase, c.Dir)); err != nil {
		return nil, err
	}
	opts.Ignore = validGlobs(c, opts.Ignore)

	l := newLoader(c, &opts)
	if info.IsDir() {
		found := l.walk(c.Dir)
		c.Problems = append(c.Problems, found.problems...)
		l.load(found.targets, found.candidates)
		c.Projects = slices.DeleteFunc(found.projects, func(dir string) bool { return l.fixtures.covers(c.Abs(dir)) })
	} else {
		l.load(nil, []candidate{{path: c.File, claims: l.claimsOn(source.Location{Dir: ".", Name: c.File, InEvals: true})}})
	}
	l.addNeighbours()
	return c.Catalog, nil
}

func validGlobs(c source.Tree, globs []string) (valid []string) {
	for _, glob := range globs {
		if doublestar.ValidatePattern(glob) {
			valid = append(valid, strings.TrimPrefix(path.Clean(glob), "/"))
		} else {
			c.Problems = append(c.Problems, spec.Errorf(".", 1, "the ignore pattern %s has an unpaired bracket or brace", plain.Quote(glob, 200)))
		}
	}
	return valid
}

// A loader turns what a walk found into a catalog. Files are read side by side.
type loader struct {
	catalog source.Tree
	options *Options
	readers []source.Reader
	private *private.Rule

	index      *index        // of the loaded folder
	repository func() *index // of the whole repository, made on first use
	ids        map[string]*spec.Target
	fixtures   pathSet
	read       sync.Map // path to *Target
}

func newLoader(c source.Tree, opts *Options) *loader {
	return &loader{catalog: c, options: opts, readers: readersFor(c, opts), private: private.New(c.Root), fixtures: pathSet{}}
}

func (l *loader) load(files []targetFile, candidates []candidate) {
	c := l.catalog
	targets, aliases := l.readTargets(files)
	l.setTargets(targets, aliases, candidates)
	candidates = slices.DeleteFunc(candidates, func(file candidate) bool {
		return file.results != "" && l.LoadedSkill(file.results, file.path) == nil && !claudeplugin.IsCase(c.Abs(file.path))
	})
	order.By(candidates, func(c candidate) string { return c.path })
	readings := parallel.Map(candidates, l.readCandidate)

	var suites []*spec.Suite
	for _, r := range readings {
		suites = append(suites, r.Suites...)
	}
	l.markFixtures(suites)
	isFixture := func(t *spec.Target) bool { return l.fixtures.covers(c.Abs(t.Path)) }
	if slices.ContainsFunc(targets, isFixture) {
		// A skill that turned out to be a fixture may have swayed who owns what.
		l.setTargets(slices.DeleteFunc(targets, isFixture), aliases, candidates)
		readings = parallel.Map(candidates, l.readCandidate)
	}
	for i, r := range readings {
		if len(r.Suites)+len(r.Problems) > 0 && !l.fixtures.covers(c.Abs(candidates[i].path)) {
			c.Suites, c.Problems = append(c.Suites, r.Suites...), append(c.Problems, r.Problems...)
		}
	}
}

// readTargets reads each target once. A file that is a link to another target
// is returned as an alias of it.
func (l *loader) readTargets(files []targetFile) (targets []*spec.Target, aliases map[string]*spec.Target) {
	targets, aliases = parallel.Map(files, l.target), map[string]*spec.Target{}
	if slices.ContainsFunc(files, func(file targetFile) bool { return file.linked }) {
		first := map[string]*spec.Target{}
		for _, linked := range []bool{false, true} {
			for i, file := range files {
				if file.linked != linked {
					continue
				}
				if resolved, err := filepath.EvalSymlinks(l.catalog.Abs(file.path)); err == nil && first[resolved] != nil {
					aliases[file.path] = first[resolved]
				} else if err == nil {
					first[resolved] = targets[i]
				}
			}
		}
	}
	targets = slices.DeleteFunc(targets, func(t *spec.Target) bool { return aliases[t.Path] != nil })
	slices.SortFunc(targets, byTargetPath)
	return targets, aliases
}

func (l *loader) setTargets(targets []*spec.Target, aliases map[string]*spec.Target, candidates []candidate) {
	c := l.catalog
	c.Targets, l.ids = targets, map[string]*spec.Target{}
	assignIDs(c, targets, l.ids)
	l.index, l.repository = newIndex(c, targets, candidates), sync.OnceValue(l.indexRepository)
	for file, t := range aliases {
		if t.Kind == spec.Skill {
			l.index.skillAt[c.FolderOf(file)] = t
		}
	}
}

func byTargetPath(a, b *spec.Target) int { return strings.Compare(a.Path, b.Path) }
