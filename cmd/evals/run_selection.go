package main

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/evals/evals/discover"
	"github.com/evals/evals/internal/result"
	"github.com/evals/evals/internal/text/suggest"
)

// A selection is what the arguments of run ask for.
type selection struct {
	stage result.Stage
	all   bool
	path  string
	names []string
}

var stageWords = []string{string(result.Audit), string(result.Triggers), string(result.Content)}

func parseSelection(args []string) (selection, error) {
	var s selection
	if len(args) > 0 && slices.Contains(stageWords, args[0]) {
		s.stage, args = result.Stage(args[0]), args[1:]
	}
	if len(args) > 0 && args[0] == "all" {
		s.all, args = true, args[1:]
	}
	for _, arg := range args {
		_, err := os.Stat(arg)
		switch {
		case err != nil && strings.ContainsAny(arg, `/\`) && !strings.Contains(arg, ":"):
			return s, err
		case err != nil:
			s.names = append(s.names, arg)
		case s.path != "":
			return s, fmt.Errorf("%s and %s are both paths; give one", s.path, arg)
		default:
			s.path = arg
		}
	}
	s.path = cmp.Or(s.path, ".")
	return s, nil
}

// filter returns the engine's Keep function for the names, or nil if there are none.
func (s selection) filter(catalog *discover.Catalog) (func(*discover.Target, string) bool, error) {
	if len(s.names) == 0 {
		return nil, nil
	}
	targets, files := map[*discover.Target]bool{}, map[string]bool{}
	for _, name := range s.names {
		known, found := slices.Clone(stageWords), false
		for _, t := range catalog.Targets {
			// Of several targets with one name, the id without a prefix is the one that wins.
			if known = append(known, t.Name); t.ID == name || t.ID == string(t.Kind)+":"+name {
				targets[t], found = true, true
			}
		}
		for _, suite := range catalog.Suites {
			if suite.Target != nil {
				continue
			}
			if known = append(known, suite.Name); name == suite.Name || name == suite.Agent || name == suite.Flow {
				files[suite.Path], found = true, true
			}
		}
		if !found {
			return nil, fmt.Errorf("%q is no stage, path, target or eval in %s%s", name, s.path, suggest.Hint(name, known))
		}
	}
	return func(owner *discover.Target, path string) bool { return targets[owner] || files[path] }, nil
}
