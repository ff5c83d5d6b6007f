package report

import (
	"path"
	"slices"
	"strings"

	"github.com/evals/evals/internal/result"
)

// combine makes one run, of the repository's root, out of the runs of several
// folders, tests and variants. Each name gains its identity, and each path its folder.
func combine(all []*result.Run, label func(result.Identity) string) *result.Run {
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
			partial = append(partial, run.Identity().String()+": "+run.Partial)
		}
		if line := run.Dir + ": " + run.Drift; run.Drift != "" && !slices.Contains(drift, line) {
			drift = append(drift, line)
		}
		prefix{run.Dir, label(run.Identity())}.move(run, whole)
	}
	whole.Commit, whole.Partial, whole.Drift = strings.Join(commits, ", "), strings.Join(partial, "; "), strings.Join(drift, "; ")
	return whole
}

// qualified and brief give what goes before the names of an identity.
func qualified(id result.Identity) string { return id.String() + ":" }

func brief(id result.Identity) string {
	if id.Dir != "." {
		return qualified(id)
	}
	return strings.TrimPrefix(path.Join(id.Test, id.Variant)+":", ":")
}

// A prefix copies the parts of its run to where they stand in a larger one.
type prefix struct{ dir, label string }

func (p prefix) name(name string) string { return p.label + name }
func (p prefix) path(file string) string { return path.Join(p.dir, file) }

func (p prefix) move(from, to *result.Run) {
	for _, original := range from.Cases {
		c := *original
		c.ID, c.Group, c.File = p.name(c.ID), p.name(c.Group), p.path(c.File)
		if c.Row != nil {
			c.Row = &result.Place{File: p.path(c.Row.File), Line: c.Row.Line}
		}
		c.Trials, c.SkillAlone, c.NoSkill = p.trials(c.Trials), p.trials(c.SkillAlone), p.trials(c.NoSkill)
		c.Problems = slices.Clone(c.Problems)
		for i, problem := range c.Problems {
			c.Problems[i].File = p.path(problem.File)
		}
		c.Warnings = slices.Clone(c.Warnings)
		for i, warning := range c.Warnings {
			c.Warnings[i].File = p.path(warning.File)
		}
		to.Cases = append(to.Cases, &c)
	}
	for _, id := range from.Lost {
		to.Lost = append(to.Lost, p.name(id))
	}
	for _, note := range from.Stages {
		if note.Group = p.name(note.Group); note.Bar != nil {
			bar := *note.Bar
			bar.File, note.Bar = p.path(bar.File), &bar
		}
		to.Stages = append(to.Stages, note)
	}
	for _, finding := range from.Findings {
		if finding.File = p.path(finding.File); finding.Case != "" {
			finding.Case = p.name(finding.Case)
		}
		to.Findings = append(to.Findings, finding)
	}
}

func (p prefix) trials(trials []result.Trial) []result.Trial {
	trials = slices.Clone(trials)
	for i := range trials {
		trials[i].Checks = slices.Clone(trials[i].Checks)
		for j, check := range trials[i].Checks {
			trials[i].Checks[j].File = p.path(check.File)
		}
	}
	return trials
}
