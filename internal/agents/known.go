package agents

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/evals/evals/assert"
	"github.com/evals/evals/internal/model/chat"
)

// ErrFailed matches the error of an agent that was evaluated and failed,
// whatever its checks say, as a flow can. It is recorded with the output.
var ErrFailed = errors.New("the agent failed")

// A Spec says who an agent is, and what its answers depend on beside the task.
type Spec struct {
	// Name is how results and recordings refer to it, such as "openai".
	Name string
	// BuiltIn is the built-in agent that it is, where the settings give it another name.
	BuiltIn string
	// Paid is set if it calls a model, and Private if it is the host's own code.
	Paid, Private bool
	// Model is the model that it was built with, which wins over the task's.
	Model string
	// Asks, if set, says which model it asks for in place of the task's.
	Asks func(Task) string
	// NoModel, NoInstructions and NoHistory are set if it is never told of the task's.
	NoModel, NoInstructions, NoHistory bool
	// Effort, if set, says which effort it asks for where the task names none.
	Effort func() string
	// StepJudge is the model that judges a flow's steps, and StepJudgeNamed says
	// that somebody chose it.
	StepJudge      string
	StepJudgeNamed bool
	// StepCLI and StepCLINamed are the same for the agent CLI that judges them, if one does.
	StepCLI      string
	StepCLINamed bool
	// Completer, if set, asks its model alone, signed in as it is.
	Completer chat.Completer

	// Settings are the choices made for it that can change its answers. A
	// change stales recordings, so defaults, keys and addresses stay out.
	Settings map[string]string
	// Variables are settings that may be keys.
	Variables map[string]string
	// Files are paths or globs, from the working directory.
	Files []string
	// FindFiles, if set, returns the absolute paths of more, which take work to find.
	FindFiles func() ([]string, error)
	// ReadsFrom is the folder below which it may name more as it runs, with [NoteRead].
	ReadsFrom string
	// Source is set if only the test's Go source says what it does.
	Source bool
	// AllVars is set if it can read any of Task.Vars. Otherwise Vars names those that it does.
	AllVars bool
	Vars    []string
	// Opaque is set if it reads the workspace in ways that we cannot see.
	Opaque bool

	// MoreTools is set if it may have tools that its name does not tell.
	MoreTools bool

	// NoTools is set if it cannot be given the task's.
	NoTools bool

	// StandIn is set if it only imitates a model's choice of skill.
	StandIn bool
}

// SpecOf returns a's Spec. Of one written by the host, only its source can tell.
func SpecOf(a Agent) Spec {
	if known, ok := a.(*Known); ok {
		return known.Spec
	}
	return Spec{Name: "host", Private: true, Source: true, AllVars: true}
}

// Including returns the Spec of an agent whose answers also depend on what
// part's do. It is paid only if it was.
func (s Spec) Including(part Spec) Spec {
	s.Private, s.Source, s.Opaque = s.Private || part.Private, s.Source || part.Source, s.Opaque || part.Opaque
	s.NoModel, s.NoInstructions = s.NoModel && part.NoModel, s.NoInstructions && part.NoInstructions
	s.NoHistory = s.NoHistory && part.NoHistory
	s.Files, s.Vars, s.AllVars = slices.Concat(s.Files, part.Files), slices.Concat(s.Vars, part.Vars), s.AllVars || part.AllVars
	return s
}

// With returns the Spec of an agent that also calls the named member.
func (s Spec) With(name string, member Spec) Spec {
	s = s.Including(member)
	s.Paid, s.MoreTools = s.Paid || member.Paid, true
	s.NoTools = s.NoTools || member.NoTools
	own := s.Settings
	s.Settings = map[string]string{"Model of " + name: member.Model}
	maps.Copy(s.Settings, own)
	for setting, value := range member.Settings {
		s.Settings[setting+" of "+name] = value
	}
	return s
}

// builtInOf returns the name of the built-in agent behind an answer, given who recorded it, if anyone.
func (s *Spec) builtInOf(by string) string {
	if by == "" || by == s.Name {
		return cmp.Or(s.BuiltIn, s.Name)
	}
	return by
}

func (s *Spec) asked(task Task) string {
	if s.Model == "" && s.Asks != nil {
		return s.Asks(task)
	}
	return cmp.Or(s.Model, task.Model)
}

// A Known agent is one with a [Spec]. If that says it is paid, the agent gates,
// records and replays itself, and so does the same inside any wrapper.
type Known struct {
	Spec
	Answer func(context.Context, Task) (assert.Output, error)
}

// Run implements [Agent].
func (k *Known) Run(ctx context.Context, task Task) (assert.Output, error) {
	if task.Effort == "" && k.Effort != nil {
		task.Effort = k.Effort()
	}
	if !k.Paid {
		return k.Answer(ctx, task)
	}
	return k.replayOrPay(ctx, task)
}
