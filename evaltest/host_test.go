//go:build unix

package evaltest_test

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/evals/evals/internal/testutil/testenv"
)

// A host is a module outside this one that uses the library, with its tests in
// the package ./support. The code is in testdata/host.
type host struct {
	t    *testing.T
	root string
	env  []string
}

func newHost(t *testing.T, support testenv.Files) *host {
	t.Helper()
	checkout, err := filepath.Abs("..")
	require.NoError(t, err)
	read := func(name string) string {
		data, err := os.ReadFile(filepath.Join(checkout, name))
		require.NoError(t, err)
		return string(data)
	}
	const module = "github.com/evals/evals"
	h := &host{t: t, root: testenv.Dir(t, testenv.Files{
		"go.mod": strings.Replace(read("go.mod"), module, "example.test/host", 1) +
			"require " + module + " v0.0.0\nreplace " + module + " => " + strconv.Quote(checkout) + "\n",
		"go.sum":                read("go.sum"),
		"support/evals_test.go": read("evaltest/testdata/host/evals_test.go"),
	})}
	h.write(support)
	return h
}

func (h *host) support() string { return filepath.Join(h.root, "support") }

func (h *host) write(files testenv.Files) { testenv.Write(h.t, h.support(), files) }

func (h *host) command(dir, name string, args ...string) *exec.Cmd {
	cmd := exec.Command(name, args...)
	cmd.Dir, cmd.Env = dir, slices.Concat(os.Environ(), []string{"GOFLAGS=-buildvcs=false", "GOPROXY=off", "GOWORK=off", "PWD=" + dir}, h.env)
	return cmd
}

// shell runs a command line in the module's root, as a user would paste it.
func (h *host) shell(line string) (output string, passed bool) {
	return finish(h.command(h.root, "sh", "-c", line))
}

// run runs a test binary that [build] made. It is quicker than go test, which links each time.
func (h *host) run(binary string, args ...string) (output string, passed bool) {
	return finish(h.command(h.support(), binary, args...))
}

var varying = regexp.MustCompile(` \(\d+\.\d+s\)|\t\d+\.\d+s| \d{4}-\d\d-\d\d`)

func finish(cmd *exec.Cmd) (output string, passed bool) {
	out, err := cmd.CombinedOutput()
	return varying.ReplaceAllString(string(out), ""), err == nil
}

func build(t *testing.T, tags string) string {
	t.Helper()
	h := newHost(t, nil)
	binary := filepath.Join(h.root, cmp.Or(tags, "plain")+".test")
	out, ok := finish(h.command(h.root, "go", "test", "-c", "-vet=off", "-tags="+tags, "-o", binary, "./support"))
	require.True(t, ok, out)
	return binary
}
