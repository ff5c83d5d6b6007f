package skill

import (
	"cmp"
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

var errTextOnly = errors.New("the agent reports only text, so nobody can tell which skills it loaded; use a built-in agent, or a command with json: true that lists them (in Go, agent.Func or agent.CommandJSON)")

// A routing is a trigger case's expectation beside what the agent loaded.
type routing struct {
	prompt string
	should bool
	wanted *Skill   // nil means any skill
	hit    bool     // wanted was loaded
	others []*Skill // loaded, and neither wanted nor permitted
}

// A Choice is the verdict on which skills an agent loaded.
type Choice struct {
	result.Trigger
	// Want and Found describe it as a check, and Summary says what went wrong.
	Want, Found, Summary string
}

// GradeChoice holds the skills that out loaded against a case's trigger. own is
// the skill whose case it is, or nil.
func GradeChoice(c *discover.Case, own *Skill, offered []*Skill, out assert.Output) (Choice, error) {
	if out.TextOnly {
		return Choice{}, errTextOnly
	}
	if why := out.Traffic.Unfinished; why != "" && len(out.Skills) == 0 {
		return Choice{}, fmt.Errorf("the model gave no whole answer, so nobody can tell which skill it would load: %s", why)
	}
	r, err := route(c.Prompt, cmp.Or(c.Trigger, &discover.Trigger{Should: true}), own, offered, out.Skills)
	if err != nil {
		return Choice{}, err
	}
	outcome, summary := r.classify()
	choice := Choice{
		Trigger: result.Trigger{Should: r.should, Loaded: append([]string{}, out.Skills...), Outcome: outcome, Remedy: r.remedy(outcome)},
		Want:    r.want(), Found: "loaded " + cmp.Or(strings.Join(out.Skills, ", "), "no skill"), Summary: summary,
	}
	if r.wanted != nil {
		choice.Skill = r.wanted.Name
	}
	return choice, nil
}

func route(prompt string, expect *discover.Trigger, own *Skill, catalogue []*Skill, loaded []string) (routing, error) {
	if len(catalogue) == 0 {
		return routing{}, errors.New("no skill was found to offer to the agent")
	}
	r := routing{prompt: prompt, should: expect.Should}
	switch {
	case own != nil && (expect.Skill == "" || AnswersTo(own.Target, expect.Skill)):
		r.wanted = own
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
		r.others = slices.DeleteFunc(r.others, func(s *Skill) bool {
			return slices.ContainsFunc(expect.CoTriggers, func(name string) bool { return AnswersTo(s.Target, name) })
		})
	}
	return r, nil
}

// lookUp prefers the name that agents are given to the name of a skill's folder.
func lookUp(catalogue []*Skill, name string) *Skill {
	i := slices.IndexFunc(catalogue, func(s *Skill) bool { return s.Name == name })
	if i < 0 {
		i = slices.IndexFunc(catalogue, func(s *Skill) bool { return AnswersTo(s.Target, name) })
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

// GradeStage says how a triggers stage went as a whole, and whether that fails it.
func GradeStage(stats result.TriggerStats, limits config.SkillLimits) (lines []string, failed bool) {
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
