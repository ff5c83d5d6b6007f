package engine

import (
	"fmt"
	"path"
	"path/filepath"
	"strings"

	"github.com/evals/evals/discover"
	"github.com/evals/evals/internal/engine/staging"
	"github.com/evals/evals/internal/sys/repo"
	"github.com/evals/evals/internal/sys/workspace"
	"github.com/evals/evals/internal/tape"
	"github.com/evals/evals/internal/text/plain"
)

func (t *trial) fixtures() ([]workspace.File, error) {
	files, _, err := t.listFixtures()
	return files, err
}

// listFixtures also returns the private files that it left out, from the repository's root.
func (t *trial) listFixtures() (files []workspace.File, withheld []string, err error) {
	dir := filepath.Dir(t.catalog.Abs(t.file))
	for _, f := range t.spec.Fixtures {
		dest := path.Join(t.startDir(), f.Path)
		if f.From == "" {
			files = append(files, workspace.File{Path: dest, Content: f.Content})
			continue
		}
		isPrivate, err := t.source.Private.NamedFrom(dir, t.namedBy(f))
		if err != nil {
			return nil, nil, fmt.Errorf("the fixture %s: %w", f.Path, err)
		}
		hidden := t.suite.hidden()
		listed, err := workspace.Lister{
			Within: []string{t.source.Root, staging.Resolve(dir)},
			Omit: func(resolved string) bool {
				return hidden[resolved] || t.variant == tape.NoSkill && t.ofSkill() && resolved == staging.Resolve(t.catalog.Abs(t.target.Path))
			},
			Private: func(name string) (bool, error) {
				is, err := isPrivate(name)
				if is {
					withheld = append(withheld, repo.Rel(t.source.Root, staging.Resolve(name)))
				}
				return is, err
			},
		}.List(t.catalog.Abs(f.From), dest)
		if err != nil {
			return nil, nil, fmt.Errorf("the fixture %s: %w", f.Path, err)
		}
		files = append(files, listed...)
	}
	return files, withheld, workspace.CheckSize(files)
}

// namedBy returns the file or folder that the case named to get f.
func (t *trial) namedBy(f discover.Fixture) string {
	if f.Unnamed {
		return filepath.Dir(t.catalog.Abs(f.From))
	}
	return t.catalog.Abs(f.From)
}

// noteWithheld says which fixtures the agent lacks, since the case may be about them.
func (t *trial) noteWithheld() {
	// Whoever needs the fixtures reports an error.
	if _, withheld, _ := t.listFixtures(); len(withheld) > 0 && t.kind != triggerCase {
		t.res.Notes = append(t.res.Notes, "left out of the fixtures, as ignored by git or named like a secret (name a file by itself to stage it): "+
			plain.Cut(strings.Join(withheld, ", "), 300))
	}
}
