package tape

import (
	"context"
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestPreviousGivesEachAnswerOnce(t *testing.T) {
	firstLetter := func(value json.RawMessage) string { return string(value[1]) }
	ctx, first := begun(t, RecordMissing)
	for _, key := range []string{"a1", "a2", "a3", "b1"} {
		_, err := Do(ctx, Call{Role: Request, By: HTTP, Key: key}, func(context.Context) (Reply[string], error) {
			return Reply[string]{Value: key}, nil
		})
		require.NoError(t, err)
	}
	require.NoError(t, first.Close(Ending{}))

	again := (&Recording{Store: &Store{Mode: RecordAll}, Dir: first.recording.Dir}).Trial("", 1)
	var got []string
	for _, key := range []string{"a2", "a2", "new", "new"} {
		got = append(got, string(again.Previous(key, json.RawMessage(`"a9"`), firstLetter)))
	}
	assert.Equal(t, []string{`"a2"`, `"a1"`, `"a3"`, ""}, got)
}
