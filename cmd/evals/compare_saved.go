package main

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/evals/evals/cmd/evals/internal/compare"
	"github.com/evals/evals/cmd/evals/internal/regrade"
	"github.com/evals/evals/cmd/evals/internal/runstore"
	"github.com/evals/evals/internal/project"
	"github.com/evals/evals/internal/result"
)

// savedAt returns the newest runs at path. They were asked for, so that they are
// out of date is said, and is no error.
func (f sideFinder) savedAt(ctx context.Context, name, path string) (*compare.Side, error) {
	side := &compare.Side{Name: name}
	// EVALS_RESULTS would make every folder of evals stand for the same runs.
	store, err := runstore.Open([]string{path}, "")
	if err != nil {
		return nil, err
	}
	newest, err := store.Newest()
	for _, saved := range newest {
		addSaved(side, "a saved run", saved.Run)
		if dir := store.EvalDir(saved.Dir); isFolder(dir) {
			if why := project.Outdated(ctx, dir, saved.Run); why != "" {
				side.Doubts = append(side.Doubts, "it is out of date: "+why)
			}
		}
	}
	side.Doubts = append(side.Doubts, store.Warnings...)
	return side, err
}

func (f sideFinder) savedWithID(ctx context.Context, id string) (*compare.Side, error) {
	store, err := f.store()
	if err != nil {
		return nil, err
	}
	report := store.Report(id)
	if report == "" {
		return nil, fmt.Errorf("%s was taken for the id of a run, and none with it is saved for %s", id, f.dir)
	}
	return f.savedAt(ctx, id, report)
}

// savedVariant returns a variant's newest runs, if it has any, and why they cannot stand for it now.
func (f sideFinder) savedVariant(ctx context.Context, word string) (side *compare.Side, outdated error) {
	var newest []*runstore.Saved
	store, err := f.store()
	if err == nil {
		newest, _ = store.Newest() // with none that can be read, the recordings must do
	}
	for _, saved := range newest {
		named := func(run *result.Run) bool { return isVariant(run, word) }
		if !named(saved.Run) && !slices.ContainsFunc(saved.FileVariants(), named) {
			continue
		}
		side, outdated = cmp.Or(side, &compare.Side{Name: word}), cmp.Or(outdated, store.Doubt(ctx, saved))
		whole := store.Completed(ctx, saved)
		for _, run := range append(whole.FileVariants(), whole) {
			if named(run) {
				addSaved(side, "a variant, from its saved run", run)
			}
		}
	}
	return side, outdated
}

func (f sideFinder) store() (*runstore.Store, error) {
	return runstore.Open([]string{f.dir}, strings.TrimSpace(os.Getenv("EVALS_RESULTS")))
}

func addSaved(side *compare.Side, kind string, run *result.Run) {
	side.About = kind + " of " + run.Started.UTC().Format("2006-01-02 15:04 UTC")
	if run.Commit != "" {
		side.About += fmt.Sprintf(", at %.7s", run.Commit)
	}
	if side.Runs = append(side.Runs, regrade.Run{Run: run}); run.Partial != "" {
		side.Doubts = append(side.Doubts, "the run is partial: "+run.Partial)
	}
}
