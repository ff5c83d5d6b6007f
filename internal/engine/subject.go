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
	"github.com/evals/evals/internal/agents"
	"github.com/evals/evals/internal/agents/defined"
	"github.com/evals/evals/internal/agents/flow"
	"github.com/evals/evals/internal/engine/hook"
	"github.com/evals/evals/internal/engine/skill"
	"github.com/evals/evals/internal/project/config"
	"github.com/evals/evals/internal/result"
	"github.com/evals/evals/internal/sys/workspace"
	"github.com/evals/evals/internal/tape"
	"github.com/evals/evals/internal/text/suggest"
)

// A suiteRun is a suite and what its cases share, made when first needed.
type suiteRun struct {
	*discover.Suite
	named *result.Subject
	keys  *suiteKeys

	subject func() *subject
	// hidden holds the resolved paths of the files that grade the suite.
	hidden func() map[string]bool
}

func (e *Engine) newSuiteRun(suite *discover.Suite) *suiteRun {
	run := &suiteRun{Suite: suite, keys: e.newSuiteKeys(suite)}
	if suite.Agent != "" || suite.Flow != "" {
		run.named = &result.Subject{Agent: suite.Agent, Flow: suite.Flow}
	}
	run.subject = sync.OnceValue(func() *subject { return e.resolveSubject(suite) })
	run.hidden = e.source.GradingFiles(suite)
	return run
}

// A subject is what a suite's cases run on.
type subject struct {
	agent agent.Agent
	// chosen is set if somebody named the agent. If not, a recording made with
	// any agent is replayed.
	chosen bool
	// inputs fingerprints the project's files that define it.
	inputs func() (tape.Inputs, error)

	// These are set for an agent file or a flow, which runs on agent.
	flow   *flow.Subject
	skills []*skill.Skill
	staged func() ([]workspace.File, error)

	// hook is set if agent is to fire one. It has staged files too.
	hook *hook.Hook

	// One of these says why it cannot run.
	problems []discover.Problem
	skip     string
	unvaried string
}

var builtIn = map[string]func(...agent.Option) agent.Agent{
	"openai": agent.OpenAI, "claude": agent.Claude, "codex": agent.Codex, "gemini": agent.Gemini,
	"keywords": func(...agent.Option) agent.Agent { return agent.Keywords() },
}

// agentNamed returns the built-in agent with that name, or the one that the settings
// define. It is nil unless [config.Config.HasAgent].
func agentNamed(settings *config.Config, name string) agent.Agent {
	a, ok := defined.Agent(settings, name)
	if build := builtIn[name]; build != nil && !ok {
		return build()
	}
	return a
}

// namedAgents returns those that an eval file or a flow can name. Go's come before the settings'.
func (e *Engine) namedAgents() map[string]agent.Agent {
	named := map[string]agent.Agent{}
	for name := range e.config.Agents {
		named[name] = agentNamed(e.config, name)
	}
	maps.Copy(named, e.options.Named)
	return named
}

func (e *Engine) defaultSubject() *subject {
	if e.options.Agent != nil && e.config.Variants[e.config.Variant].Agent == "" {
		return newSubject(e.options.Agent)
	}
	s := newSubject(agentNamed(e.config, cmp.Or(e.config.Agent, "openai")))
	s.chosen = e.config.Agent != ""
	return s
}

// unvaried says what the variant sets that would never reach a, whose answers
// would then be paid for again and reported as the variant's.
func unvaried(c *config.Config, a agent.Agent) string {
	const remedy = "; give the variant an agent of its own instead"
	switch spec, v := agents.SpecOf(a), c.Varied; {
	case v.Model != "" && spec.Model != "" && spec.Model != v.Model:
		return fmt.Sprintf("the variant %s sets a model, and its agent was built with %s%s", c.Variant, spec.Model, remedy)
	case v.Model != "" && spec.NoModel:
		return fmt.Sprintf("the variant %s sets a model, which its agent is never sent%s", c.Variant, remedy)
	case v.Instructions != "" && spec.NoInstructions:
		return fmt.Sprintf("the variant %s sets instructions, which its agent is never sent%s", c.Variant, remedy)
	}
	return ""
}

func newSubject(a agent.Agent) *subject {
	return &subject{agent: a, chosen: true, inputs: func() (tape.Inputs, error) { return nil, nil }}
}

func (e *Engine) resolveSubject(suite *discover.Suite) *subject {
	name := cmp.Or(suite.Flow, suite.Agent)
	if name == "" && suite.Target != nil {
		name = suite.Target.ID
	}
	switch registered := e.namedAgents()[name]; {
	case registered != nil:
		return newSubject(registered)
	case slices.Contains(e.config.Registered.Agents, name) && e.options.FromShell:
		return &subject{skip: fmt.Sprintf("the agent %q is registered in Go, so only go test can run it", name)}
	case suite.Flow != "" || suite.Agent != "":
		return e.subjectFromFile(suite)
	case suite.Target != nil && suite.Target.Kind == discover.Hook:
		return e.hookSubject(suite.Target)
	}
	return e.agent
}

func (e *Engine) subjectFromFile(suite *discover.Suite) *subject {
	registered := slices.Sorted(maps.Keys(e.namedAgents()))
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
	case errors.Is(err, flow.ErrNotFound) && e.namesOwnAgent(name, project, registered):
		return e.agent
	case errors.Is(err, flow.ErrNotFound):
		problem.Message = fmt.Sprintf("there is no %s named %q: it has no file under %ss/ and is not under agents in the settings (in Go, evaltest.WithNamedAgent)%s",
			kind, name, kind, project.Hint(name, kind == "flow", registered))
	case errors.As(err, &invalid):
		return &subject{problems: project.Rebase(e.catalog.Dir, invalid.Problems)}
	default:
		problem.Message = err.Error()
	}
	return &subject{problems: []discover.Problem{problem}}
}

// namesOwnAgent reports whether a name that nothing has stands for the host's
// one agent. Beside agent files, or near a registered name, it is a mistake.
func (e *Engine) namesOwnAgent(name string, project *flow.Project, registered []string) bool {
	const typo = 2
	_, distance := suggest.Nearest(name, registered)
	mistaken := project.HasSubjects() || len(registered) > 0 && distance <= typo
	return e.options.Agent != nil && (!mistaken || slices.Contains(e.config.Registered.Agents, name))
}

func (e *Engine) newFlowSubject(project *flow.Project, file *flow.Subject) *subject {
	for _, name := range file.Sources { // their text is sent, staged or not
		source := filepath.Join(project.Dir, name)
		if _, err := e.source.Private.NamedFrom(filepath.Dir(source), source); err != nil {
			problem := discover.Problem{Path: name, Line: 1, Severity: discover.Error, Message: err.Error()}
			return &subject{problems: project.Rebase(e.catalog.Dir, []discover.Problem{problem})}
		}
	}
	s := &subject{agent: e.agent.agent, chosen: e.agent.chosen, unvaried: e.agent.unvaried, flow: file}
	for _, sk := range file.Skills {
		s.skills = append(s.skills, skill.New(e.source, sk.Name, sk.Description, sk.Body, sk.Path))
	}
	list := func(names []string) (files []workspace.File, err error) {
		for _, name := range names {
			source, top := filepath.Join(project.Dir, name), project.Dir
			if slices.Contains(file.Sources, name) { // the subject itself may be in a folder that git ignores
				top = filepath.Dir(source)
			}
			listed, err := workspace.Lister{Within: []string{e.source.Root}, Omit: e.source.IsEval, Private: e.source.Private.Under(top)}.List(source, name)
			if err != nil {
				return nil, err
			}
			files = append(files, listed...)
		}
		return files, nil
	}
	s.staged = sync.OnceValues(func() ([]workspace.File, error) {
		files, err := list(file.Stage)
		if err != nil {
			return nil, err
		}
		return files, workspace.Hold(files)
	})
	s.inputs = sync.OnceValues(func() (tape.Inputs, error) {
		staged, err := s.staged()
		if err != nil {
			return nil, err
		}
		sources, err := list(file.Sources)
		if err != nil {
			return nil, err
		}
		return agents.FileInputs(tape.ProjectFiles, slices.Concat(staged, sources))
	})
	return s
}

// refuses says why the subject cannot take a kind of case, if it cannot.
func (s *subject) refuses(k kind) (result.Ending, bool) {
	switch spec := agents.SpecOf(s.agent); {
	case s.skip != "":
		return skipped(result.NotRunnable, s.skip), true
	case s.unvaried != "":
		return result.Ending{Outcome: result.Error, Cause: result.Setup, Summary: couldNot + s.unvaried}, true
	case spec.StandIn && k != triggerCase && (s.flow == nil || s.flow.HasFiles()):
		return skipped(result.StandIn, "it needs another agent: "+spec.Name+" is a lexical stand-in that only chooses skills"), true
	}
	return result.Ending{}, false
}

// baseAgent returns the subject's agent. Where nobody chose one, a replay takes
// the defined agent that made the recording, which alone knows its inputs.
func (t *trial) baseAgent() agent.Agent {
	if !t.subject.chosen && t.store.Mode == tape.Replay {
		if by := slices.Compact(t.tape.Agents()); len(by) == 1 {
			if a, ok := defined.Agent(t.config, by[0]); ok && agents.SpecOf(a).Paid {
				return a
			}
		}
	}
	return t.subject.agent
}

// agentToRun returns the subject's agent, inside its flow if it has one.
func (t *trial) agentToRun() agent.Agent {
	f := t.subject.flow
	if f == nil || t.kind == triggerCase {
		return t.baseAgent()
	}
	stepJudge := t.config.JudgeModelFor(flow.JudgeTier)
	known := f.Agent(flow.Runtime{Base: t.baseAgent(), Registered: t.namedAgents(), Model: t.config.AgentModel, Judge: t.judge, JudgeModel: stepJudge})
	asked, _ := t.models()
	known.Opaque, known.Asks = true, func(agent.Task) string { return asked }
	if !f.Judged {
		return known
	}
	// The verdicts on its steps are recorded as part of the flow.
	by := judgeSpec(t.judge)
	known.Spec = known.Including(by)
	known.Variables, known.StepJudge = by.Settings, cmp.Or(by.Model, stepJudge)
	known.StepCLI, known.StepCLINamed = t.judgeCLI()
	known.StepJudgeNamed = by.Model != "" || isNamed(stepJudge, flow.JudgeTier, cmp.Or(t.config.JudgeModel, t.config.Model))
	return known
}

// models returns the model or models that the agent is asked to use, and
// whether the settings chose them.
func (t *trial) models() (asked string, named bool) {
	written := []string{t.writtenModel()}
	if f := t.subject.flow; f != nil && len(f.Models) > 0 && t.kind != triggerCase {
		written = f.Models
	}
	var ids []string
	named = true
	for _, model := range written {
		id := t.agentModel(model)
		ids, named = append(ids, id), named && isNamed(id, model, t.config.Model)
	}
	slices.Sort(ids)
	return strings.Trim(strings.Join(slices.Compact(ids), ", "), ", "), named
}

// isNamed reports whether id is more than what a file has written. A recording
// made under EVALS_MODEL must replay where that variable is not set.
func isNamed(id, written, configured string) bool {
	return id != "" && (configured != "" || id != strings.TrimSpace(written))
}

// choices says what of the agent and the judge is held against a recording.
func (t *trial) choices() (agent, judge tape.Choice) {
	judge = tape.Choice{Written: t.writtenJudge()}
	if !isNamed(t.judgeModel(), t.writtenJudge(), cmp.Or(t.config.JudgeModel, t.config.Model)) || t.config.JudgeBorrows() {
		judge.Unnamed = []string{t.judgeModel()}
	}
	if t.subject != nil {
		agent = tape.Choice{Default: !t.subject.chosen, Written: t.writtenModel(), Former: t.formerCatalogues}
		if asked, named := t.models(); !named {
			agent.Unnamed = []string{asked}
		}
	}
	return agent, judge
}
