package baseline

import (
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/evals/evals/internal/result"
	"github.com/evals/evals/internal/text/overview"
	"github.com/evals/evals/internal/text/plain"
)

// A Comparison is how a run differs from the baseline.
type Comparison struct {
	result.Identity
	Run     string `json:"run"`
	Partial string `json:"partial,omitempty"`
	// Inherited is set if the test or variant has no entry, and was held to those that it may replace.
	Inherited bool `json:"inherited,omitempty"`
	// OtherModels says how the run's models differ from the baseline's.
	OtherModels string `json:"other_models,omitempty"`

	// Suites are the run's figures for those that are measured.
	Suites []*result.Suite `json:"suites,omitempty"`

	// Regressions are passes that are passes no longer, and known failures that have grown.
	Regressions []Change `json:"regressions"`
	// Changes are the other differences.
	Changes   []Change `json:"changes"`
	Unchanged int      `json:"unchanged"`
	// NotCompared counts the baseline's cases that a partial run left out.
	NotCompared int `json:"not_compared"`
	// Unseen counts the passes among those.
	Unseen int `json:"unseen"`
	// HeldBack counts the passes whose suites run only on request, and did not.
	HeldBack int `json:"held_back,omitempty"`
}

// A Change is a case, or a stage as a whole, whose outcome differs.
type Change struct {
	ID string `json:"id"`
	// Was is empty for a new case, and Now for one that has gone.
	Was    result.Outcome `json:"was,omitempty"`
	Now    result.Outcome `json:"now,omitempty"`
	Reason string         `json:"reason,omitempty"`
}

var errAdHoc = errors.New("a single task from the command line is no part of a baseline")

// Compare compares run with the baseline, case by case.
//
// These are regressions: a pass that fails, errs, skips, is missing from a full run or
// has only a stand-in's outcome; a known failure with another failing check; a stage
// that now fails as a whole; a suite that falls under its minimum, or further; and a
// retired variant that had passes. A pass that is held back is only counted.
func Compare(configBase string, run *result.Run) (*Comparison, error) {
	if run.AdHoc {
		return nil, errAdHoc
	}
	saved, err := read(Path(configBase))
	if err != nil {
		return nil, err
	}
	saved.adopt(run)
	before, inherited := saved.entryFor(run)
	if before.Cases == nil && run.Test+run.Variant != "" {
		// A plain reset would accept the others' regressions too.
		flags := []string{"--reset"}
		if run.Test != "" {
			flags = append(flags, "--test", run.Test)
		}
		if run.Variant != "" {
			flags = append(flags, "--variant", run.Variant)
		}
		return nil, fmt.Errorf("%s has nothing for %s: add %s to this command to accept its run",
			Path(configBase), run.Identity(), plain.ShellLine(flags...))
	} else if before.Cases == nil {
		return nil, fmt.Errorf("%s has nothing for the folder %s: %w", Path(configBase), run.Dir, errMissing)
	}
	c := &Comparison{Identity: run.Identity(), Run: run.ID, Partial: run.Partial, Inherited: inherited, Regressions: []Change{}, Changes: []Change{}}
	c.OtherModels, c.Suites = before.otherModels(run), run.Suites()
	cases, stages := observe(run)
	if len(cases) == 0 && run.Partial != "" {
		return nil, fmt.Errorf("the run of %s is partial (%s) and finished no case, so nothing can be compared: run the evals again", c.Identity, run.Partial)
	}
	for _, now := range cases {
		c.compare(before, now)
	}
	for _, now := range stages {
		c.compareStage(before, now)
	}
	for _, now := range barsOf(run) {
		c.compareBar(before, now)
	}
	c.findMissing(before.Cases, cases)
	for _, id := range saved.owner(c.Identity).lost(run) {
		c.add(Change{ID: id, Was: result.Pass})
	}
	return c, nil
}

// An observation is the outcome of a case or a stage, as the baseline sees it.
type observation struct {
	key     string
	outcome result.Outcome
	reason  string
	failed  []string // its checks, if it is a failure
	// unreached is set if it could not be evaluated, through no choice of the user's.
	unreached bool
	// heldBack is set if its suite runs only on request, and was not asked for.
	heldBack bool
	// uncounted is set for a size check that passes, as in a run's totals.
	uncounted bool
}

// observe leaves out the cases that were cut short, which say nothing.
func observe(run *result.Run) (cases, stages []observation) {
	standIns := map[string]string{}
	for _, c := range run.Cases {
		if c.Cause == result.Interrupted && run.Partial != "" {
			continue
		}
		now := observation{key: Key(c), outcome: c.Outcome, reason: c.Summary, heldBack: c.Cause == result.OnRequest}
		now.unreached, now.uncounted = unreached(c), c.Stage == result.Budget && c.Outcome == result.Pass
		if c.Row != nil && c.Outcome != result.Pass {
			now.reason = fmt.Sprintf("%s:%d: %s", path.Join(run.Dir, c.Row.File), c.Row.Line, c.Summary)
		}
		if c.Failing() {
			now.outcome, now.failed = result.Fail, c.FailedChecks()
		}
		if now.key != c.ID {
			standIns[c.Group+"/"+string(c.Stage)] = standIn
		}
		cases = append(cases, now)
	}
	for _, note := range run.Stages {
		id := note.ID()
		if note.Bar == nil && (note.Failed || note.Known) && !slices.ContainsFunc(stages, func(o observation) bool { return idOf(o.key) == id }) {
			stages = append(stages, observation{key: id + standIns[id], outcome: result.Fail, reason: strings.Join(note.Lines, "; ")})
		}
	}
	return cases, stages
}

func unreached(c *result.Case) bool {
	return c.Outcome == result.Error || c.Cause == result.NoModel || c.Cause == result.Stale || c.Cause == result.StandIn
}

func idOf(key string) string { return strings.TrimSuffix(key, standIn) }

// inStage reports whether a case is in a stage, and both are a model's or both a stand-in's.
func inStage(key, stage string) bool {
	return strings.HasPrefix(key, idOf(stage)+"/") && strings.HasSuffix(key, standIn) == strings.HasSuffix(stage, standIn)
}

// counterpart turns a model's key into the stand-in's, and back.
func counterpart(key string) string {
	if id := idOf(key); id != key {
		return id
	}
	return key + standIn
}

// compare notes how a case differs, or counts it as unchanged.
func (c *Comparison) compare(before entry, now observation) {
	was, known := before.Cases[now.key]
	change := Change{now.key, was, now.outcome, now.reason}
	// A pass that nothing in this run can be compared with is not known to hold.
	if other := counterpart(now.key); (!known || was == result.Skip) && before.Cases[other] == result.Pass {
		switch {
		case !now.outcome.Decided():
			change.ID, change.Was = other, result.Pass
		case now.key != idOf(now.key):
			change = Change{other, result.Pass, result.Skip, "a lexical stand-in ran it, which says nothing of a model's pass"}
		}
	}
	switch fresh := before.newFailures(now.key, now.failed); {
	case now.heldBack && change.Was == result.Pass:
		c.HeldBack++
	case change.Was != change.Now:
		c.add(change)
	case len(fresh) > 0:
		change.Reason = describeNew(fresh)
		c.Regressions = append(c.Regressions, change)
	case !now.uncounted:
		c.Unchanged++
	}
}

func (c *Comparison) add(change Change) {
	if change.Was == result.Pass {
		c.Regressions = append(c.Regressions, change)
	} else {
		c.Changes = append(c.Changes, change)
	}
}

func (c *Comparison) compareStage(before entry, now observation) {
	change := Change{ID: now.key, Now: result.Fail, Reason: now.reason}
	for key, outcome := range before.Cases {
		if outcome == result.Pass && inStage(key, now.key) {
			change.Was = result.Pass
		}
	}
	if before.Stages[now.key] != result.Fail {
		c.add(change)
	}
}

func (c *Comparison) findMissing(before outcomes, cases []observation) {
	present := map[string]bool{}
	for _, now := range cases {
		present[idOf(now.key)] = true
	}
	for _, key := range slices.Sorted(maps.Keys(before)) {
		switch {
		case present[idOf(key)]:
		case c.Partial != "":
			if c.NotCompared++; before[key] == result.Pass {
				c.Unseen++
			}
		default:
			c.add(Change{ID: key, Was: before[key]})
		}
	}
}

// ShowComparisons adds the changes to page, then the regressions, and then the totals.
func ShowComparisons(page *overview.Page, all []*Comparison) {
	changes, regressions := page.List("other change"), page.List("regression")
	for _, c := range all {
		entry := func(label string, change Change) overview.Entry {
			text := fmt.Sprintf("%-10s %s", label, change)
			if len(all) > 1 {
				text += ", in " + c.String()
			}
			group, _, _ := strings.Cut(change.ID, "/")
			cause := fmt.Sprint(c.Identity, label, change.Was, change.Now, overview.Gist(change.Reason, group))
			return overview.Entry{Text: plain.Line(text), Cause: cause, Place: change.ID}
		}
		for _, change := range c.Changes {
			changes.Add(entry(change.label(), change))
		}
		for _, change := range c.Regressions {
			regressions.Add(entry("regressed", change))
		}
		page.List("baseline").Add(overview.Entry{Text: c.totals(), Bad: len(c.Regressions) > 0})
	}
}

func (c *Comparison) totals() string {
	totals := fmt.Sprintf("baseline of %s: %s, %s, %d unchanged",
		c.Identity, plain.Count(len(c.Regressions), "regression"), plain.Count(len(c.Changes), "other change"), c.Unchanged)
	if c.Partial != "" {
		totals += fmt.Sprintf("; %d not compared, because the run is partial (%s)", c.NotCompared, c.Partial)
	}
	if c.HeldBack > 0 {
		totals += fmt.Sprintf("; %d not compared, as manual or test data", c.HeldBack)
	}
	if c.OtherModels != "" {
		totals += "; " + c.OtherModels
	}
	if c.Inherited && (c.Variant != "" || c.Test == "") {
		totals += "; it has no baseline of its own yet, so those from before the variants changed apply"
	} else if c.Inherited {
		totals += "; the test has no baseline of its own yet, so the folder's applies"
	}
	return strings.Join(append([]string{plain.Line(totals)}, describeSuites(c.Suites)...), "\n")
}

func describeSuites(suites []*result.Suite) (lines []string) {
	for _, s := range suites {
		lines = append(lines, plain.Line("    suite "+s.Name+": "+s.Count()))
		for _, line := range s.Breakdown() {
			lines = append(lines, plain.Line("        "+line))
		}
	}
	return lines
}

func (c Change) label() string {
	switch {
	case c.Was == "":
		return "new"
	case c.Now == "":
		return "removed"
	case c.Was.Bad() && c.Now == result.Pass:
		return "fixed"
	}
	return "changed"
}

// String returns the case, its outcomes and the reason.
func (c Change) String() string {
	text := fmt.Sprintf("%s: was %s, now %s", c.ID, c.Was, c.Now)
	switch {
	case c.Was == "":
		text = fmt.Sprintf("%s: %s", c.ID, c.Now)
	case c.Now == "":
		text = fmt.Sprintf("%s: was %s, now missing", c.ID, c.Was)
	}
	if c.Reason != "" && c.Now != result.Pass {
		text += " (" + c.Reason + ")"
	}
	return text
}
