package result

import (
	"fmt"
	"slices"
	"strings"

	"github.com/evals/evals/internal/text/plain"
)

// A Suite is the figures of a suite or skill that is measured, and not only
// checked: it has a minimum pass rate, rows or scores.
type Suite struct {
	Name    string `json:"name"`
	StandIn bool   `json:"stand_in,omitempty"`
	Rate
	Skipped    int          `json:"skipped,omitempty"`
	Tags       Tags         `json:"tags,omitempty"`
	Scores     Means        `json:"scores,omitempty"`
	Confusions []*Confusion `json:"confusion,omitempty"`

	missed []string
}

// Suites returns those that are measured and had a case evaluated, in the run's order.
func (r *Run) Suites() (suites []*Suite) {
	barred := map[string]bool{}
	for _, note := range r.Stages {
		barred[note.Group] = barred[note.Group] || note.Bar != nil
	}
	for _, cases := range ByGroup(r.Cases) {
		s := &Suite{Name: cases[0].Group}
		if anyScored(cases) {
			s.Scores = MeanScores(cases).Scored()
		}
		if !barred[s.Name] && len(s.Scores) == 0 && !slices.ContainsFunc(cases, func(c *Case) bool { return c.Row != nil }) {
			continue
		}
		for _, c := range cases {
			s.add(c)
		}
		if s.Tags, s.Confusions = RatesByTag(cases), confusionsOf(cases); s.Cases > 0 {
			suites = append(suites, s)
		}
	}
	return suites
}

func (s *Suite) add(c *Case) {
	s.Rate = s.Plus(c.rate())
	s.StandIn = s.StandIn || slices.ContainsFunc(c.Trials, func(t Trial) bool { return t.StandIn })
	if c.Cause == Tolerated {
		s.missed = append(s.missed, c.ID)
	} else if c.Outcome == Skip && !c.Failing() {
		s.Skipped++
	}
}

// ByGroup returns the cases of each suite or skill, in their order.
func ByGroup(cases []*Case) [][]*Case { return gather(cases, func(c *Case) string { return c.Group }) }

func gather[T any](items []T, key func(T) string) (groups [][]T) {
	places := map[string]int{}
	for _, item := range items {
		name := key(item)
		i, ok := places[name]
		if !ok {
			i, places[name], groups = len(groups), len(groups), append(groups, nil)
		}
		groups[i] = append(groups[i], item)
	}
	return groups
}

// Count returns the rate, with what qualifies it.
func (s *Suite) Count() string {
	text := s.String()
	if s.Skipped > 0 {
		text += fmt.Sprintf(", %d skipped", s.Skipped)
	}
	if s.StandIn {
		text += StandInLabel
	}
	return text
}

// Breakdown returns a line for each tag and each metric.
func (s *Suite) Breakdown() []string {
	var means []string
	for _, metric := range s.Scores.Metrics() {
		means = append(means, fmt.Sprintf("mean %s: %s over %s", metric, s.Scores[metric], plain.Count(s.Scores[metric].Count, "case")))
	}
	return append(s.Tags.Lines(), firstOf(means, mostListed)...)
}

// Lines returns the figures for a terminal. Each line starts with words of ours.
func (s *Suite) Lines() []string {
	const mostMisses = 5
	below := s.Breakdown()
	if len(s.missed) > 0 {
		below = append(below, "missed: "+strings.Join(firstOf(s.missed, mostMisses), ", "))
	}
	for _, confusion := range s.Confusions {
		below = append(below, confusion.lines()...)
	}
	lines := []string{plain.Line("suite " + s.Name + ": " + s.Count())}
	for _, line := range below {
		lines = append(lines, indent+plain.Line(line))
	}
	return lines
}

// A RunWithSuites is a run as it is printed in JSON.
type RunWithSuites struct {
	*Run
	Suites []*Suite `json:"suites,omitempty"`
}

// WithSuites adds the figures that are worked out from the run, and not stored.
func (r *Run) WithSuites() RunWithSuites { return RunWithSuites{r, r.Suites()} }
