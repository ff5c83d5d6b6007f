package assertion

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/evals/evals/assert"
	"github.com/evals/evals/internal/load/node"
	"github.com/evals/evals/internal/text/plain"
)

// These types are about the run, and not about its reply.

func (a assertion) latency() (err error) {
	if a.threshold == nil {
		return errors.New("it needs a threshold, in milliseconds")
	}
	a.rule.wanted += fmt.Sprintf(" at most %gms", *a.threshold)
	a.rule.test, err = asking(assert.MaxDuration(time.Duration(min(*a.threshold, 1e12) * float64(time.Millisecond))))
	return err
}

func (a assertion) cost() error {
	if a.threshold == nil {
		return errors.New("it needs a threshold, in dollars")
	}
	a.rule.wanted += fmt.Sprintf(" at most $%g", *a.threshold)
	priced, err := asking(assert.MaxCost(*a.threshold))
	a.rule.test = func(ctx context.Context, s subject) (assert.Result, error) {
		if s.Usage == (assert.Usage{Free: true}) { // no model answered
			return assert.Result{Pass: true, Found: "$0"}, nil
		}
		return priced(ctx, s)
	}
	return err
}

// skillUsed wants every skill of a list, and its negation none of them.
func (a assertion) skillUsed(value node.Value) (test, error) {
	if value.IsMap() {
		return a.skillCount(Written{Value: value})
	}
	var skills []assert.Matcher
	for item := range value.Items() {
		if !isString(item) {
			return nil, errors.New("the value must be a skill's name, a list of them, or have a name or a pattern")
		}
		skills = append(skills, assert.SkillLoaded(trim(item.Value)))
	}
	switch {
	case len(skills) == 1:
		return asking(skills[0])
	case a.rule.negated:
		return asking(assert.Any(skills...))
	}
	return asking(assert.All(skills...))
}

func (a assertion) skillCount(w Written) (test, error) {
	for key := range w.Pairs() {
		if !slices.Contains([]string{"name", "pattern", "min", "max"}, key.Value) {
			return nil, fmt.Errorf("unknown key %s in the value", plain.Word(key.Value))
		}
	}
	m, err := skillLike(w.field("name").Word(), w.field("pattern").Word())
	switch least, most := w.field("min").Text(), w.field("max").Text(); {
	case err != nil:
		return nil, err
	case a.rule.negated && (least != "" || most != "" && most != "0"):
		return nil, errors.New("it takes no counts, other than max: 0")
	case a.rule.negated, most == "" && (least == "" || least == "1"):
		return asking(m)
	case most == "0" && (least == "" || least == "0"):
		return asking(assert.Not(m))
	}
	return nil, errors.New("counts other than min: 1 or max: 0 are not supported, since a run notes each skill once")
}

// skillLike wants a skill with that name, or one that fits a pattern of * and ?, in any letter case.
func skillLike(name, glob string) (assert.Matcher, error) {
	pattern, err := regexp.Compile("(?i)^" + strings.NewReplacer(`\*`, ".*", `\?`, ".").Replace(regexp.QuoteMeta(glob)) + "$")
	switch {
	case err != nil:
		return nil, err
	case name == "" && glob == "":
		return nil, errors.New("the value needs a name or a pattern")
	case name != "" && glob != "" && !pattern.MatchString(name):
		return nil, errors.New("the name does not fit the pattern, so no skill has both")
	case name != "":
		return assert.SkillLoaded(name), nil
	}
	return &rule{wanted: "a skill like " + quote(glob), output: reply, test: func(ctx context.Context, s subject) (assert.Result, error) {
		sought := glob // no skill's name, so that SkillLoaded says why there is none
		if known := slices.Concat(s.Skills, s.Offered); slices.ContainsFunc(known, pattern.MatchString) {
			sought = known[slices.IndexFunc(known, pattern.MatchString)]
		}
		return assert.SkillLoaded(sought).Match(ctx, s.Output)
	}}, nil
}
