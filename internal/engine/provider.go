package engine

import (
	"cmp"
	"fmt"

	"github.com/evals/evals/discover"
	"github.com/evals/evals/internal/agents"
	"github.com/evals/evals/internal/model/chat"
	"github.com/evals/evals/internal/tape"
	"github.com/evals/evals/internal/text/plain"
)

// subjectOf returns what a case runs on: its suite's subject or, where nobody
// chose that, its file's provider.
func (e *Engine) subjectOf(j *job) *subject {
	s, p := j.suite.subject(), j.spec.Provider
	switch {
	case p == nil || s.chosen && !p.Final:
		return s
	case len(errorsIn(p.Problems)) > 0:
		return &subject{problems: errorsIn(p.Problems)}
	case p.RunsCode && !e.config.Shell:
		return &subject{skip: "its provider is a script, and " + shellIsOff}
	case p.Own != nil:
		own := newSubject(p.Own)
		if !p.Final {
			own.unvaried = unvaried(e.config, p.Own)
		}
		return own
	case p.Agent != "":
		named := newSubject(agentNamed(e.config, p.Agent))
		named.chosen = false // a run may have named another, and recorded that
		return named
	}
	return s
}

// writtenModel returns the agent's model as the case's file has it. A provider's
// is not passed to an agent that took its place.
func (r *caseRun) writtenModel() string {
	if p := r.spec.Provider; p != nil && (r.subject == nil || !r.subject.chosen || r.takesProvidersModel(p)) {
		return cmp.Or(p.Model, r.suite.Model)
	}
	return r.suite.Model
}

// agentModel returns the model for one that is written. A provider's is an id, and never a tier.
func (r *caseRun) agentModel(written string) string {
	if p := r.spec.Provider; p != nil && p.Model != "" && p.Model == written {
		return cmp.Or(r.config.Model, written)
	}
	return r.config.AgentModel(written)
}

// takesProvidersModel reports whether the chosen agent is the one that p asks for, or is the host's code.
func (r *caseRun) takesProvidersModel(p *discover.Provider) bool {
	spec := agents.SpecOf(r.subject.agent)
	name := cmp.Or(spec.BuiltIn, spec.Name)
	return builtIn[name] == nil || name == cmp.Or(p.Agent, "openai")
}

// judgeProblems returns what is wrong with the file's judge, unless the run names another.
func (e *Engine) judgeProblems(j *job) []discover.Problem {
	if j.spec.Judge == nil || e.options.Judge != nil || e.config.Judge != "" || e.config.JudgeModel != "" {
		return nil
	}
	return errorsIn(j.spec.Judge.Problems)
}

// writtenJudge returns the judge's model as the case's file has it.
func (j *job) writtenJudge() string {
	if j.spec.Judge != nil {
		return cmp.Or(j.spec.Judge.Model, j.suite.JudgeModel)
	}
	return j.suite.JudgeModel
}

// checkHosts keeps what a file means for another host from going to OpenAI by default.
func (t *trial) checkHosts() error {
	elsewhere := func(p *discover.Provider, variable string) error {
		return tape.SetupError(fmt.Errorf("%s:%d: the model %s is at %s, and a file never chooses the host: set %s to an endpoint that serves it, or name another model",
			t.file, p.Line, plain.Word(p.Model), plain.Word(p.Host), variable))
	}
	agent, judge := chat.HasEndpoints()
	if p := t.spec.Provider; p != nil && p.Host != "" && !agent && agents.SpecOf(t.subject.agent).Name == "openai" && t.options.Agent == nil {
		if _, named := t.models(); !named {
			return elsewhere(p, "OPENAI_BASE_URL")
		}
	}
	if p := t.spec.Judge; p != nil && p.Host != "" && !judge && t.options.Judge == nil && t.judgeModel() == p.Model && t.config.JudgeModel == "" {
		if name, _ := t.judgeCLI(); name == "" {
			return elsewhere(p, "EVALS_JUDGE_BASE_URL")
		}
	}
	return nil
}

// chatProblems says what of the case's conversation would never reach its agent.
// A provider's own agent is given the whole as text.
func (r *caseRun) chatProblems() []discover.Problem {
	var lost string
	switch spec, p := agents.SpecOf(r.subject.agent), r.spec.Provider; {
	case p != nil && p.Own != nil && (p.Final || !r.suite.subject().chosen):
		return nil
	case spec.NoInstructions && r.spec.Instructions != "":
		lost = "a system message"
	case spec.NoHistory && len(r.spec.History) > 0:
		lost = "earlier turns"
	default:
		return nil
	}
	return []discover.Problem{{Path: r.file, Line: r.line,
		Message: "the case has " + lost + ", which its agent is never sent; use a program that speaks JSON, or a service with {{messages}}"}}
}
