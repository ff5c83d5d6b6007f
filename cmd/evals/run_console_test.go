package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/evals/evals/internal/testutil/scripted"
	"github.com/evals/evals/internal/testutil/testenv"
)

func TestARunThatNobodyReadsStopsPayingAndDoesNotPass(t *testing.T) {
	for _, reply := range []string{"Hello.", "Goodbye."} { // the first case fails, or passes
		t.Run(reply, func(t *testing.T) { runUnread(t, reply) })
	}
}

func runUnread(t *testing.T, reply string) {
	const cases = 50
	var text strings.Builder
	for i := range cases {
		fmt.Fprintf(&text, "## case %d\ntask: Hi.\nexpect:\n  - contains: goodbye\n", i)
	}
	server := scripted.Start(t, func(scripted.Request) scripted.Reply { return scripted.Text(reply) })
	run := liveRun(t, server, text.String(), "-v")
	head, stdout, err := os.Pipe()
	require.NoError(t, err)
	defer stdout.Close()
	require.NoError(t, head.Close())

	run.Stdout = stdout
	require.EqualError(t, run.Run(), "exit status 1")
	assert.Less(t, len(server.Requests()), cases)
	assert.Contains(t, testenv.Read(t, filepath.Join(run.Dir, "evals"))[".results/history.jsonl"], `"partial":"interrupted"`)
}

func TestAnInterruptedRunSaysWhatItLeft(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("a process cannot be sent an interrupt")
	}
	asked := make(chan struct{}, 3)
	server := scripted.Start(t, func(scripted.Request) scripted.Reply {
		asked <- struct{}{}
		return scripted.Stall()
	})
	const rest = "\ntask: Hi.\nexpect:\n  - contains: hello\n"
	run := liveRun(t, server, "## a"+rest+"## b"+rest+"## c"+rest)
	var stdout strings.Builder
	run.Stdout = &stdout
	require.NoError(t, run.Start())
	<-asked
	require.NoError(t, run.Process.Signal(os.Interrupt))

	require.EqualError(t, run.Wait(), "signal: interrupt", "so that a shell script stops too")
	assert.Contains(t, stdout.String(), "\ninterrupted: 2 cases did not start\n")
}

// liveRun returns the command that runs eval's cases one at a time. [TestMain] has put it on the PATH.
func liveRun(t *testing.T, server *scripted.Server, eval string, flags ...string) *exec.Cmd {
	run := exec.CommandContext(t.Context(), "evals", append([]string{"run", "evals", "--live"}, flags...)...)
	run.Dir = testenv.Dir(t, testenv.Files{"evals/e.md": eval, ".evals/config.yml": "concurrency: 1"})
	run.Env = append(os.Environ(), server.Env()...)
	return run
}
