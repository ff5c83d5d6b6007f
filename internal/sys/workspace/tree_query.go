package workspace

import (
	"fmt"
	"iter"
	"slices"
	"sort"
	"strings"
	"sync"

	"github.com/evals/evals/internal/text/digest"
)

// place returns where in the files name is, or would be.
func (t *Tree) place(name string) int {
	return sort.Search(len(t.files), func(i int) bool { return t.files[i].Path >= name })
}

// span returns the places of the files below dir, and how their paths start.
func (t *Tree) span(dir string) (from, to int, prefix string) {
	if dir == "." {
		return 0, len(t.files), ""
	}
	return t.place(dir + "/"), t.place(dir + "0"), dir + "/" // "0" follows the slash
}

// Paths returns the files below dir in order, with forward slashes.
func (t *Tree) Paths(dir string) (paths []string) {
	for i, to, _ := t.span(dir); i < to; i++ {
		if t.has(i) {
			paths = append(paths, t.files[i].Path)
		}
	}
	return paths
}

// Entries yields the path of each file and folder directly in dir, and whether it is a folder.
func (t *Tree) Entries(dir string) iter.Seq2[string, bool] {
	return func(yield func(string, bool) bool) {
		for i, to, prefix := t.span(dir); i < to; i++ {
			if !t.has(i) {
				continue
			}
			name := t.files[i].Path
			end := strings.IndexByte(name[len(prefix):], '/')
			if end >= 0 {
				name = name[:len(prefix)+end]
				i = t.place(name+"0") - 1
			}
			if !yield(name, end >= 0) {
				return
			}
		}
	}
}

// Digest fingerprints a file, or returns "" if there is none. It is read once in a run.
func (t *Tree) Digest(name string) (string, error) {
	if i := t.place(name); i < len(t.files) && t.files[i].Path == name && t.has(i) {
		return t.files[i].digest()
	}
	return "", nil
}

// DigestUnder fingerprints the paths and content of the files below dir, once
// in a run for all the trees that have the same ones.
func (t *Tree) DigestUnder(dir string) (string, error) {
	from, to, _ := t.span(dir)
	first, _ := slices.BinarySearch(t.left, from)
	last, _ := slices.BinarySearch(t.left, to)
	once, _ := t.sums.LoadOrStore(fmt.Sprint(from, to, t.left[first:last]), sync.OnceValues(func() (string, error) {
		var parts []string
		for i := from; i < to; i++ {
			if !t.has(i) {
				continue
			}
			sum, err := t.files[i].digest()
			if err != nil {
				return "", err
			}
			parts = append(parts, t.files[i].Path, sum)
		}
		return digest.Of(parts...), nil
	}))
	return once.(func() (string, error))()
}
