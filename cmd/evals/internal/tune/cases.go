package tune

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/evals/evals/discover"
	"github.com/evals/evals/internal/load/spec"
	"github.com/evals/evals/internal/project"
	"github.com/evals/evals/internal/project/check"
	"github.com/evals/evals/internal/text/digest"
)

// An example is a trigger case, stripped of all but its choice of skill. Its
// name is unique in the catalog, and stays as other cases come and go.
type example struct {
	discover.Case
	suite *discover.Suite
}

func (e example) place() string { return fmt.Sprintf("%s:%d", e.suite.Path, e.Line) }

// wording is the same for prompts that differ only in spacing, letter case or
// the punctuation that ends them.
func (e example) wording() string {
	return strings.TrimRight(strings.ToLower(oneLine(e.Prompt)), " .?!。？！")
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }

// isCopy reports whether an agent would know t, which may be nil, by skill's name.
func isCopy(t, skill *discover.Target) bool {
	return t != nil && t != skill && t.Kind == discover.Skill && cmp.Or(t.Declared, t.Name) == cmp.Or(skill.Declared, skill.Name)
}

// gather returns the trigger cases about skill, those about other skills, and
// the places of what cannot be run.
func gather(p *project.Project, skill *discover.Target) (own, others []example, leftOut []string) {
	conflicts, seen := check.Conflicts(p.Catalog), map[string]bool{}
	for _, suite := range p.Catalog.Suites {
		if isCopy(suite.Target, skill) {
			continue
		}
		if spec.HasError(suite.Problems) {
			leftOut = append(leftOut, suite.Path)
		}
		onRequest := (suite.Manual || suite.TestData) && !p.Config.All
		for i := range suite.Cases {
			c := &suite.Cases[i]
			trigger := triggerOf(suite, c)
			if trigger == nil {
				continue
			}
			e := example{discover.Case{Line: c.Line, Tags: c.Tags, Prompt: c.Prompt, Vars: c.Vars, Trigger: trigger, Timeout: c.Timeout, Trials: c.Trials}, suite}
			if onRequest || suite.Skip != "" || c.Skip != "" || spec.HasError(c.Problems) || spec.HasError(conflicts[c]) {
				leftOut = append(leftOut, e.place())
				continue
			}
			e.Name = digest.Of(append([]string{p.FromBase(suite.Path), suite.Name, c.Prompt, trigger.Skill, strconv.FormatBool(trigger.Should)}, trigger.CoTriggers...)...)
			for seen[e.Name] {
				e.Name = digest.Of(e.Name)
			}
			seen[e.Name] = true
			if spec.AnswersTo(skill, trigger.Skill) || trigger.Skill == "" && suite.Target == skill {
				own = append(own, e)
			} else {
				others = append(others, e)
			}
		}
	}
	return own, others, leftOut
}

// triggerOf returns the choice of skill that c tests, or nil.
func triggerOf(suite *discover.Suite, c *discover.Case) *discover.Trigger {
	ofSkill := suite.Target != nil && suite.Target.Kind == discover.Skill
	switch {
	case c.Meta != nil:
		return nil
	case c.Trigger != nil && (ofSkill || suite.Target == nil || c.Trigger.Skill != ""):
		return c.Trigger
	case ofSkill && c.Kind == discover.Regression && len(c.Checks)+len(c.Criteria)+spec.SharedCriteria(suite) == 0:
		return &discover.Trigger{Should: true}
	}
	return nil
}

// A split holds the cases that candidates are chosen on, and those held out.
type split struct {
	train, val []example
	declared   bool
}

func splitCases(own []example) (split, error) {
	var s split
	held := declaredVal(own)
	if s.declared = held != nil; !s.declared {
		held = stableVal(own)
	}
	counted := map[string]bool{} // a prompt written twice is no more evidence
	for _, e := range own {
		key := strconv.FormatBool(e.Trigger.Should) + e.wording()
		switch {
		case counted[key]:
		case held[e.wording()]:
			s.val = append(s.val, e)
		default:
			s.train = append(s.train, e)
		}
		counted[key] = true
	}
	a, b := countOf(s.train), countOf(s.val)
	if min(a.Positive, a.Negative, b.Positive, b.Negative) == 0 {
		return s, fmt.Errorf("too few trigger cases: train and val each need a prompt that should load the skill and one that should not; train has %v, and val %v", a, b)
	}
	return s, nil
}

// declaredVal returns the wordings that the files hold out, by a tag or by
// their folder's name, or nil if they do not divide the cases.
//
// A prompt that is on both sides is held out.
func declaredVal(own []example) map[string]bool {
	train, val, rest := map[string]bool{}, map[string]bool{}, map[string]bool{}
	for _, e := range own {
		has := func(split string) bool {
			return slices.ContainsFunc(e.Tags, func(tag string) bool { return strings.EqualFold(tag, split) })
		}
		switch folder := spec.SplitNamed(path.Base(path.Dir(e.suite.Path))); {
		case has(spec.Val), !has(spec.Train) && folder == spec.Val:
			val[e.wording()] = true
		case has(spec.Train), folder == spec.Train:
			train[e.wording()] = true
		default:
			rest[e.wording()] = true
		}
	}
	switch {
	case len(val) > 0 && len(train)+len(rest) > 0:
		return val
	case len(train) > 0 && len(rest) > 0:
		return rest
	}
	return nil
}

// stableVal holds out half of the positives and half of the negatives, in an
// order that depends on their wording alone.
func stableVal(own []example) map[string]bool {
	held := map[string]bool{}
	for _, should := range []bool{true, false} {
		byDigest := map[string]string{}
		for _, e := range own {
			if e.Trigger.Should == should {
				byDigest[digest.Of(e.wording())] = e.wording()
			}
		}
		for _, key := range slices.Sorted(maps.Keys(byDigest))[:len(byDigest)/2] {
			held[byDigest[key]] = true
		}
	}
	return held
}

func countOf(examples []example) (n Count) {
	for _, e := range examples {
		if e.Trigger.Should {
			n.Positive++
		} else {
			n.Negative++
		}
	}
	return n
}
