package engine

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/evals/evals/discover"
	"github.com/evals/evals/internal/result"
	"github.com/evals/evals/internal/tape"
)

// A caseRun is a job on its way through its trials.
type caseRun struct {
	*Engine
	*job
	out       *result.Case
	criteria  []discover.Criterion
	subject   *subject // nil where no agent runs
	recording *tape.Recording
}

func (r *caseRun) checksSomething() bool {
	return r.kind == triggerCase || len(r.spec.Checks)+len(r.criteria) > 0 || r.spec.Kind == discover.EdgeCase
}

func (r *caseRun) run(ctx context.Context) result.Ending {
	var end result.Ending
	r.out.Trials, end = r.runTrials(ctx, "")
	if !r.goesOn(end) {
		return end
	}
	if r.regression {
		var solo result.Ending
		r.out.SkillAlone, solo = r.runTrials(ctx, tape.SkillAlone)
		end = regressionEnding(end, solo)
	}
	if r.config.Compare && (r.follows || r.chooses() && len(r.spec.Skills) > 0) {
		var bare result.Ending
		r.out.NoSkill, bare = r.runTrials(ctx, tape.NoSkill)
		if bare.Outcome == result.Error || bare.Cause == result.Stale && end.Outcome == result.Pass {
			bare.Summary += " (in the run without the skill)"
			return bare
		}
	}
	return end
}

func regressionEnding(together, solo result.Ending) result.Ending {
	switch {
	case together.Outcome == result.Fail && solo.Outcome == result.Pass:
		together.Summary = "regression: it holds with the skill alone, and not beside the other skills: " + together.Summary
	case together.Outcome == result.Fail && solo.Outcome == result.Fail:
		together.Summary += ", with the skill alone too"
	case together.Outcome == result.Pass && solo.Outcome != result.Pass && solo.Outcome != result.Fail:
		return solo
	}
	return together
}

// runTrials stops at a trial that cannot be evaluated, since more of them would
// cost money and decide nothing.
func (r *caseRun) runTrials(ctx context.Context, variant string) ([]result.Trial, result.Ending) {
	n := cmp.Or(r.spec.Trials, r.config.Trials, 1)
	trials := make([]result.Trial, 0, n)
	for number := 1; number <= n; number++ {
		trial := r.runTrial(ctx, number, variant)
		if trials = append(trials, trial); !r.goesOn(trial.Ending) {
			break
		}
	}
	return trials, overall(trials, n, cmp.Or(r.spec.PassRate, r.config.PassRate, 1))
}

// overall decides a case from those of its n trials that ran.
func overall(trials []result.Trial, n int, rate float64) result.Ending {
	last := trials[len(trials)-1].Ending
	if n == 1 || last.Outcome == result.Error {
		return last
	}
	passed, decided := result.Passes(trials)
	if atBest := (result.Ratio{Part: n - (decided - passed), Whole: n}); atBest.Under(rate) {
		first := trials[slices.IndexFunc(trials, func(t result.Trial) bool { return t.Outcome == result.Fail })]
		first.Summary = fmt.Sprintf("%d of %d trials failed, and %.4g%% must pass: %s", decided-passed, n, 100*rate, first.Summary)
		return first.Ending
	}
	if last.Outcome == result.Skip {
		return last
	}
	return result.Ending{Outcome: result.Pass}
}
