package tape

import (
	"errors"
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

// FuzzJournal holds that whatever a killed writer left, the answers paid for around it are kept.
func FuzzJournal(f *testing.F) {
	for _, seed := range []string{`{"role":"request","by":"ht`, "\x00\x00", "{}\nnull", `{"role":"request","value":1}`} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, left string) {
		dir := t.TempDir()
		trial, ctx := begin(t, dir, RecordMissing)
		_, err := scriptedCall{key: "a", answer: "first"}.do(ctx)
		require.NoError(t, errors.Join(err, appendLine(trial.journalPath(), []byte(left))))
		_, err = scriptedCall{key: "b", answer: "second"}.do(ctx)
		require.NoError(t, err)

		_, ctx = begin(t, dir, RecordMissing)
		for _, want := range []scriptedCall{{key: "a", answer: "first"}, {key: "b", answer: "second"}} {
			got, err := scriptedCall{key: want.key, answer: "paid again"}.do(ctx)
			require.NoError(t, err)
			assert.Equal(t, want.answer, got)
		}
	})
}
