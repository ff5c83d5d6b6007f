package report

import (
	"path"
	"slices"
	"strings"

	"github.com/evals/evals/internal/result"
)

// combine makes one run, of the repository's root, out of the runs of several
// folders. Each name and path gains its folder.
func combine(all []*result.Run) *result.Run {
	if len(all) == 1 {
		return all[0]
	}
	whole := &result.Run{Version: result.Version, Dir: ".", Started: all[0].Started, Cases: []*result.Case{}}
	var commits, partial, drift []string
	for _, run := range all {
		if run.Started.Before(whole.Started) {
			whole.Started = run.Started
		}
		whole.Seconds = max(whole.Seconds, run.Seconds)
		whole.Dirty, whole.Live = whole.Dirty || run.Dirty, whole.Live || run.Live
		if !slices.Contains(commits, run.Commit) {
			commits = append(commits, run.Commit)
		}
		if run.Partial != "" {
			partial = append(partial, run.Dir+": "+run.Partial)
		}
		if run.Drift != "" {
			drift = append(drift, run.Dir+": "+run.Drift)
		}
		folder(run.Dir).move(run, whole)
	}
	whole.Commit, whole.Partial, whole.Drift = strings.Join(commits, ", "), strings.Join(partial, "; "), strings.Join(drift, "; ")
	return whole
}

// A folder copies the parts of its run to where they stand in a larger one.
type folder string

func (f folder) name(name string) string { return string(f) + ":" + name }
func (f folder) path(file string) string { return path.Join(string(f), file) }

func (f folder) move(from, to *result.Run) {
	for _, original := range from.Cases {
		c := *original
		c.ID, c.Group, c.File = f.name(c.ID), f.name(c.Group), f.path(c.File)
		c.Trials, c.SkillAlone, c.NoSkill = f.trials(c.Trials), f.trials(c.SkillAlone), f.trials(c.NoSkill)
		c.Problems = slices.Clone(c.Problems)
		for i, problem := range c.Problems {
			c.Problems[i].File = f.path(problem.File)
		}
		to.Cases = append(to.Cases, &c)
	}
	for _, note := range from.Stages {
		note.Group = f.name(note.Group)
		to.Stages = append(to.Stages, note)
	}
	for _, finding := range from.Findings {
		if finding.File = f.path(finding.File); finding.Case != "" {
			finding.Case = f.name(finding.Case)
		}
		to.Findings = append(to.Findings, finding)
	}
}

func (f folder) trials(trials []result.Trial) []result.Trial {
	trials = slices.Clone(trials)
	for i := range trials {
		trials[i].Checks = slices.Clone(trials[i].Checks)
		for j, check := range trials[i].Checks {
			trials[i].Checks[j].File = f.path(check.File)
		}
	}
	return trials
}
