package assertion

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/evals/evals/assert"
	"github.com/evals/evals/internal/load/promptfoo/nunjucks"
	"github.com/evals/evals/internal/text/plain"
	"github.com/evals/evals/internal/text/suggest"
)

// A part is an assertion, or a group of them: an assert-set or the whole test.
type part struct {
	at        Written
	weight    float64
	metric    string
	threshold *float64

	rule *rule
	// criterion is the judge's sentence, where that is all that rule asks.
	criterion string

	members []*part
}

var (
	assertionKeys = []string{"type", "value", "weight", "threshold", "metric", "provider", "transform", "config", "rubricPrompt", "contextTransform"}
	setKeys       = []string{"type", "assert", "weight", "threshold", "metric", "config"}
	// noteKeys are for people. promptfoo passes over them.
	noteKeys = []string{"description", "name", "id", "label", "comment", "_comment", "note", "notes", "message", "reason", "metadata"}
)

func (b *builder) group(asserts []Written, threshold Written, inSet bool) *part {
	group := &part{weight: 1, threshold: b.number("threshold", threshold)}
	if _, isNumber := threshold.Number(); isNumber && *group.threshold <= 0 {
		b.fail(threshold, fmt.Errorf("every score meets a threshold of %g, so nothing can fail; raise it", *group.threshold))
	}
	for _, w := range asserts {
		if p := b.part(w, inSet); p != nil {
			group.members = append(group.members, p)
		}
	}
	return group
}

// part is nil after a mistake.
func (b *builder) part(w Written, inSet bool) *part {
	var p *part
	switch name := w.field("type").Text(); {
	case name == "":
		b.fail(w, errors.New("an assertion needs a type, as in {type: contains, value: text}"))
	case name != "assert-set":
		b.checkKeys(w, assertionKeys)
		p = b.assertion(w, name)
	case inSet:
		b.fail(w, errors.New("an assert-set cannot be inside another"))
	case !w.field("assert").IsList() || len(w.field("assert").Content) == 0:
		b.fail(w, errors.New("an assert-set needs a list of assertions under assert"))
	default:
		b.checkKeys(w, setKeys)
		var asserts []Written
		for item := range w.field("assert").Items() {
			asserts = append(asserts, Written{w.Path, item})
		}
		p = b.group(asserts, w.field("threshold"), true)
	}
	if p == nil {
		return nil
	}
	p.at, p.weight, p.metric = w, 1, w.field("metric").Word()
	if rendered, err := nunjucks.Render(p.metric, b.Scope); err == nil { // else it stays as written
		p.metric = plain.Line(strings.TrimSpace(rendered))
	}
	if weight := b.number("weight", w.field("weight")); weight != nil {
		if p.weight = *weight; p.weight < 0 {
			b.fail(w.field("weight"), errors.New("the weight is negative"))
		}
	}
	return p
}

func (b *builder) checkKeys(w Written, known []string) {
	for key := range w.Pairs() {
		if !slices.Contains(known, key.Value) && !slices.Contains(noteKeys, key.Value) {
			b.fail(Written{w.Path, key}, fmt.Errorf("unknown key %s in an assertion%s", plain.Word(key.Value), suggest.Hint(key.Value, known)))
		}
	}
}

// isCriterion reports whether the case's own call of the judge can decide p.
func (p *part) isCriterion() bool {
	return p.criterion != "" && len(p.code()) == 0 && p.metric == "" && p.weight > 0
}

func (p *part) code() (all []loader) {
	if p.rule != nil {
		all = append(all, p.rule.code...)
	}
	for _, member := range p.members {
		all = append(all, member.code()...)
	}
	return all
}

// decides reports whether p could fail. A set's own weight does not excuse it.
func (p *part) decides() bool {
	if p.rule != nil {
		return p.weight > 0
	}
	return slices.ContainsFunc(p.members, (*part).decides)
}

// verdict returns the matcher that passes when p does. A group has a threshold.
func (p *part) verdict() assert.Matcher {
	switch {
	case p.rule == nil:
		return p.mean().AtLeast(*p.threshold).As(p.metric)
	case p.weight == 0:
		metric := cmp.Or(p.metric, p.rule.kind)
		return assert.Score(p.rule.matcher(metric, true)).As(metric)
	}
	return p.rule.matcher(p.metric, false)
}

// mean scores a group, whose members' own verdicts then count for nothing.
func (p *part) mean() assert.Scorer {
	members := make([]assert.Matcher, len(p.members))
	for i, member := range p.members {
		switch {
		case member.rule == nil:
			members[i] = member.mean()
		case member.rule.score != nil:
			members[i] = assert.Score(member.rule.matcher("score", true))
		default:
			members[i] = member.rule.matcher("", true)
		}
		if member.weight != 1 {
			members[i] = assert.Weight(member.weight, members[i])
		}
	}
	return assert.Mean(members...)
}
