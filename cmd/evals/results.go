package main

import (
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/evals/evals/cmd/evals/internal/runstore"
	"github.com/evals/evals/internal/project/config"
	"github.com/evals/evals/internal/text/overview"
	"github.com/evals/evals/internal/text/plain"
)

const pathsHelp = `

A path is a folder of evals or a Go package (by default, the working directory), a
results folder, a folder of downloaded results, a run's folder or its report.json.
EVALS_RESULTS is honoured. The shards of a run are merged. A Go test that chooses
the agent, the judge, the model or the cases has runs of its own, as has each variant.`

// onRuns makes cmd a command that works on the saved runs at its paths, which
// --test and --variant narrow.
func (a *app) onRuns(cmd *cobra.Command, use func(store *runstore.Store, paths []string) error) *cobra.Command {
	a.verboseFlag(cmd)
	flags := cmd.Flags()
	test := flags.String("test", "", "use only the runs of the Go test with this `name`; --test= means those of no test")
	variant := flags.String("variant", "", "use only the runs of the variant with this `name`; --variant= means those of none")
	cmd.RunE = func(_ *cobra.Command, paths []string) error {
		return a.withRuns(paths, func(store *runstore.Store) error {
			if flags.Changed("test") {
				store.OnlyTest(*test)
			}
			if flags.Changed("variant") {
				store.OnlyVariant(variantName(*variant))
			}
			return use(store, paths)
		})
	}
	return cmd
}

// variantName returns the name that a variant's runs have, such as a-b for the model a/b.
func variantName(given string) string {
	if given == "" {
		return ""
	}
	return plain.SubtestName(given)
}

// withRuns opens the saved runs at paths for use, then warns of what it could not read.
func (a *app) withRuns(paths []string, use func(*runstore.Store) error) error {
	if len(paths) == 0 {
		paths = []string{"."}
	}
	store, err := runstore.Open(paths, strings.TrimSpace(os.Getenv("EVALS_RESULTS")))
	if err != nil {
		return err
	}
	err = use(store)
	for _, warning := range overview.Few("warning", store.Warnings, a.verbose) {
		a.warn(warning)
	}
	return err
}

// settingsOf returns the settings in force for the folder that runs call dir.
func settingsOf(store *runstore.Store, dir string) (config.Config, error) {
	settings, err := config.Load(store.EvalDir(dir))
	if err != nil {
		return settings, fmt.Errorf("the settings are not valid\n%w", err)
	}
	return settings, nil
}
