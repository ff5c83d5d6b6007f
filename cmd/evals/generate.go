package main

import (
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/evals/evals/cmd/evals/internal/upkeep"
	"github.com/evals/evals/internal/project/manifest"
	"github.com/evals/evals/internal/sys/interrupt"
	"github.com/evals/evals/internal/tape"
)

func (a *app) generateCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "generate [target...]",
		Short: "Have a model propose cases for skills, commands, agents and hooks",
		Long: `Generate shows the cases that a model proposes for each target, and writes them with
--apply, in place of those that were generated before. A person's cases are never
touched. A target is a name, an id, a glob or a path; with none, it is every target
in the working directory. Analyses are cached, so only the first needs --live.

It exits 1 if a target got no cases, and 2 if the cap on calls was reached.`,
		Example: `  evals generate pdf --live --model my-model
  evals generate pdf --apply`,
	}
	f := a.planFlagsOf(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		place, globs := ".", slices.Concat(f.globs, args)
		if len(args) == 1 {
			if _, err := os.Stat(args[0]); err == nil {
				place, globs = args[0], f.globs
			}
		}
		p, deltas, err := f.open(place, globs, true)
		if err != nil {
			return err
		}
		if deltas = slices.DeleteFunc(deltas, func(d manifest.Delta) bool { return d.Target == nil }); len(deltas) == 0 {
			return errNoTarget(place)
		}
		ctx, release := interrupt.Guard(tape.WithLive(cmd.Context(), f.live))
		defer release()
		plan := upkeep.Generate(ctx, p, deltas)
		if err := a.finishPlan(ctx, p, plan, f, true); err != nil {
			return err
		}
		return exitAfter(plan, isOverBudget)
	}
	return cmd
}
