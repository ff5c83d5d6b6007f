package manifest

import (
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/evals/evals/discover"
	"github.com/evals/evals/internal/project"
	"github.com/evals/evals/internal/project/config"
	"github.com/evals/evals/internal/sys/repo"
	"github.com/evals/evals/internal/text/order"
	"github.com/evals/evals/internal/text/plain"
)

// A Change is what happened to a target.
type Change string

// The changes.
const (
	Unchanged Change = "unchanged"
	Added     Change = "added"
	Modified  Change = "modified"
	Removed   Change = "removed"
)

// A Delta says how one target differs from the manifest.
type Delta struct {
	ID       string `json:"id"`
	Path     string `json:"path"` // from the folder that holds .evals
	Change   Change `json:"change"`
	Critical bool   `json:"critical"`
	Reason   string `json:"reason,omitempty"`

	// Outdates is set if cases made from the target as it was may no longer fit.
	Outdates bool `json:"-"`
	// Target is nil if it was removed. Left then lists its eval files that remain.
	Target *discover.Target  `json:"-"`
	Left   []*discover.Suite `json:"-"`

	was *Entry
	now *currentTarget
}

// Compare returns a Delta for each of p's targets, and for each entry that is
// gone from p's folder, by path.
func (m *Manifest) Compare(p *project.Project) []Delta {
	byPath := make(map[string]*Entry, len(m.Targets))
	entries := slices.Clone(m.Targets) // Accept may change the list
	for i := range entries {
		byPath[entries[i].Path] = &entries[i]
	}
	var deltas []Delta
	for _, t := range currentTargets(p) {
		deltas = append(deltas, Delta{ID: t.ID, Path: t.path, Target: t.Target, now: t, was: byPath[t.path]})
		delete(byPath, t.path)
	}
	for _, e := range byPath {
		if p.Catalog.File == "" && repo.Contains(p.Catalog.Dir, filepath.Join(p.Config.Base, e.Path)) {
			deltas = append(deltas, Delta{ID: e.ID, Path: e.Path, was: e})
		}
	}
	order.By(deltas, func(d Delta) string { return d.Path })
	deltas = joinMoves(p, deltas)
	for i := range deltas {
		deltas[i].classify(p)
	}
	return deltas
}

func (d *Delta) classify(p *project.Project) {
	rules := p.Config.Update.Rules
	switch {
	case d.was == nil && d.now.covered:
		d.Change, d.Outdates, d.Reason = Added, true, "it is new, and has evals"
	case d.was == nil:
		d.Change, d.Outdates, d.Reason = Added, true, "it is new, and has no evals"
		d.Critical = rules.AddedTargetWithoutCoverage
	case d.now == nil:
		d.classifyRemoval(p)
	default:
		d.classifyEdit(rules)
	}
}

func (d *Delta) classifyRemoval(p *project.Project) {
	d.Change, d.Reason = Removed, "it is gone"
	if _, err := os.Stat(filepath.Join(p.Config.Base, d.Path)); err == nil {
		d.Reason = "it is ignored now"
	}
	var files []string
	for _, suite := range p.Catalog.Suites {
		if d.was.leftBehind(p, suite) {
			d.Left = append(d.Left, suite)
			files = append(files, p.FromBase(suite.Path))
		}
	}
	if len(files) > 0 {
		d.Reason += ", and still has cases in " + plain.List(files)
		d.Critical = p.Config.Update.Rules.RemovedTargetWithActiveCases
	}
}

// leftBehind reports whether suite was written for e's target, which is gone. Its
// owner is no guide: a file that has lost its own may fall to the only skill left.
func (e *Entry) leftBehind(p *project.Project, suite *discover.Suite) bool {
	owner, file := suite.Target, p.FromBase(suite.Path)
	inFolder := func(file string) bool {
		return e.Kind == discover.Skill && strings.HasPrefix(file, path.Dir(e.Path)+"/")
	}
	if owner != nil && (owner.ID == e.ID || owner.ID == suite.TargetID || inFolder(p.FromBase(owner.Path))) {
		return false
	}
	return slices.Contains(e.EvalFiles, file) || inFolder(file) || owner == nil && suite.TargetID == e.ID
}

func (d *Delta) classifyEdit(rules config.DriftRules) {
	var changed []string
	note := func(differs bool, part string, critical bool) {
		if differs {
			changed, d.Critical = append(changed, part), d.Critical || critical
		}
	}
	renamed := d.was.Path != d.Path && nameIn(d.was.ID) != nameIn(d.ID)
	note(renamed, "name", rules.SkillFrontmatterChange)
	switch was := d.was.Parts; {
	case d.was.ContentHash == d.now.ContentHash:
	case was == nil:
		note(true, "text", rules.SkillFrontmatterChange || rules.PublicSurfaceChange)
		d.Outdates = true
	default:
		now := partsOf(d.Target)
		note(was.Name != now.Name && !renamed, "name", rules.SkillFrontmatterChange)
		note(was.Description != now.Description, "description", rules.SkillFrontmatterChange)
		note(was.Settings != now.Settings, "settings", rules.PublicSurfaceChange)
		note(was.Instructions != now.Instructions, "instructions", rules.PublicSurfaceChange && rules.PromptTemplateChange)
		d.Outdates = len(changed) > 0
		note(was.Comments != now.Comments, "comments", false)
	}
	note(d.was.Path != d.Path, "path", false)
	if d.Change = Unchanged; len(changed) > 0 {
		d.Change, d.Reason = Modified, "its "+plain.List(changed)+" changed"
	}
}

// Describe returns d as a line to print, laid out like a problem.
func (d Delta) Describe(p *project.Project) string {
	weight := map[bool]string{true: "critical", false: "minor"}[d.Critical]
	place := p.Place(repo.Rel(p.Catalog.Dir, filepath.Join(p.Config.Base, d.Path)))
	return plain.Line(fmt.Sprintf("%s:1: %s: %s: %s", place, weight, d.ID, d.Reason))
}

// Files returns the eval files that d's target had or has.
func (d Delta) Files() (files []string) {
	if d.was != nil {
		files = d.was.EvalFiles
	}
	if d.now != nil {
		files = slices.Concat(files, d.now.evalFiles)
	}
	return files
}

// Accept makes the manifest agree with d's target as it stands, after the
// given eval files were written and deleted. A removed target is forgotten.
func (m *Manifest) Accept(d Delta, written, deleted []string) {
	if d.was != nil {
		m.Targets = slices.DeleteFunc(m.Targets, func(e Entry) bool { return e.Path == d.was.Path })
	}
	if d.now != nil {
		e := d.now.entry()
		e.EvalFiles = slices.Compact(slices.Sorted(slices.Values(slices.Concat(e.EvalFiles, written))))
		e.EvalFiles = slices.DeleteFunc(e.EvalFiles, func(file string) bool { return slices.Contains(deleted, file) })
		m.Targets = append(m.Targets, e)
	}
}

// TakeOver completes the entries of a zoto manifest from p. Those that have
// drifted keep their hash, so that the drift is still seen.
func (m *Manifest) TakeOver(p *project.Project) {
	for _, d := range m.Compare(p) {
		if d.was == nil || d.now == nil {
			continue
		}
		m.Accept(d, nil, nil)
		if e := &m.Targets[len(m.Targets)-1]; e.ContentHash != d.was.ContentHash {
			e.ContentHash, e.Parts = d.was.ContentHash, d.was.Parts
		}
	}
}

// Line sums up p's drift for a run's report. It is empty with no manifest.
func Line(p *project.Project) string {
	m, err := Load(p.Config.Base)
	if errors.Is(err, ErrMissing) {
		return ""
	} else if err != nil {
		return "unknown, since " + strings.ReplaceAll(err.Error(), p.Config.Base+string(filepath.Separator), "")
	}
	deltas := m.Compare(p)
	if len(deltas) == 0 {
		return ""
	}
	var critical []string
	minor := 0
	for _, d := range deltas {
		if d.Critical {
			critical = append(critical, d.ID)
		} else if d.Change != Unchanged {
			minor++
		}
	}
	const named = 3
	if more := len(critical) - named; more > 0 {
		critical = append(critical[:named], fmt.Sprintf("%d more", more))
	}
	switch {
	case len(critical) > 0:
		return "critical in " + plain.List(critical) + "; see evals update"
	case minor > 0:
		return plain.Count(minor, "target") + " changed, none critically"
	}
	return "none"
}

// joinMoves makes one target of two, where one came and one went: first of
// those with one id, then where a target took its evals to another name.
// Apart, neither the one that went nor the one that came would be critical.
func joinMoves(p *project.Project, deltas []Delta) []Delta {
	deltas = join(deltas, func(was *Entry, now *currentTarget) bool { return was.ID == now.ID })
	return join(deltas, func(was *Entry, now *currentTarget) bool {
		return was.Kind == now.Kind && now.covered && now.resembles(was) &&
			!slices.ContainsFunc(p.Catalog.Suites, func(suite *discover.Suite) bool { return was.leftBehind(p, suite) })
	})
}

func (t *currentTarget) resembles(e *Entry) bool {
	now, blank := partsOf(t.Target), hashWords("")
	same := func(a, b string) bool { return a == b && a != blank }
	return slices.Contains(t.declaredIDs, e.ID) ||
		e.Parts != nil && (same(e.Parts.Description, now.Description) || same(e.Parts.Instructions, now.Instructions))
}

// join gives each new target the first entry that is gone and that it continues.
func join(deltas []Delta, continues func(*Entry, *currentTarget) bool) []Delta {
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
