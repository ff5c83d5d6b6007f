package main

import (
	"fmt"
	"io"
	"os"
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
	t.Chdir(testenv.Dir(t, testenv.Files{"evals/e.md": text.String(), ".evals/config.yml": "concurrency: 1"}))
	server := scripted.Start(t, func(scripted.Request) scripted.Reply { return scripted.Text(reply) })
	server.Setenv(t)
	head, stdout, err := os.Pipe()
	require.NoError(t, err)
	defer stdout.Close()
	require.NoError(t, head.Close())

	assert.Equal(t, 1, execute(t.Context(), []string{"run", "evals", "--live", "-v"}, stdout, io.Discard))
	assert.Less(t, len(server.Requests()), cases)
	assert.Contains(t, testenv.Read(t, "evals")[".results/history.jsonl"], `"partial":"interrupted"`)
}
