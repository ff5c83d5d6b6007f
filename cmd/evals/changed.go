package main

import (
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
)

func changedFlag(cmd *cobra.Command, ref *string) {
	cmd.Flags().StringVar(ref, "changed", "", "take only what git says has changed since this `ref`, or since the last commit")
	cmd.Flags().Lookup("changed").NoOptDefVal = "HEAD"
}

// joinChangedRef turns "--changed main" into "--changed=main", since the flag
// parser gives an optional value to no flag by itself. A path or a stage is no ref.
func joinChangedRef(args []string) []string {
	i := slices.Index(args, "--changed")
	if i < 0 || i+1 == len(args) {
		return args
	}
	next := args[i+1]
	if _, err := os.Stat(next); err == nil || strings.HasPrefix(next, "-") || next == "all" || slices.Contains(stageWords, next) {
		return args
	}
	return slices.Concat(args[:i], []string{"--changed=" + next}, args[i+2:])
}
