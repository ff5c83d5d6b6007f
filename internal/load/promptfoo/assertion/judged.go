package assertion

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/evals/evals/assert"
	"github.com/evals/evals/internal/load/node"
	"github.com/evals/evals/internal/load/promptfoo/nunjucks"
	"github.com/evals/evals/internal/load/promptfoo/provider"
	"github.com/evals/evals/internal/load/spec"
	"github.com/evals/evals/internal/text/excerpt"
	"github.com/evals/evals/internal/text/plain"
	"github.com/evals/evals/judge"
)

// A question is what the judge is asked: a sentence, or how the reply rates on some criteria.
type question struct {
	sentence string
	rated    []string
}

// judged reads an assertion that the judge decides.
func (a assertion) judged(ask func(node.Value) (question, error)) error {
	if custom := either(a.at.field("rubricPrompt"), a.Options.field("rubricPrompt")); !custom.IsNull() {
		return fmt.Errorf("rubricPrompt (line %d) is not supported: our judge has a prompt of its own", custom.Line)
	}
	value, ref, err := a.value()
	if err != nil {
		return err
	}
	a.show(value)
	a.rule.ready = judge.Criteria().Ready
	a.rule.test, err = a.testOf(value, ref, func(value node.Value) (test, error) {
		q, err := ask(value)
		if err != nil {
			return nil, err
		}
		if ref == nil {
			a.criterion = q.sentence
		}
		return asking(judge.Criteria(q.sentence))
	})
	if err != nil {
		return err
	}
	if a.rule.kind == "g-eval" || a.rule.kind == "llm-rubric" && a.limit(0) > 0 {
		a.rule.wanted += fmt.Sprintf(", at least %g", a.limit(gEvalThreshold))
	}
	if a.rule.kind == "g-eval" || a.rule.kind == "llm-rubric" {
		a.rule.score, err = a.testOf(value, ref, func(value node.Value) (test, error) {
			q, err := ask(value)
			return rating(q.rated, a.rule.negated), err
		})
	}
	return errors.Join(err, a.chooseJudge())
}

// chooseJudge gives the case the judge that the assertion names, if it names one.
func (a assertion) chooseJudge() error {
	named := either(a.at.field("provider"), a.Options.field("provider"))
	if named.IsNull() {
		return nil
	}
	chosen, other := provider.Judge(a.opener, named.Value, a.Scope), a.c.Judge
	switch {
	case chosen == nil:
	case other == nil:
		a.c.Judge = chosen
	case !sameJudge(chosen, other):
		return fmt.Errorf("two judges in one test are not supported: %s and %s", plain.Word(other.Model), plain.Word(chosen.Model))
	}
	return nil
}

func sameJudge(a, b *spec.Provider) bool {
	return a.Agent == b.Agent && a.Model == b.Model && a.Host == b.Host && len(a.Problems) == len(b.Problems)
}

func (a assertion) rubric(value node.Value) (question, error) {
	if value.IsMap() || value.IsList() {
		if len(value.Content) == 0 {
			return question{}, errEmpty
		}
		value = literal(value.JSON())
	}
	rubric, err := sentenceOf(value)
	switch least := a.limit(0); {
	case err != nil:
		return question{}, err
	case least > 1:
		return question{}, errors.New("no score meets a threshold above 1")
	case least > 0:
		rated := []string{rubric}
		return question{"The reply meets the rubric below. " + rates(rated, "at least", least), rated}, nil
	}
	return question{rubric, []string{rubric}}, nil
}

const gEvalThreshold = 0.7

func (a assertion) gEval(value node.Value) (q question, _ error) {
	for item := range value.Items() {
		criterion, err := sentenceOf(item)
		if err != nil {
			return q, err
		}
		q.rated = append(q.rated, criterion)
	}
	least := a.limit(gEvalThreshold)
	switch {
	case len(q.rated) == 0:
		return q, errEmpty
	case least <= 0 || least > 1:
		return q, errors.New("the threshold must be above 0 and at most 1, or every reply gives the same verdict")
	}
	q.sentence = rates(q.rated, "at least", least)
	return q, nil
}

func (a assertion) factuality(value node.Value) (question, error) {
	if scores := a.Options.field("factuality"); !scores.IsNull() {
		return question{}, fmt.Errorf("options.factuality (line %d) is not supported", scores.Line)
	}
	return a.affirmed("The reply answers, and no fact in it conflicts with this reference. It may say less or more, or differ in ways that change no fact. The reference:\n", value)
}

func (a assertion) closedQA(value node.Value) (question, error) {
	return a.affirmed("As an answer to the user's message, the reply meets this requirement:\n", value)
}

// affirmed is for the types whose "not-" promptfoo ignores, so that they pass on what they forbid.
func (a assertion) affirmed(lead string, value node.Value) (question, error) {
	if a.rule.negated {
		return question{}, errors.New(`promptfoo ignores "not-" on this type; use not-llm-rubric`)
	}
	text, err := sentenceOf(value)
	return question{sentence: lead + text}, err
}

func sentenceOf(value node.Value) (string, error) {
	if !isString(value) {
		return "", errNeedsText
	}
	return someText(literal(nunjucks.Trim(value.Value)))
}

// rates words a bound on a rating as a sentence, since our judge says only yes or no.
func rates(criteria []string, side string, bound float64) string {
	const scale = "Rated from 0 (not at all) to 1 (fully) on "
	if len(criteria) == 1 {
		return fmt.Sprintf(scale+"the following, the reply earns %s %g:\n%s", side, bound, criteria[0])
	}
	return fmt.Sprintf(scale+"each of the following, the reply earns a mean of %s %g:\n- %s", side, bound, strings.Join(criteria, "\n- "))
}

// rating finds a score to a tenth, as the share of ten bounds that the reply meets.
// Its negation's score is what that lacks of 1.
func rating(criteria []string, negated bool) test {
	const steps = 10
	bounds := make([]string, steps)
	for i := range bounds {
		if bounds[i] = rates(criteria, "at least", float64(i+1)/steps); negated {
			bounds[i] = rates(criteria, "at most", float64(i)/steps)
		}
	}
	return func(ctx context.Context, s subject) (assert.Result, error) {
		got, err := judge.Criteria(bounds...).Match(ctx, s.Output)
		return assert.Result{Moot: got.Moot, Score: got.Score, Metric: "score", Found: "the judge's rating of " + excerpt.Quote(s.Reply)}, err
	}
}
