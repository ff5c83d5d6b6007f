package main

import (
	"cmp"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/evals/evals/cmd/evals/internal/runstore"
	"github.com/evals/evals/internal/result"
	"github.com/evals/evals/internal/result/baseline"
	"github.com/evals/evals/internal/sys/repo"
)

func (a *app) baselineCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "baseline [path...]",
		Short: "Compare the newest run with the accepted outcomes, or accept it",
		Long: `Baseline compares the newest run with .evals/baseline.json, case by case. It exits 1
if a pass has become a failure, an error or a skip, or is missing from a full run.` + pathsHelp,
	}
	format := formatFlag(cmd, "text", "json")
	reset := cmd.Flags().Bool("reset", false, "save the run as the baseline")
	return a.onRuns(cmd, func(store *runstore.Store, args []string) error {
		oneTest := cmd.Flags().Changed("test")
		if *reset {
			summaries, err := withBaseline(store, args, oneTest, baseline.Reset)
			if len(summaries) == 0 {
				return err
			}
			return cmp.Or(printEach(a, format, "folders", summaries), err)
		}
		comparisons, err := withBaseline(store, args, oneTest, baseline.Compare)
		if len(comparisons) == 0 {
			return err
		}
		regressed := slices.ContainsFunc(comparisons, func(c *baseline.Comparison) bool { return len(c.Regressions) > 0 })
		return cmp.Or(printEach(a, format, "folders", comparisons), err, exitIf(regressed, exitFailure))
	})
}

// withBaseline applies act to the newest run of each folder and test. Unless paths
// or oneTest narrow the choice, it does so for the baseline's deleted folders too.
// A run that act refuses does not hide the others: they come with the first error.
func withBaseline[T any](store *runstore.Store, paths []string, oneTest bool, act func(configBase string, run *result.Run) (T, error)) ([]T, error) {
	newest, err := store.Newest()
	if err != nil {
		return nil, err
	}
	ran := map[string][]*result.Run{} // by the folder that holds .evals
	for _, saved := range newest {
		settings, err := settingsOf(store, saved.Dir)
		if err != nil {
			return nil, err
		}
		ran[settings.Base] = append(ran[settings.Base], saved.Run)
	}
	var outcomes []T
	var refused error
	for _, base := range slices.Sorted(maps.Keys(ran)) {
		all := ran[base]
		if !oneTest && !missing(baseline.Path(base)) {
			deleted, err := deletedFolders(store, paths, base, all)
			if err != nil {
				return nil, err
			}
			all = append(all, deleted...)
		}
		for _, run := range all {
			outcome, err := act(base, run)
			if refused = cmp.Or(refused, err); err == nil {
				outcomes = append(outcomes, outcome)
			}
		}
	}
	return outcomes, refused
}

// deletedFolders returns an empty run for each entry with passes whose folder is
// gone. Any other with no run may have been left out on purpose, so it only warns.
func deletedFolders(store *runstore.Store, paths []string, configBase string, ran []*result.Run) ([]*result.Run, error) {
	root := "" // of the repository, if the folders that did not run count
	for _, run := range ran {
		// A folder that is not here is a sign of another checkout, where none is deleted.
		if dir := store.EvalDir(run.Dir); !missing(dir) && !namedIn(paths, dir) {
			root = repo.Root(dir)
		}
	}
	guarded, err := baseline.Guarded(configBase)
	var deleted []*result.Run
	for _, id := range guarded {
		folderRan := slices.ContainsFunc(ran, func(r *result.Run) bool { return r.Dir == id.Dir })
		// Tests of eval files inherit the folder's entry, so it needs no run of its own.
		covers := func(r *result.Run) bool { return r.Dir == id.Dir && (r.Test == id.Test || id.Test == "" && !r.InGo) }
		switch {
		case slices.ContainsFunc(ran, covers), !folderRan && root == "":
		case !folderRan && missing(filepath.Join(root, filepath.FromSlash(id.Dir))):
			deleted = append(deleted, &result.Run{Dir: id.Dir, Test: id.Test})
		case id.Test != "":
			store.Warnf("the baseline has passes for %s, and these results have no run of it; if the test is gone, delete its entry", id)
		default:
			store.Warnf("the baseline has passes for the folder %q, and these results have no run of it", id.Dir)
		}
	}
	return deleted, err
}

func missing(path string) bool {
	_, err := os.Stat(path)
	return errors.Is(err, fs.ErrNotExist)
}

func namedIn(paths []string, dir string) bool {
	return slices.ContainsFunc(paths, func(path string) bool {
		abs, err := filepath.Abs(path)
		return err == nil && abs == dir
	})
}
