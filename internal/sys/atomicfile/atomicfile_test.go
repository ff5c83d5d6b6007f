package atomicfile

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/evals/evals/internal/testutil/testenv"
)

func TestWriteReplacesAndLeavesNothingElse(t *testing.T) {
	dir := t.TempDir()
	path := filepath.Join(dir, "new", "a.json")
	require.NoError(t, Write(path, []byte("one")))
	require.NoError(t, Write(path, []byte("two")))
	assert.Equal(t, testenv.Files{"new/a.json": "two"}, testenv.Read(t, dir))
}

func TestAFailureNamesTheFileAndCleansUp(t *testing.T) {
	dir := t.TempDir()
	path := filepath.Join(dir, "taken")
	require.NoError(t, os.Mkdir(path, 0o777))
	err := Write(path, []byte("x"))
	assert.ErrorContains(t, err, "cannot write "+path+": ")
	assert.NotContains(t, err.Error(), ".tmp")
	assert.Empty(t, testenv.Read(t, dir))
}
