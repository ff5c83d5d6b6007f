package engine

import (
	"slices"

	"github.com/evals/evals/discover"
	"github.com/evals/evals/internal/result"
	"github.com/evals/evals/internal/text/plain"
)

// A node is a subtest: a case, or a group of other nodes.
type node struct {
	name string
	id   string // the names from the top down, joined by slashes

	// A case has a job until it has run, and then a result.
	job    *job
	result *result.Case

	children []*node
	names    namer
	// staged is set if the children are stages, which run one after another.
	staged bool
	// stage and target are set on a stage.
	stage  result.Stage
	target *discover.Target
	// bars are those of the suites in a group.
	bars []*bar
	// ended holds the results of a group that has run, in place of its children.
	ended *result.Run
}

// add appends a child, under a name that no other child has.
func (n *node) add(name string, child *node) *node {
	if n.names == nil {
		n.names = namer{}
	}
	child.name = n.names.unique(plain.SubtestName(name))
	child.id = child.name
	if n.id != "" {
		child.id = n.id + "/" + child.name
	}
	if child.job != nil {
		child.job.id = child.id
	}
	n.children = append(n.children, child)
	return child
}

// stageNode returns the child for stage, adding it in its place if need be.
func (n *node) stageNode(stage result.Stage, target *discover.Target) *node {
	if i := slices.IndexFunc(n.children, func(child *node) bool { return child.stage == stage }); i >= 0 {
		return n.children[i]
	}
	child := n.add(string(stage), &node{stage: stage, target: target})
	slices.SortStableFunc(n.children, func(a, b *node) int { return a.stage.Order() - b.stage.Order() })
	return child
}

// prune drops the cases that keep refuses, and the groups that this empties.
func (n *node) prune(keep func(*job) bool) (kept bool) {
	if n.job != nil {
		return keep(n.job)
	}
	n.names = nil
	n.children = slices.DeleteFunc(n.children, func(child *node) bool { return !child.prune(keep) })
	return len(n.children) > 0
}

// size counts the cases at and below n.
func (n *node) size() (cases int) {
	if n.job != nil {
		return 1
	}
	for _, child := range n.children {
		cases += child.size()
	}
	return cases
}

// collect adds the results at and below n to run.
func (n *node) collect(run *result.Run) {
	if n.result != nil {
		run.Cases = append(run.Cases, n.result)
	}
	for _, child := range n.children {
		child.collect(run)
	}
	if n.ended != nil {
		run.Cases, run.Stages = append(run.Cases, n.ended.Cases...), append(run.Stages, n.ended.Stages...)
	}
}
