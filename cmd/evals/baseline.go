package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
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
unless every pass there is seen to pass on the files as they are now, or if
another check fails in a known failure.` + pathsHelp,
	}
	format := formatFlag(cmd, "text", "json")
	reset := cmd.Flags().Bool("reset", false, "save the run as the baseline")
	return a.onRuns(cmd, func(store *runstore.Store, args []string) error {
		held, unrun, err := heldRuns(store, args, cmd.Flags().Changed("test") || cmd.Flags().Changed("variant"))
		if err != nil {
			return err
		}
		if *reset {
			for _, doubt := range unrun {
				store.Warnf("%v", doubt)
			}
			return a.resetBaseline(held, format)
		}
		return a.compareBaseline(cmd.Context(), store, held, unrun, format)
	})
}

// A heldRun is a run, and the folder that holds its baseline's .evals.
type heldRun struct {
	*runstore.Saved
	base string
}

// resetBaseline does not let a run that is refused hold back the others.
func (a *app) resetBaseline(held []heldRun, format *format) error {
	var summaries []*baseline.Summary
	var refused []error
	for _, run := range held {
		if run.Mixed {
			refused = append(refused, fmt.Errorf("the shards of %s are not of one run: %s", run.Identity(), run.Partial))
		} else if summary, err := baseline.Reset(run.base, run.Run); err != nil {
			refused = append(refused, err)
		} else {
			summaries = append(summaries, summary)
		}
	}
	return printVerdict(a, format, "folders", summaries, baseline.ShowSummaries, refused)
}

func (a *app) compareBaseline(ctx context.Context, store *runstore.Store, held []heldRun, unrun []error, format *format) error {
	var comparisons []*baseline.Comparison
	var doubts []error
	var cases []*result.Case
	regressed := false
	for _, run := range held {
		doubts = append(doubts, store.Doubt(ctx, run.Saved))
		whole := store.Completed(ctx, run.Saved)
		cases = append(cases, whole.Cases...)
		c, err := baseline.Compare(run.base, whole)
		if err != nil {
			doubts = append(doubts, err)
			continue
		}
		if c.Unseen > 0 && run.Partial == result.Filtered {
			doubts = append(doubts, fmt.Errorf("no run of %s on the files as they are has %d of the baseline's passes: run all of its evals", c.Identity, c.Unseen))
		}
		comparisons, regressed = append(comparisons, c), regressed || len(c.Regressions) > 0
	}
	if result.EvaluatedNone(cases) && slices.ContainsFunc(comparisons, func(c *baseline.Comparison) bool { return c.HeldBack > 0 }) {
		doubts = append(doubts, errors.New("no case was evaluated; EVALS_ALL=1 runs the suites that are manual or test data"))
	}
	return cmp.Or(printVerdict(a, format, "folders", comparisons, baseline.ShowComparisons, append(doubts, unrun...)), exitIf(regressed, exitFailure))
}

// heldRuns returns the newest run of each identity. Unless paths or flags have
// narrowed the choice, it also accounts for the baseline's other entries.
func heldRuns(store *runstore.Store, paths []string, narrowed bool) (held []heldRun, unrun []error, err error) {
	newest, err := store.Newest()
	if err != nil {
		return nil, nil, err
	}
	ran := map[string][]*runstore.Saved{} // by the folder that holds .evals
	for _, saved := range store.Nearest(store.Standing(newest)) {
		settings, err := settingsOf(store, saved.Dir)
		if err != nil {
			return nil, nil, err
		}
		ran[settings.Base] = append(ran[settings.Base], saved)
	}
	for _, base := range slices.Sorted(maps.Keys(ran)) {
		all := ran[base]
		if !narrowed && !missing(baseline.Path(base)) {
			guarded, err := baseline.Guarded(base)
			if err != nil {
				return nil, nil, err
			}
			deleted, doubts := withoutRuns(store, paths, guarded, all)
			all, unrun = append(all, deleted...), append(unrun, doubts...)
		}
		for _, saved := range all {
			held = append(held, heldRun{saved, base})
		}
	}
	return held, unrun, nil
}

// withoutRuns sorts the guarded entries that did not run: an empty run for each
// whose folder is gone, and an error for each other.
func withoutRuns(store *runstore.Store, paths []string, guarded []result.Identity, ran []*runstore.Saved) (deleted []*runstore.Saved, unrun []error) {
	root := "" // of the repository, if the folders that did not run count
	for _, run := range ran {
		// A folder that is not here is a sign of another checkout, where none is deleted.
		if dir := store.EvalDir(run.Dir); !missing(dir) && !namedIn(paths, dir) {
			root = repo.Root(dir)
		}
	}
	for _, id := range guarded {
		folderRan := slices.ContainsFunc(ran, func(r *runstore.Saved) bool { return r.Dir == id.Dir })
		covers := func(r *runstore.Saved) bool { return baseline.Covers(r.Run, id) }
		switch {
		case slices.ContainsFunc(ran, covers), !folderRan && root == "":
		case !folderRan && missing(filepath.Join(root, filepath.FromSlash(id.Dir))):
			deleted = append(deleted, &runstore.Saved{Run: &result.Run{Dir: id.Dir, Test: id.Test, Variant: id.Variant}})
		case id.Variant != "":
			unrun = append(unrun, fmt.Errorf("the baseline has passes for %s, and these results have no run of it; run it too, or pick another with --variant", id))
		case id.Test != "":
			unrun = append(unrun, fmt.Errorf("the baseline has passes for %s, and these results have no run of it; if the test is gone, delete its entry", id))
		default:
			unrun = append(unrun, fmt.Errorf("the baseline has passes for the folder %q, and these results have no run of it; run it too, or name the folders to compare", id.Dir))
		}
	}
	return deleted, unrun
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
