package flow

import (
	"slices"

	"github.com/evals/evals/discover"
	"github.com/evals/evals/internal/load/spec"
)

// Check returns what is wrong in the project's agents and flows, with paths from
// Dir. registered names the agents and flows that the host provides.
//
// What is valid and only cannot be run by an eval is a warning here. It is an
// error from [Project.Flow].
func (p *Project) Check(registered []string) []discover.Problem {
	var problems []discover.Problem
	agents := map[string]*agentFile{}
	for name, file := range p.flowFiles() {
		f := parseFlow(name, p.read(file))
		if len(f.steps) == 0 && len(errorsIn(f.problems)) == 0 {
			f.warnf(1, "%s", noSteps)
		}
		p.resolveNames(f, registered, agents)
		f.checkSchedule()
		f.checkSteps()
		problems = append(problems, f.problems...)
		if !slices.Contains(registered, name) {
			for _, problem := range f.unsupported {
				problem.Severity = discover.Warning
				problems = append(problems, problem)
			}
		}
	}
	for name, file := range p.agentFolders() {
		if agents[name] == nil {
			agents[name] = p.readAgent(name, file)
		}
	}
	for _, a := range agents {
		if a != nil {
			problems = append(problems, a.problems...)
		}
	}
	return spec.Sorted(problems)
}

func (f *flowFile) checkSteps() {
	for _, group := range f.groups() {
		seen := map[string]int{}
		for _, st := range group {
			name := st.agent.text
			if st.onFail.text == name {
				f.warnf(st.onFail.line, "on-fail names the step's own agent; for another attempt, use retry")
			}
			if seen[name] > 0 {
				f.warnf(st.agent.line, "%s also runs at the same time on line %d, and the two share one folder", name, seen[name])
			}
			seen[name] = st.agent.line
		}
	}
}
