package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/evals/evals/assert"
	"github.com/evals/evals/internal/result"
	"github.com/evals/evals/internal/text/plain"
)

// A plannedCase is what a run would do with a case.
type plannedCase struct {
	ID     string `json:"id"`
	Action string `json:"action"` // call, replay, free, skip, stale or error
	Reason string `json:"reason,omitempty"`
	Calls  int    `json:"calls,omitempty"`
}

func actionFor(c *result.Case, live bool) (action, reason string) {
	trial, calls := c.TrialToShow(), c.Estimate.Total().Calls > 0
	switch {
	case unforeseen(c) && live: // the most that it may cost
		return "call", c.Summary
	case unforeseen(c):
		return "replay", c.Summary
	case calls && c.Cause == result.Stale:
		return "call", c.Summary
	case calls:
		return "call", ""
	case c.Cause == result.Stale:
		return "stale", c.Summary
	case c.Cause == result.NoModel && live: // an agent that is free, and works in a folder of its own
		return "free", ""
	case c.Cause == result.NoModel:
		return "skip", c.Summary + "; --live would call it"
	case c.Outcome == result.Error:
		return "error", c.Summary
	case trial == nil && c.Outcome == result.Skip:
		return "skip", c.Summary
	case trial != nil && trial.Replayed != nil:
		return "replay", ""
	}
	return "free", ""
}

// unforeseen reports whether only code, which a dry run does not run, knows what c asks.
func unforeseen(c *result.Case) bool { return len(c.Trials) == 0 && c.Cause == result.NoModel }

type estimateJSON struct {
	assert.Usage
	// NoPrice names the models that the cost leaves out.
	NoPrice []string `json:"no_price"`
	*result.Estimate
}

func (a *app) printDryRun(all []*result.Run, f *runFlags) error {
	planned, counts, wantsLive := []plannedCase{}, map[string]int{}, false
	estimate := &result.Estimate{}
	for _, run := range all {
		for _, c := range run.Cases {
			action, reason := actionFor(c, f.live)
			planned = append(planned, plannedCase{inVariant(run.Variant, c.ID), action, reason, c.Estimate.Total().Calls})
			counts[action]++
			if estimate = estimate.Plus(c.Estimate); f.live && unforeseen(c) {
				estimate = estimate.Plus(&result.Estimate{Assumptions: []result.Assumption{result.Unforeseen}})
			}
		}
		wantsLive = wantsLive || !f.live && (run.Has(result.NoModel) || run.Has(result.Stale))
	}
	if f.format.isJSON() {
		estimate.Parts, estimate.Assumptions = orEmpty(estimate.Parts), orEmpty(estimate.Assumptions)
		return a.printJSON(struct {
			Cases    []plannedCase `json:"cases"`
			Estimate estimateJSON  `json:"estimate"`
		}{planned, estimateJSON{estimate.Total(), orEmpty(unpriced(estimate)), estimate}})
	}

	const mostListed = 12
	var errs []plannedCase
	if len(planned) > mostListed && !f.verbose {
		errs = slices.DeleteFunc(planned, func(p plannedCase) bool { return p.Action != "error" })
		a.linef("-v lists the %d cases", len(planned))
	} else {
		a.printPlanned(planned)
	}
	a.linef("%d to call, %d to replay, %d free, %d to skip, %d stale, %d with errors",
		counts["call"], counts["replay"], counts["free"], counts["skip"], counts["stale"], counts["error"])
	if a.printEstimate(estimate); wantsLive {
		a.linef("add --live to estimate what the model would cost")
	}
	a.printPlanned(errs[:min(mostOfAKind, len(errs))])
	return nil
}

func (a *app) printPlanned(cases []plannedCase) {
	for _, p := range cases {
		a.linef("%-6s %s", p.Action, strings.TrimSuffix(p.ID+": "+p.Reason, ": "))
	}
}

func unpriced(e *result.Estimate) (models []string) {
	for _, part := range e.Parts {
		if !part.Priced() && !slices.Contains(models, part.Model) {
			models = append(models, part.Model)
		}
	}
	return models
}

func (a *app) printEstimate(e *result.Estimate) {
	if len(e.Parts)+len(e.Assumptions) == 0 {
		return
	}
	describe := func(p result.Part) string {
		text := fmt.Sprintf("%s, about %d tokens", plain.Count(p.Calls, "model call"), p.Tokens())
		switch {
		case !p.Priced():
			return text + ", no price"
		case p.Unpriced:
			return text + fmt.Sprintf(", about $%.4f and what has no price", p.Cost)
		}
		return text + fmt.Sprintf(", about $%.4f", p.Cost)
	}
	a.linef("estimate: %s", describe(result.Part{Usage: e.Total()}))
	for _, part := range e.Parts {
		a.linef("    %s (%s): %s", part.Role, part.Model, describe(part))
	}
	for _, assumption := range e.Assumptions {
		a.linef("    %s", assumption)
	}
	a.linef("    tokens assume short replies, and no reasoning")
	if models := unpriced(e); len(models) > 0 {
		a.linef("    for dollars, add %s to prices in .evals/config.yml", plain.List(models))
	}
}
