package analyser

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/evals/evals/discover"
	"github.com/evals/evals/internal/atomicfile"
	"github.com/evals/evals/internal/digest"
	"github.com/evals/evals/internal/stored"
)

const version = 1

// An Analysis is a stored proposal. Add to it, but rename and remove nothing.
type Analysis struct {
	Version    int    `json:"version"`
	Revision   int    `json:"analyser_version"`
	Target     string `json:"target"`
	SourceHash string `json:"source_hash"`
	Asked      string `json:"model_asked"`
	// Model is the model that the endpoint reported, or "".
	Model string `json:"model,omitempty"`
	Proposal
}

// A cache holds the analyses of one target's current text, a file for each model.
type cache struct {
	dir, prefix string
	target      *discover.Target
}

func cacheOf(base string, t *discover.Target) cache {
	key := digest.Of(string(t.Kind), t.Name, t.ContentHash, strconv.Itoa(revision))
	return cache{filepath.Join(base, ".evals", "cache"), fmt.Sprintf("%s-%s-", t.Kind, key), t}
}

func (c cache) path(model string) string {
	return filepath.Join(c.dir, c.prefix+digest.Of(model)[:8]+".json")
}

// find returns model's analysis, or nil. With no model named, any model's serves.
func (c cache) find(model string) (*Analysis, error) {
	if model != "" {
		return c.read(c.path(model))
	}
	entries, _ := os.ReadDir(c.dir) // no folder, no analysis
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), c.prefix) {
			return c.read(filepath.Join(c.dir, entry.Name()))
		}
	}
	return nil, nil
}

func (c cache) read(path string) (*Analysis, error) {
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	var analysis Analysis
	switch err := stored.Decode(path, data, "cached analysis", version, &analysis); {
	case errors.Is(err, stored.ErrNewer):
		return nil, err
	case err != nil:
		return nil, fmt.Errorf("%w; restore it, or delete it", err)
	}
	if err := analysis.validate(c.target.Kind); err != nil {
		return nil, fmt.Errorf("%s:1: the cached analysis cannot be used: %w; restore it, or delete it", path, err)
	}
	return &analysis, nil
}

// prepare finds out whether an analysis could be kept.
func (c cache) prepare() error {
	if err := os.MkdirAll(c.dir, 0o777); err != nil {
		return err
	}
	probe, err := os.CreateTemp(c.dir, atomicfile.TempPattern)
	if err != nil {
		return err
	}
	return errors.Join(probe.Close(), os.Remove(probe.Name()))
}

// save returns the analysis as it reads back, keys masked, so that it gives the
// same cases now as later.
func (c cache) save(asked, reported string, p Proposal) (*Analysis, error) {
	path := c.path(asked)
	if err := stored.Write(path, Analysis{version, revision, c.target.ID, c.target.ContentHash, asked, reported, p}); err != nil {
		return nil, err
	}
	return c.read(path)
}
