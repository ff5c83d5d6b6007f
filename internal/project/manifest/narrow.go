package manifest

import (
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/evals/evals/internal/sys/repo"
	"github.com/evals/evals/internal/text/suggest"
)

// Within returns the deltas whose target, or one of its eval files, lies at or
// below place. base holds .evals, and both are absolute.
func Within(deltas []Delta, base, place string) []Delta {
	inside := func(file string) bool { return repo.Contains(place, filepath.Join(base, file)) }
	return slices.DeleteFunc(slices.Clone(deltas), func(d Delta) bool { return !inside(d.Path) && !slices.ContainsFunc(d.Files(), inside) })
}

// Matching returns the deltas that any of globs matches, by id, name, file or
// folder, or all of them if there are no globs. A glob that matches none is an
// error, so that a slip does not pass for a clean result.
func Matching(deltas []Delta, globs []string) ([]Delta, error) {
	if len(globs) == 0 {
		return deltas, nil
	}
	for _, glob := range globs {
		if !doublestar.ValidatePattern(glob) {
			return nil, fmt.Errorf("the pattern %q has an unpaired bracket or brace", glob)
		}
		if !slices.ContainsFunc(deltas, func(d Delta) bool { return d.matches(glob) }) {
			var known []string
			for _, d := range deltas {
				known = append(known, d.names()[:2]...)
			}
			return nil, fmt.Errorf("%q matches no target%s", glob, suggest.Hint(glob, known))
		}
	}
	return slices.DeleteFunc(slices.Clone(deltas), func(d Delta) bool { return !slices.ContainsFunc(globs, d.matches) }), nil
}

func (d Delta) names() []string {
	kind, _, _ := strings.Cut(d.ID, ":")
	return []string{d.ID, nameIn(d.ID), kind + ":" + nameIn(d.ID), d.Path, path.Dir(d.Path)}
}

// nameIn returns "ship" for "command:cursor/ship".
func nameIn(id string) string {
	_, name, _ := strings.Cut(id, ":")
	return path.Base(name)
}

func (d Delta) matches(glob string) bool {
	glob = path.Clean(filepath.ToSlash(glob))
	return slices.ContainsFunc(d.names(), func(name string) bool { return name == glob || doublestar.MatchUnvalidated(glob, name) })
}
