package faults

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/evals/evals/internal/testutil/scripted"
	"github.com/evals/evals/internal/testutil/testenv"
)

// Permissions do not bind root, so these tests use mounts that only the child sees.
var ownMounts = []string{"bwrap", "--die-with-parent", "--dev-bind", "/", "/"}

func readOnly(dir string) []string { return []string{"--ro-bind", dir, dir} }

func smallDisk(dir string) []string { return []string{"--size", "65536", "--tmpfs", dir} }

func fullDisk(dir string) []string {
	return append(smallDisk(dir), "sh", "-c", `cat /dev/zero >"$0/filler" 2>/dev/null; exec "$@"`, dir)
}

// runMounted returns what a child prints under mounts.
func runMounted(t *testing.T, dir string, mounts, env []string) string {
	t.Helper()
	if output, err := exec.Command(ownMounts[0], slices.Concat(ownMounts[1:], smallDisk(t.TempDir()), []string{"true"})...).CombinedOutput(); err != nil {
		t.Skipf("bubblewrap cannot make a private mount here: %v %s", err, output)
	}
	output, err := child(t, dir, env, slices.Concat(ownMounts, mounts)...).CombinedOutput()
	assert.Equal(t, len(output) > 0, err != nil, "%v: %s", err, output)
	return strings.ReplaceAll(string(output), dir, "DIR")
}

func fiveCases(t *testing.T, header string) string {
	text := header + "cases:\n"
	for i := range 5 {
		text += fmt.Sprintf("  - {name: c%d, task: Go., expect: [{contains: right}, {judge: is right}]}\n", i)
	}
	return testenv.Dir(t, testenv.Files{"evals/e.eval.yaml": text})
}

// Each fault is given the folder that is to be written.
var diskFaults = map[string]func(dir string) []string{"no space left on device": fullDisk, "read-only file system": readOnly}

func blocked(t *testing.T, fault func(string) []string, path ...string) []string {
	require.NoError(t, os.MkdirAll(filepath.Join(path...), 0o777))
	return fault(filepath.Join(path...))
}

func TestNothingIsPaidForThatCannotBeRecorded(t *testing.T) {
	for cause, fault := range diskFaults {
		for _, header := range []string{"", "agent: app\n"} {
			t.Run(cause+" "+header, func(t *testing.T) {
				dir, server := fiveCases(t, header), scripted.Start(t, obliging)
				output := runMounted(t, dir, blocked(t, fault, dir, "evals", ".recordings"), append(server.Env(), "EVALS_RECORD=1"))
				want := ": error: could not evaluate: nothing is paid for that cannot be recorded: cannot write in DIR/evals/.recordings: " + cause + "\n"
				assert.Equal(t, 5, strings.Count(output, want), output)
				assert.Empty(t, server.Requests())
			})
		}
	}
}

func TestADiskThatFillsStopsThePaying(t *testing.T) {
	dir := fiveCases(t, "")
	server := scripted.Start(t, scripted.Sequence(scripted.Text(strings.Repeat("right ", 20_000))))
	output := runMounted(t, dir, blocked(t, smallDisk, dir, "evals", ".recordings"), append(server.Env(), "EVALS_RECORD=1", "EVALS_CONCURRENCY=1"))
	assert.Regexp(t, `^e/c0: error: could not evaluate: cannot write DIR/evals/.recordings/e-c0-\w+.json: no space left on device\n`, output)
	assert.Equal(t, 4, strings.Count(output, "nothing more is paid for, because a recording could not be saved"), output)
	assert.Len(t, server.Requests(), 1)
}

func TestAReadOnlyCheckoutReplays(t *testing.T) {
	dir, server := fiveCases(t, ""), scripted.Start(t, obliging)
	recording := append(server.Env(), "EVALS_RECORD=1", "EVALS_RESULTS="+t.TempDir())
	require.NoError(t, child(t, dir, recording).Run())
	assert.Empty(t, runMounted(t, dir, readOnly(dir), nil))
	assert.Empty(t, runMounted(t, dir, readOnly(dir), recording), "nothing is missing, so nothing is written")
}

func TestResultsThatCannotBeSavedSayWhereElseTheyCanGo(t *testing.T) {
	for cause, fault := range diskFaults {
		t.Run(cause, func(t *testing.T) {
			dir, server := fiveCases(t, ""), scripted.Start(t, obliging)
			output := runMounted(t, dir, blocked(t, fault, dir, ".results"), server.Env())
			assert.Regexp(t, `^cannot .*DIR/.results/\S+: `+cause+`; EVALS_RESULTS names another folder for results\n$`, output)
		})
	}
}

func TestATemporaryFolderThatCannotBeWrittenIsAnError(t *testing.T) {
	for cause, fault := range diskFaults {
		t.Run(cause, func(t *testing.T) {
			dir := testenv.Dir(t, testenv.Files{"evals/e.eval.yaml": `
cases:
  - {name: fixture, task: Read., fixtures: [{path: a.txt, content: text}], expect: [{not-file: b.txt}]}
  - {name: unused, task: Go., fixtures: [{path: a.txt, content: text}], expect: [{file: a.txt}, {not-file: b.txt}]}
  - {name: command, task: Go., expect: [{not-run: "false"}]}
`})
			temp, server := t.TempDir(), scripted.Start(t, func(req scripted.Request) scripted.Reply {
				if req.Prompt() == "Read." && len(req.Results()) == 0 {
					return scripted.Calls(scripted.Tool("read_file", "path", "a.txt"))
				}
				return obliging(req)
			})
			output := runMounted(t, dir, fault(temp), append(server.Env(), "TMPDIR="+temp))
			for _, name := range []string{"fixture", "command"} {
				assert.Regexp(t, `e/`+name+`: error: could not evaluate: .*`+cause, output)
			}
			assert.Contains(t, output, "TMPDIR")
			assert.NotContains(t, output, "e/unused", "a folder that the agent never asked for need not be made")
		})
	}
}

func TestWorkThatAFullDiskSpoiledIsNotGradedOrRecorded(t *testing.T) {
	for _, call := range []scripted.Call{
		scripted.Tool("write_file", "path", "out.txt", "content", strings.Repeat("x", 100_000)+"secret"),
		scripted.Tool("run_command", "command", "head -c 100000 /dev/zero >big; echo secret >out.txt; true"),
	} {
		t.Run(call.Name, func(t *testing.T) {
			dir := testenv.Dir(t, testenv.Files{"evals/e.eval.yaml": "cases: [{name: c, task: Go., expect: [{not-contains: sorry}]}]"})
			temp, server := t.TempDir(), scripted.Start(t, scripted.Sequence(scripted.Calls(call), scripted.Text("done")))
			output := runMounted(t, dir, smallDisk(temp), append(server.Env(), "TMPDIR="+temp, "EVALS_RECORD=1", "EVALS_SHELL=1"))
			assert.Regexp(t, `^e/c: error: could not evaluate: .*no space left on device.*TMPDIR`, output)
			recordings, _ := filepath.Glob(filepath.Join(dir, "evals", ".recordings", "*"))
			assert.Empty(t, recordings)
		})
	}
}
