package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/evals/evals/assert"
	"github.com/evals/evals/cmd/evals/internal/analyser"
	"github.com/evals/evals/cmd/evals/internal/upkeep"
	"github.com/evals/evals/internal/project"
	"github.com/evals/evals/internal/project/config"
	"github.com/evals/evals/internal/project/manifest"
	"github.com/evals/evals/internal/result"
	"github.com/evals/evals/internal/tape"
	"github.com/evals/evals/internal/text/plain"
	"github.com/evals/evals/internal/text/secret"
)

// This file holds what generate and update share.

type planFlags struct {
	format      *format
	live, apply bool
	model       string
	globs       []string
}

func (a *app) planFlagsOf(cmd *cobra.Command) *planFlags {
	a.verboseFlag(cmd)
	f := &planFlags{format: formatFlag(cmd, "text", "json")}
	cmd.Flags().BoolVar(&f.apply, "apply", false, "write, and not only show")
	cmd.Flags().BoolVar(&f.live, "live", false, "call a model for each analysis that is not cached, which may cost money")
	cmd.Flags().StringVar(&f.model, "model", "", "the analyser's model `id`, in place of the judge's")
	cmd.Flags().StringArrayVar(&f.globs, "target", nil, "take only the targets whose id, name or path matches this `glob`")
	return f
}

// open returns how the chosen targets at or below place differ from the manifest.
func (f *planFlags) open(place string, globs []string, manifestOptional bool) (*project.Project, []manifest.Delta, error) {
	p, scope, err := openWhole(place, func(c *config.Config) { c.JudgeModel = cmp.Or(f.model, c.JudgeModel) })
	if err != nil {
		return nil, nil, err
	}
	m, err := manifest.Load(p.Config.Base)
	if errors.Is(err, manifest.ErrMissing) && manifestOptional {
		m = &manifest.Manifest{}
	} else if err != nil {
		return nil, nil, err
	}
	deltas := manifest.Within(m.Compare(p), p.Config.Base, scope)
	if len(deltas) == 0 && scope != p.Config.Base { // a mistyped path must not pass for a clean result
		return nil, nil, errNoTarget(place)
	}
	deltas, err = manifest.Matching(deltas, globs)
	return p, deltas, err
}

func errNoTarget(place string) error {
	return fmt.Errorf("there is no skill, command, agent or hook in %s", place)
}

// openWhole returns all that the settings for place govern, and place as an absolute path.
func openWhole(place string, configure func(*config.Config)) (*project.Project, string, error) {
	p, err := validated(project.OpenWhole(place, project.Options{Configure: configure}))
	scope, absErr := filepath.Abs(place)
	return p, scope, cmp.Or(err, absErr)
}

func isOverBudget(err error) bool {
	return errors.Is(err, analyser.ErrCap) || errors.Is(err, tape.ErrBudget)
}

// exitAfter gives status 1 if a step failed, or else 2 if some were only deferred.
func exitAfter(plan *upkeep.Plan, isDeferred func(error) bool) error {
	failed := slices.ContainsFunc(plan.Steps, func(s *upkeep.Step) bool { return s.Err != nil && !isDeferred(s.Err) })
	undone := slices.ContainsFunc(plan.Steps, func(s *upkeep.Step) bool { return s.Err != nil })
	return cmp.Or(exitIf(failed, exitFailure), exitIf(undone, exitDrift))
}

// finishPlan applies the plan, if that was asked for, and prints it.
func (a *app) finishPlan(ctx context.Context, p *project.Project, plan *upkeep.Plan, f *planFlags, withCases bool) (err error) {
	if f.apply {
		err = plan.Apply(ctx)
	}
	if f.format.isJSON() {
		if err != nil {
			return err
		}
		return a.printJSON(planJSONOf(plan, f.apply))
	}
	page := a.newPage()
	left := showSteps(page, p, plan.Steps, f.apply, withCases)
	total := plain.Count(len(plan.Steps)-left, "target")
	switch {
	case len(plan.Steps) == 0:
		total = "nothing has drifted"
	case f.apply:
		total += " done"
	default:
		total += " ready for --apply"
	}
	if left > 0 {
		total += fmt.Sprintf(", %d left as before", left)
	}
	if plan.Spent.Calls > 0 {
		total += "; " + result.DescribeUsage(plan.Spent)
	}
	page.Keep(total)
	return cmp.Or(err, a.printPage(page))
}

type planJSON struct {
	Applied bool         `json:"applied"`
	Targets []stepJSON   `json:"targets"`
	Spent   assert.Usage `json:"spent,omitzero"`
}

type stepJSON struct {
	manifest.Delta
	Cached bool           `json:"cached"`
	Cases  []proposalJSON `json:"cases"`
	Files  []upkeep.Edit  `json:"files"`
	Error  string         `json:"error,omitempty"`
}

type proposalJSON struct {
	analyser.Draft
	Category string `json:"sort"`
}

func planJSONOf(plan *upkeep.Plan, applied bool) planJSON {
	out := planJSON{applied, []stepJSON{}, plan.Spent}
	for _, s := range plan.Steps {
		step := stepJSON{Delta: s.Delta, Cached: s.Cached, Cases: []proposalJSON{}, Files: orEmpty(s.Edits)}
		if s.Err != nil {
			step.Error, step.Files = secret.Mask(s.Err.Error()), []upkeep.Edit{}
		}
		for _, c := range s.Proposed {
			step.Cases = append(step.Cases, proposalJSON{c.Draft, categoryOf(c)})
		}
		out.Targets = append(out.Targets, step)
	}
	return out
}
