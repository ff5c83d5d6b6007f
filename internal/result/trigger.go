package result

import "fmt"

// A Trigger is what a trigger case expected and what the agent loaded.
type Trigger struct {
	Skill   string         `json:"skill,omitempty"` // empty means any skill
	Should  bool           `json:"should"`
	Loaded  []string       `json:"loaded"`
	Outcome TriggerOutcome `json:"outcome"`
	// Remedy suggests a change of wording, from the words that texts share.
	Remedy string `json:"remedy,omitempty"`
}

// A TriggerOutcome names the way that a trigger case ended.
type TriggerOutcome string

// The outcomes of a trigger case.
const (
	Triggered    TriggerOutcome = "pass"
	UnderTrigger TriggerOutcome = "under-trigger" // no skill loaded
	Collision    TriggerOutcome = "collision"     // another loaded in its place
	MultiTrigger TriggerOutcome = "multi-trigger" // another loaded beside it
	OverTrigger  TriggerOutcome = "over-trigger"  // it loaded, and should not have
)

// TriggerStats count the trigger trials that reached an outcome.
type TriggerStats struct {
	Positives, Negatives int
	Correct              int // ended as "pass"
	TruePositives        int // positives that loaded the skill, alone or not
	FalsePositives       int
	Silent               int // positives that loaded no skill at all
	StandIn              bool
}

// CountTriggers adds up the trials of those cases that are in the triggers stage.
func CountTriggers(cases []*Case) TriggerStats {
	var s TriggerStats
	for _, c := range cases {
		for i := range c.Trials {
			if trial := &c.Trials[i]; c.Stage == Triggers && trial.Trigger != nil {
				s.StandIn = s.StandIn || trial.StandIn
				s.add(trial.Trigger)
			}
		}
	}
	return s
}

func (s *TriggerStats) add(t *Trigger) {
	if t.Should {
		s.Positives++
	} else {
		s.Negatives++
	}
	switch t.Outcome {
	case Triggered:
		s.Correct++
		if t.Should {
			s.TruePositives++
		}
	case MultiTrigger:
		s.TruePositives++
	case OverTrigger:
		s.FalsePositives++
	case UnderTrigger:
		s.Silent++
	}
}

// Accuracy is the share of trials that ended as "pass".
func (s TriggerStats) Accuracy() Ratio { return Ratio{s.Correct, s.Positives + s.Negatives} }

// Precision is the share of the skill's loads that were wanted.
func (s TriggerStats) Precision() Ratio {
	return Ratio{s.TruePositives, s.TruePositives + s.FalsePositives}
}

// Recall is the share of positives that loaded the skill.
func (s TriggerStats) Recall() Ratio { return Ratio{s.TruePositives, s.Positives} }

// String gives the three figures, and labels a stand-in's as such.
func (s TriggerStats) String() string {
	text := fmt.Sprintf("accuracy %v, precision %v, recall %v", s.Accuracy(), s.Precision(), s.Recall())
	if s.StandIn {
		text += StandInLabel
	}
	return text
}

// A Ratio is Part of Whole. It has no value when Whole is zero.
type Ratio struct{ Part, Whole int }

// Under reports whether r has a value below share.
func (r Ratio) Under(share float64) bool {
	const slack = 1e-9 // 0.7*10 is a hair over 7
	return r.Whole > 0 && float64(r.Part) < share*float64(r.Whole)-slack
}

// Share returns the value of r, from 0 to 1. A ratio with no value gives 0.
func (r Ratio) Share() float64 { return float64(r.Part) / float64(max(1, r.Whole)) }

// Percent returns "75%", or "n/a". It rounds down, so that a miss never shows as 100%.
func (r Ratio) Percent() string {
	if r.Whole == 0 {
		return "n/a"
	}
	return fmt.Sprintf("%d%%", 100*r.Part/r.Whole)
}

// String returns "75% (3/4)", or "n/a".
func (r Ratio) String() string {
	if r.Whole == 0 {
		return r.Percent()
	}
	return fmt.Sprintf("%s (%d/%d)", r.Percent(), r.Part, r.Whole)
}
