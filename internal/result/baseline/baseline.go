// Package baseline keeps the outcomes that a project has accepted, and compares
// a run with them.
package baseline

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/evals/evals/internal/result"
	"github.com/evals/evals/internal/result/stored"
)

const version = 1

// standIn ends the key of an outcome that a stand-in agent gave. It is kept
// beside a model's outcome for the same case, and never compared with it.
const standIn = " (lexical stand-in)"

// file is the stored format: add to it, but rename and remove nothing. It holds
// no date or commit, so that its diff shows only outcomes that changed.
type file struct {
	Version int               `json:"version"`
	Folders map[string]folder `json:"folders"` // by Run.Dir
}

type folder struct {
	Cases outcomes `json:"cases"`
	// Stages holds the stages that can fail as a whole, as "skill/stage".
	Stages outcomes `json:"stages,omitempty"`
}

type outcomes map[string]result.Outcome

// Path returns the baseline's file, given the folder that holds .evals.
func Path(configBase string) string {
	return filepath.Join(configBase, ".evals", "baseline.json")
}

// Known returns the failures that the baseline has for the folder runDir. Look a
// case up by its [Key]. An error is never a known failure.
func Known(configBase, runDir string) (map[string]bool, error) {
	saved, err := read(Path(configBase))
	if errors.Is(err, errMissing) {
		return nil, fmt.Errorf("%w; leave out WithBaseline or --baseline for that run", err)
	} else if err != nil {
		return nil, err
	}
	known := map[string]bool{}
	for key, outcome := range saved.Folders[runDir].Cases {
		if outcome == result.Fail {
			known[key] = true
		}
	}
	return known, nil
}

// Guarded returns the folders for which the baseline has a pass, as runs name them.
func Guarded(configBase string) ([]string, error) {
	saved, err := read(Path(configBase))
	if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(slices.Sorted(maps.Keys(saved.Folders)), func(dir string) bool {
		return !slices.Contains(slices.Collect(maps.Values(saved.Folders[dir].Cases)), result.Pass)
	}), nil
}

// Key returns a finished case's name in the baseline: its ID, with a label if a
// stand-in answered it.
func Key(c *result.Case) string {
	if slices.ContainsFunc(c.Trials, func(t result.Trial) bool { return t.StandIn }) {
		return c.ID + standIn
	}
	return c.ID
}

var errMissing = errors.New("run the evals with their results saved, then `evals baseline --reset` to accept them")

func read(path string) (*file, error) {
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("there is no baseline at %s: %w", path, errMissing)
	} else if err != nil {
		return nil, err
	}
	var saved file
	if err := stored.Decode(path, data, "baseline", version, &saved); err != nil {
		return nil, err
	}
	for _, dir := range saved.Folders {
		if err := errors.Join(dir.Cases.validate(path), dir.Stages.validate(path)); err != nil {
			return nil, err
		}
	}
	return &saved, nil
}

// validate keeps a mistyped "pass" from guarding nothing.
func (o outcomes) validate(path string) error {
	for key, outcome := range o {
		if !outcome.Valid() {
			return fmt.Errorf("%s: the baseline is damaged: %q is %q, not pass, fail, error or skip", path, key, outcome)
		}
	}
	return nil
}
