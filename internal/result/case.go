// Package result holds what a run found. Its types, with their JSON names, are
// the stored report: add to them, but rename and remove nothing.
package result

import (
	"slices"
	"time"

	"github.com/evals/evals/assert"
	"github.com/evals/evals/internal/text/plain"
)

// An Outcome is how a case, trial or check ended.
type Outcome string

// The four outcomes.
const (
	Pass  Outcome = "pass"
	Fail  Outcome = "fail"
	Error Outcome = "error" // could not be evaluated
	Skip  Outcome = "skip"
)

// Bad reports whether o fails the run.
func (o Outcome) Bad() bool { return o == Fail || o == Error }

// Decided reports whether o is a verdict on the work, as an error or a skip is not.
func (o Outcome) Decided() bool { return o == Pass || o == Fail }

// Valid reports whether o is one of the four, as one read from a file need not be.
func (o Outcome) Valid() bool { return o == Pass || o == Skip || o.Bad() }

// A Cause classifies an outcome that the checks alone do not explain.
type Cause string

// The causes.
const (
	NoModel     Cause = "no-model"     // it needs a model call, and has no recording
	StandIn     Cause = "stand-in"     // it needs a model, and the agent only imitates one
	Stale       Cause = "stale"        // its recording is out of date
	OverBudget  Cause = "budget"       // a limit on spending was reached
	Invalid     Cause = "invalid"      // its file has an error
	Setup       Cause = "setup"        // no model or endpoint is set for a live run
	Interrupted Cause = "interrupted"  // the run was stopped
	OnRequest   Cause = "on-request"   // its suite is manual or test data
	NotRunnable Cause = "not-runnable" // its file or the settings rule it out
	Tolerated   Cause = "tolerated"    // a failure under a minimum pass rate
	Known       Cause = "known"        // a failure that the baseline already has
)

// A Stage is a part of a skill's evaluation. An eval of an agent has none.
type Stage string

// The stages, in the order in which they run.
const (
	Budget   Stage = "budget"
	Audit    Stage = "audit"
	Triggers Stage = "triggers"
	Content  Stage = "content"
)

// Order returns the stage's place in a run. No stage comes before any.
func (s Stage) Order() int { return slices.Index([]Stage{Budget, Audit, Triggers, Content}, s) }

// An Ending is an outcome with its explanation.
type Ending struct {
	Outcome Outcome `json:"outcome"`
	Cause   Cause   `json:"cause,omitempty"`
	// Summary is one line, such as "1 of 2 checks failed".
	Summary string `json:"summary,omitempty"`
	// Detail is further text: a stack, a program's stderr, how a request differs.
	Detail string `json:"detail,omitempty"`
	// Changed says what made a recording stale, such as "the system prompt".
	// Cases with the same text are reported together.
	Changed string `json:"changed,omitempty"`
}

// A Case is the result of one subtest.
type Case struct {
	// ID is the subtest's name below the test: group, stage if any, and case.
	ID    string `json:"id"`
	Group string `json:"group"` // the eval's or the skill's name
	// Variant is set if its own file compares prompts or providers. ID and Group then start with it.
	Variant string   `json:"variant,omitempty"`
	Stage   Stage    `json:"stage,omitempty"`
	Target  string   `json:"target,omitempty"` // such as "skill:pdf"
	Draft   bool     `json:"draft,omitempty"`  // the skill's tier is draft
	File    string   `json:"file"`             // from the run's folder
	Line    int      `json:"line"`
	Tags    []string `json:"tags,omitempty"`
	// Row is its place in a dataset, if it has one.
	Row *Place `json:"row,omitempty"`

	Ending

	// Subject is the agent or flow that the file names, if it names one.
	Subject *Subject `json:"subject,omitempty"`
	// Problems are the errors in its file that kept it from running.
	Problems []Problem `json:"problems,omitempty"`
	// Warnings are about what its file says, and decide nothing.
	Warnings []Problem `json:"warnings,omitempty"`

	// Trials decide the outcome.
	Trials []Trial `json:"trials,omitempty"`
	Controls

	// Spent and JudgeSpent are what this run paid. A replay pays nothing.
	Spent      assert.Usage `json:"spent,omitzero"`
	JudgeSpent assert.Usage `json:"judge_spent,omitzero"`
	Seconds    float64      `json:"seconds"`
	// Estimate is set by the dry run of a live one.
	Estimate *Estimate `json:"-"`
}

// Controls are the trials that a skill's case is compared with.
type Controls struct {
	SkillAlone []Trial `json:"alone,omitempty"` // of a regression case, with no other skill
	NoSkill    []Trial `json:"without,omitempty"`
}

// A Place is a line of a file, from the run's folder.
type Place struct {
	File string `json:"file"`
	Line int    `json:"line"`
}

// A Label is the class that a row has, and the one that the agent gave it.
type Label struct {
	Want string `json:"want"`
	Got  string `json:"got"`
}

// A Subject names an agent or a flow.
type Subject struct {
	Agent string `json:"agent,omitempty"`
	Flow  string `json:"flow,omitempty"`
	Skill string `json:"skill,omitempty"` // only of a single task
}

// A Problem is an error or a warning at a place in a file.
type Problem struct {
	File    string `json:"file"`
	Line    int    `json:"line"`
	Message string `json:"message"`
}

// A Trial is one run of an agent and the checks on it.
type Trial struct {
	Ending

	Agent string `json:"agent,omitempty"` // "openai", "claude", "host", ...
	// StandIn is set if the agent only imitates a model. Label its figures so.
	StandIn    bool   `json:"stand_in,omitempty"`
	JudgeModel string `json:"judge_model,omitempty"`
	// Replayed is set if any model call came from a recording.
	Replayed *Replay `json:"replayed,omitempty"`

	Transcript *Transcript `json:"transcript,omitempty"`
	Trigger    *Trigger    `json:"trigger,omitempty"`
	Label      *Label      `json:"label,omitempty"`
	Checks     []Check     `json:"checks,omitempty"`
	// Reference is the good answer that the judge was shown, and Guidance the eval file's advice to it.
	Reference string `json:"reference,omitempty"`
	Guidance  string `json:"guidance,omitempty"`
	// Attached is set if the judge had more to see than is kept here, such as images.
	Attached bool `json:"attached,omitempty"`
	// Files are those that the agent made or changed.
	Files []File `json:"files,omitempty"`
	// Notes are remarks that do not bear on the outcome.
	Notes []string `json:"notes,omitempty"`
	// Recorded is what it takes to record the trial again, where the settings do not say.
	Recorded *Choice `json:"-"`
	// Kept is the trial's folder, where it was kept. Being absolute, it is not stored.
	Kept string `json:"-"`
}

// A Choice is the settings that say who answers. Any may be empty.
type Choice struct {
	Agent          string `json:"agent,omitempty"`
	Model          string `json:"model,omitempty"`
	Judge          string `json:"judge,omitempty"`
	JudgeModel     string `json:"judge_model,omitempty"`
	EmbeddingModel string `json:"embedding_model,omitempty"`
	UserModel      string `json:"user_model,omitempty"`
}

// A Replay says where recorded answers came from.
type Replay struct {
	Model string    `json:"model"`
	Date  time.Time `json:"date"`
}

// A Check is the result of one matcher or criterion.
type Check struct {
	File    string  `json:"file"`
	Line    int     `json:"line"`
	Want    string  `json:"want"`
	Outcome Outcome `json:"outcome"`
	// Found is what was there: the judge's reason for a criterion, and the
	// cause for a check that did not run.
	Found string `json:"found,omitempty"`
	// Score is the number that a matcher gave, and Metric the name that it gave it, if any.
	Score  float64 `json:"score,omitempty"`
	Metric string  `json:"metric,omitempty"`
	// Verdict is set for a criterion that the judge graded.
	Verdict *Verdict `json:"verdict,omitempty"`
	// Diff compares what was wanted with what was found, line by line.
	Diff string `json:"diff,omitempty"`
}

// A Verdict is the judge's part of a [Check].
type Verdict struct {
	Evidence string  `json:"evidence,omitempty"`
	Score    float64 `json:"score"`           // the share of votes for the check
	Split    bool    `json:"split,omitempty"` // the order of the criteria changed the vote
}

// DescribeUsage returns "2 model calls, 30 tokens".
func DescribeUsage(u assert.Usage) string {
	return plain.Count(u.Calls, "model call") + ", " + plain.Count(u.Tokens(), "token")
}

// StandInLabel follows the name or the figures of an agent that only imitates a model.
const StandInLabel = " (a lexical stand-in, not a model)"

// Unspecified stands for a model that nobody reported.
const Unspecified = "unspecified"

// Model returns the model that answered the case, as reported.
func (c *Case) Model() string {
	for _, trial := range c.Trials {
		if trial.Transcript != nil && trial.Transcript.Model != "" {
			return trial.Transcript.Model
		}
	}
	return Unspecified
}

// Place returns where a failure of the case points: its row, if it is one.
func (c *Case) Place() Place {
	if c.Row != nil {
		return *c.Row
	}
	return Place{c.File, c.Line}
}

// Failing reports whether the case failed, also where that was turned into a
// skip because it is tolerated or known.
func (c *Case) Failing() bool {
	return c.Outcome == Fail || c.Cause == Tolerated || c.Cause == Known
}

// ShownAs returns the word for how the case ended. A tolerated miss is a skip only to go test.
func (c *Case) ShownAs() string {
	if c.Cause == Tolerated {
		return "miss"
	}
	return string(c.Outcome)
}

// FailedChecks returns what was wanted by each check that failed in any trial, in
// order. A failure that no check explains, as of a flow's step, is "the run".
func (c *Case) FailedChecks() []string {
	var wants []string
	for _, trial := range c.Trials {
		before := len(wants)
		for _, check := range trial.Checks {
			if check.Outcome == Fail && trial.Outcome != Pass {
				wants = append(wants, check.Want)
			}
		}
		if trial.Outcome == Fail && len(wants) == before {
			wants = append(wants, "the run")
		}
	}
	slices.Sort(wants)
	return slices.Compact(wants)
}

// TrialToShow returns the trial to show for the case: the first that did not pass,
// else the first. It is nil if none ran.
func (c *Case) TrialToShow() *Trial {
	for i := range c.Trials {
		if c.Trials[i].Outcome != Pass && c.Outcome != Pass {
			return &c.Trials[i]
		}
	}
	if len(c.Trials) == 0 {
		return nil
	}
	return &c.Trials[0]
}

// Transcript returns that of [Case.TrialToShow], or nil if no turn was recorded.
func (c *Case) Transcript() *Transcript {
	if trial := c.TrialToShow(); trial != nil && trial.Transcript != nil && len(trial.Transcript.Turns) > 0 {
		return trial.Transcript
	}
	return nil
}

// Passes counts the trials that passed, and those that passed or failed.
func Passes(trials []Trial) (passed, decided int) {
	for i := range trials {
		switch trials[i].Outcome {
		case Pass:
			passed++
			decided++
		case Fail:
			decided++
		}
	}
	return passed, decided
}

// Flaky reports whether some of the case's trials passed and some failed.
func (c *Case) Flaky() bool {
	passed, decided := Passes(c.Trials)
	return passed > 0 && passed < decided
}
