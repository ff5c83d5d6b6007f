package judge

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/evals/evals/assert"
	"github.com/evals/evals/internal/text/plain"
	"github.com/evals/evals/internal/text/secret"
	"github.com/evals/evals/internal/traits"
)

// A Matcher is an [assert.Matcher] that asks a [Judge]. Make one with [Criteria].
type Matcher struct {
	criteria []string
	judge    Judge
	share    float64
}

// Criteria returns a matcher that passes if a judge finds every criterion met.
// The judge is [OpenAI] with no options, unless [Matcher.By] names another.
func Criteria(criteria ...string) Matcher {
	return Matcher{criteria: slices.Clone(criteria), judge: OpenAI(), share: 1}
}

// By returns a copy of m that asks j.
func (m Matcher) By(j Judge) Matcher {
	m.judge = j
	return m
}

// AtLeast returns a copy of m that passes if this share of the criteria is
// met. The share is above 0 and at most 1.
func (m Matcher) AtLeast(share float64) Matcher {
	m.share = share
	return m
}

// Paid reports whether m's judge calls a model.
func (m Matcher) Paid() bool { return traits.Of(m.judge).Paid }

// Validate reports a mistake in how m was built.
func (m Matcher) Validate() error {
	if err := validateCriteria(m.criteria); err != nil {
		return err
	}
	if inRange := m.share > 0 && m.share <= 1; !inRange {
		return fmt.Errorf("AtLeast(%g): want a share above 0 and at most 1, such as 0.8", m.share)
	}
	switch j := m.judge.(type) {
	case nil:
		return errNilJudge
	case *openAI:
		return j.validate()
	}
	return nil
}

// String says what is wanted.
func (m Matcher) String() string {
	var quoted []string
	for _, criterion := range m.criteria {
		quoted = append(quoted, quote(criterion))
	}
	if m.share != 1 {
		return fmt.Sprintf("judge at least %.4g%% of %s", m.share*100, strings.Join(quoted, ", "))
	}
	return "judge " + strings.Join(quoted, ", ")
}

// Match asks the judge about out.
func (m Matcher) Match(ctx context.Context, out assert.Output) (assert.Result, error) {
	if err := m.Validate(); err != nil {
		return assert.Result{}, err
	}
	req := Request{Criteria: slices.Clone(m.criteria), Output: out}
	resp, err := m.judge.Grade(ctx, req)
	if resp, err = counted(req, resp, err); err != nil {
		return assert.Result{}, err
	}
	met := 0
	for _, verdict := range resp.Verdicts {
		if verdict.Pass {
			met++
		}
	}
	const rounding = 1e-9
	pass := float64(met)/float64(len(m.criteria)) >= m.share-rounding

	found := []string{fmt.Sprintf("%d of %d met", met, len(m.criteria))}
	for i, verdict := range resp.Verdicts {
		// On a pass the met ones are shown too: under Not, they are the failure.
		if pass || !verdict.Pass || verdict.Split() {
			found = append(found, describe(m.criteria[i], verdict))
		}
	}
	for _, omitted := range resp.Omitted {
		found = append(found, "not shown to the judge: "+omitted)
	}
	// The judge fails what it could not see, and Not would make a pass of that.
	if !pass && len(resp.Omitted) > 0 {
		return assert.Result{}, errors.New("the work is too long for a failure to be trusted: " + strings.Join(found, "; "))
	}
	return assert.Result{Pass: pass, Found: strings.Join(found, "; ")}, nil
}

func describe(criterion string, verdict Verdict) string {
	text := "not met: "
	if verdict.Pass {
		text = "met: "
	}
	text += quote(criterion)
	if verdict.Split() {
		text += fmt.Sprintf(" (split: %.0f of %d votes to pass)", verdict.Score()*float64(len(verdict.Votes)), len(verdict.Votes))
	}
	if verdict.Reason != "" {
		text += ", reason " + quote(verdict.Reason)
	}
	if verdict.Evidence != "" {
		text += ", evidence " + quote(verdict.Evidence)
	}
	return text
}

func quote(text string) string {
	const limit = 500
	return plain.Quote(secret.Mask(text), limit)
}
