package upkeep_test

import (
	"context"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/evals/evals/cmd/evals/internal/upkeep"
	"github.com/evals/evals/internal/tape"
	"github.com/evals/evals/internal/tape/pack"
	"github.com/evals/evals/internal/testutil/testenv"
	"github.com/evals/evals/internal/text/digest"
)

// ask journals a scripted answer. The text is long enough for a shared file.
func ask(t *testing.T, dir string, h tape.Header, model, text string) *tape.Trial {
	t.Helper()
	trial := (&tape.Recording{Store: &tape.Store{Mode: tape.RecordMissing}, Dir: dir, Header: h}).Trial("", 1)
	call := tape.Call{Role: tape.Agent, By: "scripted", Model: model, Inputs: tape.Inputs{tape.Fixtures: strings.Repeat(text+"\n", 600)}}
	_, err := tape.Do(trial.Begin(tape.WithLive(t.Context(), true)), call, func(context.Context) (tape.Reply[string], error) {
		return tape.Reply[string]{Value: "scripted"}, nil
	})
	require.NoError(t, err)
	return trial
}

func save(t *testing.T, dir string, h tape.Header, model, text string) {
	t.Helper()
	require.NoError(t, ask(t, dir, h, model, text).Close(tape.Ending{}))
}

// assertFate checks a plan for one recording: why it is spared, or that it goes.
func assertFate(t *testing.T, plan *upkeep.Pruning, want string) {
	t.Helper()
	switch want {
	case "goes":
		assert.Len(t, plan.Edits, 2, "the recording and its shared file")
		assert.Empty(t, plan.Spared)
	case "is used":
		assert.Empty(t, plan.Edits)
		assert.Empty(t, plan.Spared)
	default:
		assert.Empty(t, plan.Edits)
		assert.Contains(t, strings.Join(plan.Spared, "\n"), want)
	}
}

func TestTheRecordingOfAGoTest(t *testing.T) {
	const head = `package a; import "github.com/evals/evals/evaltest"; func TestKept() { evaltest.Context(t) }; `
	for name, c := range map[string]struct{ test, subtest, src, want string }{
		"declared":           {"TestOld", "", "func TestOld() {}", "is used"},
		"a subtest":          {"TestOld", "a_b/c d#01", `func TestOld() { f("a b", "c d") }`, "is used"},
		"an unspelled one":   {"TestOld", "a", "func TestOld() {}", "delete the recording if that subtest is gone"},
		"removed":            {"TestOld", "a", "func TestFree() {}", "goes"},
		"renamed":            {"TestOld", "a", "func TestNew() { evaltest.Context(t) }", "may now be TestNew"},
		"a moved subtest":    {"TestOld", "a", `var names = []string{"a"}`, `still spells "a"`},
		"does not parse":     {"TestOld", "", "func (", "does not parse"},
		"of no one function": {"Books can be lent", "", "", "no telling"},
	} {
		t.Run(name, func(t *testing.T) {
			dir := testenv.Dir(t, testenv.Files{"bot/a_test.go": head + c.src})
			testdata := filepath.Join(dir, "bot", "testdata")
			save(t, testdata, tape.Header{Test: "TestKept"}, "m", "kept")
			save(t, testdata, tape.Header{Test: c.test, Case: c.subtest}, "m", "old")
			assertFate(t, prune(t, dir), c.want)
		})
	}
}

func TestTheRecordingOfAnEvalFile(t *testing.T) {
	eval := func(name, task string) string {
		return "cases: [{name: " + name + ", task: " + task + ", expect: [judge: It greets.]}]"
	}
	for name, c := range map[string]struct {
		file  string
		files testenv.Files
		want  string
	}{
		"used":               {"a.eval.yaml", testenv.Files{"a.eval.yaml": eval("a", "Hi.")}, "is used"},
		"a renamed case":     {"a.eval.yaml", testenv.Files{"a.eval.yaml": eval("b", "Hi.")}, `"b" in a.eval.yaml has no recording`},
		"a renamed file":     {"a.eval.yaml", testenv.Files{"b.eval.yaml": eval("a", "Hi.")}, "a record run moves it, free"},
		"one with a mistake": {"a.eval.yaml", testenv.Files{"b.eval.yaml": "cases: ["}, "b.eval.yaml has an error"},
		"another case":       {"a.eval.yaml", testenv.Files{"a.eval.yaml": eval("b", "Bye.")}, "goes"},
		"the host's":         {"a.own", testenv.Files{"a.own": ""}, "only your own reader"},
		"the host's renamed": {"a.own", testenv.Files{"b.own": ""}, "may now be b.own"},
		"the host's removed": {"a.own", nil, "goes"},
	} {
		t.Run(name, func(t *testing.T) {
			dir := testenv.Dir(t, testenv.Files{".git/HEAD": ""})
			testenv.Write(t, filepath.Join(dir, "evals"), c.files)
			save(t, filepath.Join(dir, "evals"), tape.Header{Eval: c.file, Case: "a", Prompt: digest.Of("Hi."), Custom: c.file == "a.own"}, "m", "text")
			assertFate(t, prune(t, dir), c.want)
		})
	}
}

func TestAJournalGoesOnlyWithItsRecording(t *testing.T) {
	dir := testenv.Dir(t, testenv.Files{"a_test.go": "package a; func TestKept() {}; func TestNew() {}"})
	testdata := filepath.Join(dir, "testdata")
	save(t, testdata, tape.Header{Test: "TestKept"}, "m", "text")
	save(t, testdata, tape.Header{Test: "TestOld"}, "m", "text")
	for _, test := range []string{"TestKept", "TestOld", "TestNew"} {
		trial := ask(t, testdata, tape.Header{Test: test}, "other", "text")
		t.Cleanup(func() { assert.NoError(t, trial.Close(tape.Ending{})) })
	}
	plan := prune(t, dir)
	assert.ElementsMatch(t, []string{"delete: TestOld is gone", "delete: its recording goes"}, slices.Collect(maps.Values(reasons(plan))))
	assert.Len(t, plan.Spared, 1)
	require.NoError(t, plan.Apply(t.Context()))
	assert.Len(t, testenv.Read(t, testdata), 4, "a recording, its shared file and two journals")
}

func TestAModelGoesWithTheFilesThatOnlyItShares(t *testing.T) {
	dir := testenv.Dir(t, testenv.Files{"a_test.go": "package a; func TestA() {}; func TestB() {}"})
	testdata := filepath.Join(dir, "testdata")
	save(t, testdata, tape.Header{Test: "TestA"}, "new", "kept")
	want := testenv.Read(t, testdata)
	save(t, testdata, tape.Header{Test: "TestA"}, "old", "dropped")
	save(t, testdata, tape.Header{Test: "TestB"}, "old", "kept")
	assert.Empty(t, prune(t, dir).Edits)

	plan := prune(t, dir, "old")
	assert.ElementsMatch(t, []string{"rewrite: it has 1 answer from old", "delete: it has 1 answer from old", "delete: no recording uses it"}, slices.Collect(maps.Values(reasons(plan))))
	require.NoError(t, plan.Apply(t.Context()))
	assert.Equal(t, want, testenv.Read(t, testdata))

	require.NoError(t, prune(t, dir, "new").Apply(t.Context()))
	assert.NoDirExists(t, filepath.Join(testdata, tape.Recordings))
}

func TestASharedFileThatComesIntoUseStays(t *testing.T) {
	dir := testenv.Dir(t, testenv.Files{"a_test.go": "package a; func TestA() {}"})
	testdata, h := filepath.Join(dir, "testdata"), tape.Header{Test: "TestA"}
	save(t, testdata, h, "m", "text")
	require.NoError(t, os.Remove(h.Path(testdata)))
	plan := prune(t, dir)
	require.Len(t, plan.Edits, 1)

	save(t, testdata, h, "m", "text")
	require.ErrorContains(t, plan.Apply(t.Context()), "changed while the command ran")
	assert.Len(t, testenv.Read(t, testdata), 2)
}

func TestAnOversizedFileIsSparedUnread(t *testing.T) {
	dir := testenv.Dir(t, testenv.Files{"a_test.go": "package a", "testdata/.recordings/.shared/0123456789abcdef.json": ""})
	require.NoError(t, os.Truncate(filepath.Join(dir, "testdata", tape.Recordings, ".shared", "0123456789abcdef.json"), pack.MaxSize+1))
	assertFate(t, prune(t, dir), "larger than 256 MiB")
}
