package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/evals/evals/cmd/evals/internal/promote"
	"github.com/evals/evals/cmd/evals/internal/runstore"
	"github.com/evals/evals/internal/result/runs"
	"github.com/evals/evals/internal/sys/repo"
	"github.com/evals/evals/internal/text/plain"
)

func (a *app) promoteCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "promote [path]",
		Short: "Turn a task that went wrong into a case",
		Long: `Promote appends a case to evals/<agent>-regressions.md. The task is that of the
newest run in a folder (by default, the working directory), which must have come
from "evals run --task". The path may also be such a run's own folder, or a file
that an application saved with agent.SaveRun.`,
		Example: `  evals run --agent writer --task "Quote the price of the RG-40." --live
  evals promote --expect 'contains: costs $34' --should "quotes one price, and no other"
  evals promote complaint.json --should "offers a refund"`,
		Args: cobra.MaximumNArgs(1),
	}
	format := formatFlag(cmd, "text", "json")
	var req promote.Request
	flags := cmd.Flags()
	flags.StringArrayVar(&req.Should, "should", nil, "a `sentence` that the judge must find true; may be repeated")
	flags.StringArrayVar(&req.Expect, "expect", nil, "a `check`, such as 'contains: costs $34'; may be repeated")
	flags.StringVar(&req.Name, "name", "", "the case's `heading`, in place of the first words of the task")
	flags.StringVar(&req.Folder, "to", "", "the `folder` for the file, in place of evals")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		return a.withRuns(taskPlaces(dirArg(args)), func(store *runstore.Store) error {
			latest, err := store.Latest()
			if err != nil {
				return err
			}
			if req.Run = latest[0].Run; req.Folder == "" {
				req.Folder = regressionsFolder(store, latest[0])
			}
			added, err := promote.Append(cmd.Context(), req)
			if task := store.LastTask(); errors.Is(err, promote.ErrEvalRun) && task != "" {
				return fmt.Errorf("%w\nthe newest such task is %s", err, task)
			} else if err != nil {
				return err
			}
			return a.printPromoted(added, format)
		})
	}
	return cmd
}

// taskPlaces adds to a folder named evals the results beside it, which is where a
// task that was run with no path is saved.
func taskPlaces(path string) []string {
	beside := filepath.Join(path, "..", runs.DefaultFolder)
	if _, err := os.Stat(beside); err == nil && filepath.Base(path) == "evals" {
		return []string{path, beside}
	}
	return []string{path}
}

// regressionsFolder is the evals folder of the place where the task was run. A
// file from an application knows no place, and has no id.
func regressionsFolder(store *runstore.Store, saved *runstore.Saved) string {
	dir := store.EvalDir(saved.Dir)
	cwd, err := os.Getwd()
	if err == nil && saved.ID == "" {
		dir = cwd
	}
	if filepath.Base(dir) != "evals" {
		dir = filepath.Join(dir, "evals")
	}
	return filepath.FromSlash(repo.Rel(cwd, dir))
}

func (a *app) printPromoted(added *promote.Promoted, format *format) error {
	if added.PassesAlready {
		a.warn("the reply that went wrong passes these checks, so the case would not have caught it")
	}
	if format.isJSON() {
		return a.printJSON(added)
	}
	_, err := fmt.Fprintf(a.stdout, "added %s:%d\n%s\n", plain.Line(added.File), added.Line, plain.Block(added.Text, "    "))
	return err
}
