package main

import (
	"context"
	"errors"
	"io"

	"github.com/spf13/cobra"

	"github.com/evals/evals/internal/text/secret"
)

// execute runs one command line and returns its exit status.
func execute(ctx context.Context, args []string, stdout, stderr io.Writer) int {
	secret.AddEnv()
	a := &app{stdout: stdout, stderr: stderr}
	cobra.EnableCommandSorting = false
	root := &cobra.Command{
		Use:           "evals",
		Short:         "Check, run and keep up the evals of AI agents and skills",
		SilenceUsage:  true,
		SilenceErrors: true,
	}
	root.AddCommand(
		a.initCommand(),
		a.checkCommand(),
		a.discoverCommand(),
		a.coverageCommand(),
		a.runCommand(),
		a.reportCommand(),
		a.historyCommand(),
		a.baselineCommand(),
		a.reviewCommand(),
		a.promoteCommand(),
		a.generateCommand(),
		a.updateCommand(),
		a.pruneCommand(),
		a.gcCommand(),
		a.schemaCommand(),
	)
	root.SetArgs(joinChangedRef(args))
	root.SetOut(stdout)
	root.SetErr(stderr)

	err := root.ExecuteContext(ctx)
	if err == nil {
		return 0
	}
	exit := exitError{status: exitFailure, err: err}
	errors.As(err, &exit)
	if exit.err != nil {
		a.printError(exit, wantsJSON(args))
	}
	return exit.status
}
