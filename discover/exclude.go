package discover

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/evals/evals/internal/sys/repo"
)

// Folders with one of these words in their name hold material for tests.
var fixtureWords = slices.Concat(evalWords, []string{"fixture", "fixtures", "testdata", "test", "tests", "testing", "samples", "examples"})

// A pathSet holds absolute paths of files and folders.
type pathSet map[string]bool

// covers reports whether the set has file or a folder above it.
func (set pathSet) covers(file string) bool {
	for ; len(set) > 0 && file != filepath.Dir(file); file = filepath.Dir(file) {
		if set[file] {
			return true
		}
	}
	return false
}

// markFixtures makes inert whatever the suites use as a fixture. Outer suites
// go first, since a suite inside a fixture has no say.
func (l *loader) markFixtures(suites []*Suite) {
	suites = slices.Clone(suites)
	slices.SortStableFunc(suites, func(a, b *Suite) int {
		return cmp.Compare(strings.Count(a.Path, "/"), strings.Count(b.Path, "/"))
	})
	for _, suite := range suites {
		used := filesUsedBy(suite)
		if len(used) == 0 || l.inert.covers(l.catalog.Abs(suite.Path)) {
			continue
		}
		for _, file := range used {
			if file = l.catalog.Abs(file); !l.inert[file] && l.isOnlyFixture(file, suite) {
				l.inert[file] = true
			}
		}
	}
}

func filesUsedBy(suite *Suite) (files []string) {
	for _, rubric := range suite.Rubrics {
		files = append(files, rubric.Path)
	}
	for i := range suite.Cases {
		for _, fixture := range suite.Cases[i].Fixtures {
			if fixture.From != "" {
				files = append(files, fixture.From)
			}
		}
		if meta := suite.Cases[i].Meta; meta != nil {
			files = append(files, meta.Files...)
		}
	}
	return files
}

// isOnlyFixture tells test material from a real skill or command that a case
// also copies into its workspace, which must stay a target.
func (l *loader) isOnlyFixture(file string, suite *Suite) bool {
	c := l.catalog
	own := c.Abs(suite.Path)
	if repo.Contains(file, own) || suite.Target != nil && repo.Contains(file, c.Abs(suite.Target.Path)) {
		return false
	}
	home := filepath.Dir(own)
	if suite.Target != nil && suite.Target.Kind == Skill && repo.Contains(c.folderOf(suite.Target.Path), own) {
		home = c.folderOf(suite.Target.Path)
	}
	if home != c.Root && repo.Contains(home, file) || filepath.Dir(file) == home && l.index.skillAt[file] == nil && formatOf(file) > unreadFormat {
		return true
	}
	for dir := file; len(dir) > len(c.Root); dir = filepath.Dir(dir) {
		name := filepath.Base(dir)
		if l.index.skillAt[dir] == nil && len(nameWords(name)) <= 2 && nameHas(name, fixtureWords) {
			return true
		}
	}
	return false
}
