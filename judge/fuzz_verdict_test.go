package judge_test

import (
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/evals/evals/internal/testutil/scripted"
	"github.com/evals/evals/judge"
)

// Whatever a model replies, there is one verdict or an error, in at most two
// calls, and no pass that the reply does not spell out.
func FuzzVerdict(f *testing.F) {
	const passing = `{"c1":{"evidence":"costs $34.50","reason":"scripted","pass":true}}`
	for _, seed := range []string{
		passing, "```json\n" + passing + "\n```", "<think>" + passing, passing + passing, passing[:40], "It passes.",
		`{"c1":{"evidence":"","reason":"","pass":false,"PASS":true}}`, `{"c1":{"evidence":"made up","reason":"","pass":false}}`,
	} {
		f.Add(seed)
	}
	var reply atomic.Pointer[string]
	server := scripted.Start(f, func(scripted.Request) scripted.Reply { return scripted.Text(*reply.Load()) })
	j := judge.OpenAI(judge.Endpoint(server.URL, ""), judge.Model("m"))
	f.Fuzz(func(t *testing.T, text string) {
		reply.Store(&text)
		resp, err := j.Grade(live(t), judge.Request{Criteria: []string{"gives the price"}, Output: priced})
		require.LessOrEqual(t, resp.Usage.Calls, 2)
		if err != nil {
			require.Empty(t, resp.Verdicts)
			return
		}
		require.Len(t, resp.Verdicts, 1)
		if resp.Verdicts[0].Pass {
			require.True(t, strings.Contains(text, "true"))
		}
	})
}
