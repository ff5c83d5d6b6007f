package assert_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/evals/evals/assert"
)

func TestOnTurn(t *testing.T) {
	talk := func(traffic assert.Traffic, calls ...assert.ToolCall) assert.Output {
		return assert.Output{Reply: "one", FollowUps: []assert.Turn{{Reply: "two"}}, ToolCalls: calls, Traffic: traffic}
	}
	none, pay := assert.MaxToolCalls(0), assert.ToolCalled("pay")
	second, unplaced := assert.ToolCall{Name: "pay", Turn: 2}, assert.ToolCall{Name: "pay"}
	for name, tt := range map[string]struct {
		out  assert.Output
		turn int
		m    assert.Matcher
		pass bool
		err  string
	}{
		"its own call":         {out: talk(assert.Traffic{}, second), turn: 2, m: pay, pass: true},
		"another turn's call":  {out: talk(assert.Traffic{Observed: true, Unlisted: []string{"pay"}}, second), turn: 1, m: pay},
		"another turn's reply": {out: talk(assert.Traffic{}), turn: 2, m: assert.Contains("one")},
		"the only turn":        {out: assert.Output{ToolCalls: []assert.ToolCall{unplaced}}, turn: 1, m: pay, pass: true},
		"unplaced":             {out: talk(assert.Traffic{}, unplaced), turn: 1, m: none, err: "not known in which turn"},
		"unplaced, of a mock":  {out: talk(assert.Traffic{Provided: []string{"pay"}}, unplaced), turn: 1, m: assert.Not(pay), err: "not known in which turn"},
		"unplaced, on text":    {out: talk(assert.Traffic{}, unplaced), turn: 1, m: assert.Contains("one"), pass: true},
		"placed past the end":  {out: talk(assert.Traffic{}, assert.ToolCall{Name: "pay", Turn: 3}), turn: 1, m: none, err: "not known in which turn"},
		"unseen":               {out: talk(assert.Traffic{UnseenTurns: []int{2}}), turn: 2, m: none, err: "in turn 2 do not show"},
		"no such turn":         {out: talk(assert.Traffic{}), turn: 3, m: none, err: "there is no turn 3"},
	} {
		t.Run(name, func(t *testing.T) {
			got, err := assert.OnTurn(tt.turn, tt.m).Match(t.Context(), tt.out)
			if tt.err != "" {
				require.ErrorContains(t, err, tt.err)
				return
			}
			require.NoError(t, err)
			require.Equal(t, tt.pass, got.Pass)
		})
	}
}

func TestMeanOfTurns(t *testing.T) {
	out := assert.Output{Reply: "yes", FollowUps: []assert.Turn{{Reply: "no"}, {Reply: "yes"}, {Reply: "yes"}}}
	got, err := assert.MeanOfTurns(assert.Contains("yes")).AtLeast(0.8).Match(t.Context(), out)
	require.NoError(t, err)
	require.False(t, got.Pass)
	require.InDelta(t, 0.75, got.Score, 0)
}
