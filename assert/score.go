package assert

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/evals/evals/internal/text/plain"
)

// A Scorer is a [Matcher] that goes by a number. Give it a threshold with
// [Scorer.AtLeast] or [Scorer.AtMost], or only a name with [Scorer.As].
//
// One with no threshold only measures, so it cannot be negated or stand in
// [Any]. A score passes through [Not], [JSONPath] and [FileContains]. NaN and
// infinities are errors.
type Scorer struct {
	inner       Matcher
	least, most *float64
	metric      string
	scale       *scale // nil where it is not known
	// mootIsLeast is set if a moot score is the least that it could have been.
	mootIsLeast bool
}

// A scale is the ends of a score's range: that of a perfect match, and the other.
type scale struct{ same, furthest float64 }

// Score goes by the [Result.Score] that m gives, in place of m's own verdict. A
// moot failure stays one. A score of zero counts only if m sets [Result.Metric].
func Score(m Matcher) Scorer {
	if s, ok := m.(Scorer); ok {
		return s
	}
	return Scorer{inner: m}
}

// AtLeast returns a copy of s that wants a score of least or more.
func (s Scorer) AtLeast(least float64) Scorer {
	s.least = &least
	return s
}

// AtMost returns a copy of s that wants a score of most or less.
func (s Scorer) AtMost(most float64) Scorer {
	s.most = &most
	return s
}

// As returns a copy of s whose score is reported as metric. Without a
// threshold it only measures, and any score passes.
func (s Scorer) As(metric string) Scorer {
	s.metric = plain.Line(strings.TrimSpace(metric))
	return s
}

// Paid reports whether s calls a model.
func (s Scorer) Paid() bool { return IsPaid(s.inner) }

// Ready says why s could not work, where that can be told for free. evaltest
// asks before it pays for an agent.
func (s Scorer) Ready(ctx context.Context) error { return ready(ctx, s) }

// String says what is wanted.
func (s Scorer) String() string {
	wanted := describe(s.inner)
	if s.least != nil {
		wanted += fmt.Sprintf(", at least %g", *s.least)
	}
	if s.most != nil {
		wanted += fmt.Sprintf(", at most %g", *s.most)
	}
	if s.metric != "" {
		wanted += ", as " + s.metric
	}
	return wanted
}

// Validate reports a mistake in how s was built.
func (s Scorer) Validate() error {
	if err := Validate(s.inner); err != nil {
		return err
	}
	switch {
	case !mayScore(s.inner):
		return fmt.Errorf("%s gives no score", s.inner)
	case hasUnscored(s.inner):
		return fmt.Errorf("the score of %s would pass over a member that gives none; check that one apart", s.inner)
	case !s.bounded() && s.metric == "":
		return errors.New("give a min or a max, or a metric to only measure (in Go: AtLeast, AtMost or As)")
	case s.least != nil && !finite(*s.least), s.most != nil && !finite(*s.most):
		return errors.New("the threshold is not a finite number")
	case s.least != nil && s.most != nil && *s.least > *s.most:
		return fmt.Errorf("the minimum, %g, is above the maximum, %g", *s.least, *s.most)
	case s.scale == nil || !s.bounded():
		return nil
	}
	low, high := min(s.scale.same, s.scale.furthest), max(s.scale.same, s.scale.furthest)
	for _, bound := range []*float64{s.least, s.most} {
		if bound != nil && (*bound < low || *bound > high) {
			return fmt.Errorf("the threshold, %g, is outside the scores, which run from %g to %g", *bound, low, high)
		}
	}
	if s.accepts(low) && s.accepts(high) {
		return errors.New("every score meets this threshold; tighten it, or give only a metric to measure")
	}
	return nil
}

// Match scores out.
func (s Scorer) Match(ctx context.Context, out Output) (Result, error) {
	if err := s.Validate(); err != nil {
		return Result{}, err
	}
	result, err := match(ctx, s.inner, out)
	if err != nil {
		return Result{}, err
	}
	if !result.scored() && (result.Moot || !s.countsZero()) {
		lack := "no score: "
		if foreign(s.inner) && !result.Moot {
			lack = "no score, or a zero without Result.Metric: "
		}
		return Result{Moot: true, Found: lack + cmp.Or(result.Found, "no details")}, nil
	}
	if s.mootIsLeast && s.most == nil && s.accepts(result.Score) {
		result.Moot = false
	}
	result.Pass = !result.Moot && s.accepts(result.Score)
	if result.Pass && s.scale != nil && !s.accepts(s.scale.same) { // it wants the text to be unlike
		if err := out.unfinished(); err != nil {
			return Result{}, err
		}
	}
	result.Metric = cmp.Or(s.metric, result.Metric)
	result.Found = strings.TrimSuffix(fmt.Sprintf("%s %s: %s", cmp.Or(result.Metric, "score"), s.show(result.Score), result.Found), ": ")
	return result, nil
}

func (s Scorer) bounded() bool { return s.least != nil || s.most != nil }

func (s Scorer) accepts(score float64) bool {
	return (s.least == nil || score >= *s.least) && (s.most == nil || score <= *s.most)
}

// countsZero reports whether a zero with no metric is a score, and not the lack
// of one. A judge always gives one. The host's matcher is believed where no verdict rests on it.
func (s Scorer) countsZero() bool {
	_, judged := unwrap(s.inner).(selfRecording)
	return judged || !s.bounded() && foreign(s.inner)
}

// show rounds score, unless that would take it across the threshold.
func (s Scorer) show(score float64) string {
	rounded := math.Round(score*1e4) / 1e4
	if !finite(rounded) || s.accepts(rounded) != s.accepts(score) {
		rounded = score
	}
	return fmt.Sprint(rounded)
}

func (r Result) scored() bool { return r.Score != 0 || r.Metric != "" }

func finite(f float64) bool { return !math.IsNaN(f) && !math.IsInf(f, 0) }

// withFiniteScore makes an error of a score that could be neither compared nor stored.
func withFiniteScore(result Result, err error) (Result, error) {
	if err == nil && !finite(result.Score) {
		return Result{}, fmt.Errorf("the score is %g, which is not a finite number", result.Score)
	}
	return result, err
}

func mayScore(m Matcher) bool {
	switch m := m.(type) {
	case Scorer, selfRecording, imported:
		return true
	case negation:
		return mayScore(m.inner)
	case *check:
		return m.scores || m.opaque || slices.ContainsFunc(m.inner, mayScore)
	}
	return foreign(m)
}

// hasUnscored reports whether m's score leaves out a member of an [All] or [Any].
func hasUnscored(m Matcher) bool {
	switch m := m.(type) {
	case negation:
		return hasUnscored(m.inner)
	case *check:
		return !m.scores && slices.ContainsFunc(m.inner, func(inner Matcher) bool {
			return m.combines && !mayScore(inner) || hasUnscored(inner)
		})
	}
	return false
}

// OnlyMeasures reports whether m passes whatever its score. A case needs a check that does more.
func OnlyMeasures(m Matcher) bool {
	switch m := m.(type) {
	case Scorer:
		return !m.bounded()
	case *check:
		return m.measures || len(m.inner) > 0 && !slices.ContainsFunc(m.inner, decides)
	}
	return false
}

func decides(m Matcher) bool { return !OnlyMeasures(m) }

// needsVerdict is [Validate] for a matcher whose verdict is the point.
func needsVerdict(m Matcher) error {
	if err := Validate(m); err != nil || decides(m) {
		return err
	}
	return fmt.Errorf("%s only measures, so it cannot be negated or be an alternative; give it a threshold", m)
}

// scoreOf returns the score of [All] or [Any]: that of the one member which has
// one or, of several on one metric, the worst or the best.
func scoreOf(answers []answer, best bool) (score float64, metric string) {
	answers = slices.DeleteFunc(answers, func(a answer) bool { return !a.scored() })
	if len(answers) == 0 {
		return 0, ""
	}
	chosen, way := answers[0], direction(answers[0].matcher)
	for _, a := range answers[1:] {
		if way == 0 || direction(a.matcher) != way || a.Metric != chosen.Metric {
			return 0, ""
		}
		if better := cmp.Compare(a.Score, chosen.Score) == way; better == best {
			chosen = a
		}
	}
	return chosen.Score, chosen.Metric
}

// direction is 1 if m wants a high score, -1 if a low one, and 0 if that is not known.
func direction(m Matcher) int {
	s, _ := unwrap(m).(Scorer)
	switch {
	case s.least != nil && s.most == nil:
		return 1
	case s.most != nil && s.least == nil:
		return -1
	}
	return 0
}
