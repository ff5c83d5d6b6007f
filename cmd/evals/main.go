// Command evals checks, runs and keeps up eval files from a shell. It is the
// engine of package evaltest for repositories that have no Go code, and the
// tools around it. "evals --help" lists the commands.
//
// Data goes to stdout. The exit status is 0 if all is well; 1 for a failure, an
// error or a refusal; and 2 for drift, stale files or a spent budget.
package main

import (
	"context"
	"errors"
	"io"
	"os"

	"github.com/spf13/cobra"

	"github.com/evals/evals/internal/text/secret"
)

func main() {
	os.Exit(execute(context.Background(), os.Args[1:], os.Stdout, os.Stderr))
}

// execute runs one command line and returns its exit status.
func execute(ctx context.Context, args []string, stdout, stderr io.Writer) int {
	secret.AddEnv()
	a := &app{stdout: stdout, stderr: stderr}
	cobra.EnableCommandSorting = false
	root := &cobra.Command{
		Use:           "evals",
		Short:         "Check, run and keep up the evals of AI agents and skills",
		Version:       thisBuild().Version,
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
		a.compareCommand(),
		a.historyCommand(),
		a.baselineCommand(),
		a.reviewCommand(),
		a.calibrateCommand(),
		a.tuneCommand(),
		a.promoteCommand(),
		a.generateCommand(),
		a.updateCommand(),
		a.pruneCommand(),
		a.gcCommand(),
		a.hookCommand(),
		a.schemaCommand(),
		a.versionCommand(),
	)
	for _, cmd := range root.Commands() {
		acceptDryRun(cmd)
	}
	root.Flags().Bool("version", false, "print the version") // without the -v that cobra would give it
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
