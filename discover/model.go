package discover

import (
	"github.com/evals/evals/internal/agents/mock"
	"github.com/evals/evals/internal/load/spec"
)

// The model is declared below this package, where the readers can share it.

// A Catalog is everything found in a folder: its Targets, Suites and Problems.
// Paths in it are from its Dir and have forward slashes; its Abs method makes
// one absolute. [spec.Catalog] describes each field.
type Catalog = spec.Catalog

// A Target is a skill, command, agent or hook that evals can cover, with an ID
// such as "skill:pdf". [spec.Target] describes each field.
type Target = spec.Target

// A Suite is one eval file, whatever its format: its Path, its Name, the Target
// that owns it, and its Cases. [spec.Suite] describes each field.
type Suite = spec.Suite

// A Case is one task and what must be true after it: a Name, a Prompt, and
// Checks, Criteria or a Trigger. [spec.Case] describes each field.
type Case = spec.Case

// A Row is the Path and Line of a case in a dataset.
type Row = spec.Row

// A User is a simulated user: a Goal and, if wanted, a Persona, MaxTurns and a Model.
type User = spec.User

// A Provider is a file's choice of Agent or Model. [spec.Provider] describes each field.
type Provider = spec.Provider

// A Variant is a Case under one of the prompts and providers that its file compares.
type Variant = spec.Variant

// A Check is a Matcher, at a Line.
type Check = spec.Check

// A Criterion is a Text for the judge, at a Line.
type Criterion = spec.Criterion

// A Trigger says whether a Skill Should load.
type Trigger = spec.Trigger

// A Fixture is a Path in the workspace, copied From a file or holding Content.
type Fixture = spec.Fixture

// A Tool has a Name, Parameters and Answers, and is offered to a case's agent.
type Tool = mock.Tool

// A ToolAnswer is a Result, or a Sequence of them, for the calls With some arguments.
type ToolAnswer = mock.Answer

// A ToolResult is the Text that a call returns.
type ToolResult = mock.Result

// A World is a case's stubs, variables and setup. [spec.World] describes each field.
type World = spec.World

// A Script is a stub or a step of setup. [spec.Script] describes each field.
type Script = spec.Script

// A Rubric is a file of Criteria.
type Rubric = spec.Rubric

// Meta names the Files that a test of Rubrics grades.
type Meta = spec.Meta

// A Problem is something wrong in a file: a Path, a Line, a Severity and a Message.
type Problem = spec.Problem

// A Severity says whether a [Problem] fails what it touches.
type Severity = spec.Severity

// The severities.
const (
	Error   = spec.Error
	Warning = spec.Warning
)

// A TargetKind is the sort of thing that a [Target] is.
type TargetKind = spec.TargetKind

// The kinds of target.
const (
	Skill   = spec.Skill
	Command = spec.Command
	Agent   = spec.Agent
	Hook    = spec.Hook
)

// A Kind is a case's part in a skill's coverage, where its file says so.
type Kind = spec.Kind

// The kinds of case.
const (
	Rephrasing       = spec.Rephrasing
	NegativeBoundary = spec.NegativeBoundary
	EdgeCase         = spec.EdgeCase
	Regression       = spec.Regression
)

// A Workspace says what a case's folder starts as.
type Workspace = spec.Workspace

// The kinds of workspace.
const (
	Empty    = spec.Empty
	Repo     = spec.Repo     // a fresh repository made from the working tree
	Worktree = spec.Worktree // a clone with HEAD checked out, and its history
)
