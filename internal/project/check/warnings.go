package check

import (
	"slices"

	"github.com/evals/evals/discover"
)

// Warnings returns the warnings from loading that bear on each case of a suite:
// its own, the file's that lie in its lines, and those above the first case.
func Warnings(suite *discover.Suite) map[*discover.Case][]discover.Problem {
	const mostShared = 10 // or the copies would grow with the square of the file
	found, shared := map[*discover.Case][]discover.Problem{}, 0
	add := func(i int, problem discover.Problem) {
		if c := &suite.Cases[i]; problem.Severity == discover.Warning {
			found[c] = append(found[c], problem)
		}
	}
	for _, problem := range suite.Problems {
		after, _ := slices.BinarySearchFunc(suite.Cases, problem.Line+1, func(c discover.Case, line int) int { return c.Line - line })
		switch {
		case len(suite.Cases) == 0:
		case after > 0 && problem.Path == suite.Path:
			add(after-1, problem)
		case shared < mostShared:
			shared++
			for i := range suite.Cases {
				add(i, problem)
			}
		default:
			add(0, problem)
		}
	}
	for i := range suite.Cases {
		for _, problem := range suite.Cases[i].Problems {
			add(i, problem)
		}
	}
	return found
}
