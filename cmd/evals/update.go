package main

import (
	"cmp"
	"context"
	"errors"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/evals/evals/cmd/evals/internal/analyser"
	"github.com/evals/evals/cmd/evals/internal/upkeep"
	"github.com/evals/evals/internal/project/manifest"
	"github.com/evals/evals/internal/sys/interrupt"
	"github.com/evals/evals/internal/tape"
	"github.com/evals/evals/internal/text/overview"
)

const exitNoAnalyser = 5

func (a *app) updateCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "update [dir]",
		Short: "Find targets that have drifted from their evals, and renew generated cases",
		Long: `Update compares each skill, command, agent and hook with the manifest, and shows what
--apply would do: renew the generated cases of those that changed, and accept each
into the manifest once that has worked. Without --live it uses only cached analyses.

--check exits 2 on critical drift. --apply exits 2 if a target had to wait for a model
or for evals prune, and 5 if update.failOnNoAnalyserInCI refuses it.`,
		Args: cobra.MaximumNArgs(1),
	}
	f, flags := a.planFlagsOf(cmd), cmd.Flags()
	check := flags.Bool("check", false, "only list the drift, and exit 2 if any is critical")
	history := flags.Bool("history", false, "only list the past changes to the manifest")
	cachedOnly := flags.Bool("no-analyser", false, "use only cached analyses, even with --live")
	flags.BoolVar(&f.live, "with-analyser", false, "the same as --live")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		switch f.live = f.live && !*cachedOnly; {
		case f.apply && (*check || *history), *check && *history:
			return errors.New("give only one of --apply, --check and --history")
		case *history:
			return a.printManifestHistory(dirArg(args), f.format)
		case *check:
			return a.checkDrift(dirArg(args), f)
		}
		return a.update(cmd.Context(), dirArg(args), f)
	}
	return cmd
}

func (a *app) update(ctx context.Context, dir string, f *planFlags) error {
	p, deltas, err := f.open(dir, f.globs, false)
	if err != nil {
		return err
	}
	if f.apply && !f.live && p.Config.Update.FailOnNoAnalyserInCI && inCI() {
		return exitError{exitNoAnalyser, errors.New("update.failOnNoAnalyserInCI refuses an update from cached analyses in CI; pass --live")}
	}
	ctx, release := interrupt.Guard(tape.WithLive(ctx, f.live))
	defer release()
	plan := upkeep.Update(ctx, p, deltas)
	if err := a.finishPlan(ctx, p, plan, f, false); err != nil || !f.apply && !f.live {
		return err
	}
	return exitAfter(plan, func(err error) bool {
		return isOverBudget(err) || errors.Is(err, analyser.ErrNotCached) || errors.Is(err, upkeep.ErrOrphans)
	})
}

func inCI() bool {
	return !slices.Contains([]string{"", "0", "false"}, strings.ToLower(strings.TrimSpace(os.Getenv("CI"))))
}

func (a *app) checkDrift(dir string, f *planFlags) error {
	p, deltas, err := f.open(dir, f.globs, false)
	if err != nil {
		return err
	}
	report := struct {
		Status   string           `json:"status"`
		Checked  int              `json:"checked"`
		Critical int              `json:"critical_count"`
		Deltas   []manifest.Delta `json:"deltas"`
	}{"clean", len(deltas), 0, []manifest.Delta{}}
	for _, d := range deltas {
		if d.Critical {
			report.Status, report.Critical = "drift", report.Critical+1
		}
		if d.Change != manifest.Unchanged {
			report.Deltas = append(report.Deltas, d)
		}
	}
	if f.format.isJSON() {
		return errors.Join(a.printJSON(report), exitIf(report.Critical > 0, exitDrift))
	}
	page := a.newPage()
	minor, critical := page.List("minor change"), page.List("critical change")
	for _, d := range report.Deltas {
		list := minor
		if d.Critical {
			list = critical
		}
		list.Add(overview.Entry{Text: d.Describe(p), Cause: d.Reason, Place: d.ID})
	}
	advice := ""
	if len(report.Deltas) > 0 {
		advice = "; once their evals fit, evals update --apply accepts them"
	} else if report.Checked == 0 {
		advice = "; " + errNoTarget(dir).Error()
	}
	page.Linef("%d checked, %d changed, %d critical%s", report.Checked, len(report.Deltas), report.Critical, advice)
	return cmp.Or(a.printPage(page), exitIf(report.Critical > 0, exitDrift))
}
