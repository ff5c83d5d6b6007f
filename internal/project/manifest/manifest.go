// Package manifest remembers what each target was when its evals were last
// known to fit it, and says how the targets have drifted since.
//
// The types in this file, with their YAML names, are the stored format. Add to
// them, but rename and remove nothing.
package manifest

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/evals/evals/discover"
	"github.com/evals/evals/internal/load/spec"
	"github.com/evals/evals/internal/project"
	"github.com/evals/evals/internal/sys/atomicfile"
	"github.com/evals/evals/internal/sys/repo"
	"github.com/evals/evals/internal/text/textfile"
	"github.com/evals/evals/internal/text/yamlmap"
)

const version = 1

// The files, from the folder that holds .evals.
const (
	File     = ".evals/manifest.yml"
	ZotoFile = ".zoto/eval-system/manifest.yml"
)

// ErrMissing is the error of a project that has no manifest.
var ErrMissing = errors.New("there is no manifest to measure drift from; evals init writes one")

// A Manifest lists targets. Its paths are from the folder that holds .evals.
type Manifest struct {
	Version int     `yaml:"version"`
	Targets []Entry `yaml:"targets"`

	// Source is the file that was read: File, ZotoFile or neither.
	Source string `yaml:"-"`
}

// An Entry is one target as it was.
type Entry struct {
	ID          string              `yaml:"id"`
	Kind        discover.TargetKind `yaml:"kind"`
	Path        string              `yaml:"path"`
	ContentHash string              `yaml:"content_hash"`
	EvalFiles   []string            `yaml:"eval_files"`
	// Parts is absent where the target changed before its entry was taken over.
	Parts *Parts `yaml:"parts,omitempty"`
}

// Parts fingerprint the pieces of a target apart, with white space left out, so
// that a change can be named.
type Parts struct {
	Name         string `yaml:"name"`
	Description  string `yaml:"description"`
	Settings     string `yaml:"settings"`
	Instructions string `yaml:"instructions"`
	Comments     string `yaml:"comments"`
}

// Load reads the manifest in base: ours, or else zoto's.
func Load(base string) (*Manifest, error) {
	for _, name := range []string{File, ZotoFile} {
		path := filepath.Join(base, filepath.FromSlash(name))
		text, err := textfile.Read(path)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		} else if err != nil {
			return nil, err
		}
		m, mistake := parse(text)
		if mistake != nil {
			return nil, fmt.Errorf("%s:%d: %s", path, mistake.Line, mistake.Message)
		}
		m.Source = name
		return m, nil
	}
	return nil, ErrMissing
}

func parse(text string) (*Manifest, *yamlmap.SyntaxError) {
	damaged := func(line int, cause string) *yamlmap.SyntaxError {
		return &yamlmap.SyntaxError{Line: max(line, 1), Message: "the manifest is damaged: " + cause + "; restore it, or delete it and run evals init"}
	}
	root, syntax := yamlmap.Parse(text)
	if syntax != nil {
		return nil, damaged(syntax.Line, syntax.Message)
	}
	var file struct {
		Version     int
		ZotoVersion int `yaml:"schema_version"`
		Targets     yaml.Node
	}
	err := root.Decode(&file)
	switch found := cmp.Or(file.Version, file.ZotoVersion); {
	case found > version:
		return nil, &yamlmap.SyntaxError{Line: 1, Message: fmt.Sprintf("the manifest is of version %d, and this program reads up to %d; update evals to read it", found, version)}
	case err != nil || found < 1 || file.Targets.Kind != yaml.SequenceNode:
		return nil, damaged(root.Line, `it needs a "version" and a list of "targets"`)
	}
	m := &Manifest{Version: version}
	for _, node := range file.Targets.Content {
		var e Entry
		if err := node.Decode(&e); err != nil || e.ID == "" || e.Path == "" || e.ContentHash == "" {
			return nil, damaged(node.Line, "a target needs an id, a path, a content_hash and a list of eval_files")
		}
		m.Targets = append(m.Targets, e)
	}
	return m, nil
}

// Bytes returns the file's text. It has no date, so that two branches conflict
// only where they changed one target.
func (m *Manifest) Bytes() []byte {
	sorted := slices.SortedStableFunc(slices.Values(m.Targets), func(a, b Entry) int { return strings.Compare(a.Path, b.Path) })
	return append([]byte("# Kept by evals init, generate, update and prune. Commit it.\n"), encode(Manifest{Version: version, Targets: sorted})...)
}

// Save replaces the manifest in base.
func (m *Manifest) Save(base string) error {
	return atomicfile.Write(filepath.Join(base, filepath.FromSlash(File)), m.Bytes())
}

func encode[T Manifest | Event](document T) []byte {
	var b bytes.Buffer
	encoder := yaml.NewEncoder(&b)
	encoder.SetIndent(2)
	_ = encoder.Encode(document) // plain data into memory cannot fail
	return b.Bytes()
}

// Of returns the manifest of p as it stands.
func Of(p *project.Project) *Manifest {
	m := &Manifest{Version: version}
	for _, t := range currentTargets(p) {
		m.Targets = append(m.Targets, t.entry())
	}
	return m
}

// A currentTarget is a target as it stands, with paths like a manifest's.
type currentTarget struct {
	*discover.Target
	path        string
	evalFiles   []string
	covered     bool     // some case tests it
	declaredIDs []string // the ids that its eval files give for it
}

func currentTargets(p *project.Project) []*currentTarget {
	var all []*currentTarget
	known := map[*discover.Target]*currentTarget{}
	for _, t := range spec.AllTargets(p.Catalog) {
		if repo.Contains(p.Config.Base, p.Catalog.Abs(t.Path)) {
			known[t] = &currentTarget{Target: t, path: p.FromBase(t.Path)}
			all = append(all, known[t])
		}
	}
	for _, suite := range p.Catalog.Suites {
		if t := known[suite.Target]; t != nil {
			t.evalFiles, t.declaredIDs = append(t.evalFiles, p.FromBase(suite.Path)), append(t.declaredIDs, suite.TargetID)
			t.covered = t.covered || len(suite.Cases) > 0 && suite.Skip == "" && !suite.TestData
		}
	}
	return all
}

func (t *currentTarget) entry() Entry {
	return Entry{t.ID, t.Kind, t.path, t.ContentHash, t.evalFiles, partsOf(t.Target)}
}
