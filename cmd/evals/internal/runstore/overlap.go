package runstore

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/evals/evals/internal/result/runs"
	"github.com/evals/evals/internal/sys/repo"
)

// An overlap is a run of a folder above or below one that was asked for. It has
// some of the same cases, as "evals run" at the root has those of go test in evals.
type overlap struct {
	runs.Entry
	folder string // as the user would type it
}

// findOverlaps notes the runs around dir. They only add to messages, so what
// cannot be read is passed over.
func (s *Store) findOverlaps(dir, results string) {
	abs, err := filepath.Abs(dir)
	if err != nil {
		return
	}
	root := repo.Root(abs)
	around := newStore()
	if results != "" {
		_ = around.addFolder(results)
	}
	_, _ = around.addTree(abs, 0)
	for above := abs; above != root && repo.Contains(root, above); {
		above = filepath.Dir(above)
		_ = around.addFolder(filepath.Join(above, runs.DefaultFolder))
	}
	cwd, _ := os.Getwd() // without one, the folder stays absolute
	for _, r := range around.records {
		other := filepath.Join(root, filepath.FromSlash(r.Dir))
		if isEvalRun(r) && !r.InGo && r.path != "" && other != abs && (repo.Contains(abs, other) || repo.Contains(other, abs)) {
			s.overlaps = append(s.overlaps, overlap{r.Entry, filepath.FromSlash(repo.Rel(cwd, other))})
		}
	}
}

// overlapHint points to the newest overlap, if it is newer than all the runs
// of eval files in sets.
func (s *Store) overlapHint(sets [][]*record) string {
	if len(s.overlaps) == 0 {
		return ""
	}
	newest := slices.MaxFunc(s.overlaps, func(a, b overlap) int { return a.Date.Compare(b.Date) })
	if slices.ContainsFunc(sets, func(set []*record) bool { return !set[0].InGo && !newest.Date.After(set[0].Date) }) {
		return ""
	}
	return fmt.Sprintf("the newest run was of the folder %q: give that path to use it", newest.folder)
}
