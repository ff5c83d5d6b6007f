package result

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/evals/evals/internal/result/stats"
)

// A Rate is the passes among the cases that were not skipped, with its 95% interval.
// Errors, known failures and tolerated misses count against it.
type Rate struct {
	Passed int     `json:"passed"`
	Cases  int     `json:"cases"`
	Low    float64 `json:"low"`
	High   float64 `json:"high"`
}

// NewRate returns the rate of passed in cases.
func NewRate(passed, cases int) Rate {
	if cases == 0 {
		return Rate{High: 1}
	}
	interval := stats.Wilson(cases, passed)
	return Rate{passed, cases, interval.Low, interval.High}
}

// Plus returns the rate over the cases of both.
func (r Rate) Plus(other Rate) Rate { return NewRate(r.Passed+other.Passed, r.Cases+other.Cases) }

// Ratio returns the rate without its interval.
func (r Rate) Ratio() Ratio { return Ratio{r.Passed, r.Cases} }

// Interval returns "89.9% to 95.6%", or "n/a".
func (r Rate) Interval() string {
	if r.Cases == 0 {
		return "n/a"
	}
	return fmt.Sprintf("%.1f%% to %.1f%%", 100*r.Low, 100*r.High)
}

// String returns "280 of 300 passed (93%, 95% interval 89.9% to 95.6%)".
func (r Rate) String() string {
	return fmt.Sprintf("%d of %d passed (%s, 95%% interval %s)", r.Passed, r.Cases, r.Ratio().Percent(), r.Interval())
}

// rate has no case for a skip or a size check.
func (c *Case) rate() Rate {
	switch {
	case c.Stage == Budget, c.Outcome == Skip && !c.Failing():
		return Rate{}
	case c.Outcome == Pass:
		return Rate{Passed: 1, Cases: 1}
	}
	return Rate{Cases: 1}
}

// RateOf returns the rate of cases.
func RateOf(cases []*Case) Rate {
	passed, counted := 0, 0
	for _, c := range cases {
		one := c.rate()
		passed, counted = passed+one.Passed, counted+one.Cases
	}
	return NewRate(passed, counted)
}

// Tags are rates by tag.
type Tags map[string]Rate

// RatesByTag returns the rate of each tag that an evaluated case has. Tags are
// put in lower case, since a filter takes EN and en for one.
func RatesByTag(cases []*Case) Tags {
	tags := Tags{}
	for _, c := range cases {
		var seen []string
		for _, tag := range c.Tags {
			if tag, rate := strings.ToLower(tag), c.rate(); rate.Cases > 0 && !slices.Contains(seen, tag) {
				seen = append(seen, tag)
				tags[tag] = tags[tag].Plus(rate)
			}
		}
	}
	return tags
}

// WorstFirst returns the tags, from the lowest rate to the highest.
func (t Tags) WorstFirst() []string {
	return slices.SortedFunc(maps.Keys(t), func(a, b string) int {
		return cmp.Or(cmp.Compare(t[a].Ratio().Share(), t[b].Ratio().Share()), cmp.Compare(a, b))
	})
}

// Lines returns a line for each of the worst tags.
func (t Tags) Lines() (lines []string) {
	for _, tag := range t.WorstFirst() {
		lines = append(lines, fmt.Sprintf("tag %s: %s", tag, t[tag]))
	}
	return firstOf(lines, mostListed)
}

// mostListed is as much of a list as a summary shows.
const mostListed = 20

// firstOf puts a count in place of all but the first n items.
func firstOf(items []string, n int) []string {
	if len(items) <= n {
		return items
	}
	return append(items[:n:n], fmt.Sprintf("and %d more", len(items)-n))
}
