package evaltest

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/evals/evals/internal/project"
	"github.com/evals/evals/internal/project/manifest"
	"github.com/evals/evals/internal/text/plain"
)

// CheckDrift is "evals update --check" as subtests, one for each skill, command,
// agent and hook in dir. One fails if it has changed critically since the
// manifest was last updated, so that its evals may no longer fit it. With no
// manifest, t fails.
func CheckDrift(t *testing.T, dir string, opts ...Option) {
	t.Helper()
	p, _ := open(t, project.OpenWhole, dir, opts)
	m, err := manifest.Load(p.Config.Base)
	if err != nil {
		t.Fatal(err)
	}
	scope, err := filepath.Abs(dir)
	if err != nil {
		t.Fatal(err)
	}
	deltas := manifest.Within(m.Compare(p), p.Config.Base, scope)
	if len(deltas) == 0 {
		t.Fatalf("there is no skill, command, agent or hook in %s", dir)
	}
	for _, d := range deltas {
		t.Run(strings.ReplaceAll(plain.Line(d.ID), "/", "-"), func(t *testing.T) {
			t.Helper()
			if d.Critical {
				t.Errorf("%s\nonce its evals fit: evals update %s --apply --target %s",
					d.Describe(p), plain.Line(plain.ShellWord(p.Config.Base)), plain.Line(plain.ShellWord(d.Path)))
			} else if d.Change != manifest.Unchanged {
				t.Log(d.Describe(p))
			}
		})
	}
}
