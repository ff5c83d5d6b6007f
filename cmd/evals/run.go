package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/evals/evals/internal/engine"
	"github.com/evals/evals/internal/engine/runner"
	"github.com/evals/evals/internal/project"
	"github.com/evals/evals/internal/project/config"
	"github.com/evals/evals/internal/result"
	"github.com/evals/evals/internal/sys/interrupt"
	"github.com/evals/evals/internal/tape"
	"github.com/evals/evals/internal/text/plain"
)

type runFlags struct {
	// fileVariants are those of --variant that eval files define.
	fileVariants []string
	// ids are the cases that names and --failed leave, by variant. byID is set if a name is an id.
	ids  map[string]map[string]bool
	byID bool
	// gone are the failures that --failed cannot find.
	gone []string
	// shares is how many variants share the screen.
	shares int

	format                          *format
	live, dryRun, verbose, baseline bool
	failed, compare                 bool
	trials                          int
	record                          string
	models, variants                []string
	judgeFlags
	tags              []string
	agent, flow, task string
	skill             string
	changed, hook     bool
	since             string
}

func (a *app) runCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "run [audit|triggers|content|all] [path] [name|id...]",
		Short: "Run evals, replaying recorded model calls unless --live is given",
		Long: `Run runs the evals in a folder or file (by default, the working directory), as go test would.
A name picks one skill, command, agent, hook or eval. An id, as any command or go test
prints it, picks a case, and its first levels a group. "all", alone or after a
stage, takes in the suites that are marked as test data.

It exits 1 if a case fails or cannot be evaluated, or if every case skips, and 2 if
the budget ran out.`,
		Example: `  evals run
  evals run triggers pdf --live --model my-model
  evals run pdf/content/fills-a-form --trials 5 --live
  evals run --failed -v
  evals run --live --dry-run
  evals run content skills --live --record
  evals run pdf --task "Fill in the form." --live
  evals run --agent writer --task "Quote the price of the RG-40." --live`,
	}
	f := &runFlags{format: formatFlag(cmd, "text", "json")}
	flags := cmd.Flags()
	flags.BoolVar(&f.live, "live", false, "call models, which may cost money")
	flags.StringVar(&f.record, "record", "", "with --live, save the calls that are missing or stale; --record=all saves all")
	flags.Lookup("record").NoOptDefVal = "missing"
	flags.BoolVar(&f.dryRun, "dry-run", false, "call nothing, and say what would be replayed and skipped; with --live, what it would cost")
	flags.BoolVar(&f.failed, "failed", false, "run only the cases that failed when this command last evaluated them")
	flags.Func("trials", "run each case this `number` of times, in place of EVALS_TRIALS", f.setTrials)
	flags.BoolVar(&f.compare, "compare", false, "also run each of a skill's cases without the skill, as EVALS_COMPARE=1 does")
	flags.StringArrayVar(&f.models, "model", nil, "the agent's model `id`, in place of EVALS_MODEL; repeated, each is a variant")
	flags.StringSliceVar(&f.variants, "variant", nil, "run only these of the settings' variants")
	f.addJudgeFlags(cmd)
	flags.StringSliceVar(&f.tags, "tag", nil, "run only the cases that have one of these tags")
	flags.BoolVar(&f.baseline, "baseline", false, "skip the failures that the baseline already has, and fail if one of its passes does not run")
	flags.BoolVarP(&f.verbose, "verbose", "v", false, "print every case, warning and row")
	flags.StringVar(&f.task, "task", "", "run this one task, with no checks, on a skill, --agent or --flow")
	flags.StringVar(&f.skill, "skill", "", "the `name` of the skill for --task")
	flags.StringVar(&f.agent, "agent", "", "the agent's `name`, in place of EVALS_AGENT; with --task, that of an agent file too")
	flags.StringVar(&f.flow, "flow", "", "the `name` of the flow for --task")
	changedFlag(cmd, &f.since)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		f.changed = flags.Changed("changed")
		return a.run(cmd.Context(), f, args)
	}
	return cmd
}

func (f *runFlags) setTrials(text string) (err error) {
	f.trials, err = config.ParseTrials(text)
	return err
}

func (f *runFlags) validate() error {
	switch {
	case f.record != "" && f.record != "missing" && f.record != "all":
		return fmt.Errorf("--record=%s: write --record or --record=all", f.record)
	case f.record != "" && !f.live:
		return errors.New("--record calls models, so it needs --live too")
	case f.task == "" && f.flow != "":
		return errors.New("--flow names the subject of a --task")
	case f.task == "" && f.skill != "":
		return errors.New("--skill names the subject of a --task; to run a skill's evals, give its name alone")
	case len(f.models) > 1 && len(f.variants) > 0:
		return errors.New("several --model flags are variants themselves; leave out --variant")
	case f.task != "" && (len(f.models) > 1 || len(f.variants) > 0):
		return errors.New("--task takes one model, and no variant")
	case f.task != "" && (f.failed || f.compare || f.trials > 0):
		return errors.New("--task runs once and has no checks, so it takes no --failed, --compare or --trials")
	case f.task != "" && !f.live:
		return errors.New("--task calls a model, so it needs --live too")
	}
	return nil
}

func (f *runFlags) configure(c *config.Config) {
	if len(f.models) == 1 {
		c.Model = cmp.Or(f.models[0], c.Model)
	}
	f.judgeFlags.configure(c)
	c.Trials, c.Compare = cmp.Or(f.trials, c.Trials), f.compare || c.Compare
	switch f.record {
	case "missing":
		c.Record = config.RecordMissing
	case "all":
		c.Record = config.RecordAll
	}
}

var errNothingChanged = errors.New("no skill or eval has changed")

// open returns the project under each variant that is to run.
func (f *runFlags) open(args []string) ([]*project.Project, error) {
	chosen, err := parseSelection(args)
	if err = cmp.Or(f.validate(), err); err != nil {
		return nil, err
	}
	if f.task != "" && filepath.Base(chosen.path) == "SKILL.md" {
		chosen.path = filepath.Dir(chosen.path)
	}
	p, err := openProject(chosen.path, project.Options{Configure: f.configure})
	if err != nil {
		return nil, err
	}
	if p.Live = f.live; p.Config.Record != config.RecordNothing && !f.live {
		return nil, errors.New("EVALS_RECORD is set, and nothing can be recorded without --live")
	}
	if f.task == "" {
		if err := f.setAgent(p); err != nil {
			return nil, err
		}
	}
	return f.vary(p)
}

func (f *runFlags) setAgent(p *project.Project) error {
	if f.agent == "" {
		return nil
	}
	if err := p.Config.SetAgent(f.agent); err != nil {
		return fmt.Errorf("--agent %s: %w", plain.Line(f.agent), err)
	}
	return nil
}

func (f *runFlags) options(chosen selection) engine.Options {
	return engine.Options{FromShell: true, Stage: chosen.stage, TestData: chosen.all, Tags: f.tags, Variants: f.fileVariants, DryRun: f.dryRun}
}

func (f *runFlags) plan(ctx context.Context, p *project.Project, args []string) (*runner.Runner, error) {
	chosen, err := parseSelection(args)
	if err != nil {
		return nil, err
	}
	if f.task != "" {
		return f.planTask(p, chosen)
	}
	options := f.options(chosen)
	options.IDs = f.ids[p.Config.Variant]
	if f.changed {
		changes, err := p.Changed(ctx, f.since)
		if err != nil {
			return nil, err
		} else if !changes.PicksAny() {
			return nil, errNothingChanged
		}
		options.Keep = changes.Picks
	}
	var inGo map[string]bool
	if f.hook {
		inGo = answeredInGo(ctx, p.Catalog)
	}
	return runner.New(p, runner.Options{Options: options, Baseline: f.baseline, AnsweredInGo: inGo})
}

// lost returns the deleted passes that a gate's own filter would hide. Names and
// tags are the user's choice of what to look at.
func (f *runFlags) lost(ctx context.Context, p *project.Project, args []string) ([]string, error) {
	chosen, err := parseSelection(args)
	filtered := f.changed || f.hook && chosen.stage != ""
	if err != nil || !filtered || !f.baseline || f.dryRun || f.failed || f.task != "" || len(chosen.names)+len(f.tags) > 0 {
		return nil, err
	}
	lost, err := runner.Lost(ctx, p)
	return slices.DeleteFunc(lost, func(id string) bool { return chosen.stage != "" && stageOf(id) != chosen.stage }), err
}

// stageOf returns the stage that selects the case with this id.
func stageOf(id string) result.Stage {
	if levels := strings.Split(id, "/"); len(levels) > 1 && result.Stage(levels[1]).Order() >= 0 {
		return result.Stage(levels[1])
	}
	return result.Content
}

func errLost(ids []string) error {
	return fmt.Errorf("passes in the baseline are missing; if that is meant, run the evals and reset it\nmissing: %s", strings.Join(ids, "\nmissing: "))
}

func (a *app) run(ctx context.Context, f *runFlags, args []string) error {
	variants, several, err := f.choose(args)
	if errors.Is(err, errNothingFailed) {
		fmt.Fprintln(a.stderr, "nothing to run:", err)
		return a.printRuns(f, []*result.Run{emptyRun(variants[0])}, several)
	} else if err != nil {
		return err
	}
	ctx, release := interrupt.Guard(tape.WithLive(ctx, f.live))
	defer release()
	defer a.warnOfGone(f.gone)
	f.shares = len(variants)

	var all []*result.Run
	var verdict error
	defer func() {
		if len(all) > 0 && !f.dryRun && f.task == "" {
			rememberFailures(variants, all)
		}
	}()
	for _, p := range variants {
		run, err := a.runVariant(ctx, f, p, args)
		if run == nil {
			return err
		}
		if all, verdict = append(all, run), cmp.Or(verdict, err); run.Partial == "interrupted" {
			break
		}
	}
	return cmp.Or(a.printRuns(f, all, several), verdict)
}

func emptyRun(p *project.Project) *result.Run {
	return &result.Run{Version: result.Version, Dir: p.Name(), Variant: p.Config.Variant, Started: time.Now().UTC(), Partial: result.Filtered, Cases: []*result.Case{}}
}

// printRuns prints what is left to say once every variant has run.
func (a *app) printRuns(f *runFlags, all []*result.Run, several bool) error {
	switch {
	case f.dryRun:
		return a.printDryRun(all, f)
	case f.format.isJSON() && several:
		var runs []result.RunWithSuites
		for _, run := range all {
			runs = append(runs, run.WithSuites())
		}
		return a.printJSON(map[string][]result.RunWithSuites{"runs": runs})
	case f.format.isJSON():
		return a.printJSON(all[0].WithSuites())
	case several || len(all[0].FileVariants()) > 1:
		a.printVariants(all)
	}
	return nil
}

// runVariant returns no run if there is nothing to show but the error.
func (a *app) runVariant(ctx context.Context, f *runFlags, p *project.Project, args []string) (*result.Run, error) {
	e, err := f.plan(ctx, p, args)
	if err != nil && !errors.Is(err, errNothingChanged) {
		return nil, err
	}
	lost, err := f.lost(ctx, p, args)
	switch {
	case err != nil:
		return nil, err
	case e == nil && len(lost) > 0:
		return nil, errLost(lost)
	case e == nil:
		fmt.Fprintf(a.stderr, "nothing to run: %v since %s\n", errNothingChanged, plain.Line(f.since))
		return emptyRun(p), nil
	}

	console := newConsole(a, p, f, args, e.Len())
	console.brief = !f.verbose && f.task == ""
	console.sayUnmet(e.Unmet())
	ctx, done := console.untilClosed(ctx)
	defer done()
	run := e.Run(ctx, console)
	if len(lost) > 0 {
		run.Lost = lost
	}
	console.clearProgress()
	if why := run.Refusal(); why != "" {
		return nil, fmt.Errorf("the run cannot start: %s", strings.TrimPrefix(why, "could not evaluate: "))
	}
	if err := errUnanswered(run); err != nil && !f.dryRun {
		return nil, err
	}
	saved, err := e.Save(run)
	if f.dryRun {
		return run, nil
	}
	if !f.format.isJSON() {
		console.finish(run, saved)
	}
	cutShort := ctx.Err() != nil // the cases that it never started are in no count
	if err = cmp.Or(err, exitIf(run.Has(result.OverBudget), exitDrift), exitIf(run.Failed() || cutShort, exitFailure)); err != nil {
		return run, err
	}
	if run.AdHoc || !result.EvaluatedNone(f.askedFor(run)) {
		return run, nil
	}
	fmt.Fprintln(a.stderr, "evals: no case was evaluated") // stdout has the run
	return run, exitError{status: exitFailure}
}

// askedFor leaves out the manual suites that git or a shard's hash happened to
// pick and, for a hook, what the command can never run.
func (f *runFlags) askedFor(run *result.Run) []*result.Case {
	return slices.DeleteFunc(slices.Clone(run.Cases), func(c *result.Case) bool {
		return c.Cause == result.OnRequest && (f.changed || f.hook || run.Shards > 1) || c.Cause == result.NotRunnable && f.hook
	})
}
