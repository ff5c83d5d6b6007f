package upkeep

import (
	"bytes"
	"fmt"
	"os"
	"slices"

	"github.com/evals/evals/cmd/evals/internal/casefile"
	"github.com/evals/evals/discover"
)

// An evalFile is a file that cases may be written to or taken from.
type evalFile struct {
	path  string
	data  []byte         // nil if there is no such file yet
	lists *casefile.File // nil if it cannot be edited
	suite *discover.Suite

	generated, authored int
}

// openSuite fails only if the file has generated cases that cannot be got at.
func openSuite(c *discover.Catalog, suite *discover.Suite) (*evalFile, error) {
	f := &evalFile{path: suite.Path, suite: suite, generated: countGenerated(suite)}
	f.authored = len(suite.Cases) - f.generated
	var err error
	if f.data, err = os.ReadFile(c.Abs(f.path)); err != nil {
		return nil, err
	}
	if err = confine(c, f.path); err == nil {
		if f.lists, err = casefile.Parse(f.path, f.data); err != nil {
			err = fmt.Errorf("%s: %w", f.path, err)
		}
	}
	// Where the reader and the editor disagree on what is marked, neither is trusted.
	if err == nil && len(f.lists.Generated()) != f.generated {
		f.lists, err = nil, fmt.Errorf("%s: its generated cases are not in a plain list at the top of the file, so they cannot be replaced; remove them by hand", f.path)
	}
	if f.generated == 0 {
		return f, nil
	}
	return f, err
}

func countGenerated(suite *discover.Suite) (n int) {
	for i := range suite.Cases {
		if suite.Cases[i].Generated {
			n++
		}
	}
	return n
}

// madeFrom reports whether every generated case came from the text with that hash.
func (f *evalFile) madeFrom(hash string) bool {
	return f.generated == 0 || !slices.ContainsFunc(f.lists.Generated(), func(item casefile.Item) bool {
		return item.Value.Get("_meta.source_hash").Str != hash
	})
}

// replace returns the edit that swaps the file's generated cases for cases, or
// nil if that changes nothing. A file left with nothing of a person's is deleted.
func (f *evalFile) replace(into *casefile.List, cases []casefile.Object) (*Edit, error) {
	if f.generated+len(cases) == 0 {
		return nil, nil
	}
	after, err := f.lists.Replace(into, cases)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", f.path, err)
	}
	edit := &Edit{Path: f.path, Action: Rewrite, Added: len(cases), Removed: f.generated, Kept: f.authored, before: f.data, after: after}
	switch {
	case f.data == nil:
		edit.Action = Create
	case bytes.Equal(after, f.data):
		return nil, nil
	case f.authored+len(cases) == 0 && !f.lists.HasNotes():
		edit.Action, edit.after = Delete, nil
	}
	return edit, nil
}
