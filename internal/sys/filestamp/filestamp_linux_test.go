package filestamp

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"
)

func TestTheProbeAgreesWithWhatIsKnown(t *testing.T) {
	dir := t.TempDir()
	if Exact(dir) {
		assert.True(t, stampsMappedWrites(dir))
		left, _ := filepath.Glob(filepath.Join(dir, "*"))
		assert.Empty(t, left)
	}
	var system unix.Statfs_t
	if unix.Statfs("/dev/shm", &system) != nil || system.Type != unix.TMPFS_MAGIC {
		t.Skip("there is no tmpfs")
	}
	memory, err := os.MkdirTemp("/dev/shm", "") //nolint:usetesting // it must be there
	require.NoError(t, err)
	defer os.RemoveAll(memory)
	assert.False(t, Exact(memory))
	assert.False(t, stampsMappedWrites(memory))
}
