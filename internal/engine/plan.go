package engine

import (
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"path"
	"slices"
	"strings"

	"github.com/evals/evals/discover"
	"github.com/evals/evals/internal/project/check"
	"github.com/evals/evals/internal/result"
	"github.com/evals/evals/internal/tape"
)

// A planner builds the tree of subtests. Every name is given before anything is
// filtered, so that a case is called the same in every run.
type planner struct {
	*Engine
	root      *node
	groups    map[*discover.Target]*node
	variants  map[string]*node
	datasets  map[dataset]*node
	conflicts map[*discover.Case][]discover.Problem
}

// A dataset is the subtest that holds a case's rows, as it is looked up.
type dataset struct {
	parent *node
	suite  *discover.Suite
	name   string
	line   int
}

// NoCases is the id of the error that stands for a run whose filters leave nothing.
const NoCases = "no_cases"

func (e *Engine) newPlanner() *planner {
	return &planner{Engine: e, root: &node{}, groups: map[*discover.Target]*node{}, variants: map[string]*node{}, datasets: map[dataset]*node{}, conflicts: check.Conflicts(e.catalog)}
}

// addAll adds every case, and returns how many files are broken.
func (p *planner) addAll() (broken int) {
	for _, target := range p.catalog.Targets {
		if target.Kind == discover.Skill {
			p.group(target)
		}
	}
	for _, suite := range p.catalog.Suites {
		p.addSuite(suite)
	}
	return p.addBrokenFiles()
}

func (e *Engine) makePlan() *node {
	p := e.newPlanner()
	broken := p.addAll()
	switch {
	case len(e.catalog.Suites) == 0 && broken == 0:
		p.addFailure("no evals", "no eval files were found here; check the path, write one, or start with evals init")
	case !p.root.prune(p.wanted):
		p.addFailure(NoCases, "no case is left after the filters")
	}
	p.root.prune(p.inShard)
	return p.root
}

// group returns the subtest of a target, adding it if need be.
func (p *planner) group(target *discover.Target) *node {
	if group, ok := p.groups[target]; ok {
		return group
	}
	name := target.ID
	if target.Kind == discover.Skill {
		name = target.Name
	}
	group := p.root.add(name, &node{staged: true})
	p.groups[target] = group
	if target.Kind == discover.Skill {
		group.add(string(result.Budget), &node{stage: result.Budget, job: &job{
			kind: budgetCase, group: group.name, stage: result.Budget, target: target, file: target.Path, line: 1,
		}})
	}
	return group
}

func (p *planner) addSuite(suite *discover.Suite) {
	run := p.newSuiteRun(suite)
	if len(suite.Cases) == 0 {
		return
	}
	groups, warnings := map[string]*suiteGroup{}, check.Warnings(suite)
	eachJob(suite, func(stage result.Stage, c *discover.Case, key string) {
		peers := run.keys.add(stage, key, c.Prompt)
		for _, f := range p.formsOf(c, func() *tape.Recording { return p.recordingOf(&job{suite: run, key: key}) }) {
			if groups[f.variant] == nil {
				groups[f.variant] = p.suiteGroup(suite, f.variant)
			}
			j := &job{target: suite.Target, file: suite.Path, line: c.Line, suite: run, spec: f.Case, key: key, form: f.variant, peers: peers}
			j.problems, j.warnings = errorsIn(f.Problems, p.conflicts[c]), warnings[c]
			p.addJob(groups[f.variant], stage, j)
		}
	})
}

// A suiteGroup is the subtest that holds a suite's cases under one variant.
type suiteGroup struct {
	*node
	bar *bar
}

func (p *planner) suiteGroup(suite *discover.Suite, variant string) *suiteGroup {
	var group *node
	switch {
	case p.options.InGo:
		group = p.root
	case variant != "":
		if p.variants[variant] == nil {
			p.variants[variant] = p.root.add(variant, &node{})
		}
		group = p.variants[variant].add(suite.Name, &node{staged: needsStages(suite)})
	case suite.Target != nil && suite.Agent == "" && suite.Flow == "":
		group = p.group(suite.Target)
	default:
		group = p.root.add(suite.Name, &node{staged: needsStages(suite)})
	}
	return &suiteGroup{group, group.addBar(suite, cmp.Or(suite.MinPassRate, p.config.MinPassRate))}
}

func (p *planner) addJob(group *suiteGroup, stage result.Stage, j *job) {
	suite, c, parent := j.suite.Suite, j.spec, group.node
	if j.group = cmp.Or(group.id, suite.Name); group.staged {
		parent, j.stage = group.stageNode(stage, suite.Target), stage
	}
	j.classify()
	if group.bar != nil && stage != result.Audit && c.Skip == "" && !p.toleratesTrigger(j) {
		j.bar = group.bar
		j.bar.Cases++
	}
	if c.Row != nil && c.Row.Of != "" {
		parent = p.dataset(dataset{parent, suite, c.Row.Of, c.Line})
	}
	parent.add(c.Name, &node{job: j})
}

func (p *planner) dataset(d dataset) *node {
	if p.datasets[d] == nil {
		p.datasets[d] = d.parent.add(d.name, &node{})
	}
	return p.datasets[d]
}

func needsStages(suite *discover.Suite) bool {
	return slices.ContainsFunc(suite.Rubrics, func(r discover.Rubric) bool { return r.Audit }) ||
		slices.ContainsFunc(suite.Cases, func(c discover.Case) bool { return c.Trigger != nil || c.Meta != nil })
}

// addBrokenFiles gives each file that has an error of its own a subtest at the
// top, where a filter on stages or cases cannot hide it.
func (p *planner) addBrokenFiles() (added int) {
	jobs := map[string]*job{}
	add := func(owner *discover.Target, problems []discover.Problem) {
		for _, problem := range errorsIn(problems) {
			j := jobs[problem.Path]
			if j == nil {
				j = &job{target: owner, file: problem.Path, line: problem.Line}
				j.group = p.root.add(strings.TrimLeft(problem.Path, "./"), &node{job: j}).name
				jobs[problem.Path] = j
			}
			j.problems = append(j.problems, problem)
		}
	}
	add(nil, p.catalog.Problems)
	for _, target := range p.catalog.Targets {
		add(target, target.Problems)
	}
	for _, suite := range p.catalog.Suites {
		add(suite.Target, suite.Problems)
	}
	return len(jobs)
}

func (p *planner) addFailure(name, message string) {
	file := path.Join(".", p.catalog.File)
	j := &job{file: file, line: 1, problems: []discover.Problem{{Path: file, Line: 1, Severity: discover.Error, Message: message}}}
	j.group = p.root.add(name, &node{job: j}).name
}

func errorsIn(lists ...[]discover.Problem) []discover.Problem {
	var errs []discover.Problem
	for _, list := range lists {
		for _, problem := range list {
			if problem.Severity == discover.Error {
				errs = append(errs, problem)
			}
		}
	}
	return errs
}

func (p *planner) wanted(j *job) bool {
	o := &p.options
	wanted := (o.Keep == nil || o.Keep(j.target, j.file)) && (o.IDs == nil || o.IDs[j.id])
	// A file that did not load might have held cases of any stage or tag.
	if j.spec != nil || j.stage == result.Budget {
		wanted = wanted && (o.Stage == "" || o.Stage == cmp.Or(j.stage, result.Content))
		wanted = wanted && (len(o.Tags) == 0 || j.spec != nil && sharesTag(j.spec.Tags, o.Tags))
		wanted = wanted && (len(o.Variants) == 0 || slices.Contains(o.Variants, j.form))
	}
	if p.narrowed = p.narrowed || !wanted; j.bar != nil && wanted && (o.Selects == nil || o.Selects(j.id)) {
		j.bar.selected++
	}
	return wanted
}

func sharesTag(have, want []string) bool {
	return slices.ContainsFunc(have, func(tag string) bool {
		return slices.ContainsFunc(want, func(other string) bool { return strings.EqualFold(tag, other) })
	})
}

func (p *planner) inShard(j *job) bool {
	shard := p.config.Shard
	if shard.Count <= 1 {
		return true
	}
	key := j.id
	// A pass rate is a verdict on the whole stage or suite, which must then stay together.
	if j.bar != nil || p.toleratesTrigger(j) {
		key = j.group
	}
	sum := sha256.Sum256([]byte(key))
	return int(binary.BigEndian.Uint32(sum[:])%uint32(shard.Count)) == shard.Index-1
}
