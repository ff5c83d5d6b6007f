package result

import (
	"cmp"
	"path"
	"slices"
	"strings"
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
	// By is the Go test that ran it with no choice of its own, so that Test is empty.
	By string `json:"by,omitempty"`
	// Variant names the settings that it ran under, if it is one of several.
	Variant string `json:"variant,omitempty"`
	// Variants are all that its settings or its test name, whether or not they ran.
	Variants []string `json:"variants,omitempty"`
	// TestKnown is set in a saved run, unless its release did not record Test.
	TestKnown bool `json:"test_known,omitempty"`
	// InGo is set if the cases are written in that test. Dir is then its package.
	InGo    bool      `json:"in_go,omitempty"`
	Started time.Time `json:"started"`
	Seconds float64   `json:"seconds"`
	// Commit is HEAD, and Dirty is set if the working tree differed from it.
	Commit string `json:"commit,omitempty"`
	Dirty  bool   `json:"dirty,omitempty"`
	// Uncommitted has a digest of each file that differed, from the repository's root.
	Uncommitted map[string]string `json:"uncommitted,omitempty"`
	// Unlisted has the same for the files in use whose changes git does not list.
	Unlisted map[string]string `json:"unlisted,omitzero"`
	Live     bool              `json:"live"`
	Chosen   Choice            `json:"chosen,omitzero"`

	// Partial says why cases may be missing, such as [Filtered] or "interrupted".
	// Being one shard does not set it.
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
	// Lost lists the baseline's passes that a run held to it no longer has, and
	// OtherModels says how its models differ from the baseline's.
	Lost        []string `json:"lost,omitempty"`
	OtherModels string   `json:"other_models,omitempty"`
	// Findings are added by a review of the run.
	Findings []Finding `json:"findings,omitempty"`
}

// Filtered is the [Run.Partial] of a run that left cases out on request.
const Filtered = "filtered"

// An Identity says which runs are of the same cases, answered in the same way.
// Each has a newest run, a history and a baseline of its own.
type Identity struct {
	Dir     string `json:"dir"`
	Test    string `json:"test,omitempty"`
	Variant string `json:"variant,omitempty"`
}

// Identity returns the run's folder, test and variant.
func (r *Run) Identity() Identity { return Identity{r.Dir, r.Test, r.Variant} }

// Compare orders identities by folder, test and variant.
func (id Identity) Compare(other Identity) int {
	return cmp.Or(cmp.Compare(id.Dir, other.Dir), cmp.Compare(id.Test, other.Test), cmp.Compare(id.Variant, other.Variant))
}

// String returns "evals", "evals (TestModels)" or "evals (TestModels/small)".
func (id Identity) String() string {
	if who := path.Join(id.Test, id.Variant); who != "" {
		return id.Dir + " (" + who + ")"
	}
	return id.Dir
}

// A Lineup is a run's variant, and all those that were named when it ran.
type Lineup struct {
	Own   string
	Named []string
}

// Lineup returns the run's.
func (r *Run) Lineup() Lineup { return Lineup{r.Variant, r.Variants} }

// Retires reports whether the run shows that its folder and test no longer run as
// variant, which may be none. A variant made on the command line shows nothing.
func (l Lineup) Retires(variant string) bool {
	named := l.Own == "" || slices.Contains(l.Named, l.Own)
	return named && variant != l.Own && !slices.Contains(l.Named, variant)
}

// A StageNote is a remark on all the cases of a stage, or of a suite. It can fail the run
// though no case does.
type StageNote struct {
	Group  string   `json:"group"`
	Stage  Stage    `json:"stage"`
	Failed bool     `json:"failed,omitempty"`
	Known  bool     `json:"known,omitempty"` // it fails, as in the baseline
	Lines  []string `json:"lines"`
	// Bar is set, and Stage is not, on a suite that has a minimum pass rate.
	Bar *Bar `json:"bar,omitempty"`
}

// A Bar is a suite's minimum pass rate, and its count against that.
type Bar struct {
	File   string  `json:"file"`
	Min    float64 `json:"min"`
	Passed int     `json:"passed"`
	// Cases counts all of the suite's, whether or not they ran.
	Cases int `json:"cases"`
}

// ID returns the name of the stage or suite, such as "pdf/triggers" or "tickets".
func (n StageNote) ID() string { return strings.TrimSuffix(n.Group+"/"+string(n.Stage), "/") }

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
	Tolerated                       int // misses under a minimum pass rate, which are not among the skipped
	Replayed                        int
	Spent                           assert.Usage // the judge's included
}

// Total adds up cases. A skill that is within its size has passed no eval, and is left out.
func Total(cases []*Case) Totals {
	var t Totals
	for _, c := range cases {
		switch c.Outcome {
		case Pass:
			if c.Stage != Budget {
				t.Passed++
			}
		case Fail:
			t.Failed++
		case Error:
			t.Errors++
		case Skip:
			if c.Cause == Tolerated {
				t.Tolerated++
			} else {
				t.Skipped++
			}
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
	return len(r.Lost) > 0 || slices.ContainsFunc(r.Cases, func(c *Case) bool { return c.Outcome.Bad() }) ||
		slices.ContainsFunc(r.Stages, func(n StageNote) bool { return n.Failed })
}

// EvaluatedNone reports whether there are cases, and none has a verdict. Size
// checks are no cases here.
func EvaluatedNone(cases []*Case) bool {
	cases = slices.DeleteFunc(slices.Clone(cases), func(c *Case) bool { return c.Stage == Budget })
	return len(cases) > 0 && !slices.ContainsFunc(cases, func(c *Case) bool { return c.Outcome == Pass || c.Failing() })
}

// Refusal returns why the run could not start, or "" if it did.
func (r *Run) Refusal() string {
	i := slices.IndexFunc(r.Cases, func(c *Case) bool { return c.Cause == Setup && c.Outcome == Error })
	if i < 0 || Total(r.Cases).Spent.Calls > 0 {
		return ""
	}
	return r.Cases[i].Summary
}

// Recorded returns the choices that the run's recordings were made with and its
// settings lack. A stale recording's come first.
func (r *Run) Recorded() Choice {
	var all Choice
	for _, stale := range []bool{true, false} {
		for _, c := range r.Cases {
			if t := c.TrialToShow(); t != nil && t.Recorded != nil && stale == (c.Cause == Stale) {
				all = Choice{
					cmp.Or(all.Agent, t.Recorded.Agent), cmp.Or(all.Model, t.Recorded.Model), cmp.Or(all.Judge, t.Recorded.Judge),
					cmp.Or(all.JudgeModel, t.Recorded.JudgeModel), cmp.Or(all.EmbeddingModel, t.Recorded.EmbeddingModel),
					cmp.Or(all.UserModel, t.Recorded.UserModel),
				}
			}
		}
	}
	if all.JudgeModel == all.Model && cmp.Or(all.Judge, all.Agent) == all.Agent { // its default
		all.JudgeModel = ""
	}
	return all
}
