package manifest

import (
	"slices"

	"github.com/evals/evals/discover"
	"github.com/evals/evals/internal/project"
)

// joinMoves makes one target of two, where one came and one went: first of
// those with one id, then where a target took its evals to another name.
// Apart, neither the one that went nor the one that came would be critical.
func joinMoves(p *project.Project, deltas []Delta) []Delta {
	deltas = join(deltas, func(was *Entry, now *current) bool { return was.ID == now.ID })
	return join(deltas, func(was *Entry, now *current) bool {
		return was.Kind == now.Kind && now.covered && now.resembles(was) &&
			!slices.ContainsFunc(p.Catalog.Suites, func(suite *discover.Suite) bool { return was.left(p, suite) })
	})
}

func (t *current) resembles(e *Entry) bool {
	now, blank := partsOf(t.Target), words("")
	same := func(a, b string) bool { return a == b && a != blank }
	return slices.Contains(t.calledBy, e.ID) ||
		e.Parts != nil && (same(e.Parts.Description, now.Description) || same(e.Parts.Instructions, now.Instructions))
}

// join gives each new target the first entry that is gone and that it continues.
func join(deltas []Delta, continues func(*Entry, *current) bool) []Delta {
	gone := slices.DeleteFunc(slices.Clone(deltas), func(d Delta) bool { return d.now != nil })
	taken := map[*Entry]bool{}
	for i, came := range deltas {
		if came.was != nil {
			continue
		}
		if j := slices.IndexFunc(gone, func(d Delta) bool { return !taken[d.was] && continues(d.was, came.now) }); j >= 0 {
			deltas[i].was, taken[gone[j].was] = gone[j].was, true
		}
	}
	return slices.DeleteFunc(deltas, func(d Delta) bool { return d.now == nil && taken[d.was] })
}
