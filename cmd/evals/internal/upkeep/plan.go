package upkeep

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/evals/evals/assert"
	"github.com/evals/evals/cmd/evals/internal/analyser"
	"github.com/evals/evals/discover"
	"github.com/evals/evals/internal/project"
	"github.com/evals/evals/internal/project/manifest"
	"github.com/evals/evals/internal/sys/git"
)

// A Plan brings targets and their generated cases into step.
type Plan struct {
	Steps []*Step
	Spent assert.Usage

	project *project.Project
	command string
	// unchanged holds the targets that have not drifted. Their entries are only refreshed.
	unchanged []*Step
}

// A Step is what a plan does for one target.
type Step struct {
	manifest.Delta
	// Proposed holds the new cases, by the names that they are written under.
	Proposed []analyser.Case
	Cached   bool
	Edits    []Edit
	// Err says why nothing is done, and the manifest keeps the target as it was.
	Err error

	files []*evalFile
}

// ErrOrphans is the error for a removed target that has generated cases.
var ErrOrphans = errors.New("it has generated cases; evals prune removes them")

// Generate plans new generated cases for each of the targets.
func Generate(ctx context.Context, p *project.Project, deltas []manifest.Delta) *Plan {
	plan := newPlan(p, "generate", deltas)
	plan.regenerate(ctx, func(*Step) bool { return true })
	return plan
}

// Update plans the acceptance of each delta, and new cases for the targets
// whose generated ones are out of date.
func Update(ctx context.Context, p *project.Project, deltas []manifest.Delta) *Plan {
	plan := newPlan(p, "update", deltas)
	plan.unchanged = keep(slices.Clone(plan.Steps), func(s *Step) bool { return s.Change == manifest.Unchanged && s.Err == nil })
	plan.Steps = keep(plan.Steps, func(s *Step) bool { return s.Change != manifest.Unchanged })
	plan.regenerate(ctx, func(s *Step) bool {
		return s.Outdates && slices.ContainsFunc(s.files, func(f *evalFile) bool { return !f.madeFrom(s.Target.ContentHash) })
	})
	return plan
}

func newPlan(p *project.Project, command string, deltas []manifest.Delta) *Plan {
	plan := &Plan{project: p, command: command}
	owned, unread := map[*discover.Target][]*discover.Suite{}, map[string]discover.Problem{}
	for _, suite := range p.Catalog.Suites {
		owned[suite.Target] = append(owned[suite.Target], suite)
		if problem, found := firstError(suite.Problems); found {
			unread[suite.Path] = problem
		}
	}
	for _, d := range deltas {
		s := &Step{Delta: d}
		plan.Steps = append(plan.Steps, s)
		if s.Err = s.unreadable(unread); s.Err == nil && d.Target != nil {
			s.Err = s.open(p.Catalog, owned[d.Target])
		}
		if slices.ContainsFunc(d.Left, func(suite *discover.Suite) bool { return countGenerated(suite) > 0 }) {
			s.Err = ErrOrphans
		}
	}
	return plan
}

// unreadable fails a target if nobody can tell what it says or which cases it has.
func (s *Step) unreadable(unread map[string]discover.Problem) error {
	var problems []discover.Problem
	if s.Target != nil {
		problems = slices.Clone(s.Target.Problems)
	}
	for _, file := range s.Files() {
		problems = append(problems, unread[file])
	}
	if problem, found := firstError(problems); found {
		return fmt.Errorf("mend this first: %s", problem)
	}
	return nil
}

func firstError(problems []discover.Problem) (discover.Problem, bool) {
	if i := slices.IndexFunc(problems, func(p discover.Problem) bool { return p.Severity == discover.Error }); i >= 0 {
		return problems[i], true
	}
	return discover.Problem{}, false
}

func (s *Step) open(c *discover.Catalog, suites []*discover.Suite) error {
	for _, suite := range suites {
		f, err := openSuite(c, suite)
		if err != nil {
			return err
		}
		s.files = append(s.files, f)
	}
	return nil
}

func (plan *Plan) regenerate(ctx context.Context, wanted func(*Step) bool) {
	var steps []*Step
	var targets []*discover.Target
	for _, s := range plan.Steps {
		if s.Err != nil || s.Target == nil || !wanted(s) {
			continue
		}
		if len(s.files) == 0 { // before anything is paid for
			s.Err = confine(plan.project.Catalog, folderFor(s.Target, nil))
		}
		if s.Err == nil {
			steps, targets = append(steps, s), append(targets, s.Target)
		}
	}
	var answers []analyser.Answer
	answers, plan.Spent = analyser.Analyse(ctx, plan.project, targets)
	for i, s := range steps {
		if s.Cached, s.Err = answers[i].Cached, answers[i].Err; s.Err == nil {
			s.Err = s.planCases(plan.project.Catalog, answers[i].Analysis)
		}
	}
}

// Apply makes each step that has no error, and accepts its target into the
// manifest, if there is one. A step that fails gets an Err, and stops no other.
func (plan *Plan) Apply(ctx context.Context) error {
	done := plan.unchanged
	for _, s := range plan.Steps {
		if s.Err == nil {
			s.Err = applyEdits(plan.project.Catalog, s.Edits)
		}
		if s.Err == nil {
			done = append(done, s)
		}
	}
	return record(ctx, plan.project, plan.command, done, nil)
}

// record accepts steps into the manifest, and notes them and more edits in its history.
func record(ctx context.Context, p *project.Project, command string, steps []*Step, more []Edit) error {
	m, err := manifest.Load(p.Config.Base)
	if errors.Is(err, manifest.ErrMissing) {
		return nil
	} else if err != nil {
		return err
	}
	before := m.Bytes()
	if m.Source == manifest.ZotoFile {
		m.TakeOver(p)
		before = nil
	}
	event := manifest.Event{Command: command}
	for _, s := range steps {
		written, deleted := touched(s.Edits)
		m.Accept(s.Delta, written, deleted)
		if more = append(more, s.Edits...); s.Change != manifest.Unchanged {
			event.Targets = append(event.Targets, s.Step())
		}
	}
	if !bytes.Equal(before, m.Bytes()) {
		if err := m.Save(p.Config.Base); err != nil {
			return err
		}
	}
	if len(event.Targets)+len(more) == 0 {
		return nil
	}
	event.Written, event.Deleted = touched(more)
	event.Commit, _ = git.Head(context.WithoutCancel(ctx), p.Config.Base)
	return manifest.Append(p.Config.Base, event)
}
