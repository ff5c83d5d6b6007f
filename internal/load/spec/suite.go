package spec

import (
	"context"
	"slices"
	"time"

	"github.com/evals/evals/assert"
	"github.com/evals/evals/internal/agents"
	"github.com/evals/evals/internal/agents/mock"
)

// A Suite is one eval file, whatever its format.
type Suite struct {
	Path string
	Name string // as the file declares it, else its file name without the ending

	// Target owns the suite. It is nil for an eval of a named agent or flow, or
	// of the host's own agent, and for cases that span skills.
	Target *Target
	// TargetID is the target that the file names, such as "skill:pdf", whether
	// or not there is one. Most files name none.
	TargetID string
	// Agent or Flow names the subject, as written at SubjectLine.
	Agent, Flow string
	SubjectLine int

	// Model, JudgeModel and JudgeEffort are as written. A model may be a tier.
	Model, JudgeModel, JudgeEffort string
	// JudgeGuidance is added to the judge's instructions.
	JudgeGuidance string

	// Custom is set if one of the host's readers gave the suite. The evals
	// command has no such reader, and so does not see these cases.
	Custom bool

	// Manual and TestData suites run only on request.
	Manual, TestData bool
	// Skip, if set, says why the cases are never run as tests.
	Skip string

	// MinPassRate, if set, tolerates failed cases down to that share of passes.
	MinPassRate float64

	// Datasets are the other files that hold its cases or their checks. They are
	// no evals of their own, and are kept from the agent.
	Datasets []string
	// Uses are the other files that it reads, such as prompts and code.
	Uses []string
	// Rubrics hold criteria that the suite shares with others.
	Rubrics []Rubric
	// Inputs are globs, from the repository's root, for the files that a run on
	// a copy of the repository depends on.
	Inputs []string

	Cases []Case

	// Problems holds what is wrong with the file itself. A problem that makes
	// cases untrustworthy is on those cases instead.
	Problems []Problem
}

// SharedCriteria counts the criteria that a suite's rubrics add to each case.
func SharedCriteria(suite *Suite) (n int) {
	for _, rubric := range suite.Rubrics {
		if !rubric.Audit {
			n += len(rubric.Criteria)
		}
	}
	return n
}

// ChecksNothing reports whether c would pass whatever the agent did. Two kinds
// are checks in themselves: that the agent finishes, and that the skill loads.
func ChecksNothing(suite *Suite, c *Case) bool {
	ofSkill := suite.Target != nil && suite.Target.Kind == Skill && suite.Agent == "" && suite.Flow == ""
	byKind := c.Kind == EdgeCase || c.Kind == Regression && ofSkill
	checked := slices.ContainsFunc(c.Checks, func(check Check) bool { return !assert.OnlyMeasures(check.Matcher) })
	return !byKind && !checked && c.Prepare == nil && c.Trigger == nil && len(c.Criteria)+SharedCriteria(suite) == 0
}

// FilesUsedBy returns the paths of a suite's rubrics, fixtures and datasets.
func FilesUsedBy(suite *Suite) (files []string) {
	files = slices.Concat(suite.Datasets, suite.Uses)
	for _, rubric := range suite.Rubrics {
		files = append(files, rubric.Path)
	}
	for i := range suite.Cases {
		for _, fixture := range suite.Cases[i].Fixtures {
			if fixture.From != "" {
				files = append(files, fixture.From)
			}
		}
		files = append(files, mock.Files(suite.Cases[i].Tools)...)
		if meta := suite.Cases[i].Meta; meta != nil {
			files = append(files, meta.Files...)
		}
	}
	return files
}

// RunsCode reports whether a suite calls code of the project's, which may read any of its files.
func RunsCode(suite *Suite) bool {
	for i := range suite.Cases {
		for _, c := range Forms(&suite.Cases[i]) {
			if c.Prepare != nil || c.Provider != nil && c.Provider.RunsCode || slices.ContainsFunc(c.Checks, func(c Check) bool { return len(c.Code) > 0 }) {
				return true
			}
		}
	}
	return false
}

// A Rubric is a file of criteria.
type Rubric struct {
	Path string
	// Audit is set if it grades the suite's own file, and not an agent's work.
	Audit    bool
	Criteria []Criterion
}

// A Case is one task and what must be true after it. A suite's defaults are
// already applied.
type Case struct {
	Name string // not always unique
	ID   string // as written, if it has one
	Line int
	Kind Kind
	Tags []string

	// Row is set on each case that is written in one of the suite's Datasets.
	// Name is then the row's.
	Row *Row
	// Vars are the row's columns and the case's variables, which are already filled in.
	Vars map[string]string

	// Instructions is added to the system prompt, and History comes before Prompt.
	Instructions string
	History      []assert.Turn

	Prompt    string
	FollowUps []string
	Fixtures  []Fixture
	Workspace Workspace
	// StartDir is where a case on a copy of the repository starts, from its root.
	StartDir string
	// User, if set, has a model write the messages after Prompt and FollowUps.
	User *User

	// Provider and Judge, if set, are the file's choice of each.
	Provider, Judge *Provider
	// Generation is what the file asks of the agent's model.
	Generation agents.Generation
	// Variants, if there are any, run in place of the case, which repeats the first.
	Variants []Variant
	// Prepare, if set, runs code that returns the finished case. It needs leave to use the shell.
	Prepare func(context.Context) (Case, error)

	// Skills, unless nil, are the folders of the skills that the agent is offered.
	// It chooses among them for itself, unless the prompt invokes the one in Follow.
	Skills []string
	Follow string
	// NoShell withholds the shell where the run allows it. ReadOnly withholds all that writes.
	NoShell, ReadOnly bool

	// Tools are offered to the agent beside its own.
	Tools []mock.Tool
	// World holds its stubs, variables and setup.
	World World

	// Trigger, if set, says which skill the prompt should load, or should not.
	// A case may have checks and criteria as well.
	Trigger *Trigger

	Checks   []Check
	Criteria []Criterion
	// Threshold is the share of Criteria, by weight, that must pass. Zero means all.
	Threshold float64
	// Reference describes a good answer, for the judge.
	Reference string
	// Context, if set, is graded in place of the documents that the agent reports.
	Context []string

	// Meta, if set, makes this a test of a rubric: no agent runs, and Criteria
	// are judged against what the rubric finds.
	Meta *Meta

	// Zero leaves each of these to the run.
	Timeout  time.Duration
	Trials   int
	PassRate float64

	// Generated is set if a tool wrote the case and may replace it.
	Generated bool
	// Skip, if set, says why the case cannot be run.
	Skip string

	// Problems holds what is wrong with the case. An error fails it unrun.
	Problems []Problem
}

// A Row is a case's place in a dataset.
type Row struct {
	// Of is the name of the case that names the dataset, or empty if the suite does.
	Of   string
	Path string
	Line int
}

// A Kind is a case's part in a skill's coverage, where its file says so.
type Kind string

// The kinds of case.
const (
	Rephrasing       Kind = "rephrasing"
	NegativeBoundary Kind = "negative_boundary"
	EdgeCase         Kind = "edge_case" // with no checks, it asks only that the agent finishes
	Regression       Kind = "regression"
)

// A Trigger is an expectation about which skills a prompt loads.
type Trigger struct {
	// Skill names the skill in question. Empty means the suite's target, or
	// any skill at all where the suite has none.
	Skill string
	// Should says whether it must load, or must not.
	Should bool
	// CoTriggers names the other skills that may load beside it.
	CoTriggers []string
}

// A Check is a matcher at its place in a file.
type Check struct {
	// Path is empty in the suite's own file.
	Path    string
	Line    int
	Matcher assert.Matcher
	// Turn limits the check to one reply: 1 is the first, 2 the first
	// follow-up's. Zero is the whole conversation.
	Turn int
	// Label is what a row's reply must equal, where the check is that alone.
	Label string
	// NeedsShell is set if the check runs a command from a format that is not
	// ours. It runs only where the host allows the shell.
	NeedsShell bool
	// NeedsSkill leaves the check out of the run without skills that a case is compared with.
	NeedsSkill bool
	// Code loads each function that the check calls, and says why it cannot be called.
	Code []func(context.Context) error
}

// A Criterion is a sentence for the judge, at its place in a file.
type Criterion struct {
	Path string
	Line int
	Text string
	// Negate is set if the sentence must not hold.
	Negate bool
	// Weight counts towards the case's threshold. Zero means 1.
	Weight float64
}

// A Fixture is a file or folder that the case's workspace starts with.
type Fixture struct {
	Path string // where it goes, from the folder that the agent starts in
	// From is the file or folder to copy. It lies inside the repository. If it
	// is empty, the fixture is a file that holds Content.
	From    string
	Content string
	// Unnamed is set if the case asked for all that is in From's folder, and not
	// for From itself. It is then left out if it may be a secret.
	Unnamed bool
}

// A Workspace says what a case's folder starts as.
type Workspace string

// The kinds of workspace.
const (
	Empty    Workspace = ""
	Repo     Workspace = "repo"     // a fresh repository made from the working tree
	Worktree Workspace = "worktree" // a clone with HEAD checked out, and its history
)

// Meta names what a test of a rubric grades, and by which rubrics.
type Meta struct {
	Files   []string // files or folders
	Rubrics []Rubric
}

// FullName returns c's name, after that of the case which names its dataset.
func FullName(c *Case) string {
	if c.Row == nil || c.Row.Of == "" {
		return c.Name
	}
	return c.Row.Of + "/" + c.Name
}
