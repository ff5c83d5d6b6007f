package upkeep

import (
	"path/filepath"
	"slices"

	"github.com/evals/evals/internal/sys/repo"
	"github.com/evals/evals/internal/sys/tempdir"
	"github.com/evals/evals/internal/tape"
	"github.com/evals/evals/internal/tape/pack"
)

// addShared plans the removal of the shared files that nothing will use, given
// the new document of each recording that changes.
func (pr *Pruning) addShared(f *folder, after map[string][]byte) error {
	if len(f.shared) == 0 {
		return nil
	}
	unused, err := pack.Unused(filepath.Join(f.dir, tape.Recordings), func(file string) bool {
		_, changes := after[file]
		return changes
	})
	if err != nil || len(unused) == 0 {
		return err
	}
	// Only packing the new documents tells what they will share.
	scratch, err := tempdir.Make("prune-")
	if err != nil {
		return err
	}
	defer func() { _ = tempdir.Remove(scratch) }()
	for file, doc := range after {
		if doc == nil {
			continue
		}
		if err := pack.Update(filepath.Join(scratch, tape.Recordings, filepath.Base(file)), func([]byte, error) ([]byte, error) { return doc, nil }); err != nil {
			return err
		}
	}
	for _, file := range unused {
		// The walk did not list what lies behind a link, which others may use.
		if !slices.Contains(f.shared, file) || exists(filepath.Join(scratch, repo.Rel(f.dir, file))) {
			continue
		}
		if err := pr.add(file, "no recording uses it", nil); err != nil {
			return err
		}
	}
	return nil
}
