package tune

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/evals/evals/discover"
	"github.com/evals/evals/internal/engine"
	"github.com/evals/evals/internal/load/spec"
	"github.com/evals/evals/internal/project"
	"github.com/evals/evals/internal/project/config"
	"github.com/evals/evals/internal/result"
	"github.com/evals/evals/internal/result/stats"
	"github.com/evals/evals/internal/sys/atomicfile"
	"github.com/evals/evals/internal/tape"
	"github.com/evals/evals/internal/text/digest"
	"github.com/evals/evals/internal/text/plain"
)

// errUndecided matches a score that lacks a case. It counts for nothing.
var errUndecided = errors.New("a case has no result")

// A mark is how one example went, over its trials.
type mark struct {
	example
	passed float64 // the share of trials
	taken  float64 // the share that failed with the tuned skill loaded
	miss   *result.Trigger
}

// marks are in the order of their examples, so that two lists pair up.
type marks []mark

func (m marks) rate() (sum float64) {
	for _, one := range m {
		sum += one.passed
	}
	return sum / float64(len(m))
}

// over returns m's score beside that of the present description.
func (m marks) over(before marks) *Score {
	differences := make([]float64, len(m))
	for i := range m {
		differences[i] = m[i].passed - before[i].passed
	}
	lift := stats.PairedLift(differences)
	// Rounded, or thirds that cancel would leave a gain.
	return &Score{Rate: m.rate(), Gain: math.Round(lift.Mean*1e9) / 1e9, Low: lift.Low, High: lift.High, WithinNoise: lift.Noise()}
}

// harmTo names the first of other skills' cases that went worse than before.
func (m marks) harmTo(before marks) (verdict Verdict, reason string) {
	for i, now := range m {
		where := fmt.Sprintf("%s (%s)", plain.Quote(now.Prompt, 200), now.place())
		switch {
		case now.Trigger.Should && now.taken > before[i].taken:
			return Steals, "it takes another skill's prompt: " + where
		case now.passed < before[i].passed && verdict == "":
			verdict, reason = Breaks, "it breaks a case that is not its own: "+where
		}
	}
	return verdict, reason
}

// score runs the examples with description in place of the skill's own.
func (t *Tuner) score(ctx context.Context, description string, examples []example) (marks, error) {
	if len(examples) == 0 {
		return nil, nil
	}
	p, err := t.projectWith(description, examples)
	if err != nil {
		return nil, err
	}
	// A folder for each model too, since a run that names none would replay any.
	owner, err := t.cacheFolder(digest.Of(p.FromBase(t.skill.Path), description, p.Config.Agent, p.Config.AgentModel(""), p.Config.Effort))
	if err != nil {
		return nil, err
	}
	run := engine.New(p, engine.Options{FromShell: true, Stage: result.Triggers, RecordBeside: owner}).Run(ctx, engine.Silent)
	byName := map[string]*result.Case{}
	for _, c := range run.Cases {
		byName[path.Base(c.ID)], t.report.Spent = c, t.report.Spent.Plus(c.Spent)
	}
	switch {
	case ctx.Err() != nil:
		return nil, context.Cause(ctx)
	case run.Has(result.OverBudget):
		return nil, tape.ErrBudget
	case run.Refusal() != "":
		return nil, errors.New(run.Refusal())
	}
	all := make(marks, len(examples))
	for i, e := range examples {
		if all[i], err = t.markOf(e, cmp.Or(byName[e.Name], new(result.Case))); err != nil {
			return nil, err
		}
	}
	return all, nil
}

func (t *Tuner) markOf(e example, c *result.Case) (mark, error) {
	passed, decided := result.Passes(c.Trials)
	if decided == 0 || decided < len(c.Trials) {
		return mark{}, fmt.Errorf("%w: %s: %s", errUndecided, e.place(), cmp.Or(c.Summary, "it was not run"))
	}
	m, taken := mark{example: e, passed: float64(passed) / float64(decided)}, 0
	for _, trial := range c.Trials {
		if trial.Outcome != result.Fail || trial.Trigger == nil {
			continue
		}
		m.miss = trial.Trigger
		if slices.ContainsFunc(m.miss.Loaded, func(name string) bool { return spec.AnswersTo(t.skill, name) }) {
			taken++
		}
	}
	m.taken = float64(taken) / float64(decided)
	t.report.StandIn = t.report.StandIn || c.Trials[0].StandIn
	return m, nil
}

// projectWith returns a copy of the project that has only those examples. It
// drops the skill's namesakes, one of which would be offered in its place.
func (t *Tuner) projectWith(description string, examples []example) (*project.Project, error) {
	p, catalog, skill := *t.project, *t.project.Catalog, *t.skill
	if description != skill.Description {
		text, err := withDescription(skill.Text, description)
		if err != nil {
			return nil, err
		}
		skill.Description, skill.Text = description, text
	}
	replace := func(targets []*discover.Target) []*discover.Target {
		targets = slices.DeleteFunc(slices.Clone(targets), func(other *discover.Target) bool { return isCopy(other, t.skill) })
		if i := slices.Index(targets, t.skill); i >= 0 {
			targets[i] = &skill
		}
		return targets
	}
	catalog.Targets, catalog.Neighbours, catalog.Suites = replace(catalog.Targets), replace(catalog.Neighbours), nil
	copies := map[*discover.Suite]*discover.Suite{}
	for _, e := range examples {
		if copies[e.suite] == nil {
			suite := *e.suite
			if suite.Cases = nil; suite.Target == t.skill {
				suite.Target = &skill
			}
			copies[e.suite], catalog.Suites = &suite, append(catalog.Suites, &suite)
		}
		copies[e.suite].Cases = append(copies[e.suite].Cases, e.Case)
	}
	p.Catalog, p.Config.Record, p.Config.Shard = &catalog, config.RecordMissing, config.Shard{}
	return &p, nil
}

// cacheFolder makes a folder in the cache, and returns the file that hides it
// from git. That also stands as the eval file of the recordings there, for want
// of which prune would delete them.
func (t *Tuner) cacheFolder(name string) (ignoreFile string, err error) {
	ignoreFile = filepath.Join(t.project.Config.Base, ".evals", "cache", "tune", name, ".gitignore")
	if _, err := os.Stat(ignoreFile); err == nil {
		return ignoreFile, nil
	}
	return ignoreFile, atomicfile.Write(ignoreFile, []byte("*\n"))
}
