package runstore

import (
	"cmp"
	"slices"

	"github.com/evals/evals/internal/result"
	"github.com/evals/evals/internal/result/runs"
)

// History returns the entries of a folder and test, oldest first, with the shards
// of each run added up. Single tasks from the command line are left out.
func (s *Store) History(id result.Identity) []runs.Entry {
	var history []runs.Entry
	for _, set := range slices.Backward(intoSets(s.records)) {
		if set[0].Identity == id && !set[0].AdHoc {
			history = append(history, addUp(set))
		}
	}
	return history
}

// Identities returns those that have a history, in order.
func (s *Store) Identities() []result.Identity {
	var ids []result.Identity
	for _, r := range s.records {
		if isEvalRun(r) {
			ids = append(ids, r.Identity)
		}
	}
	slices.SortFunc(ids, result.Identity.Compare)
	return slices.Compact(ids)
}

// Retired reports whether id's reports have all been deleted or superseded while its
// folder has others, as after a test is renamed.
func (s *Store) Retired(id result.Identity) bool {
	kept := slices.DeleteFunc(slices.Clone(s.records), func(r *record) bool { return r.path == "" || r.AdHoc || r.Dir != id.Dir || s.superseded(r) })
	return len(kept) > 0 && !slices.ContainsFunc(kept, func(r *record) bool { return r.Test == id.Test })
}

func addUp(set []*record) runs.Entry {
	sum := set[0].Entry
	sum.Shard, sum.Groups, sum.Partial = 0, nil, whyPartial(set)
	for _, r := range set {
		sum.Dirty = sum.Dirty || r.Dirty
		for _, group := range r.Groups {
			sum.Add(group)
		}
	}
	slices.SortFunc(sum.Groups, func(a, b runs.Group) int { return cmp.Compare(a.Name, b.Name) })
	return sum
}
