package check

import (
	"path"
	"slices"
	"strings"

	"github.com/evals/evals/discover"
	"github.com/evals/evals/internal/load/spec"
	"github.com/evals/evals/internal/project/config"
	"github.com/evals/evals/internal/text/plain"
	"github.com/evals/evals/internal/text/suggest"
)

// What the checklist asks for, where that is more than one.
const (
	WantedPositives = 2
	WantedCriteria  = 3
)

// SkillCoverage says how much of the coverage checklist one skill meets.
type SkillCoverage struct {
	ID   string `json:"id"`
	Name string `json:"name"`
	Path string `json:"path"`

	Trigger     TriggerCoverage     `json:"trigger"`
	Golden      GoldenCoverage      `json:"golden"`
	Adversarial AdversarialCoverage `json:"adversarial"`

	Level Level `json:"level"`
	// Gaps says what to add, such as "1 edge case". It is never nil.
	Gaps []string `json:"gaps"`
}

// TriggerCoverage counts the trigger cases that are not adversarial.
type TriggerCoverage struct {
	Positive int  `json:"positive"`
	Negative int  `json:"negative"`
	Met      bool `json:"met"`
}

// GoldenCoverage counts the cases that grade the agent's work.
type GoldenCoverage struct {
	Cases int `json:"cases"`
	// Thorough counts those with three or more criteria and checks.
	Thorough int  `json:"thorough"`
	Met      bool `json:"met"`
}

// AdversarialCoverage counts the cases of each adversarial kind.
type AdversarialCoverage struct {
	Rephrasing       int  `json:"rephrasing"`
	NegativeBoundary int  `json:"negative_boundary"`
	EdgeCase         int  `json:"edge_case"`
	Met              bool `json:"met"`
}

// missing counts the kinds that have no case, which come last among a skill's gaps.
func (a AdversarialCoverage) missing() int {
	return 3 - min(a.Rephrasing, 1) - min(a.NegativeBoundary, 1) - min(a.EdgeCase, 1)
}

// A Level sums up a skill's coverage.
type Level string

// The levels.
const (
	Full    Level = "full"    // no gaps
	Partial Level = "partial" // gaps, and some case that counts
	None    Level = "none"
)

// Coverage returns the coverage of each of the catalog's skills, by path. Cases
// that never run, that do not load, or that are test data do not count.
func Coverage(cat *discover.Catalog) []SkillCoverage {
	skills, counts := indexSkills(cat), map[*discover.Target]*SkillCoverage{}
	of := func(t *discover.Target) *SkillCoverage {
		if counts[t] == nil {
			counts[t] = &SkillCoverage{}
		}
		return counts[t]
	}
	for _, suite := range cat.Suites {
		if suite.TestData || suite.Skip != "" {
			continue
		}
		owner, shared := of(suite.Target), spec.SharedCriteria(suite)
		for i := range suite.Cases {
			c := &suite.Cases[i]
			if c.Skip != "" || c.Meta != nil || spec.HasError(c.Problems) {
				continue
			}
			owner.addContent(c, shared)
			if c.Trigger != nil {
				about := of(skills.of(caseRef{suite, c}))
				about.addTrigger(kindOf(c), c.Trigger.Should)
				if about != owner && c.Trigger.Should && len(c.Trigger.CoTriggers) == 0 { // another skill must win alone
					owner.addTrigger("", false)
				}
			}
		}
	}
	all := []SkillCoverage{}
	for _, t := range cat.Targets {
		if t.Kind == discover.Skill {
			all = append(all, of(t).withGaps(t))
		}
	}
	return all
}

// kindOf lets a tag give the kind, in the formats that have no types.
func kindOf(c *discover.Case) discover.Kind {
	for _, tag := range c.Tags {
		is := func(kind discover.Kind) bool { return c.Kind == "" && suggest.Fold(tag) == suggest.Fold(string(kind)) }
		switch {
		case is(discover.Rephrasing) && c.Trigger != nil && c.Trigger.Should:
			return discover.Rephrasing
		case is(discover.NegativeBoundary) && c.Trigger != nil && !c.Trigger.Should:
			return discover.NegativeBoundary
		case is(discover.EdgeCase) && len(c.Checks)+len(c.Criteria) > 0:
			return discover.EdgeCase
		}
	}
	return c.Kind
}

func (s *SkillCoverage) addTrigger(kind discover.Kind, should bool) {
	switch {
	case kind == discover.Rephrasing:
		s.Adversarial.Rephrasing++
	case kind == discover.NegativeBoundary:
		s.Adversarial.NegativeBoundary++
	case should:
		s.Trigger.Positive++
	default:
		s.Trigger.Negative++
	}
}

func (s *SkillCoverage) addContent(c *discover.Case, shared int) {
	graded := len(c.Checks) + len(c.Criteria)
	if c.Trigger == nil || graded > 0 {
		graded += shared
	}
	switch kind := kindOf(c); {
	case kind == discover.EdgeCase:
		s.Adversarial.EdgeCase++
	case graded == 0, kind == discover.Rephrasing, c.Trigger != nil && !c.Trigger.Should:
	case graded >= WantedCriteria:
		s.Golden.Thorough++
		fallthrough
	default:
		s.Golden.Cases++
	}
}

// withGaps returns the counts with what follows from them.
func (s SkillCoverage) withGaps(t *discover.Target) SkillCoverage {
	s.ID, s.Name, s.Path, s.Gaps = t.ID, t.Name, t.Path, []string{}
	s.Level = Partial
	if s.Trigger == (TriggerCoverage{}) && s.Golden == (GoldenCoverage{}) && s.Adversarial == (AdversarialCoverage{}) {
		s.Level = None
	}
	s.Trigger.Met, s.Golden.Met, s.Adversarial.Met = true, true, true
	for _, item := range []struct {
		met     *bool
		missing int
		noun    string
	}{
		{&s.Trigger.Met, WantedPositives - s.Trigger.Positive, "positive trigger"},
		{&s.Trigger.Met, 1 - s.Trigger.Negative, "negative trigger"},
		{&s.Golden.Met, 1 - s.Golden.Thorough, "golden case with 3 or more criteria"},
		{&s.Adversarial.Met, 1 - s.Adversarial.Rephrasing, "rephrasing"},
		{&s.Adversarial.Met, 1 - s.Adversarial.NegativeBoundary, "negative boundary"},
		{&s.Adversarial.Met, 1 - s.Adversarial.EdgeCase, "edge case"},
	} {
		if item.missing > 0 {
			*item.met, s.Gaps = false, append(s.Gaps, plain.Count(item.missing, item.noun))
		}
	}
	if len(s.Gaps) == 0 {
		s.Level = Full
	}
	return s
}

func coverageProblems(cat *discover.Catalog, cfg *config.Config) (found []discover.Problem) {
	at := spec.Warnf
	if cfg.RequireCoverage {
		at = spec.Errorf
	}
	// Only JSONL has the adversarial types, so a project without it is not told to add them.
	adversarial := cfg.RequireCoverage || slices.ContainsFunc(cat.Suites, func(s *discover.Suite) bool {
		return slices.Contains([]string{"trigger.jsonl", "golden.jsonl", "adversarial.jsonl"}, strings.ToLower(path.Base(s.Path)))
	})
	for _, s := range Coverage(cat) {
		if !adversarial {
			s.Gaps = s.Gaps[:len(s.Gaps)-s.Adversarial.missing()]
		}
		switch {
		case s.Level == None:
			found = append(found, at(s.Path, 1, "no eval covers the skill; add %s", strings.Join(s.Gaps, ", ")))
		case len(s.Gaps) > 0:
			found = append(found, at(s.Path, 1, "the skill's coverage has gaps; add %s", strings.Join(s.Gaps, ", ")))
		}
	}
	return found
}
