package runs

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/evals/evals/internal/result/stored"
)

// FuzzHistory holds that a damaged line costs only itself.
func FuzzHistory(f *testing.F) {
	for _, seed := range []string{`{"version":1,"id":"a","groups":[{`, "\xff\xfe{\x00", `{"version":1}`, `{"version":99}`} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, left []byte) {
		dir := t.TempDir()
		path := filepath.Join(dir, HistoryFile)
		require.NoError(t, os.WriteFile(path, left, 0o666))
		require.NoError(t, appendHistory(dir, Entry{Version: historyVersion, ID: "next"}))
		entries, _, err := ReadHistory(path)
		if err != nil {
			require.ErrorIs(t, err, stored.ErrNewer)
			return
		}
		require.NotEmpty(t, entries)
		assert.Equal(t, "next", entries[len(entries)-1].ID)
	})
}
