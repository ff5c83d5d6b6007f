//go:build unix

package faults

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/evals/evals/internal/tape/pack"
	"github.com/evals/evals/internal/testutil/scripted"
	"github.com/evals/evals/internal/testutil/testenv"
)

// Each call is about one word: an agent's or app's prompt, or a judge's criterion.
var callWord = regexp.MustCompile(`(ask|more|grade)-\d+`)

// storedCalls returns the words of the calls whose answers are on disk.
func storedCalls(t *testing.T, dir string) map[string]bool {
	t.Helper()
	stored := map[string]bool{}
	for name, text := range testenv.Read(t, dir) {
		if strings.HasSuffix(name, ".json") {
			require.True(t, gjson.Valid(text), "%s is torn", name)
		}
		if !strings.HasSuffix(name, ".tmp") && !pack.IsShared(name) && strings.Contains(name, ".recordings/") {
			for _, word := range callWord.FindAllString(text, -1) {
				stored[word] = true
			}
		}
	}
	return stored
}

func calledFor(requests []scripted.Request) (words []string) {
	for _, req := range requests {
		word := req.Prompt()
		if req.IsJudge() {
			word = req.Criteria()[0].Text
		}
		words = append(words, word)
	}
	return words
}

func TestAKilledRecordingRunKeepsWhatItPaidFor(t *testing.T) {
	testenv.Slow(t)
	const pairs, kills, inFlight = 40, 12, 4
	missing := map[string]bool{}
	files := testenv.Files{"evals/app.eval.yaml": "agent: app\ncases:\n", "evals/model.eval.yaml": "cases:\n"}
	for i := range pairs {
		files["evals/app.eval.yaml"] += fmt.Sprintf("  - {name: c%d, task: \"ask-%[1]d\\nmore-%[1]d\", expect: [{judge: grade-%[1]d}]}\n", i)
		files["evals/model.eval.yaml"] += fmt.Sprintf("  - {name: c%d, task: ask-%[1]d, expect: [{judge: grade-%[1]d}]}\n", pairs+i)
	}
	for _, word := range callWord.FindAllString(files["evals/app.eval.yaml"]+files["evals/model.eval.yaml"], -1) {
		missing[word] = true
	}
	dir, rng := testenv.Dir(t, files), rand.New(rand.NewPCG(3, 4))
	recording := func(server *scripted.Server) []string {
		return append(server.Env(), "EVALS_RECORD=1", fmt.Sprint("EVALS_CONCURRENCY=", inFlight))
	}

	for range kills {
		var left atomic.Int64
		left.Store(1 + rng.Int64N(12))
		due := make(chan struct{})
		server := scripted.Start(t, func(req scripted.Request) scripted.Reply {
			switch n := left.Add(-1); {
			case n == 0:
				close(due)
			case n < -inFlight: // so that work is left however late the kill comes
				return scripted.Stall()
			}
			return obliging(req)
		})
		cmd := child(t, dir, recording(server))
		require.NoError(t, cmd.Start())
		select {
		case <-due:
		case <-time.After(time.Minute):
			require.Fail(t, "the run made too few calls")
		}
		time.Sleep(time.Duration(rng.IntN(1500)) * time.Microsecond)
		require.NoError(t, cmd.Process.Kill())
		require.EqualError(t, cmd.Wait(), "signal: killed")
		server.Close()

		stored, lost := storedCalls(t, dir), 0
		for _, word := range calledFor(server.Requests()) {
			assert.True(t, missing[word], "%s was paid for again", word)
			if !stored[word] {
				lost++
			}
		}
		assert.LessOrEqual(t, lost, inFlight, "only a call in flight can be lost")
		maps.DeleteFunc(missing, func(word string, _ bool) bool { return stored[word] })

		replay, _ := child(t, dir, nil).CombinedOutput()
		for line := range strings.Lines(string(replay)) {
			assert.Regexp(t, `^ |has no recording|the recording is stale`, line)
		}
	}

	leftover := filepath.Join(dir, "evals", ".recordings", ".evals-1.tmp")
	require.NoError(t, os.WriteFile(leftover, []byte(`{"vers`), 0o600))
	require.NoError(t, os.Chtimes(leftover, time.Time{}, time.Now().Add(-time.Hour)))

	server := scripted.Start(t, obliging)
	output, err := child(t, dir, recording(server)).CombinedOutput()
	require.NoError(t, err, "%s", output)
	// It may be fewer: a judge's reply is kept before its verdict, which has the word, is.
	assert.Subset(t, slices.Collect(maps.Keys(missing)), calledFor(server.Requests()))
	assert.NoFileExists(t, leftover, "half a file, from a kill during a write")
	output, err = child(t, dir, nil).CombinedOutput()
	assert.NoError(t, err, "%s", output)
}

func TestAHostsCallIsKeptBeforeItsNextIsMade(t *testing.T) {
	dir := testenv.Dir(t, testenv.Files{"evals/app.eval.yaml": "agent: app\ncases: [{name: c, task: \"ask-1\\nmore-1\", expect: [{contains: right}]}]"})
	second := make(chan struct{})
	server := scripted.Start(t, func(req scripted.Request) scripted.Reply {
		if req.Prompt() == "ask-1" {
			return obliging(req)
		}
		close(second)
		return scripted.Stall()
	})
	cmd := child(t, dir, append(server.Env(), "EVALS_RECORD=1"))
	require.NoError(t, cmd.Start())
	select {
	case <-second:
	case <-time.After(time.Minute):
	}
	require.NoError(t, cmd.Process.Kill())
	require.Error(t, cmd.Wait())
	assert.Equal(t, map[string]bool{"ask-1": true}, storedCalls(t, dir))
}

func TestAKilledRunsAgentsEndAndTheNextRunSweepsUp(t *testing.T) {
	dir := testenv.Repo(t, testenv.Files{"evals/e.eval.yaml": "cases: [{name: c, workspace: worktree, task: Go., expect: [{contains: right}]}]"})
	temp := testenv.Dir(t, nil)
	server := scripted.Start(t, running("sleep 0.1; (setsid sleep 100 &); sleep 100 & touch started; wait", func() {}))
	cmd := child(t, dir, append(server.Env(), "EVALS_SHELL=1", "TMPDIR="+temp))
	require.NoError(t, cmd.Start())
	started := func() bool {
		found, _ := filepath.Glob(filepath.Join(temp, "*", "work", "started"))
		return len(found) > 0
	}
	require.Eventually(t, started, time.Minute, 10*time.Millisecond)
	_ = child(t, dir, []string{"TMPDIR=" + temp}).Run() // it has no recording
	require.True(t, started(), "a running case's folder is not swept")

	require.NoError(t, cmd.Process.Kill())
	require.Error(t, cmd.Wait())
	assertNoProcessIn(t, temp)
	_ = child(t, dir, []string{"TMPDIR=" + temp}).Run()
	left, _ := os.ReadDir(temp)
	assert.Empty(t, left)
	assert.Equal(t, 1, strings.Count(testenv.Git(t, dir, "worktree", "list"), "\n"))
}
