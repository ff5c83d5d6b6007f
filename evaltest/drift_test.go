//go:build unix

package evaltest_test

import (
	"os/exec"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/evals/evals/internal/testutil/testenv"
)

func TestAScaffoldedModulePassesUntilItDrifts(t *testing.T) {
	testenv.Slow(t)
	h := newHost(t, nil)
	testenv.Write(t, h.root, testenv.Files{"drift_test.go": `package host

import ("testing"; "github.com/evals/evals/evaltest")

func TestDrift(t *testing.T) { evaltest.CheckDrift(t, "skills") }
`})
	// Init adds no test where one imports evaltest, so it runs in a folder of its own.
	testenv.Write(t, h.root, testenv.Files{"app/app.go": "package app\n", ".evals/config.yml": "", "skills/pdf/SKILL.md": "Old.", "skills/csv/SKILL.md": "Old."})
	out, err := exec.CommandContext(t.Context(), "go", "run", "../cmd/evals", "init", h.root+"/app").CombinedOutput()
	require.NoError(t, err, "%s", out)

	testenv.Write(t, h.root, testenv.Files{"skills/pdf/SKILL.md": "New."})
	printed, passed := h.shell("go test -vet=off -v . ./app")
	assert.False(t, passed)
	assert.Contains(t, printed, "--- PASS: TestEvals/starter/knows_a_capital")
	assert.Contains(t, printed, "--- PASS: TestDrift/skill:csv\n    --- FAIL: TestDrift/skill:pdf\n")
	assert.Contains(t, printed, "drift_test.go:5: skills/pdf/SKILL.md:1: critical: skill:pdf: its instructions changed\n"+
		"        once its evals fit: evals update "+h.root+" --apply --target skills/pdf/SKILL.md\n")
}
