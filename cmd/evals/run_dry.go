package main

import (
	"fmt"
	"slices"

	"github.com/evals/evals/internal/result"
	"github.com/evals/evals/internal/text/plain"
)

// A plannedCase is what a run would do with a case.
type plannedCase struct {
	ID     string `json:"id"`
	Action string `json:"action"` // call, replay, free, skip, stale or error
	Reason string `json:"reason,omitempty"`
}

func plannedFor(c *result.Case, live bool) plannedCase {
	trial := c.TrialToShow()
	wantsModel := trial != nil && (c.Cause == result.NoModel || c.Cause == result.Stale)
	switch {
	case trial == nil && c.Cause == result.NoModel && live: // the most that it may cost
		return plannedCase{c.ID, "call", c.Summary}
	case trial == nil && c.Cause == result.NoModel:
		return plannedCase{c.ID, "replay", c.Summary}
	case wantsModel && live && c.Cause == result.Stale:
		return plannedCase{c.ID, "call", c.Summary}
	case wantsModel && live, live && slices.ContainsFunc(c.NoSkill, func(t result.Trial) bool { return t.Outcome == result.Skip }):
		return plannedCase{c.ID, "call", ""}
	case c.Cause == result.Stale:
		return plannedCase{c.ID, "stale", c.Summary}
	case wantsModel:
		return plannedCase{c.ID, "skip", c.Summary + "; --live would call it"}
	case c.Outcome == result.Error:
		return plannedCase{c.ID, "error", c.Summary}
	case trial == nil && c.Outcome == result.Skip:
		return plannedCase{c.ID, "skip", c.Summary}
	case trial != nil && trial.Replayed != nil:
		return plannedCase{c.ID, "replay", ""}
	}
	return plannedCase{c.ID, "free", ""}
}

func (a *app) printDryRun(all []*result.Run, f *runFlags) error {
	planned, counts := []plannedCase{}, map[string]int{}
	for _, run := range all {
		for _, c := range run.Cases {
			p := plannedFor(c, f.live)
			p.ID = inVariant(run.Variant, p.ID)
			planned = append(planned, p)
			counts[p.Action]++
		}
	}
	if f.format.isJSON() {
		return a.printJSON(struct {
			Cases []plannedCase `json:"cases"`
		}{planned})
	}
	for _, p := range planned {
		if p.Reason != "" {
			p.Reason = ": " + p.Reason
		}
		fmt.Fprintf(a.stdout, "%-6s %s\n", p.Action, plain.Line(p.ID+p.Reason))
	}
	fmt.Fprintf(a.stdout, "%d to call, %d to replay, %d free, %d to skip, %d stale, %d with errors\n",
		counts["call"], counts["replay"], counts["free"], counts["skip"], counts["stale"], counts["error"])
	return nil
}
