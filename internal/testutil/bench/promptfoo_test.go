//go:build linux

package bench

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/evals/evals/internal/testutil/testenv"
)

// Benchmark1000JavaScriptAssertions is compared with promptfoo itself if
// EVALS_TEST_PROMPTFOO_PREFIX names the folder that scripts/compare-promptfoo.sh installed it in.
func Benchmark1000JavaScriptAssertions(b *testing.B) {
	if _, err := exec.LookPath("node"); err != nil {
		b.Skip("it needs Node.js")
	}
	var config strings.Builder
	config.WriteString("prompts: ['Where is order {{id}}?']\nproviders: [echo]\ntests:\n")
	for i := range 1000 {
		fmt.Fprintf(&config, "  - vars: {id: '%[1]d'}\n    assert: [{type: javascript, value: \"output.includes('order %[1]d?')\"}]\n", i)
	}
	dir := testenv.Dir(b, testenv.Files{"evals/promptfooconfig.yaml": config.String()})
	ours := &process{dir: dir, argv: []string{build(b, "library"), "-test.short", "-test.run=Scripts"}}

	prefix := os.Getenv("EVALS_TEST_PROMPTFOO_PREFIX")
	if prefix == "" {
		for b.Loop() {
			ours.run(b)
		}
		b.ReportMetric(0, "ns/op")
		b.ReportMetric(ours.median(), "s")
		return
	}
	ours.argv = confined(b, ours.argv...)
	theirs := &process{dir: dir, argv: confined(b, // it fails if any assertion does
		"PROMPTFOO_DISABLE_TELEMETRY=1", "PROMPTFOO_DISABLE_UPDATE=1", "PROMPTFOO_DISABLE_REMOTE_GENERATION=1",
		"PROMPTFOO_DISABLE_DEBUG_LOG=1", "PROMPTFOO_DISABLE_ERROR_LOG=1",
		"node", filepath.Join(prefix, "node_modules/promptfoo/dist/src/entrypoint.js"),
		"eval", "--config", "evals/promptfooconfig.yaml", "--no-cache", "--no-write", "--no-table")}
	compare(b, ours, theirs)
	b.ReportMetric(theirs.median(), "promptfoo-s")
}

// confined returns a command that runs env with args, with no network but
// loopback, none of our variables, a new HOME and only Node.js on its PATH.
func confined(b *testing.B, args ...string) []string {
	node, err := exec.Command("node", "-p", "process.execPath").Output()
	require.NoError(b, err)
	path, home := b.TempDir(), b.TempDir()
	require.NoError(b, os.Symlink(strings.TrimSpace(string(node)), filepath.Join(path, "node")))
	argv := []string{"unshare", "--net"}
	if os.Geteuid() != 0 {
		argv = append(argv, "--map-root-user")
	}
	argv = append(argv, "sh", "-c", `PATH=$PATH:/usr/sbin:/sbin; ip link set lo up && exec env -i "$@"`, "sh",
		"PATH="+path, "HOME="+home, "TMPDIR="+home, "OPENAI_API_KEY=dummy")
	return append(argv, args...)
}
