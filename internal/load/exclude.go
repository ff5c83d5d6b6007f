package load

import (
	"cmp"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/evals/evals/internal/load/layout"
	"github.com/evals/evals/internal/load/spec"
	"github.com/evals/evals/internal/sys/repo"
)

var (
	dataFolders = []string{"test_data", "resources"}
	leftOut     = slices.Concat(layout.OutputFolders, dataFolders, []string{".git", "node_modules", "vendor"})
)

// Inside an evals folder, these hold old results.
var resultFolders = []string{"history", "runs", "results", "workspace"}

// Folders with one of these words in their name hold material for tests.
var fixtureWords = slices.Concat(layout.EvalWords, []string{"fixture", "fixtures", "testdata", "test", "tests", "testing", "samples", "examples"})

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

// markFixtures excludes from the catalog whatever the suites use as a fixture. Outer suites
// go first, since a suite inside a fixture must exclude nothing.
func (l *loader) markFixtures(suites []*spec.Suite) {
	suites = slices.Clone(suites)
	slices.SortStableFunc(suites, func(a, b *spec.Suite) int {
		return cmp.Compare(strings.Count(a.Path, "/"), strings.Count(b.Path, "/"))
	})
	for _, suite := range suites {
		used := spec.FilesUsedBy(suite)
		if len(used) == 0 || l.fixtures.covers(l.catalog.Abs(suite.Path)) {
			continue
		}
		for _, file := range suite.Datasets {
			l.fixtures[l.catalog.Abs(file)] = true
		}
		for _, file := range used {
			if slices.Contains(suite.Uses, file) && slices.ContainsFunc(l.catalog.Targets, func(t *spec.Target) bool { return t.Path == file }) {
				continue // a skill is no less one for being quoted in a prompt
			}
			if file = l.catalog.Abs(file); !l.fixtures[file] && l.isOnlyFixture(file, suite) {
				l.fixtures[file] = true
			}
		}
	}
}

// isOnlyFixture tells test material from a real skill or command that a case
// also copies into its workspace, which must stay a target.
func (l *loader) isOnlyFixture(file string, suite *spec.Suite) bool {
	c := l.catalog
	own := c.Abs(suite.Path)
	if repo.Contains(file, own) || suite.Target != nil && repo.Contains(file, c.Abs(suite.Target.Path)) {
		return false
	}
	home := filepath.Dir(own)
	if suite.Target != nil && suite.Target.Kind == spec.Skill && repo.Contains(c.FolderOf(suite.Target.Path), own) {
		home = c.FolderOf(suite.Target.Path)
	}
	if home != c.Root && repo.Contains(home, file) || filepath.Dir(file) == home && l.index.skillAt[file] == nil && layout.FormatOf(file) > layout.Unsupported {
		return true
	}
	for dir := file; len(dir) > len(c.Root); dir = filepath.Dir(dir) {
		name := filepath.Base(dir)
		if l.index.skillAt[dir] == nil && len(layout.Words(name)) <= 2 && layout.HasWord(name, fixtureWords) {
			return true
		}
	}
	return false
}

// isResultsFolder is true of _runs and eval-results, and not of git-history.
func isResultsFolder(name string, inEvals bool) bool {
	words := layout.Words(name)
	return (len(words) == 1 && inEvals || len(words) == 2 && slices.Contains(layout.EvalWords, words[0])) &&
		slices.Contains(resultFolders, words[len(words)-1])
}

// isTemplate is true of template, templates and _TEMPLATE.
func isTemplate(name string) bool {
	name = strings.ToLower(strings.Trim(name, "_."))
	return name == "template" || name == "templates"
}

// isTemplateOrSchema is true of TEMPLATE.json, evals.template.json and evals.schema.json.
func isTemplateOrSchema(name string) bool {
	stem := strings.ToLower(layout.Stem(name))
	last := stem[strings.LastIndexByte(stem, '.')+1:]
	return isTemplate(last) || last == "schema" || strings.HasSuffix(stem, "template") && layout.HasWord(stem, layout.EvalWords)
}

// isTemplateOrScratch is true of templates, and of the scratch folder that a
// benchmark of some skill leaves behind.
func isTemplateOrScratch(p folderInfo, name string, entries []fs.DirEntry, isSkill bool) bool {
	if isTemplate(name) {
		return !isSkill || name[0] == '_' || path.Base(path.Dir(p.path)) != "skills"
	}
	skill, scratch := strings.CutSuffix(p.real, "-workspace")
	return scratch && !isSkill && (layout.Exists(skill, layout.SkillFile) ||
		slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return strings.HasPrefix(e.Name(), "iteration-") }))
}
