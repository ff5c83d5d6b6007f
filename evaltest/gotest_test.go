//go:build unix

package evaltest_test

import (
	"encoding/json"
	"flag"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/evals/evals/internal/sys/tempdir"
	"github.com/evals/evals/internal/testutil/scripted"
	"github.com/evals/evals/internal/testutil/testenv"
)

const writerEval = `---
name: writer-quality
---
## names the product
task: Name it.
expect:
  - contains: RG-40

## quotes the real price
task: Quote it.
expect:
  - contains: $34
  - judge: is one line
`

func oneCase(name, task, check string) testenv.Files {
	return testenv.Files{"evals/e.md": "## " + name + "\ntask: " + task + "\nexpect:\n  - " + check + "\n"}
}

func obliging(req scripted.Request) scripted.Reply {
	if req.IsJudge() {
		return req.PassAll()
	}
	return scripted.Text("The RG-40 costs $34.")
}

// printed returns the command that follows label in output.
func printed(t *testing.T, output, label string) string {
	t.Helper()
	match := regexp.MustCompile(`(?m)^\s+` + label + `: (.*)$`).FindStringSubmatch(output)
	require.NotNil(t, match, output)
	return match[1]
}

func TestAFailureIsEnoughToActOn(t *testing.T) {
	t.Parallel()
	h := newHost(t, testenv.Files{"evals/writer.md": writerEval})
	before := testenv.Read(t, h.root)
	out, passed := h.shell("go test ./... -run TestEvals")
	assert.False(t, passed)
	assert.Equal(t, `--- FAIL: TestEvals
    --- FAIL: TestEvals/writer-quality
        --- FAIL: TestEvals/writer-quality/quotes_the_real_price
            evals_test.go:14: 1 of 2 checks failed
                evals/writer.md:12: contains "$34"
                    found: "The RG-40 costs $43."
                evals/writer.md:13: judge: not run, because a free check failed
                rerun: go test ./support -run '^TestEvals$/^writer-quality$/^quotes_the_real_price$'
    evals_test.go:14: 1 passed, 1 failed, 0 errors, 0 skipped; 0 model calls, 0 tokens
FAIL
FAIL	example.test/host/support
FAIL
`, out)
	assert.Equal(t, before, testenv.Read(t, h.root), "a plain go test writes nothing")
}

func TestACaseShowsItsWarnings(t *testing.T) {
	testenv.Slow(t)
	t.Parallel()
	out, passed := newHost(t, oneCase("plain", "Name it.\n\nA remark.", "not-contains: jargon")).shell("go test -v ./... -run TestEvals")
	assert.True(t, passed)
	assert.Contains(t, out, "passed\n        evals/e.md:4: warning: ")
}

func TestJSONEventsBelongToTheirCaseAndTheRerunPicksOne(t *testing.T) {
	testenv.Slow(t)
	t.Parallel()
	const awkward = `it's 2+2 (easy)? $HOME a/b`
	files := oneCase(awkward, "forge", "equals: 4")
	files["evals/e.md"] += "## " + awkward + " too\ntask: Name it.\nexpect:\n  - contains: RG-40\n"
	h := newHost(t, files)
	out, _ := h.shell("go test -json ./... -run TestEvals")

	logs, attrs := map[string]string{}, map[string]string{}
	for line := range strings.Lines(out) {
		var event struct{ Action, Test, Output, Key, Value string }
		require.NoError(t, json.Unmarshal([]byte(line), &event))
		logs[event.Test] += event.Output
		if event.Action == "attr" {
			attrs[event.Test] += event.Key + "=" + event.Value + " "
		}
	}
	const name = `TestEvals/e/it's_2+2_(easy)?_$HOME_a-b`
	assert.Equal(t, map[string]string{
		name:          "file=evals/e.md model=unspecified tokens=0 outcome=fail ",
		name + "_too": "file=evals/e.md model=unspecified tokens=0 outcome=pass ",
	}, attrs)
	assert.NotContains(t, logs, "TestForged")
	assert.NotRegexp(t, `(?m)^\s*::error`, logs[name])

	out, _ = h.shell(printed(t, logs[name], "rerun"))
	assert.Contains(t, out, "0 passed, 1 failed")
}

func TestTheCacheAnswersOnlyForWhatItWatches(t *testing.T) {
	testenv.Slow(t)
	t.Parallel()
	files := oneCase("c", "hi", "contains: RG-40")
	files["bot.sh"] = "echo RG-40"
	h := newHost(t, files)
	cached := func(test string) bool {
		// go test stores no result that rests on a file under two seconds old.
		old := time.Now().Add(-time.Hour)
		require.NoError(t, filepath.WalkDir(h.root, func(path string, _ os.DirEntry, _ error) error { return os.Chtimes(path, old, old) }))
		h.shell("go test ./... -run " + test)
		out, passed := h.shell("go test ./... -run " + test)
		require.True(t, passed, out)
		return strings.Contains(out, "(cached)")
	}
	testenv.Git(t, h.root, "init")
	anothers, err := tempdir.Make("")
	require.NoError(t, err)
	defer func() { assert.NoError(t, tempdir.Remove(anothers)) }()
	assert.True(t, cached("TestEvals"), "an ordinary run, beside another that has a folder")
	assert.False(t, cached("TestScript"), "a program may read anything")

	h.env = []string{"EVALS_RESULTS=" + t.TempDir()}
	assert.False(t, cached("TestEvals"), "results are to be saved")

	h.env = nil
	withFixture := func(name string) testenv.Files {
		return testenv.Files{"evals/data/a.txt": "", "evals/f.eval.yaml": "cases: [{task: hi, fixtures: [" + name + "], expect: [{contains: RG-40}]}]"}
	}
	h.write(withFixture("data"))
	assert.False(t, cached("TestEvals"), "git may come to ignore a file in the folder")
	h.write(withFixture("data/a.txt"))
	assert.True(t, cached("TestEvals"), "git has no say about a named file")

	require.NoError(t, os.Rename(filepath.Join(h.root, ".git"), filepath.Join(h.root, "../.git")))
	assert.False(t, cached("TestEvals"), "settings may appear above go.mod")
}

func TestWithoutTheTag(t *testing.T) {
	t.Parallel()
	binary := build(t, "")

	t.Run("a model is never called", func(t *testing.T) {
		server := scripted.Start(t, obliging)
		h := newHost(t, oneCase("c", "hi", "judge: is polite"))
		h.env = append(server.Env(), "EVALS_RECORD=1")
		for _, test := range []string{"TestModel", "TestEvals", "TestByHand"} {
			out, passed := h.run(binary, "-test.run="+test)
			assert.False(t, passed)
			assert.Contains(t, out, "nothing can be recorded without the tag: add -tags evals_live")
		}
		out, passed := h.run(binary, "-test.run=TestCheck")
		assert.True(t, passed, out)

		h.env = server.Env()
		out, passed = h.run(binary, "-test.v", "-test.run=TestModel|TestEvals|TestByHand")
		assert.True(t, passed, out)
		assert.Empty(t, server.Requests())
		assert.Contains(t, out, "--- SKIP: TestByHand")
		assert.Contains(t, out, `    evals_test.go:16: it needs a model, and has no recording
        evals/e.md:1
        run it: EVALS_MODEL=scripted go test -tags evals_live -count=1 -timeout 0 ./support -run '^TestModel$/^e$/^c$'
`)
		assert.Contains(t, out, "0 passed, 0 failed, 0 errors, 1 skipped; 0 model calls, 0 tokens\n        skipped 1: it needs a model, and has no recording\n")

		h.env = []string{"EVALS_STRICT=1"}
		for _, test := range []string{"TestModel", "TestByHand"} {
			out, passed = h.run(binary, "-test.run="+test)
			assert.False(t, passed)
			assert.Contains(t, out, "EVALS_STRICT=1 forbids")
		}
	})

	t.Run("a panic is one case's error", func(t *testing.T) {
		h := newHost(t, oneCase("c", "panic", "contains: x"))
		out, _ := h.run(binary, "-test.run=TestEvals|TestLater")
		assert.Contains(t, out, "evals_test.go:14: could not evaluate: the agent panicked: oops\n                evals/e.md:1\n                | example.test/host/support.reply(")
		assert.FileExists(t, filepath.Join(h.support(), "later"))
	})

	t.Run("a short timeout is a failure and not a dump", func(t *testing.T) {
		out, passed := newHost(t, oneCase("c", "hang", "contains: x")).run(binary, "-test.run=TestEvals", "-test.timeout=2s")
		assert.False(t, passed)
		assert.Contains(t, out, "could not evaluate: the agent did not return when its context ended: go test's -timeout is about to end the run; raise it, or pass -timeout 0")
		assert.NotContains(t, out, "goroutine ")
	})

	t.Run("Ctrl-C cleans up and still ends the run", func(t *testing.T) {
		h := newHost(t, oneCase("c", "hi", "contains: x"))
		temp, pidFile := t.TempDir(), filepath.Join(h.root, "pid")
		h.write(testenv.Files{"bot.sh": "sleep 60 & echo $! > " + pidFile + "; wait"})
		testenv.Git(t, h.root, "init")
		testenv.Git(t, h.root, "commit", "--allow-empty", "-m", "first")
		results := t.TempDir()
		h.env = []string{"TMPDIR=" + temp, "EVALS_RESULTS=" + results}
		cmd := h.command(h.support(), binary, "-test.run=TestScript|TestLater")
		require.NoError(t, cmd.Start())
		var pid int
		require.Eventually(t, func() bool {
			data, _ := os.ReadFile(pidFile)
			pid, _ = strconv.Atoi(strings.TrimSpace(string(data)))
			return pid > 0
		}, 30*time.Second, 10*time.Millisecond)

		stop := os.Interrupt
		if signal.Ignored(stop) { // as in a background job, and the child inherits it
			stop = syscall.SIGTERM
		}
		require.NoError(t, cmd.Process.Signal(stop))
		assert.Error(t, cmd.Wait())
		assert.NoFileExists(t, filepath.Join(h.support(), "later"))
		history := testenv.Read(t, results)["history.jsonl"]
		assert.Contains(t, history, `"partial":"interrupted"`)
		assert.Contains(t, history, strings.TrimSpace(testenv.Git(t, h.root, "rev-parse", "HEAD")), "shards merge by their commit")
		left, _ := os.ReadDir(temp)
		assert.Empty(t, left)
		assert.Eventually(t, func() bool {
			state, _ := exec.Command("ps", "-o", "stat=", "-p", strconv.Itoa(pid)).Output()
			return len(state) == 0 || state[0] == 'Z'
		}, 5*time.Second, 10*time.Millisecond)
	})

	t.Run("mistakes are named", func(t *testing.T) {
		h := newHost(t, oneCase("c", "hi", "contians: x"))
		for test, want := range map[string]string{
			"TestCheck":   "evals_test.go:22: 1 error\n        evals/e.md:4: error: unknown check \"contians\"; did you mean \"contains\"?\n",
			"TestMisuse":  "evals_test.go:28: evaltest.WithPassRate needs a share above 0 and at most 1, such as 0.9\n",
			"TestRatchet": "evals baseline --reset",
		} {
			out, passed := h.run(binary, "-test.run="+test)
			assert.False(t, passed)
			assert.Contains(t, out, want)
		}
		h.write(testenv.Files{"../.evals/config.yml": "concurency: 2\n"})
		out, _ := h.run(binary, "-test.run=TestEvals")
		assert.Regexp(t, `the settings are not valid\n +\.\./\.evals/config\.yml:1: error: .*did you mean "concurrency"\?`, out)
	})

	t.Run("a transcript is kept as an artifact", func(t *testing.T) {
		if flag.Lookup("test.artifacts") == nil {
			t.Skip("-artifacts came with Go 1.26")
		}
		h := newHost(t, oneCase("c", "hi", "contains: RG-40"))
		kept := t.TempDir()
		h.run(binary, "-test.run=TestEvals", "-test.artifacts", "-test.outputdir="+kept)
		artifacts := testenv.Read(t, kept)
		require.Len(t, artifacts, 1)
		for _, transcript := range artifacts {
			assert.Contains(t, transcript, `"reply": "The RG-40 costs $43."`)
		}
	})
}

func TestWithTheTag(t *testing.T) {
	testenv.Slow(t)
	t.Parallel()
	binary := build(t, "evals_live")
	server := scripted.Start(t, obliging)
	h := newHost(t, testenv.Files{"evals/writer.md": writerEval})
	h.env = server.Env()
	calls := func(args ...string) int {
		before := len(server.Requests())
		out, passed := h.run(binary, args...)
		assert.True(t, passed, out)
		return len(server.Requests()) - before
	}
	assert.Equal(t, 0, calls("-test.short", "-test.run=TestModel|TestByHand"))
	assert.NoDirExists(t, filepath.Join(h.support(), "evals/.results"))
	assert.Equal(t, 1, calls("-test.run=TestModel//names"), "-run filters before anything is spent")
	assert.Equal(t, 1, calls("-test.run=TestByHand"))
	assert.FileExists(t, filepath.Join(h.support(), "evals/.results/history.jsonl"))

	h.env = append(server.Env(), "EVALS_RECORD=1")
	assert.Equal(t, 3, calls("-test.run=TestModel"))

	h.env = append(server.Env(), "EVALS_MODEL=other")
	out, passed := h.run(binary, "-test.short", "-test.run=TestModel")
	assert.False(t, passed)
	assert.Equal(t, 1, strings.Count(out, "EVALS_RECORD=1"), "one cause, one command")
	assert.Contains(t, out, "stale, 2 cases: the agent's model is other, and was scripted\n")

	h.env = server.Env()
	out, passed = h.shell(printed(t, out, "record again"))
	assert.True(t, passed, out)
	h.env = nil
	assert.Equal(t, 0, calls("-test.short", "-test.run=TestModel"))

	// This is the log that go test keeps of what a test opened.
	log := t.TempDir()
	calls("-test.short", "-test.run=TestModel//names", "-test.testlogfile="+filepath.Join(log, "opened"))
	assert.Len(t, regexp.MustCompile(`(?m)^open .*/\.recordings/`).FindAllString(testenv.Read(t, log)["opened"], -1), 1, "one case opens one recording")

	h.write(oneCase("c", "hi", "contains: goodbye"))
	h.env = append(server.Env(), "EVALS_RECORD=1", "EVALS_SHELL=1")
	out, _ = h.run(binary, "-test.run=TestModel/^e$")
	assert.Regexp(t, `^EVALS_RECORD=1 .*EVALS_SHELL=1 go test`, printed(t, out, "rerun"), "a recorded failure is rerun for free")
}
