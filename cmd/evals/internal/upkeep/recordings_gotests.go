package upkeep

import (
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/evals/evals/internal/sys/gosource"
	"github.com/evals/evals/internal/tape"
)

// goTests are the tests of one package, and the recordings in its testdata.
type goTests struct {
	dir      string
	recorded []tape.Header
	source   func() (*gosource.Package, error)
	// unrecorded lists the tests that may record, and have no recording.
	unrecorded func() []string
}

func newGoTests(dir string, recorded []tape.Header) *goTests {
	g := &goTests{dir: dir, recorded: recorded}
	g.source = sync.OnceValues(func() (*gosource.Package, error) { return gosource.Tests(filepath.Dir(dir)) })
	g.unrecorded = sync.OnceValue(func() []string {
		pkg, _ := g.source() // fateOf has checked
		return slices.DeleteFunc(pkg.Recorders(), func(test string) bool {
			return slices.ContainsFunc(recorded, func(h tape.Header) bool { return h.Test == test })
		})
	})
	return g
}

// fateOf judges the recording of a Go test. A subtest's name may be made at run
// time, so only a function's absence proves anything.
func (g *goTests) fateOf(h tape.Header) fate {
	pkg, err := g.source()
	switch {
	case filepath.Base(g.dir) != "testdata" || !gosource.IsTest(h.Test):
		return spared("there is no telling which test function %q belongs to; delete the recording if that test is gone", h.Test)
	case err != nil:
		return spared("its package does not parse: %v", err)
	case pkg.Declares(h.Test) && (h.Case == "" || spells(pkg, h.Case)):
		return fate{}
	case pkg.Declares(h.Test):
		return spared("no string in the package spells %q, but %s may make the name as it runs; delete the recording if that subtest is gone", h.Case, h.Test)
	case len(g.unrecorded()) > 0:
		return spared("%s is gone, but may now be %s, which has no recording and would replay this one; a record run moves it, free", h.Test, g.unrecorded()[0])
	case h.Case != "" && spells(pkg, h.Case) && !slices.ContainsFunc(g.recorded, func(r tape.Header) bool { return r.Case == h.Case && pkg.Declares(r.Test) }):
		// The subtest has moved, or its renamed test was recorded only in part.
		return spared("%s is gone, but the package still spells %q, which has no other recording; a record run moves it, free", h.Test, h.Case)
	}
	return goes(h.Test + " is gone")
}

func spells(pkg *gosource.Package, name string) bool {
	name = strings.Map(func(r rune) rune { // a case of RunCases is recorded as it is written
		if unicode.IsSpace(r) {
			return '_'
		}
		return r
	}, name)
	return !slices.ContainsFunc(strings.Split(name, "/"), func(subtest string) bool { return !pkg.Spells(subtest) })
}
