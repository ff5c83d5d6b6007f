package engine

import (
	"github.com/evals/evals/discover"
	"github.com/evals/evals/internal/engine/skill"
	"github.com/evals/evals/internal/result"
)

// A kind says where a case's work comes from, and how it is graded.
type kind int

const (
	contentCase kind = iota // an agent's work, by its checks
	triggerCase             // an agent's choice of skill
	auditCase               // the suite's own file, by a rubric
	metaCase                // what rubrics find in a fixture
	budgetCase              // a skill's size
)

// classify settles what sort of case j is, once its stage is known.
func (j *job) classify() {
	spec := j.spec
	j.regression = spec.Kind == discover.Regression && j.stage == result.Content && j.ofSkill()
	switch {
	case spec.Meta != nil:
		j.kind = metaCase
	case j.stage == result.Audit:
		j.kind = auditCase
	// The choice of skill is all that a regression case with no checks can mean.
	case j.stage == result.Triggers, j.regression && len(spec.Checks)+len(j.allCriteria()) == 0:
		j.kind = triggerCase
	default:
		// Where the case says that this skill is the wrong one, the agent chooses for itself.
		t := spec.Trigger
		j.follows = j.ofSkill() && !j.chooses() && (t == nil || t.Should && (t.Skill == "" || skill.AnswersTo(j.target, t.Skill)))
	}
}

// chooses reports whether the case itself says which skills its agent may choose from.
func (j *job) chooses() bool { return j.kind == contentCase && j.spec.Skills != nil }

func (j *job) needsAgent() bool { return j.kind == contentCase || j.kind == triggerCase }

func (j *job) ofSkill() bool {
	return j.stage != "" && j.target != nil && j.target.Kind == discover.Skill
}

// asksUnseenChoice reports whether the trigger is that of a command, an agent
// or a hook. No agent is offered those.
func (j *job) asksUnseenChoice() bool {
	return j.stage == result.Triggers && j.target != nil && !j.ofSkill() && j.spec.Trigger.Skill == ""
}
