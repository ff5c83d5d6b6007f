//go:build unix

package faults

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

// assertNoProcessIn wants no process to be working under dir, removed or not.
// It sees processes only where there is a /proc.
func assertNoProcessIn(t *testing.T, dir string) {
	t.Helper()
	assert.EventuallyWithT(t, func(t *assert.CollectT) {
		links, _ := filepath.Glob("/proc/[0-9]*/cwd")
		for _, link := range links {
			cwd, _ := os.Readlink(link)
			assert.False(t, strings.HasPrefix(cwd, dir), "%s is still running in %s", filepath.Dir(link), cwd)
		}
	}, 5*time.Second, 10*time.Millisecond)
}
