package evaltest

import (
	"context"
	"errors"
	"maps"
	"slices"
	"testing"

	"github.com/evals/evals/assert"
	"github.com/evals/evals/evaltest/agent"
	"github.com/evals/evals/internal/engine"
	"github.com/evals/evals/internal/project"
	"github.com/evals/evals/internal/project/config"
	"github.com/evals/evals/internal/sys/interrupt"
)

// Run runs the evals in dir, a folder or one file, as subtests of t. It returns
// when all have ended, with the results of those that -run let through.
//
// Cases run side by side, so agents, matchers and judges must be safe for
// concurrent use. They must not use t: they report through what they return.
func Run(t *testing.T, dir string, opts ...Option) []Result {
	t.Helper()
	p, o := open(t, project.Open, dir, opts)
	o.engine.Brief = !testFlag("artifacts")
	e, err := engine.New(p, o.engine)
	if err != nil {
		t.Fatal(err)
	}
	r := newReporter(t, p, e.Len())
	p.Catalog.Suites = nil // they are in the plan, which lets go of each once it has run

	ctx, release := interrupt.Guard(t.Context())
	defer release()
	if deadline, ok := t.Deadline(); ok {
		var cancel context.CancelFunc
		ctx, cancel = context.WithDeadline(ctx, deadline)
		defer cancel()
	}

	stop := r.showProgress()
	run := e.Run(ctx, subtest{t, r})
	stop()

	saved, err := e.Save(run)
	if err != nil {
		t.Errorf("saving the results: %v", err)
	}
	r.finish(run, saved)
	return slices.DeleteFunc(r.results, func(r Result) bool { return r.Outcome == "" })
}

// open ends the test if dir, an option or a setting is unusable.
func open(t *testing.T, load func(string, project.Options) (*project.Project, error), dir string, opts []Option) (*project.Project, *options) {
	t.Helper()
	o := &options{
		engine:   engine.Options{Named: map[string]agent.Agent{}},
		matchers: map[string]func(string) (assert.Matcher, error){},
	}
	for _, opt := range opts {
		opt(o)
	}
	if err := errors.Join(o.mistakes...); err != nil {
		t.Fatal(err)
	}
	p, err := load(dir, project.Options{Matchers: o.matchers, Configure: func(c *config.Config) {
		for _, edit := range o.edits {
			edit(c)
		}
		c.Registered.Agents = slices.AppendSeq(c.Registered.Agents, maps.Keys(o.engine.Named))
	}})
	if err != nil {
		t.Fatalf("no evals can be read: %v", err)
	}
	if p.ConfigErr != nil {
		t.Fatalf("the settings are not valid\n%s", p.Describe(p.ConfigProblems()))
	}
	return p, o
}
