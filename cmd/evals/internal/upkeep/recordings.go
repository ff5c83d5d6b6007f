package upkeep

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/evals/evals/discover"
	"github.com/evals/evals/internal/engine"
	"github.com/evals/evals/internal/sys/repo"
	"github.com/evals/evals/internal/tape"
)

// A usage says which of an eval file's recordings are wanted.
type usage struct {
	keys, freed []string
	// unsure is set if the file has a mistake, which may hide a case or change its name.
	unsure bool
}

func usageOf(suite *discover.Suite, stripped bool) usage {
	_, unsure := firstError(suite.Problems)
	u := usage{keys: engine.RecordingKeys(suite), unsure: unsure || slices.ContainsFunc(suite.Cases, func(c discover.Case) bool {
		_, found := firstError(c.Problems)
		return found
	})}
	if stripped {
		rest := *suite
		rest.Cases = keep(slices.Clone(suite.Cases), func(c discover.Case) bool { return !c.Generated })
		u.freed, u.keys = u.keys, engine.RecordingKeys(&rest)
		u.unsure = u.unsure && len(rest.Cases) > 0
	}
	return u
}

// addRecordings plans the deletion of each recording that is surely unused.
// They were paid for, so any doubt spares them.
func (pr *Pruning) addRecordings(c *discover.Catalog, scope string, stripped map[*discover.Suite]bool) error {
	usages := map[string]usage{}
	for _, suite := range c.Suites {
		usages[c.Abs(suite.Path)] = usageOf(suite, stripped[suite])
	}
	files, err := recordingsIn(scope)
	if err != nil {
		return err
	}
	for _, file := range files {
		data, err := os.ReadFile(file)
		if err != nil {
			return err
		}
		name := repo.Rel(c.Dir, file)
		remove := func(reason string) {
			pr.Edits = append(pr.Edits, Edit{Path: name, Action: Delete, Reason: reason, before: data})
		}
		h, ours := tape.ReadHeader(file)
		evalFile, key := h.EvalFile(file), h.Case
		_, missing := os.Lstat(evalFile)
		switch u, read := usages[evalFile]; {
		case !ours:
			pr.Spared = append(pr.Spared, name+": it is not a recording that this release can read")
		case h.Test != "":
		case errors.Is(missing, fs.ErrNotExist):
			remove("its eval file is gone")
		case !read || slices.Contains(u.keys, key): // a file that is inert here may be run by its name
		case slices.Contains(u.freed, key):
			remove("its case goes too")
		case u.unsure:
			pr.Spared = append(pr.Spared, name+": its eval file has an error, which may hide its case; see evals check")
		default:
			remove("no case uses it")
		}
	}
	return nil
}

// recordingsIn follows no link.
func recordingsIn(scope string) (files []string, err error) {
	err = filepath.WalkDir(scope+string(filepath.Separator), func(file string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil: // what cannot be read is not deleted
			return fs.SkipDir
		case entry.IsDir() && slices.Contains([]string{".git", "node_modules", "vendor"}, entry.Name()):
			return fs.SkipDir
		case entry.Type().IsRegular() && filepath.Base(filepath.Dir(file)) == tape.Recordings && strings.HasSuffix(file, ".json"):
			files = append(files, file)
		}
		return nil
	})
	return files, err
}
