package agents

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/evals/evals/internal/sys/gosource"
	"github.com/evals/evals/internal/sys/repo"
	"github.com/evals/evals/internal/tape"
	"github.com/evals/evals/internal/text/digest"
)

var startingPath = filepath.SplitList(os.Getenv("PATH"))

// stubs are the scripts on PATH that are part of the test, and not of the machine.
type stubs struct {
	// added are in folders that the test put there.
	added tape.Listing
	// inherited are the repository's, which another machine's PATH may lack.
	inherited tape.Listing
}

func (r *recorder) programs() stubs {
	s := stubs{tape.Listing{}, tape.Listing{}}
	if r.task.TriggerOnly || !r.task.Shell && !r.Opaque {
		return s
	}
	root := repo.Root(gosource.Here)
	for _, dir := range slices.Backward(filepath.SplitList(os.Getenv("PATH"))) { // so that the first wins
		switch {
		case !slices.Contains(startingPath, dir):
			addScripts(s.added, dir)
		case repo.Contains(root, dir) && !installed(dir):
			addScripts(s.inherited, dir)
		}
	}
	delete(s.added, r.Name) // the agent's own CLI need not be there for a replay
	return s
}

// installed reports whether dir is a package manager's, whose scripts name this machine's paths.
func installed(dir string) bool {
	_, err := os.Stat(filepath.Join(dir, "..", "pyvenv.cfg"))
	return err == nil || strings.Contains(dir, "node_modules")
}

func addScripts(scripts tape.Listing, dir string) {
	const largest = 1 << 20
	entries, _ := os.ReadDir(dir) // a shell passes over such a folder too
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || info.Size() > largest {
			continue
		}
		if data, err := os.ReadFile(path); err == nil && strings.HasPrefix(string(data), "#!") {
			scripts[entry.Name()] = digest.Of(strings.ReplaceAll(string(data), dir, ""))
		}
	}
}
