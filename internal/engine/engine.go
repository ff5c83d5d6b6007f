// Package engine runs the cases of a folder: it plans them as a tree of named
// subtests, runs or replays each agent, and grades what it did. It knows
// nothing of package testing or of a terminal; a [Host] does.
package engine

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/evals/evals/discover"
	"github.com/evals/evals/evaltest/agent"
	"github.com/evals/evals/internal/agents/defined"
	"github.com/evals/evals/internal/agents/mock"
	"github.com/evals/evals/internal/engine/skill"
	"github.com/evals/evals/internal/engine/staging"
	"github.com/evals/evals/internal/project"
	"github.com/evals/evals/internal/project/config"
	"github.com/evals/evals/internal/result"
	"github.com/evals/evals/internal/sys/gosource"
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
	// Tools are offered in every case.
	Tools []mock.Tool
	// FromShell is set by the command, which has none of the host's Go code.
	FromShell bool
	// Test is the name of the Go test that runs the cases, with its parents'.
	Test string
	// InGo is set if the catalog's one suite is written in that test.
	InGo bool
	// AdHoc is set if its one case is a task with no checks.
	AdHoc bool

	// Stage, Tags, Variants, IDs and Keep narrow the run. Variants are those of eval
	// files. Keep is asked about each file, with its owner if it has one.
	Stage    result.Stage
	Tags     []string
	Variants []string
	IDs      map[string]bool
	Keep     func(owner *discover.Target, path string) bool
	// Selects says whether the host will run the case with that id. Nil means all.
	Selects func(id string) bool
	// TestData takes in suites marked as test data, and not manual ones.
	TestData bool

	// Ratchet, if set, has the last word on how cases and stages end.
	Ratchet Ratchet
	// DryRun keeps the gate shut, so that what would be paid for ends as a skip.
	DryRun bool
	// RecordBeside, if set, is a file that stands for every eval file as the
	// owner of recordings. Case names must then be unique across the catalog.
	RecordBeside string
}

// A Ratchet holds results to those that were accepted.
type Ratchet interface {
	Hold(*result.Case) result.Ending
	HoldStage(*result.StageNote, []*result.Case)
}

// An Engine runs one project's cases, once.
type Engine struct {
	catalog *discover.Catalog
	config  *config.Config
	options Options
	live    bool

	plan     *node
	size     int
	narrowed bool // some of the folder's cases were left out
	agent    *subject
	judge    judge.Judge
	source   *staging.Source
	skills   func() *skill.Catalogue
	distant  []*discover.Target
	unmet    []discover.Problem
	store    tape.Store
	// keys are those of each suite's recordings, by the eval file's absolute path.
	keys map[string]*suiteKeys
	inGo string // that path, for cases in Go

	// estimates is set in the dry run of a live one.
	estimates bool

	named   sync.Map // for namedInputs
	workers workers
	// grace is how long a host's code has to return once its time is up.
	grace time.Duration
	// keep is set by [Engine.KeepFiles].
	keep func(name string, content []byte) result.File
}

func newEngine(p *project.Project, options Options) *Engine {
	e := &Engine{catalog: p.Catalog, config: &p.Config, options: options, live: p.Live, judge: options.Judge, keys: map[string]*suiteKeys{}, grace: 2 * time.Second}
	if e.judge == nil || e.config.Variants[e.config.Variant].Judge != "" {
		e.judge = judge.Default()
	}
	e.source = staging.New(p.Catalog, p.LoadOptions)
	e.skills = sync.OnceValue(func() *skill.Catalogue { return skill.NewCatalogue(e.source) })
	e.agent = e.defaultSubject()
	e.agent.unvaried = unvaried(e.config, e.agent.agent)
	e.store.Package, e.store.Test, e.store.Claim = gosource.Here, options.Test, e.claim
	e.store.Variant = p.Config.Variant
	e.narrowed = p.Catalog.File != "" // a file's run is stored as its folder's
	return e
}

// New plans a run of p.
func New(p *project.Project, options Options) *Engine {
	e := newEngine(p, options)
	e.plan = e.makePlan()
	e.size = e.plan.size()
	e.distant, e.unmet = p.Distant, e.findUnmet()
	return e
}

// Len returns how many cases the run has, before any filter of the host's.
func (e *Engine) Len() int { return e.size }

// Run runs the plan through host, and returns the results in the plan's order.
// Cases end by ctx's deadline, if it has one, less the time to report them.
func (e *Engine) Run(ctx context.Context, host Host) *result.Run {
	run := &result.Run{
		Version: result.Version, Variant: e.config.Variant, Dir: repo.Rel(e.catalog.Root, e.catalog.Dir), Started: time.Now().UTC(),
		Live: tape.Check(ctx) == nil, Shard: e.config.Shard.Index, Shards: e.config.Shard.Count, AdHoc: e.options.AdHoc,
		Chosen: result.Choice{Agent: e.config.Agent, Judge: e.config.Judge, Model: e.config.AgentModel(""), JudgeModel: e.config.JudgeModelFor("")},
	}
	e.store.Mode = e.config.Mode(run.Live)
	if e.options.DryRun {
		e.estimates = run.Live
		ctx, run.Live, e.store.DryRun = tape.WithLive(ctx, false), false, true
	}
	e.workers = make(workers)
	defer close(e.workers)
	secret.AddEnv()
	proc.LeaveHook()
	tape.BudgetOf(ctx).Set(e.config.Budget, e.config.Prices)
	ctx = proc.WithPolicy(tape.WithHalt(ctx), proc.Policy{Sandbox: e.config.Sandbox, PassEnv: e.config.PassEnv, Withhold: defined.ServiceKeys(e.config)})
	ctx, cancel := e.beforeDeadline(ctx)
	defer cancel()

	w := walker{engine: e, slots: make(chan struct{}, e.config.Concurrency)}
	w.walk(ctx, e.plan, host)

	e.plan.collect(run)
	e.plan = nil
	run.Seconds = time.Since(run.Started).Seconds()
	switch {
	case errors.Is(context.Cause(ctx), interrupt.ErrInterrupted):
		run.Partial = "interrupted"
	case w.refused.Load():
		run.Partial = "stopped"
	case e.narrowed || len(run.Cases) < e.size:
		run.Partial = result.Filtered
	}
	return run
}

// errDeadline is the cause of a case that the whole run's deadline ended.
var errDeadline = errors.New("go test's -timeout is about to end the run; raise it, or pass -timeout 0")

func (e *Engine) beforeDeadline(ctx context.Context) (context.Context, context.CancelFunc) {
	deadline, ok := ctx.Deadline()
	if !ok {
		return context.WithCancel(ctx)
	}
	reserve := min(time.Until(deadline)/4, 10*time.Second)
	e.grace = min(e.grace, reserve/3)
	return context.WithDeadlineCause(ctx, deadline.Add(-reserve), errDeadline)
}

// HasTriggers reports whether any of suite's cases is in the triggers stage.
func HasTriggers(suite *discover.Suite) (has bool) {
	eachJob(suite, func(stage result.Stage, _ *discover.Case, _ string) { has = has || stage == result.Triggers })
	return has
}
