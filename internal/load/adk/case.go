package adk

import (
	"cmp"
	"slices"

	"github.com/evals/evals/assert"
	"github.com/evals/evals/internal/load/spec"
)

// caseOf holds a conversation to a config's criteria.
func (d *decoder) caseOf(talk conversation, config config) spec.Case {
	c := spec.Case{Name: cmp.Or(talk.id, baseName(d.file.Path)), ID: talk.id, Line: talk.line, Vars: talk.state}
	if len(talk.turns) == 0 {
		d.errorf(talk.line, "the case has no turns")
	}
	for i, t := range talk.turns {
		if i == 0 {
			c.Prompt = t.prompt
		} else {
			c.FollowUps = append(c.FollowUps, t.prompt)
		}
	}
	if talk.plan != "" && config.maxTurns != 1 {
		c.User = &spec.User{Goal: talk.plan, MaxTurns: cmp.Or(config.maxTurns, defaultMaxTurns)}
	}
	if config.judge != nil {
		judge := *config.judge
		judge.Line, c.Judge = talk.line, &judge // the config's line would be shown as this file's
	}
	if len(d.problems) == 0 && !config.broken {
		c.Checks = d.checks(talk, config)
	}
	c.Problems = d.problems
	return c
}

func (d *decoder) checks(talk conversation, config config) (checks []spec.Check) {
	canFail := false
	for _, c := range config.criteria {
		if talk.plan != "" && c.metric != judgedRubrics {
			d.errorf(talk.turns[0].line, "%s needs written turns, which a scenario lacks; grade it by %s alone", c.metric, judgedRubrics)
			continue
		}
		mean, least := d.scorer(c, talk)
		if mean = mean.As(c.metric); c.threshold > least { // or else it only measures
			mean, canFail = mean.AtLeast(c.threshold), true
		}
		checks = append(checks, spec.Check{Path: config.path, Line: cmp.Or(c.line, talk.line), Matcher: mean})
	}
	ungraded := slices.Clone(talk.rubrics)
	for _, t := range talk.turns {
		ungraded = append(ungraded, t.rubrics...)
	}
	if len(ungraded) > 0 && !slices.ContainsFunc(config.criteria, func(c criterion) bool { return c.metric == judgedRubrics }) {
		d.errorf(ungraded[0].line, "nothing would grade this rubric; add %s to the criteria in test_config.json", judgedRubrics)
	}
	if len(d.problems) > 0 {
		return nil
	}
	for _, check := range checks {
		if err := assert.Validate(check.Matcher); err != nil {
			d.errorf(talk.line, "%v", err)
		}
	}
	if !canFail {
		d.errorf(talk.line, "nothing could fail: any agent reaches every threshold; raise one, or expect more tool calls")
	}
	return checks
}

// scorer returns c's mean over the turns, and the least that it can be.
func (d *decoder) scorer(c criterion, talk conversation) (mean assert.Scorer, least float64) {
	if c.metric == judgedRubrics {
		return d.byRubrics(c, talk), 0
	}
	members, certain := make([]assert.Matcher, len(talk.turns)), 0
	hasReference := slices.ContainsFunc(talk.turns, func(t turn) bool { return len(words(t.reference)) > 0 })
	for i, t := range talk.turns {
		var m assert.Matcher
		switch {
		case c.metric == trajectoryScore:
			if m = (trajectory{t.calls, c.order, c.ignoreArgs}).matcher(); c.order != exact && len(t.calls) == 0 {
				certain++
			}
		case c.metric == responseScore && hasReference: // to ADK, a turn with none scores 0
			m = rouge(t.reference)
		case len(words(t.reference)) == 0:
			d.errorf(t.line, "%s needs a reference with words in it, and this turn has none; add one, or name other criteria in test_config.json", c.metric)
			continue
		default:
			m = agrees(t.reference)
		}
		members[i] = assert.OnTurn(i+1, m)
	}
	return assert.Mean(members...), float64(certain) / float64(len(members))
}
