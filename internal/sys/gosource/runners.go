package gosource

import (
	"path/filepath"
	"slices"
	"strings"
)

// Runners lists, in order, the tests that may reach evaltest.Run or
// evaltest.RunCases, themselves or through another package of their module.
func (p *Package) Runners() (tests []string) {
	m, _ := moduleOf(p.dir) // with no module, every package is another's
	helpers := slices.DeleteFunc(p.helpers(), func(path string) bool {
		_, ours := m.folderOf(path)
		return !ours
	})
	runs := p.uses.reach(append(helpers, library+"/evaltest.Run", library+"/evaltest.RunCases")...)
	for name := range p.declared {
		if IsTest(name) && strings.HasPrefix(name, "Test") && runs[name] {
			tests = append(tests, name)
		}
	}
	slices.Sort(tests)
	return tests
}

// MayName reports whether a path in the package could lead to dir, which is
// beside it: one that climbs, and then stops or turns towards dir.
func (p *Package) MayName(dir string) bool {
	way, _ := filepath.Rel(p.dir, dir) // both are absolute
	for step := range strings.SplitSeq(filepath.ToSlash(way), "/") {
		if step != ".." {
			return p.runsAbove || p.spelled[".."] && p.spelled[subtestName(step)]
		}
	}
	return true
}
