package result

import (
	"cmp"
	"slices"
	"time"

	"github.com/evals/evals/assert"
)

// Version is the version of the stored report.
const Version = 1

// A Run is everything that one run over a folder found.
type Run struct {
	Version int `json:"version"`
	// ID names the run's folder. It is set when the run is saved.
	ID string `json:"id,omitempty"`
	// Dir is the folder that was run, from the repository's root.
	Dir string `json:"dir"`
	// Test is the Go test that gave the agent or the cases, if one did. Each
	// such test has results, a history and a baseline of its own.
	Test string `json:"test,omitempty"`
	// InGo is set if the cases are written in that test. Dir is then its package.
	InGo    bool      `json:"in_go,omitempty"`
	Started time.Time `json:"started"`
	Seconds float64   `json:"seconds"`
	// Commit is HEAD, and Dirty is set if the working tree differed from it.
	Commit string `json:"commit,omitempty"`
	Dirty  bool   `json:"dirty,omitempty"`
	Live   bool   `json:"live"`

	// Partial says why cases may be missing: "filtered" or "interrupted". Being
	// one shard does not set it.
	Partial string `json:"partial,omitempty"`
	// Shard and Shards are the i and n of EVALS_SHARD, or zero.
	Shard  int `json:"shard,omitempty"`
	Shards int `json:"shards,omitempty"`
	// AdHoc is set for a single task given on the command line. It is no eval.
	AdHoc bool `json:"ad_hoc,omitempty"`

	Cases []*Case `json:"cases"`
	// Stages holds what was found about a stage as a whole.
	Stages []StageNote `json:"stages,omitempty"`
	// Drift is a line on how the targets differ from the manifest. It only warns.
	Drift string `json:"drift,omitempty"`
	// Findings are added by a review of the run.
	Findings []Finding `json:"findings,omitempty"`
}

// An Identity says which runs are of the same cases, answered in the same way.
// Each has a newest run, a history and a baseline of its own.
type Identity struct {
	Dir  string `json:"dir"`
	Test string `json:"test,omitempty"`
}

// Identity returns the run's folder and test.
func (r *Run) Identity() Identity { return Identity{r.Dir, r.Test} }

// Compare orders identities by folder, and then by test.
func (id Identity) Compare(other Identity) int {
	return cmp.Or(cmp.Compare(id.Dir, other.Dir), cmp.Compare(id.Test, other.Test))
}

// String returns "evals", or "evals (TestSmallModel)".
func (id Identity) String() string {
	if id.Test == "" {
		return id.Dir
	}
	return id.Dir + " (" + id.Test + ")"
}

// A StageNote is a remark on all the cases of a stage. It can fail the run
// though no case does.
type StageNote struct {
	Group  string   `json:"group"`
	Stage  Stage    `json:"stage"`
	Failed bool     `json:"failed,omitempty"`
	Lines  []string `json:"lines"`
}

// ID returns the stage's name as a subtest, such as "pdf/triggers".
func (n StageNote) ID() string { return n.Group + "/" + string(n.Stage) }

// A Finding is a weakness that a review found.
type Finding struct {
	Kind    string `json:"kind"`
	Case    string `json:"case,omitempty"`
	File    string `json:"file"`
	Line    int    `json:"line"`
	Message string `json:"message"`
	Remedy  string `json:"remedy"`
}

// Totals add up a list of cases.
type Totals struct {
	Passed, Failed, Errors, Skipped int
	Replayed                        int
	Spent                           assert.Usage // the judge's included
}

// Total adds up cases.
func Total(cases []*Case) Totals {
	var t Totals
	for _, c := range cases {
		switch c.Outcome {
		case Pass:
			t.Passed++
		case Fail:
			t.Failed++
		case Error:
			t.Errors++
		case Skip:
			t.Skipped++
		}
		if trial := c.TrialToShow(); trial != nil && trial.Replayed != nil {
			t.Replayed++
		}
		t.Spent = t.Spent.Plus(c.Spent).Plus(c.JudgeSpent)
	}
	return t
}

// Failed reports whether any case or stage failed the run.
func (r *Run) Failed() bool {
	return slices.ContainsFunc(r.Cases, func(c *Case) bool { return c.Outcome.Bad() }) ||
		slices.ContainsFunc(r.Stages, func(n StageNote) bool { return n.Failed })
}
