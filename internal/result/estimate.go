package result

import (
	"cmp"
	"slices"

	"github.com/evals/evals/assert"
)

// An Estimate is what a dry run expects a live one to spend. A nil one is nothing.
type Estimate struct {
	Parts       []Part       `json:"parts"`
	Assumptions []Assumption `json:"assumptions"`
}

// A Part is the calls to one model in one role: agent, judge or user.
type Part struct {
	Role  string `json:"role"`
	Model string `json:"model"`
	assert.Usage
}

// Priced reports whether the settings have a price for the model.
func (p Part) Priced() bool { return p.Cost > 0 || p.Free }

// An Assumption says how a run may differ from its estimate.
type Assumption string

// The assumptions.
const (
	OneCallATurn  Assumption = "the agent's figures are a lower bound: one call a turn, where tools, a flow's steps and an agent CLI add more"
	OneCallACheck Assumption = "a paid check counts as one call of the judge, which is a lower bound"
	OneGrading    Assumption = "the judge takes more calls to settle a split vote, and none once a free check fails"
	EveryTurn     Assumption = "a simulated user counts up to its last turn, and may stop sooner"
	Unforeseen    Assumption = "cases whose code decides what is asked are not counted, so the total is a lower bound"
)

// Plus returns the sum of e and other, and changes neither.
func (e *Estimate) Plus(other *Estimate) *Estimate {
	if e == nil || other == nil {
		return cmp.Or(e, other)
	}
	sum := &Estimate{slices.Clone(e.Parts), slices.Concat(e.Assumptions, other.Assumptions)}
	for _, part := range other.Parts {
		i, found := slices.BinarySearchFunc(sum.Parts, part, func(a, b Part) int {
			return cmp.Or(cmp.Compare(a.Role, b.Role), cmp.Compare(a.Model, b.Model))
		})
		if found {
			sum.Parts[i].Usage = sum.Parts[i].Plus(part.Usage)
		} else {
			sum.Parts = slices.Insert(sum.Parts, i, part)
		}
	}
	slices.Sort(sum.Assumptions)
	sum.Assumptions = slices.Compact(sum.Assumptions)
	return sum
}

// Total adds up the parts.
func (e *Estimate) Total() (total assert.Usage) {
	for _, part := range cmp.Or(e, &Estimate{}).Parts {
		total = total.Plus(part.Usage)
	}
	return total
}
