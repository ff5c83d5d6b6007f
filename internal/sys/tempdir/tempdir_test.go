package tempdir

import (
	"os"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestRemoveFollowsNoLink(t *testing.T) {
	wide := func() string {
		dir := t.TempDir()
		for i := range 20 {
			require.NoError(t, os.MkdirAll(filepath.Join(dir, strconv.Itoa(i), "below"), 0o700))
		}
		return dir
	}
	users, ours, link := wide(), wide(), filepath.Join(t.TempDir(), "link")
	if os.Symlink(users, link) != nil || os.Symlink(users, filepath.Join(ours, "0", "link")) != nil {
		t.Skip("links cannot be made here")
	}
	require.NoError(t, Remove(ours))
	require.NoError(t, Remove(link))
	assert.NoDirExists(t, ours)
	assert.NoFileExists(t, link)
	assert.DirExists(t, filepath.Join(users, "19", "below"))
}
