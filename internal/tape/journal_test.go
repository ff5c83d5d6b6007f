package tape

import (
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/evals/evals/internal/tape/pack"
)

func TestAnOversizedJournalGivesWayToANewOne(t *testing.T) {
	dir := t.TempDir()
	ask := func(answer string) (*Trial, string) {
		trial, ctx := begin(t, dir, RecordMissing) // left open, as by a process that was killed
		got, err := scriptedCall{key: "a", answer: answer}.do(ctx)
		require.NoError(t, err)
		return trial, got
	}
	trial, _ := ask("first")
	require.NoError(t, os.Truncate(trial.journalPath(), pack.MaxSize+1))
	_, got := ask("second")
	assert.Equal(t, "second", got)
	_, got = ask("third")
	assert.Equal(t, "second", got)
}
