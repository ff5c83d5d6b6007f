package promptfoo

import (
	"fmt"
	"strings"

	"github.com/evals/evals/internal/load/node"
	"github.com/evals/evals/internal/text/digest"
	"github.com/evals/evals/internal/text/plain"
)

// uniqueNames names n things by the first of their parts. Those that clash get
// their next part too, so that no name depends on a place in a list until all are the same.
func uniqueNames(n int, partsOf func(i int) []string) []string {
	const longest = 100 // which leaves a subtest's name room for the other parts
	names, rest := make([]string, n), make([][]string, n)
	for i := range n {
		parts := partsOf(i)
		names[i], rest[i] = plain.Cut(strings.TrimSpace(plain.Line(parts[0])), longest), parts[1:]
	}
	for changed := true; changed; {
		changed = false
		count := make(map[string]int, n)
		for _, name := range names {
			count[plain.SubtestName(name)]++
		}
		for i, name := range names {
			if count[plain.SubtestName(name)] > 1 && len(rest[i]) > 0 {
				names[i], rest[i], changed = strings.TrimSpace(name+" "+plain.Cut(rest[i][0], 24)), rest[i][1:], true
			}
		}
	}
	seen := make(map[string]int, n)
	for i, name := range names {
		key := plain.SubtestName(name)
		if seen[key]++; seen[key] > 1 {
			names[i] = fmt.Sprintf("%s (%d)", name, seen[key])
		}
	}
	return names
}

func shortDigest(parts ...string) string { return digest.Of(parts...)[:8] }

// slugOf returns the first words of some variables' values.
func slugOf(vars node.Value) string {
	const enough = 200
	var start strings.Builder
	for _, value := range vars.Pairs() {
		if start.Len() < enough {
			start.WriteString(plain.Cut(strings.TrimPrefix(value.Text(), fileURL), enough) + " ")
		}
	}
	return plain.Slug(start.String())
}

// nameParts names the case that a test is for the values picked from its lists.
// Only its own variables count, so that a change to defaultTest renames nothing.
// size is how much text that took.
func nameParts(t *test, picked node.Value) (_ []string, size int) {
	own := merge(t.ownVars, picked)
	var asserts []string
	for _, a := range t.ownAsserts {
		asserts = append(asserts, a.JSON())
	}
	values := own.JSON()
	size = len(values) + len(strings.Join(asserts, ""))
	vars, checks := shortDigest(values), shortDigest(asserts...)
	switch {
	case t.description != "":
		return []string{t.description + strings.TrimRight(" "+t.scenario, " ") + strings.TrimRight(" "+slugOf(picked), " "), vars, checks}, size
	case len(own.Content) == 0:
		return []string{strings.TrimSpace("test " + t.scenario), checks}, size
	}
	return []string{strings.TrimPrefix(slugOf(own)+"-"+vars, "-"), t.scenario, checks}, size
}
