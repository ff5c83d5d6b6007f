package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/evals/evals/internal/calibration"
	"github.com/evals/evals/internal/engine"
	"github.com/evals/evals/internal/engine/runner"
	"github.com/evals/evals/internal/project"
	"github.com/evals/evals/internal/project/config"
	"github.com/evals/evals/internal/result"
	"github.com/evals/evals/internal/sys/interrupt"
	"github.com/evals/evals/internal/tape"
	numbers "github.com/evals/evals/internal/text/number"
	"github.com/evals/evals/internal/text/plain"
)

type calibrateFlags struct {
	run         runFlags // those that the two commands share
	judgeModels []string
	minimum     float64
}

func (a *app) calibrateCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "calibrate FILE",
		Short: "Measure the judge against a file of labels",
		Long: `Calibrate has the judge grade the labelled outputs in FILE, and says how far it agrees.
Each line is {"prompt": "...", "reply": "...", "criterion": "...", "pass": true},
or a pair: {"input": "...", "output_1": "...", "output_2": "...", "label": 1}.

It exits 1 if a label was not graded or agreement is under the minimum, and 2 if
the budget ran out.`,
		Example: `  evals calibrate labels.jsonl --live --record
  evals calibrate labels.jsonl --min-agreement 90%
  evals calibrate labels.jsonl --live --judge-model small --judge-model large`,
		Args: cobra.ExactArgs(1),
	}
	f := &calibrateFlags{run: runFlags{format: formatFlag(cmd, "text", "json")}}
	flags := cmd.Flags()
	flags.BoolVar(&f.run.live, "live", false, "call the judge, which may cost money")
	flags.StringVar(&f.run.record, "record", "", "with --live, save the calls that are missing or stale; --record=all saves all")
	flags.Lookup("record").NoOptDefVal = "missing"
	f.run.addJudgeFlag(cmd)
	flags.StringArrayVar(&f.judgeModels, "judge-model", nil, "the judge's model `id`, in place of EVALS_JUDGE_MODEL; repeated, each is a variant")
	flags.Func("min-agreement", "fail under this `share`, such as 0.9 or 90%", f.setMinimum)
	cmd.RunE = func(cmd *cobra.Command, args []string) error { return a.calibrate(cmd.Context(), f, args[0]) }
	return cmd
}

func (f *calibrateFlags) setMinimum(text string) error {
	var ok bool
	if f.minimum, ok = numbers.Share(text); !ok {
		return errors.New("want a share above 0 and at most 1, such as 0.9 or 90%")
	}
	return nil
}

// open returns the project under each judge that is to be measured.
func (f *calibrateFlags) open(file string) ([]*project.Project, error) {
	if len(f.judgeModels) == 1 {
		f.run.judgeModel = f.judgeModels[0]
	}
	p, err := validated(calibration.Open(file, project.Options{Configure: f.run.configure}))
	if err = cmp.Or(f.run.validate(), err); err != nil {
		return nil, err
	}
	if p.Config.Record != config.RecordNothing && !f.run.live {
		return nil, errors.New("EVALS_RECORD is set, and nothing can be recorded without --live")
	}
	p.Config.MinPassRate, p.Config.Shard = f.minimum, config.Shard{}
	if len(f.judgeModels) > 0 || f.run.judge != "" {
		p.Config.Variants = map[string]config.Variant{}
	}
	for i, model := range f.judgeModels {
		name := plain.SubtestName(model)
		if _, taken := p.Config.Variants[name]; model == "" || taken {
			return nil, fmt.Errorf("--judge-model %q: each needs a name of its own", model)
		} else if len(f.judgeModels) > 1 {
			p.Config.Variants[name] = config.Variant{JudgeModel: model, Line: i}
		}
	}
	return f.run.vary(p)
}

func (a *app) calibrate(ctx context.Context, f *calibrateFlags, file string) error {
	labels, err := calibration.Read(file)
	if err != nil {
		return err
	}
	judges, err := f.open(file)
	if err != nil {
		return err
	}
	ctx, release := interrupt.Guard(tape.WithLive(ctx, f.run.live))
	defer release()

	var all []calibration.Figures
	status := 0
	for _, p := range judges {
		figures, run, err := a.measure(ctx, f, labels, p)
		if err != nil {
			return err
		}
		all = append(all, figures)
		if run.Has(result.OverBudget) {
			status = exitDrift
		} else if figures.Graded < figures.Labels || calibration.Missed(figures) {
			status = max(status, exitFailure)
		}
		if a.explainUngraded(f, file, run); run.Partial == "interrupted" {
			break
		}
	}
	switch {
	case f.run.format.isJSON() && len(judges) > 1:
		err = a.printJSON(map[string][]calibration.Figures{"variants": all})
	case f.run.format.isJSON():
		err = a.printJSON(all[0])
	}
	return cmp.Or(err, exitIf(status != 0, status))
}

func (a *app) measure(ctx context.Context, f *calibrateFlags, labels *calibration.File, p *project.Project) (calibration.Figures, *result.Run, error) {
	options := runner.Options{Options: engine.Options{FromShell: true}}
	measure := labels.Prepare(p, &options)
	e, err := runner.New(p, options)
	if err != nil {
		return calibration.Figures{}, nil, err
	}
	console := newConsole(a, p, &f.run, nil, e.Len())
	ctx, done := console.untilClosed(ctx)
	defer done()
	run := e.Run(ctx, console)
	console.clearProgress()
	if why := run.Refusal(); why != "" {
		return calibration.Figures{}, nil, fmt.Errorf("the run cannot start: %s", strings.TrimPrefix(why, "could not evaluate: "))
	}
	figures := measure.Figures()
	if !f.run.format.isJSON() {
		lines := calibration.Describe(figures)
		if spent := result.Total(run.Cases).Spent; spent.Calls > 0 {
			lines = append(lines, "spent: "+result.DescribeUsage(spent))
		}
		for _, line := range lines {
			a.linef("%s", strings.TrimPrefix(figures.Variant+": "+line, ": "))
		}
	}
	return figures, run, nil
}

// explainUngraded gives the first reason why a label has no verdict, and the remedy if there is one.
func (a *app) explainUngraded(f *calibrateFlags, file string, run *result.Run) {
	i := slices.IndexFunc(run.Cases, func(c *result.Case) bool { return c.Outcome != result.Pass && !c.Failing() })
	if i < 0 {
		return
	}
	fmt.Fprintln(a.stderr, plain.Line(fmt.Sprintf("evals: %s:%d: %s", file, run.Cases[i].Line, run.Cases[i].Summary)))
	if !run.Has(result.Stale) && !run.Has(result.NoModel) {
		return
	}
	words, recorded := []string{"evals", "calibrate", file, "--live", "--record"}, run.Recorded()
	if name := cmp.Or(f.run.judge, recorded.Judge); name != "" && run.Variant == "" || f.run.judge != "" {
		words = append(words, "--judge", name)
	}
	models := f.judgeModels
	if len(models) == 0 && run.Variant == "" && recorded.JudgeModel != "" {
		models = []string{recorded.JudgeModel}
	}
	for _, model := range models {
		words = append(words, "--judge-model", model)
	}
	fmt.Fprintln(a.stderr, "to record it:", plain.Line(plain.ShellLine(words...)))
}
