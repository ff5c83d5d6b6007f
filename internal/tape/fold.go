package tape

import (
	"fmt"
	"hash/crc32"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/evals/evals/internal/text/digest"
)

// Every skill's recordings depend on every skill, so listings of them would grow
// with the square of their number. A long one is therefore folded to a fixed
// size: its digest, which decides, its length, and a grid of checksums.
//
// Each name has one cell in each row. A name all of whose cells differ is most
// likely one that changed, which is all that the grid is for.
const (
	longestListing = 24
	rows, cells    = 4, 16
	foldedPrefix   = "folded "
)

var foldedKinds = []Kind{Descriptions, SkillFiles, Executables}

// lastFolded saves each case of a run from folding the same listing.
var lastFolded sync.Map // of [2]string, by Kind

// folded returns the inputs as they are stored.
func (in Inputs) folded() Inputs {
	stored := maps.Clone(in)
	for _, kind := range foldedKinds {
		if last, ok := lastFolded.Load(kind); ok && last.([2]string)[0] == in[kind] {
			stored[kind] = last.([2]string)[1]
		} else if strings.Count(in[kind], "\n") >= longestListing {
			stored[kind] = fold(in[kind])
			lastFolded.Store(kind, [2]string{in[kind], stored[kind]})
		}
	}
	return stored
}

func fold(text string) string {
	var grid [rows * cells]byte
	l := listingOf(text)
	for name, sum := range l {
		for _, cell := range cellsOf(name) {
			grid[cell] ^= byte(crc32.ChecksumIEEE([]byte(digest.Of(name, sum))))
		}
	}
	return fmt.Sprintf("%s%s %d %x", foldedPrefix, digest.Of(text), len(l), grid)
}

func cellsOf(name string) (of [rows]int) {
	for row, hex := range digest.Of(name)[:rows] {
		of[row] = row*cells + strings.IndexRune("0123456789abcdef", hex)
	}
	return of
}

// foldedChanges says how the listing now differs from a folded one.
func (k Kind) foldedChanges(folded, now string) (changes []string) {
	var was, is struct {
		sum, grid string
		length    int
	}
	_, _ = fmt.Sscanf(folded, foldedPrefix+"%s %d %s", &was.sum, &was.length, &was.grid) // a damaged one differs all over
	_, _ = fmt.Sscanf(fold(now), foldedPrefix+"%s %d %s", &is.sum, &is.length, &is.grid)
	if was == is {
		return nil
	}
	same := func(cell int) bool {
		return len(was.grid) != len(is.grid) || was.grid[2*cell:][:2] == is.grid[2*cell:][:2]
	}
	verb := " changed"
	if is.length > was.length {
		verb = " is new, or changed"
	}
	for name := range listingOf(now) {
		if of := cellsOf(name); !slices.ContainsFunc(of[:], same) {
			changes = append(changes, kinds[k].label+name+verb)
		}
	}
	if len(changes) == 0 || is.length < was.length {
		changes = append(changes, "the skills on offer changed")
	}
	return changes
}
