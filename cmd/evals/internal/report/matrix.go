package report

import (
	"maps"
	"slices"

	"github.com/evals/evals/internal/result"
)

// widestMatrix is the most skills shown before those with no miss are left out.
const widestMatrix = 24

// A matrix counts which skill loaded for the prompts meant for which.
type matrix struct {
	StandIn bool
	Skills  []string // the columns
	Rows    []*matrixRow
	Hidden  int // skills left out, whose prompts all went as they should
}

type matrixRow struct {
	Skill  string // empty for prompts that name no skill
	Cells  []matrixCell
	Hits   int          // prompts that loaded it
	Rivals []rival      // what loaded in its place
	None   int          // prompts that loaded nothing
	Over   result.Ratio // loads on prompts that should not load it
	loaded map[string]int
	wrong  map[string]bool
}

type rival struct {
	Skill string
	Count int
}

type matrixCell struct {
	Count int
	Class string // "hit", "miss", or "allowed" for a skill that may load beside it
}

// matrices keeps a stand-in's choices apart from a model's.
func (r *Report) matrices() []matrix {
	var all []matrix
	for _, standIn := range []bool{false, true} {
		rows := map[string]*matrixRow{}
		for _, c := range r.Cases {
			for _, trial := range c.Trials {
				if t := trial.Trigger; c.Stage == result.Triggers && t != nil && trial.StandIn == standIn {
					if rows[t.Skill] == nil {
						rows[t.Skill] = &matrixRow{Skill: t.Skill, loaded: map[string]int{}, wrong: map[string]bool{}}
					}
					rows[t.Skill].add(t)
				}
			}
		}
		if len(rows) > 0 {
			all = append(all, newMatrix(rows, standIn))
		}
	}
	return all
}

func (row *matrixRow) add(t *result.Trigger) {
	switch {
	case !t.Should:
		row.Over.Whole++
		if t.Outcome == result.OverTrigger {
			row.Over.Part++
		}
	case len(t.Loaded) == 0:
		row.None++
	default:
		for _, skill := range slices.Compact(slices.Sorted(slices.Values(t.Loaded))) {
			row.loaded[skill]++
			if skill != t.Skill && t.Outcome != result.Triggered {
				row.wrong[skill] = true
			}
		}
	}
}

func newMatrix(rows map[string]*matrixRow, standIn bool) matrix {
	m := matrix{StandIn: standIn}
	for _, skill := range slices.Sorted(maps.Keys(rows)) {
		row := rows[skill]
		if len(rows) > widestMatrix && row.None+row.Over.Part+len(row.wrong) == 0 {
			m.Hidden++
			continue
		}
		m.Rows = append(m.Rows, row)
		m.Skills = append(slices.AppendSeq(m.Skills, maps.Keys(row.loaded)), skill)
	}
	slices.Sort(m.Skills)
	m.Skills = slices.DeleteFunc(slices.Compact(m.Skills), func(skill string) bool { return skill == "" })
	for _, row := range m.Rows {
		for _, skill := range m.Skills {
			cell := matrixCell{row.loaded[skill], "allowed"}
			if row.wrong[skill] {
				cell.Class, row.Rivals = "miss", append(row.Rivals, rival{skill, cell.Count})
			} else if skill == row.Skill || row.Skill == "" {
				cell.Class, row.Hits = "hit", row.Hits+cell.Count
			}
			row.Cells = append(row.Cells, cell)
		}
	}
	return m
}
