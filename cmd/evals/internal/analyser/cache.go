package analyser

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/evals/evals/discover"
	"github.com/evals/evals/internal/result/stored"
	"github.com/evals/evals/internal/sys/atomicfile"
	"github.com/evals/evals/internal/text/digest"
	"github.com/evals/evals/internal/text/plain"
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
type cache struct{ dir, prefix string }

func cacheOf(base string, t *discover.Target) cache {
	key := digest.Of(string(t.Kind), NameOf(t), t.ContentHash, strconv.Itoa(revision))
	return cache{filepath.Join(base, ".evals", "cache"), fmt.Sprintf("%s-%s-", t.Kind, key)}
}

// NameOf returns a name for t that is the same in every clone. A skill at the
// top of one is otherwise named after the folder that it was cloned to.
func NameOf(t *discover.Target) string {
	if t.Kind == discover.Skill && path.Dir(t.Path) == "." {
		return cmp.Or(t.Declared, t.Name)
	}
	return t.Name
}

func (c cache) path(model string) string {
	return filepath.Join(c.dir, c.prefix+digest.Of(model)[:8]+".json")
}

// find returns model's analysis of t. With no model named, a lone analysis serves.
func (c cache) find(model string, t *discover.Target) (*Analysis, error) {
	if _, err := os.Lstat(c.path(model)); err == nil {
		return read(c.path(model), t)
	}
	var others []*Analysis
	var flags []string
	entries, _ := os.ReadDir(c.dir) // no folder, no analysis
	for _, entry := range entries {
		if !strings.HasPrefix(entry.Name(), c.prefix) {
			continue
		}
		if other, err := read(filepath.Join(c.dir, entry.Name()), t); err == nil {
			others, flags = append(others, other), append(flags, "--model "+plain.ShellWord(other.Asked))
		} else if model == "" {
			return nil, err
		}
	}
	slices.Sort(flags)
	switch choice := strings.Join(flags, " or "); {
	case len(others) == 0:
		return nil, fmt.Errorf("%w; pass --live to have a model make one", ErrNotCached)
	case model != "":
		return nil, fmt.Errorf("%w for the model %s; pass %s for one that is, or --live to pay for another", ErrNotCached, model, choice)
	case len(others) > 1:
		return nil, fmt.Errorf("several models have analysed it; pass %s", choice)
	}
	return others[0], nil
}

func read(path string, t *discover.Target) (*Analysis, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	var analysis Analysis
	switch err := stored.Decode(path, data, "cached analysis", version, &analysis); {
	case errors.Is(err, stored.ErrNewer):
		return nil, err
	case err != nil:
		return nil, fmt.Errorf("%w; restore it, or delete it", err)
	}
	if err := analysis.validate(t.Kind); err != nil {
		return nil, fmt.Errorf("%s:1: the cached analysis cannot be used: %w; restore it, or delete it", path, err)
	}
	return &analysis, nil
}

// prepare finds out whether an analysis could be kept.
func (c cache) prepare() error {
	if err := os.MkdirAll(c.dir, 0o777); err != nil {
		return err
	}
	return atomicfile.Probe(c.dir)
}

// save returns the analysis as it reads back, keys masked, so that it gives the
// same cases now as later.
func (c cache) save(t *discover.Target, asked, reported string, p Proposal) (*Analysis, error) {
	path := c.path(asked)
	if err := stored.Write(path, Analysis{version, revision, t.ID, t.ContentHash, asked, reported, p}); err != nil {
		return nil, err
	}
	return read(path, t)
}
