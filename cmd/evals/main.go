// Command evals checks, runs and keeps up eval files from a shell. It is the
// engine of package evaltest for repositories that have no Go code, and the
// tools around it. "evals --help" lists the commands.
//
// Data goes to stdout. The exit status is 0 if all is well; 1 for a failure, an
// error or a refusal; and 2 for drift, stale files or a spent budget.
package main

import (
	"context"
	"os"
)

func main() {
	os.Exit(execute(context.Background(), os.Args[1:], os.Stdout, os.Stderr))
}
