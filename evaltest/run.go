package evaltest

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/evals/evals/internal/engine/runner"
	"github.com/evals/evals/internal/project"
	"github.com/evals/evals/internal/project/config"
	"github.com/evals/evals/internal/sys/interrupt"
	"github.com/evals/evals/internal/sys/testcache"
	"github.com/evals/evals/internal/tape"
	"github.com/evals/evals/internal/tape/gotest"
)

// Run runs the evals in dir, a folder or one file, as subtests of t. It returns
// when all have ended, with the results of those that -run let through.
//
// Cases run side by side, so agents, matchers and judges must be safe for
// concurrent use. They must not use t: they report through what they return.
//
// In a subtest's name, white space becomes "_" and a slash "-". A repeated name
// gains ~2, ~3 and so on, in file order. A file that does not load is a failed
// subtest named by its path, and the others still run. A folder with no evals is
// an error, and so is a case with no check.
//
// A live run stops paying as soon as it finds that it has no model, no usable
// judge or no room for its recordings.
func Run(t *testing.T, dir string, opts ...Option) []Result {
	t.Helper()
	c := call{load: project.Open, dir: dir, opts: opts}
	c.file, c.line = callSite()
	return c.run(t)
}

// A call is one of [Run] or its like.
type call struct {
	load loader
	dir  string
	opts []Option
	inGo bool
	file string
	line int
	// prepare, if set, may change each variant's project and options before it runs.
	prepare func(*testing.T, *project.Project, *options) (finish func())
}

type loader func(string, project.Options) (*project.Project, error)

func (c *call) run(t *testing.T) (results []Result) {
	t.Helper()
	p, o := open(t, c.load, c.dir, c.opts)
	if err := gotest.CheckRecord(&p.Config); err != nil {
		t.Fatal(err)
	}
	owner := ownerName(t, p)
	c.eachVariant(t, p, o, func(t *testing.T, p *project.Project, o *options) {
		t.Helper()
		o.runner.Test, o.runner.InGo = owner, c.inGo
		if c.prepare != nil {
			defer c.prepare(t, p, o)()
		}
		if own := c.runVariant(t, p, o); results == nil {
			results = own // which may be too many to copy
		} else {
			results = append(results, own...)
		}
	})
	for _, reporter := range o.reporters {
		if err := reporter.Report(t.Context(), t.Name(), results); err != nil {
			t.Errorf("reporting the results: %v", err)
		}
	}
	return results
}

func (c *call) runVariant(t *testing.T, p *project.Project, o *options) []Result {
	t.Helper()
	o.runner.Selects = selection(t.Name())
	e, err := runner.New(p, o.runner)
	if err != nil {
		t.Fatal(err)
	}
	r := newLogger(t, p, e.Len(), c.file, c.line)
	r.sayUnmet(e.Unmet())
	p.Catalog.Suites = nil // they are in the plan, which lets go of each once it has run

	ctx, release := interrupt.Guard(tape.WithTest(t.Context()))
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
	if r.finish(run, saved); len(run.Lost) > 0 {
		t.Fail()
	}
	return publicResults(run.Cases, p.Config.Variant, r.place)
}

type runKey struct {
	t    *testing.T
	path string
}

// runs counts the runs of each path in each test.
var runs sync.Map // of *atomic.Int32, by runKey

// ownerName is t's name, with a number after the first time that t runs p, so
// that two runs with different agents do not share recordings.
func ownerName(t *testing.T, p *project.Project) string {
	key := runKey{t, p.Catalog.Abs(p.Catalog.File)}
	count, again := runs.LoadOrStore(key, new(atomic.Int32))
	if !again {
		t.Cleanup(func() { runs.Delete(key) })
	}
	if n := count.(*atomic.Int32).Add(1); n > 1 {
		return fmt.Sprintf("%s#%d", t.Name(), n)
	}
	return t.Name()
}

// open ends the test if dir, an option or a setting is unusable.
func open(t *testing.T, load loader, dir string, opts []Option) (*project.Project, *options) {
	t.Helper()
	o := newOptions(opts)
	if err := errors.Join(o.mistakes...); err != nil {
		t.Fatal(err)
	}
	p, err := load(dir, project.Options{Matchers: o.matchers, Readers: o.readers, Configure: func(c *config.Config) {
		for _, edit := range o.edits {
			edit(c)
		}
		c.Registered.Agents = slices.AppendSeq(c.Registered.Agents, maps.Keys(o.runner.Named))
	}})
	if err != nil {
		t.Fatalf("no evals can be read: %v", err)
	}
	p.Live = tape.Check(t.Context()) == nil
	t.Cleanup(func() { testcache.Audit(p.Catalog.Root) })
	if p.ConfigErr != nil {
		t.Fatalf("the settings are not valid\n%s", p.Describe(p.ConfigProblems()))
	}
	return p, o
}
