package tempdir

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/gofrs/flock"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestASweepTakesOnlyWhatAKilledProcessLeft(t *testing.T) {
	temp := t.TempDir()
	dirs := map[string]string{"users": filepath.Join(temp, "evals-123")}
	require.NoError(t, os.Mkdir(dirs["users"], 0o777))
	require.NoError(t, os.WriteFile(dirs["users"]+lockSuffix, nil, 0o600))
	for _, label := range []string{"used", "kept", "killed"} {
		var err error
		dirs[label], err = MakeIn(temp, label)
		require.NoError(t, err)
	}
	Keep(dirs["kept"])
	lock, _ := locks.LoadAndDelete(dirs["killed"])
	require.NoError(t, lock.(*flock.Flock).Close()) // as the system does

	sweep(temp)
	assert.DirExists(t, dirs["used"])
	require.NoError(t, Remove(dirs["used"]))
	left, _ := filepath.Glob(filepath.Join(temp, "*"))
	assert.Equal(t, []string{dirs["users"], dirs["users"] + lockSuffix, dirs["kept"]}, left)
}

func TestASweepLeavesAnotherUsersFolder(t *testing.T) {
	for _, suffix := range []string{"", lockSuffix} {
		temp := t.TempDir()
		dir := filepath.Join(temp, "evals-123456789012")
		require.NoError(t, os.Mkdir(dir, 0o777))
		require.NoError(t, os.WriteFile(dir+lockSuffix, nil, 0o600))
		if os.Chown(dir+suffix, os.Geteuid()+1, -1) != nil {
			t.Skip("only root can give a file away")
		}
		sweep(temp)
		assert.DirExists(t, dir)
	}
}
