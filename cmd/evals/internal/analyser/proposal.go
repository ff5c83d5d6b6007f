package analyser

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/evals/evals/discover"
	"github.com/evals/evals/internal/project/check"
	"github.com/evals/evals/internal/text/plain"
)

// A Proposal is the model's answer. Only a skill's has the first four lists.
// It is stored, so add to it but rename and remove nothing.
type Proposal struct {
	Summary     string  `json:"summary"`
	Triggers    []Draft `json:"triggers,omitempty"`
	Rephrasings []Draft `json:"rephrasings,omitempty"`
	NearMisses  []Draft `json:"near_misses,omitempty"`
	Unrelated   []Draft `json:"unrelated,omitempty"`
	Tasks       []Draft `json:"tasks"`
	EdgeCases   []Draft `json:"edge_cases"`
}

// A Draft is one proposed case. Only tasks and edge cases have criteria.
type Draft struct {
	Name     string   `json:"name"`
	Prompt   string   `json:"prompt"`
	Criteria []string `json:"criteria,omitempty"`
}

// A Case is a Draft with its part in the coverage checklist.
type Case struct {
	Draft
	Kind discover.Kind
	// Trigger is set if the case is about loading the skill, which it Should or not.
	Trigger, Should bool
}

// A section is one list of a proposal.
type section struct {
	key      string
	drafts   []Draft
	least    int
	category Case
}

func (p Proposal) sections(kind discover.TargetKind) []section {
	content := []section{
		{"tasks", p.Tasks, 1, Case{}},
		{"edge_cases", p.EdgeCases, 1, Case{Kind: discover.EdgeCase}},
	}
	if kind != discover.Skill {
		return content
	}
	return append([]section{
		{"triggers", p.Triggers, check.WantedPositives, Case{Trigger: true, Should: true}},
		{"rephrasings", p.Rephrasings, 1, Case{Kind: discover.Rephrasing, Trigger: true, Should: true}},
		{"near_misses", p.NearMisses, 1, Case{Kind: discover.NegativeBoundary, Trigger: true}},
		{"unrelated", p.Unrelated, 1, Case{Trigger: true}},
	}, content...)
}

// Cases returns the proposal's cases for a target of that kind, in order.
func (p Proposal) Cases(kind discover.TargetKind) []Case {
	var cases []Case
	for _, s := range p.sections(kind) {
		for _, draft := range s.drafts {
			c := s.category
			c.Name, c.Prompt = draft.Name, strings.TrimSpace(draft.Prompt)
			for _, criterion := range draft.Criteria {
				c.Criteria = append(c.Criteria, strings.Join(strings.Fields(criterion), " "))
			}
			cases = append(cases, c)
		}
	}
	return cases
}

const mostDrafts = 12

// validate holds p to what a strict schema cannot say. The model is shown the error.
func (p Proposal) validate(kind discover.TargetKind) error {
	for _, s := range p.sections(kind) {
		if len(s.drafts) < s.least || len(s.drafts) > mostDrafts {
			return fmt.Errorf("%s has %s, and needs from %d to %d", s.key, plain.Count(len(s.drafts), "item"), s.least, mostDrafts)
		}
	}
	seen, thorough := map[PromptKey]bool{}, false
	for _, c := range p.Cases(kind) {
		key := KeyOf(c.Trigger, c.Prompt)
		switch prompt := plain.Quote(c.Prompt, 80); {
		case c.Prompt == "" || check.IsPlaceholder(c.Prompt):
			return fmt.Errorf("the prompt %s is not something that a user would write", prompt)
		case seen[key]:
			return fmt.Errorf("the prompt %s is used twice", prompt)
		case !c.Trigger && len(c.Criteria) == 0, slices.Contains(c.Criteria, ""):
			return fmt.Errorf("the case with the prompt %s has no criteria, or an empty one", prompt)
		case len(slices.Compact(slices.Sorted(slices.Values(c.Criteria)))) < len(c.Criteria):
			return fmt.Errorf("the case with the prompt %s has one criterion twice", prompt)
		}
		seen[key] = true
		thorough = thorough || c.Kind == "" && len(c.Criteria) >= check.WantedCriteria
	}
	if !thorough {
		return errors.New("no task has three or more criteria")
	}
	return nil
}

// A PromptKey is equal for two cases that ask the same thing for the same purpose.
type PromptKey struct {
	trigger bool
	prompt  string
}

// KeyOf ignores the letter case and the spacing of prompt.
func KeyOf(trigger bool, prompt string) PromptKey {
	return PromptKey{trigger, strings.ToLower(strings.Join(strings.Fields(prompt), " "))}
}
