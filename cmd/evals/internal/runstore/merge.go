package runstore

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/evals/evals/internal/result"
)

// shardSpread is how far apart the shards of one attempt may start. It tells one
// night's from the next.
const shardSpread = 12 * time.Hour

// intoSets gathers the shards of each run. Records and sets are newest first, so
// a shard that was run again takes the place of its earlier attempt.
func intoSets(records []*record) [][]*record {
	var sets [][]*record
	for _, r := range records {
		i := -1
		if r.Shard > 0 {
			i = slices.IndexFunc(sets, r.belongsIn)
		}
		if i < 0 {
			sets = append(sets, []*record{r})
		} else {
			sets[i] = append(sets[i], r)
		}
	}
	return sets
}

// belongsIn takes a report of any age, since a failed shard may be run again days
// later. A mere line in the history would hide that tonight's shard is missing.
func (r *record) belongsIn(set []*record) bool {
	first := set[0]
	if r.path == "" && first.Date.Sub(r.Date) > shardSpread {
		return false
	}
	return first.Shard > 0 && first.Shards == r.Shards && first.Identity == r.Identity && first.Commit == r.Commit &&
		first.Live == r.Live && !hasShard(set, r.Shard)
}

func hasShard(set []*record, shard int) bool {
	return slices.ContainsFunc(set, func(r *record) bool { return r.Shard == shard })
}

// whyPartial says why cases may be missing from a set, or nothing.
func whyPartial(set []*record) string {
	var reasons, missing []string
	for _, r := range set {
		if r.Partial != "" && !slices.Contains(reasons, r.Partial) {
			reasons = append(reasons, r.Partial)
		}
	}
	const mostListed = 8
	shards := set[0].Shards
	for shard := 1; set[0].Shard > 0 && shard <= shards && len(missing) <= mostListed; shard++ {
		if !hasShard(set, shard) {
			missing = append(missing, strconv.Itoa(shard))
		}
	}
	switch {
	case len(missing) == 1:
		reasons = append(reasons, fmt.Sprintf("shard %s of %d is missing", missing[0], shards))
	case len(missing) > mostListed:
		reasons = append(reasons, fmt.Sprintf("%d of %d shards are missing", shards-len(set), shards))
	case len(missing) > 1:
		reasons = append(reasons, fmt.Sprintf("shards %s of %d are missing", strings.Join(missing, ", "), shards))
	}
	return strings.Join(reasons, "; ")
}

// merge joins the parts of a set, newest first, under the newest one's id.
func merge(set []*record, parts []part) *result.Run {
	merged := *parts[0].run
	merged.Dir, merged.Shard, merged.Partial = set[0].Dir, 0, whyPartial(set)
	if len(parts) == 1 {
		return &merged
	}
	merged.Cases, merged.Stages, merged.Findings = nil, nil, nil
	seen := map[string]int{}
	for _, p := range slices.SortedFunc(slices.Values(parts), func(a, b part) int { return a.run.Shard - b.run.Shard }) {
		merged.Seconds = max(merged.Seconds, p.run.Seconds)
		merged.Dirty = merged.Dirty || p.run.Dirty
		merged.Drift = cmp.Or(merged.Drift, p.run.Drift)
		merged.Findings = append(merged.Findings, p.run.Findings...)
		for _, note := range p.run.Stages {
			merged.Stages = append(merged.Stages, ofShard(note, p.run.Shard))
		}
		for _, c := range p.run.Cases {
			if i, twice := seen[c.ID]; !twice {
				seen[c.ID] = len(merged.Cases)
				merged.Cases = append(merged.Cases, c)
			} else if c.Outcome.Bad() {
				merged.Cases[i] = c
			}
		}
	}
	slices.SortStableFunc(merged.Cases, func(a, b *result.Case) int {
		return cmp.Or(cmp.Compare(a.Group, b.Group), a.Stage.Order()-b.Stage.Order(), cmp.Compare(a.File, b.File), a.Line-b.Line)
	})
	return &merged
}

// ofShard labels a note, since its figures are those of one shard's cases.
func ofShard(note result.StageNote, shard int) result.StageNote {
	note.Lines = slices.Clone(note.Lines)
	for i, line := range note.Lines {
		note.Lines[i] = fmt.Sprintf("shard %d: %s", shard, line)
	}
	return note
}
