package flow

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/evals/evals/discover"
	"github.com/evals/evals/internal/load/spec"
	"github.com/evals/evals/internal/text/suggest"
)

// A Subject is an agent file or a flow, ready to run. Its paths are from
// Project.Dir, with forward slashes, and sorted.
type Subject struct {
	// Stage lists the files to copy into the workspace, each to the same path.
	Stage []string
	// Sources lists the files that define its behaviour, its skills' included.
	Sources []string
	// Skills are to be staged at .agents/skills/<Name>.
	Skills []Skill
	// StartDir is where an eval's file and run checks start, from the workspace's root.
	StartDir string
	// Models lists the tiers or ids that its agents use, as written.
	Models []string
	// Judged is set if a verify calls the judge.
	Judged bool

	project string                // the name of its folder
	name    string                // the agent's, where flow is nil
	flow    *flowFile             // nil for an agent
	agents  map[string]*agentFile // nil for one that the host registers
}

// A Skill is one that some agent of a [Subject] may load.
type Skill struct {
	Name, Description, Body string
	Path                    string // absolute: its folder, or its flat .md file
}

// Subject is [Project.Flow] or [Project.Agent], for what suite names. p may be nil.
func (p *Project) Subject(suite *discover.Suite, registered []string) (*Subject, error) {
	switch {
	case p == nil:
		return nil, ErrNotFound
	case suite.Flow != "":
		return p.Flow(suite.Flow, registered)
	}
	return p.Agent(suite.Agent)
}

// Agent reads the named agent's file. The error is an [*Error], or matches [ErrNotFound].
func (p *Project) Agent(name string) (*Subject, error) {
	spelt, file, ok := p.agentFiles().lookup(name)
	if !ok {
		return nil, fmt.Errorf("agents/%s/agent.md: %w", name, ErrNotFound)
	}
	a := p.readAgent(spelt, file)
	s := &Subject{StartDir: a.dir(), Models: []string{a.model}, name: spelt, agents: map[string]*agentFile{spelt: a}}
	return p.complete(s, nil)
}

// Flow reads the named flow and its agents' files. An agent that the host has
// registered needs no file. The error is an [*Error], or matches [ErrNotFound].
func (p *Project) Flow(name string, registered []string) (*Subject, error) {
	spelt, file, ok := p.flowFiles().lookup(name)
	if !ok {
		return nil, fmt.Errorf("flows/%s.md: %w", name, ErrNotFound)
	}
	f := parseFlow(spelt, p.read(file))
	s := &Subject{StartDir: "agents", Sources: []string{file}, flow: f, agents: map[string]*agentFile{}}
	if len(f.steps) == 0 && len(errorsIn(f.problems)) == 0 {
		f.errorf(1, "%s", noSteps)
	}
	p.resolveNames(f, registered, s.agents)
	for _, st := range f.steps {
		s.Judged = s.Judged || st.verify != nil && st.verify.kind == "judge"
		s.Models = append(s.Models, s.modelOf(st, st.agent.text), s.modelOf(st, st.onFail.text))
		for _, to := range st.delegates {
			s.Models = append(s.Models, s.modelOf(&step{}, to.text))
		}
	}
	return p.complete(s, slices.Concat(f.problems, f.unsupported))
}

const noSteps = `the flow has no steps; write each as "1. [[agent]] - instruction"`

// resolveNames reads into agents each one that f names and is not there yet.
func (p *Project) resolveNames(f *flowFile, registered []string, agents map[string]*agentFile) {
	files := p.agentFiles()
	resolve := func(role string, name word) {
		if _, done := agents[name.text]; done || name.text == "" {
			return
		}
		if slices.Contains(registered, name.text) {
			agents[name.text] = nil
		} else if spelt, file, ok := files.lookup(name.text); ok {
			agents[name.text] = p.readAgent(spelt, file)
		} else {
			f.errorf(name.line, "%s names no agent: there is no agents/%s/agent.md%s",
				role, name.text, suggest.Hint(name.text, append(files.names(), registered...)))
		}
	}
	for _, st := range f.steps {
		if name, isFlow := strings.CutPrefix(st.agent.text, "flow:"); !isFlow {
			resolve("the step", st.agent)
		} else if _, _, ok := p.flowFiles().lookup(name); !ok && !slices.Contains(registered, name) {
			f.errorf(st.agent.line, "the step names no flow: there is no flows/%s.md%s", name, suggest.Hint(name, p.flowFiles().names()))
		}
		resolve("on-fail", st.onFail)
		for _, to := range st.delegates {
			resolve("delegate", to)
		}
	}
}

// modelOf returns the model, as written, that an agent runs a step on.
//
// A step's wins over the flow's frontmatter, which wins over the agent's.
func (s *Subject) modelOf(st *step, agent string) string {
	if agent == "" {
		return ""
	}
	var ofFlow, own string
	if s.flow != nil {
		ofFlow = s.flow.model
	}
	if a := s.agents[agent]; a != nil {
		own = a.model
	}
	return cmp.Or(st.model, ofFlow, own)
}

// files returns the agents that have one, by name.
func (s *Subject) files() []*agentFile {
	var files []*agentFile
	for _, name := range slices.Sorted(maps.Keys(s.agents)) {
		if a := s.agents[name]; a != nil {
			files = append(files, a)
		}
	}
	return files
}

func (p *Project) complete(s *Subject, problems []discover.Problem) (*Subject, error) {
	for _, a := range s.files() {
		problems = append(problems, a.problems...)
	}
	s.project = filepath.Base(p.Dir)
	s.collectSkills()
	if problems = errorsIn(append(problems, p.collectFiles(s)...)); len(problems) > 0 {
		return nil, &Error{problems}
	}
	s.Models = distinct(slices.DeleteFunc(s.Models, func(model string) bool { return model == "" }))
	return s, nil
}

// collectSkills lists each skill once. Where two agents have different skills
// of one name, the later is staged under a longer one.
func (s *Subject) collectSkills() {
	nameOf, taken := map[string]string{}, map[string]bool{}
	for _, a := range s.files() {
		for _, skill := range a.skills {
			if name, ok := nameOf[skill.Path]; ok {
				skill.Name = name
				continue
			}
			for taken[skill.Name] {
				skill.Name += "-" + a.name
			}
			nameOf[skill.Path], taken[skill.Name] = skill.Name, true
			s.Skills = append(s.Skills, skill.Skill)
		}
	}
}

func distinct(list []string) []string {
	slices.Sort(list)
	return slices.Compact(list)
}

func errorsIn(problems []discover.Problem) []discover.Problem {
	return slices.DeleteFunc(spec.Sorted(problems), func(p discover.Problem) bool { return p.Severity != discover.Error })
}
