package tape

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// A scriptedCall is a request, and how it goes if it is made.
type scriptedCall struct {
	key, endpoint string
	purpose       Purpose
	answer        string
	fault         error
	final         bool
}

func (c scriptedCall) do(ctx context.Context) (string, error) {
	call := Call{Role: Request, By: HTTP, Model: "m", Key: c.key, Endpoint: c.endpoint, Purpose: c.purpose}
	got, err := Do(ctx, call, func(context.Context) (Reply[string], error) {
		return Reply[string]{Value: c.answer, Final: c.final}, c.fault
	})
	return got.Value, err
}

// begin starts the trial of a test written by hand, whose recording is in dir.
func begin(t *testing.T, dir string, mode Mode) (*Trial, context.Context) {
	trial := (&Recording{Store: &Store{Mode: mode}, Dir: dir, Header: Header{Test: "TestIt"}}).Trial("", 1)
	t.Cleanup(func() { _ = trial.Close(Ending{Broken: true}) })
	return trial, trial.Begin(WithLive(t.Context(), mode != Replay))
}

func TestAFailedCallIsAnErrorUnlessItsJobIsDone(t *testing.T) {
	outage := errors.New("scripted outage")
	down := scriptedCall{key: "chat", endpoint: "a", fault: outage}
	missing := scriptedCall{key: "chat", endpoint: "a", fault: outage, final: true}
	reply, embedding := scriptedCall{key: "chat", endpoint: "b"}, scriptedCall{key: "vector", endpoint: "c", purpose: "embed"}
	for name, tt := range map[string]struct {
		calls []scriptedCall
		sound bool
	}{
		"retried":                   {[]scriptedCall{down, {key: "chat", endpoint: "a"}}, true},
		"answered by another model": {[]scriptedCall{down, reply}, true},
		"asked again more briefly":  {[]scriptedCall{missing, {key: "brief", endpoint: "a"}}, true},
		"a tool's 404":              {[]scriptedCall{reply, {key: "order", endpoint: "d", purpose: Tool, fault: outage, final: true}}, true},
		"given up":                  {[]scriptedCall{reply, down}, false},
		"followed by an embedding":  {[]scriptedCall{down, embedding}, false},
		"after an embedding":        {[]scriptedCall{embedding, missing}, false},
		"followed by another task":  {[]scriptedCall{down, {key: "other", endpoint: "a"}}, false},
	} {
		t.Run(name, func(t *testing.T) {
			trial, ctx := begin(t, t.TempDir(), RecordMissing)
			for _, c := range tt.calls {
				_, _ = c.do(ctx)
			}
			assert.Equal(t, tt.sound, trial.Err() == nil, trial.Err())
		})
	}
}

func TestAReplayedFaultKeepsItsKindAndLosesItsHost(t *testing.T) {
	dir := t.TempDir()
	slow := scriptedCall{key: "chat", endpoint: "a", fault: fmt.Errorf("dial tcp models.example.test:443: %w", context.DeadlineExceeded)}
	var err error
	for _, mode := range []Mode{RecordMissing, Replay} {
		trial, ctx := begin(t, dir, mode)
		_, err = slow.do(ctx)
		require.ErrorIs(t, err, context.DeadlineExceeded)
		_, _ = scriptedCall{key: "chat", endpoint: "b"}.do(ctx)
		require.NoError(t, trial.Err())
		require.NoError(t, trial.Close(Ending{}))
	}
	assert.EqualError(t, err, "dial tcp [host]: context deadline exceeded")
}

func TestEqualCallsReplayInTheOrderThatTheyStarted(t *testing.T) {
	dir := t.TempDir()
	trial, ctx := begin(t, dir, RecordMissing)
	_, err := Do(ctx, Call{Role: Request, By: HTTP, Model: "m", Key: "k"}, func(context.Context) (Reply[string], error) {
		_, err := scriptedCall{key: "k", answer: "second"}.do(ctx) // which ends first
		return Reply[string]{Value: "first"}, err
	})
	require.NoError(t, errors.Join(err, trial.Close(Ending{})))

	_, ctx = begin(t, dir, Replay)
	for _, want := range []string{"first", "second"} {
		got, _ := scriptedCall{key: "k"}.do(ctx)
		assert.Equal(t, want, got)
	}
	_, err = scriptedCall{key: "k"}.do(ctx)
	assert.True(t, Unanswered(err))
}

func TestSubtestsThatShareAContextMayNotGetDifferentAnswersToOneQuestion(t *testing.T) {
	trial, ctx := begin(t, t.TempDir(), RecordMissing)
	for _, answer := range []string{"good", "good", "bad"} {
		t.Run(answer, func(t *testing.T) {
			_, err := scriptedCall{key: "k", answer: answer}.do(ctx)
			assert.Equal(t, answer == "bad", errors.Is(err, errSharedContext))
		})
	}
	assert.ErrorIs(t, trial.Err(), errSharedContext)
}

func TestAModelChosenInCodeAnswersNobodyElse(t *testing.T) {
	dir := t.TempDir()
	verdicts := func(mode Mode, defaultModel string) (got []bool) {
		trial, ctx := begin(t, dir, mode)
		for _, call := range []Call{{Model: "lenient", OwnModel: true}, {Model: defaultModel}} {
			call.Role, call.By, call.Inputs = Judge, "openai", Inputs{Output: "same"}
			reply, err := Do(ctx, call, func(context.Context) (Reply[bool], error) { return Reply[bool]{Value: call.OwnModel}, nil })
			require.NoError(t, err)
			got = append(got, reply.Value)
		}
		require.NoError(t, trial.Close(Ending{}))
		return got
	}
	assert.Equal(t, verdicts(RecordMissing, "strict"), verdicts(Replay, ""))
}

func TestAStrayCountsInALiveRunThatRecordsNothing(t *testing.T) {
	trial, _ := begin(t, t.TempDir(), Off)
	ctx, err := Stray(context.Background())
	require.NoError(t, err)
	_, _ = scriptedCall{key: "k", fault: errors.New("scripted outage")}.do(ctx)
	assert.ErrorContains(t, trial.Err(), "scripted outage")
}

func TestAPaidMatcherIsGatedBesideVersion1Requests(t *testing.T) {
	dir := t.TempDir()
	path := Header{Test: "TestIt"}.Path(dir)
	require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o777))
	const old = `{"version": 1, "takes": {"trial 1": {"requests": [{"request": {"method": "POST", "path": "/"}, "status": 200}]}}}`
	require.NoError(t, os.WriteFile(path, []byte(old), 0o666))

	_, ctx := begin(t, dir, Replay)
	_, err := Do(ctx, Call{Role: Checker, By: "host", Private: true}, func(context.Context) (Reply[bool], error) {
		t.Error("it ran behind a closed gate")
		return Reply[bool]{}, nil
	})
	assert.EqualError(t, err, "the recording is stale: the check's verdict was not recorded")
}

func TestPathsAreSafeAndDistinct(t *testing.T) {
	seen := map[string]bool{}
	for _, key := range []string{"a", "A", "a/b", "a b", "../..", "", "日本語", strings.Repeat("long", 100)} {
		path := Header{Eval: "e.md", Case: key}.Path("dir")
		assert.Regexp(t, `^dir/\.recordings/[a-z0-9-]{1,70}\.json$`, filepath.ToSlash(path))
		assert.False(t, seen[path], key)
		seen[path] = true
	}
}

// FuzzDecode holds that whatever opens, of either version, can be saved and opened again.
func FuzzDecode(f *testing.F) {
	paths, _ := filepath.Glob("../engine/testdata/version1/*/" + Recordings + "/*.json")
	require.NotEmpty(f, paths)
	for _, path := range paths {
		data, err := os.ReadFile(path)
		require.NoError(f, err)
		f.Add(data)
	}
	f.Add([]byte(`{"version":2,"runs":[{"trial":1,"answers":[{"role":"judge"}]}]}`))
	f.Fuzz(func(t *testing.T, data []byte) {
		opened, err := decode(data)
		if err != nil {
			return
		}
		saved, err := json.Marshal(opened)
		require.NoError(t, err)
		again, err := decode(saved)
		require.NoError(t, err)
		assert.Len(t, again.Runs, len(opened.Runs))
	})
}
