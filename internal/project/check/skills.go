package check

import (
	"slices"
	"strings"

	"github.com/evals/evals/discover"
	"github.com/evals/evals/internal/load/spec"
	"github.com/evals/evals/internal/project/config"
	"github.com/evals/evals/internal/sys/parallel"
	"github.com/evals/evals/internal/text/plain"
	"github.com/evals/evals/internal/text/suggest"
)

var tiers = []string{"read-only", "draft", "action-allowed"}

// Budget returns the estimated tokens in a target's file, and an error if it is
// a skill that is past its budget.
func Budget(t *discover.Target, cfg *config.Config) (tokens int, problem *discover.Problem) {
	tokens = EstimateTokens(t.Text)
	limit := cfg.Limits(t.Name).TokenBudget
	if t.Kind != discover.Skill || tokens <= limit {
		return tokens, nil
	}
	past := spec.Errorf(t.Path, 1, "the skill has an estimated %d tokens, past its budget of %d; move detail into files beside it, "+
		"or raise tokenBudget (all skills) or skills.%s.tokenBudget (this one) in .evals/config.yml", tokens, limit, plain.Line(t.Name))
	return tokens, &past
}

// checkSkills returns what is wrong with each skill, and what each needs.
func checkSkills(cat *discover.Catalog, cfg *config.Config) (found []discover.Problem, needs map[*discover.Target]Needs) {
	skills := slices.DeleteFunc(spec.AllTargets(cat), func(t *discover.Target) bool { return t.Kind != discover.Skill })
	tiered := slices.ContainsFunc(skills, func(t *discover.Target) bool { return isTier(t.Tier) })
	type findings struct {
		problems []discover.Problem
		needs    Needs
	}
	all := parallel.Map(skills, func(t *discover.Target) findings {
		f := readSkill(t)
		return findings{f.problems(cat, cfg, tiered), f.needs(cat)}
	})
	needs = make(map[*discover.Target]Needs, len(skills))
	for i, own := range all {
		found, needs[skills[i]] = append(found, own.problems...), own.needs
	}
	return found, needs
}

// problems takes whether any skill has a tier.
func (f *skillFile) problems(cat *discover.Catalog, cfg *config.Config, tiered bool) (found []discover.Problem) {
	t := f.Target
	if len(t.Text) > cfg.Limits(t.Name).TokenBudget { // no token is under a byte
		if _, problem := Budget(t, cfg); problem != nil {
			found = append(found, *problem)
		}
	}
	if spec.HasError(t.Problems) { // its frontmatter was not read
		return found
	}
	found = append(found, f.specProblems(cat)...)
	switch {
	case t.Tier == "" && tiered:
		found = append(found, spec.Warnf(t.Path, 1, "the skill has no tier, though others do; the choices are %s", strings.Join(tiers, ", ")))
	case t.Tier != "" && !isTier(t.Tier):
		found = append(found, spec.Warnf(t.Path, lineOf(t, "tier"), "unknown tier %s%s", plain.Quote(t.Tier, shownBytes), suggest.Hint(t.Tier, tiers)))
	}
	return found
}

func isTier(written string) bool { return suggest.Index(tiers, written) >= 0 }

// lineOf returns the line of a key in a target's frontmatter, or 1.
func lineOf(t *discover.Target, key string) int {
	number := 0
	for line := range strings.Lines(strings.TrimSuffix(t.Text, t.Body)) {
		number++
		if name, _, ok := strings.Cut(line, ":"); ok && strings.EqualFold(strings.TrimSpace(name), key) {
			return number
		}
	}
	return 1
}
