// Package report presents a run as text, markdown, JUnit XML, HTML or JSON. In
// each of them, what an agent or an eval file wrote stays text.
package report

import (
	"cmp"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"

	"github.com/evals/evals/internal/result"
	"github.com/evals/evals/internal/result/runs"
	"github.com/evals/evals/internal/result/stored"
)

// Formats are the formats that [Report.Write] takes.
var Formats = []string{"text", "markdown", "junit", "html", "json"}

// A Report is a run, and the history that led to it.
type Report struct {
	*result.Run
	// Verbose shows everything in text, and adds diffs and the judge's reasons to markdown.
	Verbose bool
	// Repository is the name of the repository's root folder.
	Repository string
	// Pooled is set for several runs or variants. They may repeat cases, so their total has no interval.
	Pooled bool

	parts               []*result.Run
	variants            []variant
	charts, scoreCharts []*chart // of each identity that has a history
}

// New returns the report on the runs of one or more folders and tests. history
// gives the entries of each, oldest first.
func New(all []*result.Run, history func(result.Identity) []runs.Entry) *Report {
	r := &Report{Run: combine(all, qualified), parts: all, variants: variantsOf(all)}
	r.Pooled = len(all) > 1 || len(r.variants) > 0
	for _, run := range all {
		later := func(e runs.Entry) bool { return e.Date.After(run.Started) }
		entries := slices.DeleteFunc(slices.Clone(history(run.Identity())), later)
		if c := newChart(entries); c != nil && !run.AdHoc {
			r.charts, r.scoreCharts = append(r.charts, c), append(r.scoreCharts, newScoreCharts(entries, len(all) > 1)...)
		}
	}
	return r
}

// Write writes the report in one of [Formats].
func (r *Report) Write(w io.Writer, format string) error {
	var data []byte
	var err error
	if format != "json" && format != "junit" { // programs know cases by their whole names
		forPeople := *r
		forPeople.Run = combine(r.parts, brief)
		r = &forPeople
	}
	switch format {
	case "text":
		data = []byte(r.text())
	case "markdown":
		data = []byte(r.markdown())
	case "junit":
		data, err = r.junit()
	case "html":
		data, err = r.html()
	case "json":
		data, err = stored.Marshal(r.WithSuites())
	default:
		err = fmt.Errorf("unknown format %q: use one of %s", format, strings.Join(Formats, ", "))
	}
	if err != nil {
		return err
	}
	_, err = w.Write(data)
	return err
}

// place returns a path of the run as seen from the repository's root.
func (r *Report) place(file string) string { return path.Join(r.Dir, file) }

func (r *Report) at(file string, line int) string { return fmt.Sprintf("%s:%d", r.place(file), line) }

// verdict is the run's outcome in a few words. It is "passed" only if nothing is in doubt.
func (r *Report) verdict() (string, result.Outcome) {
	totals := result.Total(r.Cases)
	switch {
	case r.Failed():
		return "failed", result.Fail
	case r.AdHoc:
		return "not graded", result.Skip
	case totals.Passed+totals.Tolerated == 0:
		return "not evaluated", result.Skip
	case r.Partial != "":
		return "incomplete", result.Skip
	case totals.Skipped > 0:
		return "passed, with skips", result.Pass
	case totals.Tolerated > 0:
		return "passed, with tolerated misses", result.Pass
	}
	return "passed", result.Pass
}

// A fact is something to know about how a run was made.
type fact struct{ Name, Value string }

func (r *Report) facts() []fact {
	mode := "not live"
	if r.Live {
		mode = "live"
	}
	if r.Shards > 1 {
		mode += fmt.Sprintf(", in %d shards", r.Shards)
	}
	commit := r.Commit
	if commit != "" && r.Dirty {
		commit += " with uncommitted changes"
	}
	facts := []fact{
		{"started", r.Started.UTC().Format("2006-01-02 15:04 UTC")}, {"took", seconds(r.Seconds)}, {"mode", mode}, {"commit", commit},
		{"agent", r.distinct(agentName)}, {"model", r.distinct(modelName)},
		{"judge", r.distinct(func(t result.Trial) string { return t.JudgeModel })},
	}
	return slices.DeleteFunc(facts, func(f fact) bool { return f.Value == "" })
}

func agentName(t result.Trial) string {
	if t.StandIn {
		return t.Agent + result.StandInLabel
	}
	return t.Agent
}

func modelName(t result.Trial) string {
	if t.Transcript == nil || t.StandIn || t.Outcome == result.Error && t.Transcript.Model == "" {
		return ""
	}
	return cmp.Or(t.Transcript.Model, result.Unspecified)
}

func (r *Report) distinct(field func(result.Trial) string) string {
	var values []string
	for _, c := range r.Cases {
		for _, trial := range c.Trials {
			if value := field(trial); value != "" && !slices.Contains(values, value) {
				values = append(values, value)
			}
		}
	}
	slices.Sort(values)
	return strings.Join(values, ", ")
}

func seconds(s float64) string {
	if whole := int(s + 0.5); whole >= 60 {
		return fmt.Sprintf("%dm %02ds", whole/60, whole%60)
	}
	return fmt.Sprintf("%.1fs", s)
}

// failures returns the cases that text and markdown show in full, and a line on
// the tolerated misses that they leave out, if any.
func (r *Report) failures() (shown []*result.Case, more string) {
	const mostMisses = 3       // of a suite
	stale := map[string]bool{} // the changes that a case has been shown for
	misses, hidden := map[string]int{}, 0
	for _, c := range r.Cases {
		if c.Cause == result.Tolerated && !r.Verbose {
			if misses[c.Group]++; misses[c.Group] > mostMisses {
				hidden++
				continue
			}
		}
		if (c.Outcome.Bad() || c.Failing()) && (r.Verbose || c.Cause != result.Stale || !stale[c.Changed]) {
			shown = append(shown, c)
			stale[c.Changed] = stale[c.Changed] || c.Cause == result.Stale
		}
	}
	if hidden > 0 {
		more = fmt.Sprintf("%d more missed and tolerated: -v or --format html shows all", hidden)
	}
	return shown, more
}
