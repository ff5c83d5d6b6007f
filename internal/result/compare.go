package result

import (
	"fmt"
	"slices"

	"github.com/evals/evals/internal/result/stats"
	"github.com/evals/evals/internal/text/plain"
)

// PassesEitherWay returns the checks that passed in every trial, with the skill
// and without it.
func (c *Case) PassesEitherWay() []Check {
	if len(c.NoSkill) == 0 || len(c.Trials) == 0 {
		return nil
	}
	trials := slices.Concat(c.Trials, c.NoSkill)
	var always []Check
	for _, check := range c.Trials[0].Checks {
		passed := func(other Check) bool {
			return other.Outcome == Pass && other.Line == check.Line && other.Want == check.Want
		}
		if !slices.ContainsFunc(trials, func(t Trial) bool { return !slices.ContainsFunc(t.Checks, passed) }) {
			always = append(always, check)
		}
	}
	return always
}

// DescribeLift says what the skill adds to the pass rate of the cases that ran
// both with and without it. It is empty if none did.
func DescribeLift(cases []*Case) string {
	var differences []float64
	for _, c := range cases {
		with, n := Passes(c.Trials)
		without, m := Passes(c.NoSkill)
		if n > 0 && m > 0 {
			differences = append(differences, float64(with)/float64(n)-float64(without)/float64(m))
		}
	}
	if len(differences) == 0 {
		return ""
	}
	lift := stats.PairedLift(differences)
	text := fmt.Sprintf("lift %+.0f points over %s (95%% interval %+.0f to %+.0f)",
		100*lift.Mean, plain.Count(len(differences), "case"), 100*lift.Low, 100*lift.High)
	if lift.Noise() {
		text += ", which is within noise"
	}
	return text
}
