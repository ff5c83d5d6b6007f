package engine

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/evals/evals/discover"
	"github.com/evals/evals/evaltest/agent"
	"github.com/evals/evals/internal/agents/flow"
	"github.com/evals/evals/internal/recording"
	"github.com/evals/evals/internal/result"
	"github.com/evals/evals/internal/sys/workspace"
	"github.com/evals/evals/internal/traits"
)

// A suiteRun is a suite and what its cases share, made when first needed.
type suiteRun struct {
	*discover.Suite
	named *result.Subject

	subject func() *subject
	// hidden holds the resolved paths of the files that grade the suite.
	hidden func() map[string]bool
}

func (e *Engine) newSuiteRun(suite *discover.Suite) *suiteRun {
	run := &suiteRun{Suite: suite}
	if suite.Agent != "" || suite.Flow != "" {
		run.named = &result.Subject{Agent: suite.Agent, Flow: suite.Flow}
	}
	run.subject = sync.OnceValue(func() *subject { return e.resolveSubject(suite) })
	run.hidden = e.library.resolveLater(gradingFiles(suite))
	return run
}

// A subject is what a suite's cases run on.
type subject struct {
	agent  agent.Agent
	traits traits.Traits
	// chosen is set if somebody named the agent. If not, a recording made with
	// any agent is replayed.
	chosen bool
	// inputs fingerprints the files that its answers depend on.
	inputs func() (recording.Inputs, error)

	// These are set for an agent file or a flow, which runs on agent.
	flow   *flow.Subject
	skills []*skill
	staged func() ([]workspace.File, error)

	// One of these says why it cannot run.
	problems []discover.Problem
	skip     string
}

var builtIn = map[string]func(...agent.Option) agent.Agent{
	"openai": agent.OpenAI, "claude": agent.Claude, "codex": agent.Codex, "gemini": agent.Gemini,
	"keywords": func(...agent.Option) agent.Agent { return agent.Keywords() },
}

func (e *Engine) defaultSubject() *subject {
	if e.options.Agent != nil {
		return e.newSubject(e.options.Agent)
	}
	s := e.newSubject(builtIn[cmp.Or(e.config.Agent, "openai")]())
	s.chosen = e.config.Agent != ""
	return s
}

func (e *Engine) newSubject(a agent.Agent) *subject {
	s := &subject{agent: a, traits: traits.Of(a), chosen: true}
	files := s.traits.Files
	s.inputs = sync.OnceValues(func() (recording.Inputs, error) {
		in := recording.Inputs{}
		return in, e.addNamedFiles(in, files)
	})
	return s
}

func (e *Engine) resolveSubject(suite *discover.Suite) *subject {
	name := cmp.Or(suite.Flow, suite.Agent)
	if name == "" && suite.Target != nil {
		name = suite.Target.ID
	}
	switch registered := e.options.Named[name]; {
	case registered != nil:
		return e.newSubject(registered)
	case slices.Contains(e.config.Registered.Agents, name) && e.options.FromShell:
		return &subject{skip: fmt.Sprintf("the agent %q is registered in Go, so only go test can run it", name)}
	case suite.Flow != "" || suite.Agent != "":
		return e.subjectFromFile(suite)
	case suite.Target != nil && suite.Target.Kind == discover.Hook:
		return &subject{skip: fmt.Sprintf("a hook needs an agent that can fire it; register one with evaltest.WithNamedAgent(%q, ...)", name)}
	}
	return e.agent
}

func (e *Engine) subjectFromFile(suite *discover.Suite) *subject {
	registered := slices.Sorted(maps.Keys(e.options.Named))
	kind, name := "agent", suite.Agent
	if suite.Flow != "" {
		kind, name = "flow", suite.Flow
	}
	project := flow.Find(e.catalog.Abs(suite.Path), e.catalog.Root)
	file, err := project.Subject(suite, registered)
	problem := discover.Problem{Path: suite.Path, Line: max(suite.SubjectLine, 1), Severity: discover.Error}
	var invalid *flow.Error
	switch {
	case err == nil:
		return e.newFlowSubject(project, file)
	case errors.Is(err, flow.ErrNotFound) && e.options.Agent != nil:
		return e.agent
	case errors.Is(err, flow.ErrNotFound):
		problem.Message = fmt.Sprintf("there is no %s named %q: it has no file under %ss/ and is not registered with evaltest.WithNamedAgent%s",
			kind, name, kind, project.Hint(name, kind == "flow", registered))
	case errors.As(err, &invalid):
		return &subject{problems: project.Rebase(e.catalog.Dir, invalid.Problems)}
	default:
		problem.Message = err.Error()
	}
	return &subject{problems: []discover.Problem{problem}}
}

func (e *Engine) newFlowSubject(project *flow.Project, file *flow.Subject) *subject {
	s := &subject{agent: e.agent.agent, chosen: e.agent.chosen, flow: file}
	// The judge is left out: in a flow of free agents it is recorded by itself.
	s.traits = traits.Of(file.Agent(flow.Runtime{Base: s.agent, Registered: e.options.Named}))
	for _, sk := range file.Skills {
		s.skills = append(s.skills, e.library.newSkill(sk.Name, sk.Description, sk.Body, sk.Path))
	}
	list := func(names []string) (files []workspace.File, err error) {
		lister := workspace.Lister{Within: []string{e.library.root}, Omit: e.library.private}
		for _, name := range names {
			listed, err := lister.List(filepath.Join(project.Dir, name), name)
			if err != nil {
				return nil, err
			}
			files = append(files, listed...)
		}
		return files, nil
	}
	s.staged = sync.OnceValues(func() ([]workspace.File, error) { return list(file.Stage) })
	s.inputs = sync.OnceValues(func() (recording.Inputs, error) {
		files, err := list(slices.Concat(file.Stage, file.Sources))
		if err != nil {
			return nil, err
		}
		in := recording.Inputs{}
		return in, errors.Join(addFiles(in, "the project's file ", files), e.addNamedFiles(in, s.traits.Files))
	})
	return s
}

// refuses says why the subject cannot take a case, if it cannot.
func (s *subject) refuses(triggerOnly bool) (result.Ending, bool) {
	switch {
	case s.skip != "":
		return skipped(result.NotRunnable, s.skip), true
	case s.traits.TriggersOnly && !triggerOnly:
		return skipped(result.StandIn, "it needs another agent: "+s.traits.Name+" is a lexical stand-in that only chooses skills"), true
	}
	return result.Ending{}, false
}

func (s *subject) agentFor(t *trial) agent.Agent {
	if s.flow == nil || t.asksTrigger() {
		return s.agent
	}
	return s.flow.Agent(flow.Runtime{Base: s.agent, Registered: t.options.Named, Model: t.config.AgentModel, Judge: trialJudge{t}, JudgeModel: t.config.JudgeModelFor("fast")})
}

// models returns the model or models that the agent is asked to use. named is
// the same where the settings chose them, and empty where they did not.
func (t *trial) models() (asked, named string) {
	if own := t.subject.traits.Model; own != "" {
		return own, own
	}
	written := []string{t.suite.Model}
	if f := t.subject.flow; f != nil && len(f.Models) > 0 {
		written = f.Models
	}
	var ids []string
	allNamed := true
	for _, model := range written {
		id := t.config.AgentModel(model)
		ids, allNamed = append(ids, id), allNamed && namedModel(id, model, t.config.Model) != ""
	}
	slices.Sort(ids)
	if asked = strings.Trim(strings.Join(slices.Compact(ids), ", "), ", "); allNamed {
		named = asked
	}
	return asked, named
}

// namedModel returns id unless it is only what a file has written. A recording
// made under EVALS_MODEL must replay where that variable is not set.
func namedModel(id, written, configured string) string {
	if configured == "" && id == strings.TrimSpace(written) {
		return ""
	}
	return id
}

// stepJudge is [trial.models] for the judge of a flow's steps, whose verdicts
// are recorded as part of the flow's run.
func (t *trial) stepJudge() (asked, named string) {
	if f := t.subject.flow; f == nil || !f.Judged || t.asksTrigger() {
		return "", ""
	}
	if own := traits.Of(t.judge).Model; own != "" {
		return own, own
	}
	asked = t.config.JudgeModelFor("fast")
	return asked, namedModel(asked, "fast", cmp.Or(t.config.JudgeModel, t.config.Model))
}
