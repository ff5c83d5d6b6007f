package assert

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// Mean scores the mean of its members, by their [Weight]. A [Scorer] counts by
// its score, also inside [On], and needs no threshold. Any other member counts
// as 1 if it passes and 0 if not. A moot failure counts as 0, and then no
// maximum or negation passes. Paid members run last, and an error from any is an error.
func Mean(members ...Matcher) Scorer {
	members = slices.Clone(members)
	c := &check{paid: slices.ContainsFunc(members, IsPaid), inner: members, scores: true}
	mean := Scorer{inner: c, scale: &scale{same: 1}, mootIsLeast: true}
	wanted, total := make([]string, len(members)), 0.0
	for i, m := range members {
		wanted[i], members[i] = describe(m), withMetric(m)
		total += weightOf(m)
		s, scores := unwrap(m).(Scorer)
		if !scores {
			c.invalid = cmp.Or(c.invalid, needsVerdict(m))
			continue
		}
		c.invalid = cmp.Or(c.invalid, Validate(members[i]))
		if !s.isShare() {
			mean.scale = nil
		}
	}
	switch {
	case len(members) == 0:
		c.invalid = errors.New("the list of checks is empty")
	case total == 0 || !finite(total):
		c.invalid = cmp.Or(c.invalid, fmt.Errorf("the weights add up to %g", total))
	}
	c.wanted = "mean (" + strings.Join(wanted, ", ") + ")"
	c.match = func(ctx context.Context, out Output) (Result, error) {
		results, err := matchEach(ctx, members, out)
		if err != nil {
			return Result{}, err
		}
		sum := Result{Metric: "score"}
		var found, diffs []string
		for i, result := range results {
			part := partOf(members[i], result)
			sum.Score += part * weightOf(members[i])
			sum.Moot = sum.Moot || result.Moot && weightOf(members[i]) > 0
			found = append(found, fmt.Sprintf("%.4g for %s (%s)", part, wanted[i], cmp.Or(result.Found, "no details")))
			if result.Diff != "" {
				diffs = append(diffs, result.Diff)
			}
		}
		sum.Score /= total
		sum.Found, sum.Diff = strings.Join(found, "; "), strings.Join(diffs, "\n")
		return sum, nil
	}
	return mean
}

// Weight gives m a weight of zero or more in a [Mean], in place of 1. Anywhere else it is m.
func Weight(weight float64, m Matcher) Matcher {
	c := wrap(fmt.Sprintf("%s, weight %g", describe(m), weight), m)
	if weight < 0 || !finite(weight) {
		c.invalid = fmt.Errorf("the weight, %g, is not a finite number of zero or more", weight)
	}
	c.weight, c.rewrap = &weight, func(m Matcher) Matcher { return Weight(weight, m) }
	c.match = func(ctx context.Context, out Output) (Result, error) { return match(ctx, m, out) }
	return c
}

func weightOf(m Matcher) float64 {
	switch c, ok := m.(*check); {
	case !ok || c.rewrap == nil:
		return 1
	case c.weight == nil:
		return weightOf(c.inner[0])
	default:
		return *c.weight
	}
}

// withMetric names the score of a Scorer that has no use for a threshold.
func withMetric(m Matcher) Matcher {
	if s, ok := m.(Scorer); ok && !s.bounded() && s.metric == "" {
		return s.As("score")
	}
	if c, ok := m.(*check); ok && c.rewrap != nil {
		return c.rewrap(withMetric(c.inner[0]))
	}
	return m
}

// isShare reports whether s is known to run from 0 to 1, with 1 the best.
func (s Scorer) isShare() bool {
	_, judged := unwrap(s.inner).(selfRecording)
	return judged || s.scale != nil && *s.scale == scale{same: 1}
}

func partOf(m Matcher, result Result) float64 {
	switch s, scores := unwrap(m).(Scorer); {
	case scores && (!result.Moot || s.mootIsLeast):
		return result.Score
	case result.Pass:
		return 1
	}
	return 0
}

// matchEach returns each matcher's result, in order. It asks the free ones first.
func matchEach(ctx context.Context, matchers []Matcher, out Output) (results []Result, err error) {
	results = make([]Result, len(matchers))
	for _, paid := range []bool{false, true} {
		for i, m := range matchers {
			if IsPaid(m) != paid {
				continue
			}
			if results[i], err = match(ctx, m, out); err != nil {
				return nil, err
			}
		}
	}
	return results, nil
}
