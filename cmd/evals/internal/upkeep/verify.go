package upkeep

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/google/go-cmp/cmp"

	"github.com/evals/evals/cmd/evals/internal/analyser"
	"github.com/evals/evals/discover"
	"github.com/evals/evals/internal/project/check"
	"github.com/evals/evals/internal/project/config"
	"github.com/evals/evals/internal/sys/tempdir"
	"github.com/evals/evals/internal/text/plain"
)

// verify makes the edits in a copy of the target's files, and fails unless
// they read back as they were meant and add no error to evals check. The copy
// lacks fixtures and rubrics, so errors that it had before do not count.
func (r *router) verify(edits []Edit) error {
	if len(edits) == 0 {
		return nil
	}
	dir, err := tempdir.Make("generate-")
	if err != nil {
		return err
	}
	defer func() { _ = tempdir.Remove(dir) }()

	copies := []Edit{{Path: ".git"}, {Path: r.target.Path, after: []byte(r.target.Text)}} // .git ends the search for a root
	for _, f := range r.files {
		copies = append(copies, Edit{Path: f.path, after: f.data})
	}
	_, before, err := checkAfter(dir, copies)
	if err != nil {
		return err
	}
	catalog, after, err := checkAfter(dir, edits)
	if err != nil {
		return err
	}
	for _, problem := range after {
		if !slices.ContainsFunc(before, func(known discover.Problem) bool { return sameError(known, problem) }) {
			return fmt.Errorf("the proposed cases do not pass evals check: %s", problem)
		}
	}
	for _, dest := range r.destinations {
		if err := dest.readsBack(catalog); err != nil {
			return err
		}
	}
	return nil
}

// checkAfter makes edits in dir, and returns what is there and the errors in its eval files.
func checkAfter(dir string, edits []Edit) (*discover.Catalog, []discover.Problem, error) {
	for _, e := range edits {
		file := filepath.Join(dir, filepath.FromSlash(e.Path))
		err := os.MkdirAll(filepath.Dir(file), 0o700)
		if err == nil && e.Action == Delete {
			err = os.Remove(file)
		} else if err == nil {
			err = os.WriteFile(file, e.after, 0o600)
		}
		if err != nil {
			return nil, nil, err
		}
	}
	catalog, err := discover.Load(dir, discover.Options{})
	if err != nil {
		return nil, nil, err
	}
	settings := config.Default()
	return catalog, slices.DeleteFunc(check.Run(catalog, &settings), func(problem discover.Problem) bool {
		return problem.Severity != discover.Error || !slices.ContainsFunc(catalog.Suites, func(s *discover.Suite) bool { return s.Path == problem.Path })
	}), nil
}

var number = regexp.MustCompile(`\d+`)

// sameError allows for lines having moved.
func sameError(a, b discover.Problem) bool {
	return a.Path == b.Path && number.ReplaceAllString(a.Message, "") == number.ReplaceAllString(b.Message, "")
}

func (dest *destination) readsBack(catalog *discover.Catalog) error {
	var read []discover.Case
	for _, suite := range catalog.Suites {
		if suite.Path == dest.file.path && suite.Target != nil {
			read = slices.DeleteFunc(slices.Clone(suite.Cases), func(c discover.Case) bool { return !c.Generated })
		}
	}
	if len(read) != len(dest.cases) {
		return fmt.Errorf("%s would be read from %s, where %d are meant", plain.Count(len(read), "proposed case"), dest.file.path, len(dest.cases))
	}
	for i, want := range dest.cases {
		if diff := cmp.Diff(meant(want), asRead(&read[i])); diff != "" {
			return fmt.Errorf("the proposed case with the prompt %s would not be read from %s as it is meant (-meant +read):\n%s",
				plain.Quote(want.Prompt, 80), dest.file.path, plain.Block(diff, "    "))
		}
	}
	return nil
}

// A meaning is what a case asks. It counts checks, since a model's sentence
// must not be read as one that runs a command.
type meaning struct {
	Prompt, Skip      string
	Criteria, Negated []string
	Checks            int
	Trigger, Should   bool
}

func meant(c analyser.Case) meaning {
	return meaning{Prompt: c.Prompt, Criteria: append([]string(nil), c.Criteria...), Trigger: c.Trigger, Should: c.Trigger && c.Should}
}

func asRead(c *discover.Case) meaning {
	m := meaning{Prompt: c.Prompt, Skip: c.Skip, Checks: len(c.Checks), Trigger: c.Trigger != nil, Should: c.Trigger != nil && c.Trigger.Should}
	for _, criterion := range c.Criteria {
		if criterion.Negate {
			m.Negated = append(m.Negated, criterion.Text)
		} else {
			m.Criteria = append(m.Criteria, criterion.Text)
		}
	}
	return m
}
