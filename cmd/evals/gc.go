package main

import (
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/evals/evals/cmd/evals/internal/runstore"
	"github.com/evals/evals/internal/project/config"
	"github.com/evals/evals/internal/text/overview"
	"github.com/evals/evals/internal/text/plain"
)

func (a *app) gcCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "gc [dir]",
		Short: "Delete the folders of old runs",
		Long: `Gc lists the folders of the runs that are past the retention, and deletes them with
--apply. dir is a folder of evals (by default, the working directory) or a results
folder. The history stays, and so does a folder that holds anyone else's files.`,
		Args: cobra.MaximumNArgs(1),
	}
	format := formatFlag(cmd, "text", "json")
	retention := cmd.Flags().Int("retention", config.Default().Runs.Retention, "keep this `many` runs of each folder, test and variant, in place of runs.retention in the settings")
	apply := cmd.Flags().Bool("apply", false, "delete, and not only list")
	return a.onRuns(cmd, func(store *runstore.Store, args []string) (err error) {
		if !cmd.Flags().Changed("retention") {
			if *retention, err = configuredRetention(dirArg(args)); err != nil {
				return err
			}
		}
		plan, err := store.PlanGC(*retention)
		if err == nil && *apply {
			err = plan.Apply()
		}
		if err != nil {
			return err
		}
		return a.printGC(plan, *apply, format)
	})
}

func configuredRetention(dir string) (int, error) {
	abs, err := filepath.Abs(dir)
	if err != nil {
		return 0, err
	}
	settings, err := config.Load(abs)
	return settings.Runs.Retention, err
}

func (a *app) printGC(plan *runstore.Plan, applied bool, format *format) error {
	if format.isJSON() {
		return a.printJSON(struct {
			*runstore.Plan
			Applied bool `json:"applied"`
		}{plan, applied})
	}
	verb, advice := "would delete", ""
	if applied {
		verb = "deleted"
	} else if len(plan.Delete) > 0 {
		advice = "; --apply deletes them"
	}
	page := a.newPage()
	for _, folder := range plan.Delete { // they sort by date, so the first and the last give the span
		page.List("folder").Add(overview.Entry{Text: plain.Line(verb + " " + folder), Cause: filepath.Dir(folder), Place: folder})
	}
	for _, folder := range plan.Spared {
		const why = "it holds a file that is not ours, or cannot be read"
		page.List("spared folder").Add(overview.Entry{Text: plain.Line("spared " + folder + ": " + why), Cause: why, Place: folder})
	}
	page.Linef("%s kept, %s past the retention%s", plain.Count(plan.Keep, "run"), plain.Count(len(plan.Delete), "folder"), advice)
	return a.printPage(page)
}
