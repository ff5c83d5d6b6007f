package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/evals/evals/assert"
	"github.com/evals/evals/internal/result"
	"github.com/evals/evals/internal/text/overview"
	"github.com/evals/evals/internal/text/plain"
)

// A plannedCase is what a run would do with a case.
type plannedCase struct {
	ID     string `json:"id"`
	Action string `json:"action"` // call, replay, free, skip, stale or error
	Reason string `json:"reason,omitempty"`
	Calls  int    `json:"calls,omitempty"`

	of *result.Case
}

func (p plannedCase) entry() overview.Entry {
	common, why := p.of.Reason()
	if p.Action != "error" {
		common, why = p.Action+overview.Gist(p.Reason), p.Reason
	}
	return overview.Entry{Text: plain.Line(fmt.Sprintf("%-6s %s", p.Action, strings.TrimSuffix(p.ID+": "+why, ": "))), Cause: common, Place: p.ID}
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
			planned = append(planned, plannedCase{inVariant(run.Variant, c.ID), action, reason, c.Estimate.Total().Calls, c})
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

	page := &overview.Page{Verbose: f.verbose}
	list := func(noun string, errs bool) {
		for _, p := range planned {
			if errs == (p.Action == "error") {
				page.List(noun).Add(p.entry())
			}
		}
	}
	list("case", false)
	page.Linef("%d to call, %d to replay, %d free, %d to skip, %d stale, %d with errors",
		counts["call"], counts["replay"], counts["free"], counts["skip"], counts["stale"], counts["error"])
	if showEstimate(page, estimate); wantsLive {
		page.Linef("add --live to estimate what the model would cost")
	}
	list("error", true)
	return a.printPage(page)
}

func unpriced(e *result.Estimate) (models []string) {
	for _, part := range e.Parts {
		if !part.Priced() && !slices.Contains(models, part.Model) {
			models = append(models, part.Model)
		}
	}
	return models
}

func showEstimate(page *overview.Page, e *result.Estimate) {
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
	page.Linef("estimate: %s", describe(result.Part{Usage: e.Total()}))
	for _, part := range e.Parts {
		page.Linef("    %s (%s): %s", part.Role, part.Model, describe(part))
	}
	for _, assumption := range e.Assumptions {
		page.Linef("    %s", assumption)
	}
	page.Linef("    tokens assume short replies, and no reasoning")
	if models := unpriced(e); slices.Contains(models, result.Unspecified) {
		page.Linef("    for dollars, name each model (--model), and add it to prices in .evals/config.yml")
	} else if len(models) > 0 {
		page.Linef("    for dollars, add %s to prices in .evals/config.yml", plain.List(models))
	}
}
