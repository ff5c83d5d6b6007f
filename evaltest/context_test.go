//go:build unix

package evaltest_test

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/evals/evals/internal/testutil/scripted"
	"github.com/evals/evals/internal/testutil/testenv"
)

// TestTestsWrittenByHand follows testdata/bot, in a module of its own, from no
// recording to a stale one. With -short, the tagged binary is a plain go test.
func TestTestsWrittenByHand(t *testing.T) {
	testenv.Slow(t)
	t.Parallel()
	source, err := os.ReadFile("testdata/bot/bot_test.go")
	require.NoError(t, err)
	h := newHost(t, testenv.Files{"evals_test.go": string(source), "prompt.txt": "You sell gauges."})
	binary := filepath.Join(t.TempDir(), "bot.test")
	out, ok := finish(h.command(h.root, "go", "test", "-c", "-vet=off", "-tags=evals_live", "-o", binary, "./support"))
	require.True(t, ok, out)
	const recorded = "Table|Negated|Clock|Cases|OwnJudge"
	plain := func(tests string, env ...string) (string, bool) {
		h.env = env
		return h.run(binary, "-test.short", "-test.v", "-test.run="+tests)
	}
	server := scripted.Start(t, obliging)
	record := func() (calls int) {
		before := len(server.Requests())
		h.env = append(server.Env(), "EVALS_RECORD=1")
		out, ok := h.run(binary, "-test.run="+recorded)
		require.True(t, ok, out)
		return len(server.Requests()) - before
	}
	recordings := func() testenv.Files {
		files := testenv.Read(t, h.support())
		maps.DeleteFunc(files, func(name, _ string) bool { return !strings.HasPrefix(name, "testdata/.recordings/") })
		return files
	}

	out, ok = plain(recorded + "|WithoutContext")
	assert.True(t, ok, out)
	for _, test := range []string{"Table/price", "Negated", "WithoutContext", "Clock", "Cases", "OwnJudge"} {
		assert.Contains(t, out, "--- SKIP: Test"+test+"\n")
	}
	assert.NoDirExists(t, filepath.Join(h.support(), "testdata"), "a plain run writes nothing")
	_, ok = plain("Negated", "EVALS_STRICT=1")
	assert.False(t, ok)

	assert.Equal(t, 11, record())
	saved := recordings()
	assert.Zero(t, record(), "a model is paid once")
	assert.Equal(t, saved, recordings())
	assert.Contains(t, strings.Join(slices.Collect(maps.Values(saved)), ""), `"model_asked": "strict"`, "Criteria asks the run's judge")

	out, ok = plain(recorded)
	assert.True(t, ok, out)
	assert.NotContains(t, out, "SKIP")
	assert.Contains(t, out, "--- PASS: TestCases/gauge\n")
	assert.Contains(t, out, `twice, trial 2: contains-cased "$34": pass`)

	out, ok = plain("Table", "NEW_ROW=warranty")
	assert.False(t, ok)
	assert.Contains(t, out, "the case has no recording, though others beside it have")

	h.write(testenv.Files{"prompt.txt": "You sell barometers."})
	out, _ = plain(recorded)
	for _, test := range []string{"Table/price", "Negated", "Cases/gauge"} {
		assert.Contains(t, out, "--- FAIL: Test"+test+"\n")
	}
	assert.Regexp(t, `(?s)the recording is stale.*-.*gauges.*\+.*barometers.*EVALS_RECORD=1 go test -tags evals_live`, out)
	out, ok = plain("Negated", "EVALS_STALE=skip")
	assert.True(t, ok)
	assert.Contains(t, out, "--- SKIP: TestNegated")

	h.write(testenv.Files{"evals_test.go": strings.Replace(string(source), "verdict = true", "verdict = false", 1)})
	out, ok = plain("OwnJudge")
	assert.False(t, ok)
	assert.Contains(t, out, "the Go source evals_test.go changed")

	out, _ = plain("Mistakes")
	assert.Contains(t, out, "0 passed, 0 failed, 3 errors")
}
