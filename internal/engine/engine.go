// Package engine runs the cases of a folder: it plans them as a tree of named
// subtests, runs or replays each agent, and grades what it did. It knows
// nothing of package testing or of a terminal; a [Host] does.
package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"time"

	"github.com/evals/evals/discover"
	"github.com/evals/evals/evaltest/agent"
	"github.com/evals/evals/internal/project"
	"github.com/evals/evals/internal/project/config"
	"github.com/evals/evals/internal/project/manifest"
	"github.com/evals/evals/internal/recording"
	"github.com/evals/evals/internal/result"
	"github.com/evals/evals/internal/result/baseline"
	"github.com/evals/evals/internal/result/runs"
	"github.com/evals/evals/internal/sys/git"
	"github.com/evals/evals/internal/sys/interrupt"
	"github.com/evals/evals/internal/sys/proc"
	"github.com/evals/evals/internal/sys/repo"
	"github.com/evals/evals/internal/tape"
	"github.com/evals/evals/internal/text/secret"
	"github.com/evals/evals/judge"
)

// Options hold what a host chooses in code, beyond the settings.
type Options struct {
	// Agent is the subject, in place of the one that the settings name.
	Agent agent.Agent
	// Named are agents by the names that files use, or by a target's id.
	Named map[string]agent.Agent
	Judge judge.Judge
	// FromShell is set by the command, which has none of the host's Go code.
	FromShell bool

	// Stage, Tags and Keep narrow the run. Keep is asked about each file, with
	// its owner if it has one.
	Stage result.Stage
	Tags  []string
	Keep  func(owner *discover.Target, path string) bool
	// TestData takes in suites marked as test data, and not manual ones.
	TestData bool

	// Baseline turns the failures that the baseline has into skips.
	Baseline bool
	// DryRun keeps the gate shut, so that what would be paid for ends as a skip.
	DryRun bool
	// Brief says that the host takes what it needs from each case as it ends,
	// and shows only the checks that did not pass.
	Brief bool
}

// An Engine runs one project's cases, once.
type Engine struct {
	catalog *discover.Catalog
	config  *config.Config
	options Options

	plan     *node
	size     int
	narrowed bool // some of the folder's cases were left out
	adHoc    bool
	agent    *subject
	judge    judge.Judge
	library  *library
	known    map[string]bool
	drift    string

	mode  recording.Mode
	shelf recording.Shelf
	// terse keeps no more of a pass than its count, where nobody will read more.
	terse   bool
	workers workers
	// grace is how long a host's code has to return once its time is up.
	grace time.Duration
}

// New plans a run of p.
func New(p *project.Project, options Options) (*Engine, error) { return newEngine(p, options, false) }

func newEngine(p *project.Project, options Options, adHoc bool) (*Engine, error) {
	e := &Engine{catalog: p.Catalog, config: &p.Config, options: options, adHoc: adHoc, judge: options.Judge, grace: 2 * time.Second}
	if e.judge == nil {
		e.judge = judge.OpenAI()
	}
	e.agent = e.defaultSubject()
	e.library = newLibrary(p.Catalog, discover.Options{Ignore: p.Config.Ignore, IgnoreBase: p.Config.Base})
	if options.Baseline {
		var err error
		if e.known, err = baseline.Known(p.Config.Base, &result.Run{Dir: p.Name()}); err != nil {
			return nil, err
		}
	}
	if !adHoc {
		e.drift = manifest.Line(p)
	}
	e.narrowed = p.Catalog.File != "" // a file's run is stored as its folder's
	e.plan = e.makePlan()
	e.size = e.plan.number(0)
	return e, nil
}

// Len returns how many cases the run has, before any filter of the host's.
func (e *Engine) Len() int { return e.size }

// Run runs the plan through host, and returns the results in the plan's order.
// Cases end by ctx's deadline, if it has one, less the time to report them.
func (e *Engine) Run(ctx context.Context, host Host) *result.Run {
	run := &result.Run{
		Version: result.Version, Dir: repo.Rel(e.catalog.Root, e.catalog.Dir), Started: time.Now().UTC(),
		Live: tape.Check(ctx) == nil, Shard: e.config.Shard.Index, Shards: e.config.Shard.Count, AdHoc: e.adHoc, Drift: e.drift,
	}
	e.mode = e.recordingMode(run.Live)
	if e.options.DryRun {
		ctx, run.Live = tape.WithLive(ctx, false), false
	}
	if e.saves(run) { // now, since no process can start after an interrupt
		run.Commit, run.Dirty = git.Head(context.WithoutCancel(ctx), e.catalog.Root)
	}
	e.terse = e.options.Brief && !e.saves(run) && !e.config.Compare
	e.workers = make(workers)
	defer close(e.workers)
	secret.AddEnv()
	tape.BudgetOf(ctx).Set(e.config.Budget, e.config.Prices)
	ctx = proc.WithPolicy(ctx, proc.Policy{Sandbox: e.config.Sandbox, PassEnv: e.config.PassEnv})
	ctx, cancel := e.beforeDeadline(ctx)
	defer cancel()

	w := walker{engine: e, slots: make(chan struct{}, e.config.Concurrency)}
	w.walk(ctx, e.plan, host)

	e.plan.collect(run)
	run.Seconds = time.Since(run.Started).Seconds()
	switch {
	case errors.Is(context.Cause(ctx), interrupt.ErrInterrupted):
		run.Partial = "interrupted"
	case e.narrowed || len(run.Cases) < e.size:
		run.Partial = "filtered"
	}
	return run
}

func (e *Engine) recordingMode(live bool) recording.Mode {
	switch {
	case !live:
		return recording.Replay
	case e.config.Record == config.RecordMissing:
		return recording.RecordMissing
	case e.config.Record == config.RecordAll:
		return recording.RecordAll
	}
	return recording.Off
}

// ErrDeadline is the cause of a case that the whole run's deadline ended.
var ErrDeadline = errors.New("go test's -timeout is about to end the run; raise it, or pass -timeout 0")

func (e *Engine) beforeDeadline(ctx context.Context) (context.Context, context.CancelFunc) {
	deadline, ok := ctx.Deadline()
	if !ok {
		return context.WithCancel(ctx)
	}
	reserve := min(time.Until(deadline)/4, 10*time.Second)
	e.grace = min(e.grace, reserve/3)
	return context.WithDeadlineCause(ctx, deadline.Add(-reserve), ErrDeadline)
}

func (e *Engine) saves(run *result.Run) bool {
	return !e.options.DryRun && (run.Live || e.config.Results != "")
}

// Save stores run if it was live or a folder for results is set, and returns
// where. Otherwise it writes nothing and returns "".
func (e *Engine) Save(run *result.Run) (folder string, err error) {
	// An empty shard is saved, or a merge would take it for a missing one.
	if !e.saves(run) || len(run.Cases) == 0 && (run.Shards == 0 || run.Partial != "") {
		return "", nil
	}
	if folder, err = runs.Save(cmp.Or(e.config.Results, filepath.Join(e.catalog.Dir, runs.DefaultFolder)), run); err != nil {
		err = fmt.Errorf("%w; EVALS_RESULTS names another folder for results", err)
	}
	return folder, err
}
