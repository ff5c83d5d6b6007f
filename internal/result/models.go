package result

import (
	"fmt"
	"slices"
	"strings"
)

// Models are those that answered some cases, as they were reported, in order.
type Models struct {
	Agents []string `json:"models,omitempty"`
	Judges []string `json:"judges,omitempty"`
}

// ModelsOf returns the models of cases.
func ModelsOf(cases ...*Case) Models {
	var m Models
	for _, c := range cases {
		for i := range c.Trials {
			t := &c.Trials[i]
			if t.Transcript != nil && !t.StandIn {
				m.Agents = union(m.Agents, t.Transcript.Model)
			}
			m.Judges = union(m.Judges, t.JudgeModel)
		}
	}
	return m
}

// With returns the models of both.
func (m Models) With(other Models) Models {
	return Models{union(m.Agents, other.Agents...), union(m.Judges, other.Judges...)}
}

func union(set []string, more ...string) []string {
	for _, name := range more {
		if i, has := slices.BinarySearch(set, name); !has && name != "" {
			set = slices.Insert(slices.Clip(set), i, name)
		}
	}
	return set
}

// Since is [Models.Since] for what was asked for, which an endpoint need not report.
func (c Choice) Since(before Choice) string {
	models := func(c Choice) Models { return Models{union(nil, c.Model), union(nil, c.JudgeModel)} }
	if c.JudgeModel == c.Model && before.JudgeModel == before.Model { // it only follows
		c.JudgeModel = ""
	}
	return models(c).Since(models(before))
}

// Since says how m has a model that before lacks, or returns "". Where either
// names none, nothing is known.
func (m Models) Since(before Models) string {
	var changes []string
	note := func(who string, was, now []string) {
		if len(was) > 0 && len(union(was, now...)) > len(was) {
			changes = append(changes, fmt.Sprintf("the %s's was %s, and is %s", who, strings.Join(was, ", "), strings.Join(now, ", ")))
		}
	}
	note("agent", before.Agents, m.Agents)
	note("judge", before.Judges, m.Judges)
	if len(changes) == 0 {
		return ""
	}
	return "the models differ: " + strings.Join(changes, "; ")
}
