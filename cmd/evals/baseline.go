package main

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/evals/evals/internal/result"
	"github.com/evals/evals/internal/result/baseline"
	"github.com/evals/evals/internal/result/runs"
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
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		return a.withRuns(args, func(store *runs.Store) error {
			if *reset {
				receipts, err := withBaseline(store, args, baseline.Reset)
				if err != nil {
					return err
				}
				return printEach(a, format, "folders", receipts)
			}
			comparisons, err := withBaseline(store, args, baseline.Compare)
			if err != nil {
				return err
			}
			regressed := slices.ContainsFunc(comparisons, func(c *baseline.Comparison) bool { return len(c.Regressions) > 0 })
			return cmp.Or(printEach(a, format, "folders", comparisons), exitIf(regressed, exitFailure))
		})
	}
	return cmd
}

// withBaseline applies act to the newest run of each folder. Unless paths name
// those folders, it does so for the baseline's deleted folders too.
func withBaseline[T any](store *runs.Store, paths []string, act func(configBase string, run *result.Run) (T, error)) ([]T, error) {
	newest, err := store.Newest()
	if err != nil {
		return nil, err
	}
	outcomes := make([]T, len(newest))
	roots := map[string]string{} // of the repository, by the folder that holds .evals
	var ran []string
	for i, saved := range newest {
		settings, err := settingsOf(store, saved.Dir)
		if err != nil {
			return nil, err
		}
		if outcomes[i], err = act(settings.Base, saved.Run); err != nil {
			return nil, err
		}
		ran = append(ran, saved.Dir)
		// A folder that is not here is a sign of another checkout, where none is deleted.
		if dir := store.EvalDir(saved.Dir); !missing(dir) && !namedIn(paths, dir) {
			roots[settings.Base] = repo.Root(dir)
		}
	}
	for _, base := range slices.Sorted(maps.Keys(roots)) {
		deleted, err := deletedFolders(store, base, roots[base], ran)
		if err != nil {
			return nil, err
		}
		for _, dir := range deleted {
			outcome, err := act(base, &result.Run{Dir: dir})
			if err != nil {
				return nil, err
			}
			outcomes = append(outcomes, outcome)
		}
	}
	return outcomes, nil
}

// deletedFolders returns the folders with passes in the baseline that neither ran
// nor exist. One that exists may have been left out on purpose, so it only warns.
func deletedFolders(store *runs.Store, configBase, root string, ran []string) ([]string, error) {
	guarded, err := baseline.Guarded(configBase)
	var deleted []string
	for _, dir := range guarded {
		switch {
		case slices.Contains(ran, dir):
		case missing(filepath.Join(root, filepath.FromSlash(dir))):
			deleted = append(deleted, dir)
		default:
			store.Warnings = append(store.Warnings, fmt.Sprintf("the baseline has passes for the folder %q, and these results have no run of it", dir))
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
