//go:build unix

package evaltest_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/evals/evals/internal/testutil/testenv"
)

func TestVariantsAreSubtestsEachWithItsBar(t *testing.T) {
	testenv.Slow(t)
	t.Parallel()
	h := newHost(t, testenv.Files{"evals/e.md": "## name\ntask: Name it.\nexpect:\n  - contains: RG-40\n## price\ntask: Quote it.\nexpect:\n  - contains: $34\n"})
	out, passed := h.shell("go test -v ./... -run TestVariants")
	assert.False(t, passed)
	for _, want := range []string{
		"--- PASS: TestVariants/fixed/e\n", "--- SKIP: TestVariants/fixed/e/price", "result: fixed/e/price skip true",
		"--- FAIL: TestVariants/echo/e\n", "passed 0% (0/2), which is under the minimum of 50%",
	} {
		assert.Contains(t, out, want)
	}

	for flags, want := range map[string]bool{
		"-run TestVariants/fixed/e":         true,
		"-run TestVariants/fixed/e/name":    true,
		"-run TestVariants/fixed/e/price":   false,
		"-run Variants/fixed -skip ///name": false,
	} {
		out, passed := h.shell("go test ./... " + flags)
		assert.Equal(t, want, passed, "%s\n%s", flags, out)
	}
}
