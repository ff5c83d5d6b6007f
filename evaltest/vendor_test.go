//go:build unix

package evaltest_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/evals/evals/internal/testutil/testenv"
)

// It compiles every dependency again, under its vendored path.
func TestVendored(t *testing.T) {
	testenv.Slow(t)
	h := newHost(t, nil)
	require.NoError(t, os.RemoveAll(h.support()))
	says := func(line, want string) {
		t.Helper()
		out, passed := h.shell(line)
		require.True(t, passed, "%s\n%s", line, out)
		assert.Contains(t, out, want, line)
	}
	says("go mod edit -tool github.com/evals/evals/cmd/evals && go tool evals init", "created evals_test.go")
	says("go mod vendor && rm -r .evals evals evals_test.go", "")

	// From here on there is no clone, no module cache and no proxy.
	checkout, err := filepath.Abs("..")
	require.NoError(t, err)
	says("sed -i.bak 's|"+checkout+"|/gone|' go.mod vendor/modules.txt && grep -c /gone go.mod", "1")
	h.env = []string{"GOMODCACHE=" + t.TempDir(), "EVALS_RESULTS=results"}
	says("go tool evals init", "created evals/starter.md")
	says("go test -v .", "--- PASS: TestEvals/starter/knows_a_capital")
	says("go tool evals check", "0 errors")
	says("go tool evals report --format html results", "knows_a_capital")
	says("go tool evals schema", `"$schema"`)
	assert.Contains(t, testenv.Read(t, filepath.Join(h.root, "vendor/github.com/evals/evals/schema")), "eval.schema.json")
}
