package engine

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/evals/evals/assert"
	"github.com/evals/evals/discover"
	"github.com/evals/evals/internal/project/config"
	"github.com/evals/evals/internal/result"
	"github.com/evals/evals/internal/text/lexical"
	"github.com/evals/evals/internal/text/plain"
)

var errTextOnly = errors.New("the agent reports only text, so nobody can tell which skills it loaded; use agent.Func, agent.CommandJSON or a built-in agent")

// A routing is a trigger case's expectation beside what the agent loaded.
type routing struct {
	prompt string
	should bool
	wanted *skill   // nil means any skill
	hit    bool     // wanted was loaded
	others []*skill // loaded, and neither wanted nor permitted
}

func (t *trial) gradeTrigger(out assert.Output) result.Ending {
	if out.TextOnly {
		return endingFor(errTextOnly)
	}
	expect := t.spec.Trigger
	if expect == nil {
		expect = &discover.Trigger{Should: true}
	}
	r, err := t.route(expect, out.Skills)
	if err != nil {
		return endingFor(err)
	}
	outcome, summary := r.classify()
	t.res.Trigger = &result.Trigger{Should: r.should, Loaded: append([]string{}, out.Skills...), Outcome: outcome, Remedy: r.remedy(outcome)}
	if r.wanted != nil {
		t.res.Trigger.Skill = r.wanted.Name
	}
	pass := outcome == result.Triggered
	t.addCheck(result.Check{File: t.file, Line: t.line, Want: r.want(), Outcome: outcomeOf(pass), Found: "loaded " + listOr(out.Skills, "no skill")})
	return result.Ending{Outcome: outcomeOf(pass), Summary: summary}
}

func (t *trial) route(expect *discover.Trigger, loaded []string) (routing, error) {
	catalogue := t.skills()
	if len(catalogue) == 0 {
		return routing{}, errors.New("no skill was found to offer to the agent")
	}
	r := routing{prompt: t.spec.Prompt, should: expect.Should}
	switch {
	case t.ofSkill() && (expect.Skill == "" || answersTo(t.target, expect.Skill)):
		r.wanted = t.library.skills().byTarget[t.target]
	case expect.Skill != "":
		if r.wanted = lookUp(catalogue, expect.Skill); r.wanted == nil {
			return r, fmt.Errorf("the skill %q is not among those offered to the agent", expect.Skill)
		}
	}
	for _, name := range loaded {
		s := lookUp(catalogue, name)
		switch {
		case s == nil:
			return r, fmt.Errorf("the agent says that it loaded %q, which it was not offered", name)
		case s == r.wanted || r.wanted == nil:
			r.hit = true
		case !slices.Contains(r.others, s):
			r.others = append(r.others, s)
		}
	}
	if r.hit {
		r.others = slices.DeleteFunc(r.others, func(s *skill) bool {
			return slices.ContainsFunc(expect.CoTriggers, func(name string) bool { return answersTo(s.target, name) })
		})
	}
	return r, nil
}

// lookUp prefers the name that agents are given to the name of a skill's folder.
func lookUp(catalogue []*skill, name string) *skill {
	i := slices.IndexFunc(catalogue, func(s *skill) bool { return s.Name == name })
	if i < 0 {
		i = slices.IndexFunc(catalogue, func(s *skill) bool { return answersTo(s.target, name) })
	}
	if i < 0 {
		return nil
	}
	return catalogue[i]
}

func (r *routing) name() string {
	if r.wanted == nil {
		return "a skill"
	}
	return r.wanted.Name
}

func (r *routing) want() string {
	verb := "loads"
	if !r.should {
		verb = "does not load"
	}
	return fmt.Sprintf("%s %s for %s", verb, r.name(), plain.Quote(r.prompt, 200))
}

func (r *routing) classify() (result.TriggerOutcome, string) {
	var names []string
	for _, s := range r.others {
		names = append(names, s.Name)
	}
	others := strings.Join(names, ", ")
	switch {
	case !r.should && r.hit:
		return result.OverTrigger, fmt.Sprintf("over-trigger: %s loaded, and should not have", r.name())
	case !r.should, r.hit && others == "":
		return result.Triggered, ""
	case r.hit:
		return result.MultiTrigger, fmt.Sprintf("multi-trigger: %s loaded beside %s", others, r.name())
	case others != "":
		return result.Collision, fmt.Sprintf("collision with %s, which loaded in place of %s", others, r.name())
	}
	return result.UnderTrigger, fmt.Sprintf("under-trigger: %s did not load", r.name())
}

// remedy points at the words that drew the agent to a skill, or failed to.
func (r *routing) remedy(outcome result.TriggerOutcome) string {
	if r.wanted == nil || outcome == result.Triggered {
		return ""
	}
	own := r.wanted
	shared := lexical.Shared(r.prompt, own.Description)
	switch outcome {
	case result.OverTrigger:
		if len(shared) == 0 {
			return fmt.Sprintf("say in the description of %s that it is not for such requests", own.Name)
		}
		return fmt.Sprintf("the prompt and the description of %s share %s; say there when the skill is not to be used", own.Name, quoteWords(shared))
	case result.UnderTrigger:
		missing := slices.DeleteFunc(lexical.Shared(r.prompt, r.prompt), func(word string) bool { return slices.Contains(shared, word) })
		if len(missing) == 0 {
			return fmt.Sprintf("say in the description of %s when to use it", own.Name)
		}
		return fmt.Sprintf("the description of %s lacks the prompt's %s; say there when to use it, in a user's words", own.Name, quoteWords(missing))
	}
	rival := r.others[0]
	if overlap := lexical.Shared(own.Description, rival.Description); len(overlap) > 0 {
		return fmt.Sprintf("the descriptions of %s and %s overlap on %s; say in each what belongs to the other", own.Name, rival.Name, quoteWords(overlap))
	}
	if drawn := lexical.Shared(r.prompt, rival.Description); len(drawn) > 0 {
		return fmt.Sprintf("the prompt and the description of %s share %s; narrow it, or claim such requests for %s", rival.Name, quoteWords(drawn), own.Name)
	}
	return fmt.Sprintf("say in the descriptions of %s and %s which of them takes such requests", own.Name, rival.Name)
}

func quoteWords(words []string) string {
	const most = 8
	return `"` + strings.Join(words[:min(len(words), most)], `", "`) + `"`
}

func listOr(names []string, none string) string {
	if len(names) == 0 {
		return none
	}
	return strings.Join(names, ", ")
}

// judgeTriggers says how a triggers stage went as a whole, and whether that fails it.
func judgeTriggers(stats result.TriggerStats, limits config.SkillLimits) (lines []string, failed bool) {
	accuracy := stats.Accuracy()
	if accuracy.Whole == 0 {
		return nil, false
	}
	lines = []string{stats.String()}
	if accuracy.Under(limits.TriggerAccuracy) {
		lines = append(lines, fmt.Sprintf("flagged: accuracy is under %.4g%%", 100*limits.TriggerAccuracy))
	}
	if accuracy.Under(limits.TriggerPassRate) {
		lines, failed = append(lines, fmt.Sprintf("the pass rate is under the minimum of %.4g%%", 100*limits.TriggerPassRate)), true
	}
	if stats.Positives > 0 && stats.Silent == stats.Positives {
		lines = append(lines, "no positive case loaded any skill: the agent may be unable to, and then its negatives prove nothing")
		failed = failed || limits.TriggerPassRate > 0 // otherwise each miss has failed already
	}
	return lines, failed
}
